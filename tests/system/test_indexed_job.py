"""The Indexed Job: the API server accepts it, and its pods' command makes the whole set."""

import json
import os
import signal
from pathlib import Path

import pytest

from harness import BINARY
from harness.process import Process, attempt, run, wait_until
from test_deploy_files import DEPLOY, dry_run, kubectl  # noqa: F401


@pytest.fixture(scope="module")
def manifests():
    return run("kubectl", "kustomize", DEPLOY / "kubernetes/jobs")


@pytest.fixture(scope="module")
def job(kubectl, manifests):  # noqa: F811
    """Its specification, as the API server would store it."""
    result = dry_run(kubectl, manifests)
    assert result.returncode == 0, result.stderr
    [job] = [item for item in json.loads(result.stdout)["items"] if item["kind"] == "Job"]
    return job["spec"]


def container(job):
    [only] = job["template"]["spec"]["containers"]
    return only


def environment(job, index):
    env = {variable["name"]: variable["value"] for variable in container(job)["env"]}
    env["JOB_COMPLETION_INDEX"] = str(index)
    env["PATH"] = f"{BINARY.parent}{os.pathsep}{os.environ['PATH']}"
    return env


def run_pod(job, index, volume, *more_flags):
    pod, env = container(job), environment(job, index)
    return attempt(*pod["command"], *pod["args"], *more_flags, env=env, cwd=volume)


def contents(volume):
    return {path.name: path.read_text() for path in sorted(volume.iterdir())}


def puzzles(text):
    """Each shard numbers its own."""
    return [json.loads(line) | {"index": None} for line in text.splitlines()]


def test_it_is_held_to_the_restricted_profile(kubectl, manifests):  # noqa: F811
    result = dry_run(kubectl, manifests.replace("runAsNonRoot: true", "runAsNonRoot: false"))
    assert result.returncode != 0
    assert 'violate PodSecurity "restricted' in result.stderr


def test_its_shards_are_the_whole_sequence_however_often_they_run(job, tmp_path):
    assert job["completionMode"] == "Indexed"
    assert container(job)["workingDir"] == container(job)["volumeMounts"][0]["mountPath"]
    for index in range(job["completions"]):
        result = run_pod(job, index, tmp_path)
        assert result.returncode == 0, result.stderr
    files = contents(tmp_path)
    assert len(files) == job["completions"]
    assert all(files.values())

    flags = [*container(job)["args"], "--count", "all", "--format", "jsonl"]
    assert puzzles("".join(files.values())) == puzzles(run(BINARY, "generate", *flags))

    assert run_pod(job, 3, tmp_path).returncode == 0
    assert contents(tmp_path) == files


def test_wrong_flags_fail_the_job_and_leave_no_file(job, tmp_path):
    rule = job["podFailurePolicy"]["rules"][0]
    assert rule["action"] == "FailJob"
    assert run_pod(job, 0, tmp_path, "--begin=zzzz").returncode in rule["onExitCodes"]["values"]
    assert contents(tmp_path) == {}


def test_sigterm_stops_the_pod_and_leaves_no_file(job, tmp_path):
    volume = tmp_path / "volume"
    volume.mkdir()
    # It waits for words from a pipe that nobody writes to, so it cannot finish by itself.
    os.mkfifo(tmp_path / "words")
    command = [*container(job)["command"], "--words", tmp_path / "words"]
    with Process(command, tmp_path / "pod.log", env=environment(job, 0), cwd=volume) as pod:
        shell = pod.child.pid
        words = os.open(tmp_path / "words", os.O_WRONLY)
        try:
            [rungs] = wait_until(Path(f"/proc/{shell}/task/{shell}/children").read_text).split()
            assert len(contents(volume)) == 1
            pod.child.terminate()
            # A shell that the signal itself had killed would give -15.
            assert pod.child.wait(timeout=30) == 128 + signal.SIGTERM
            assert not Path(f"/proc/{rungs}").exists()
        finally:
            os.close(words)
    assert contents(volume) == {}
