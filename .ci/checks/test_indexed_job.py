"""The Indexed Job: the API server accepts it, and its pods' command makes the whole set."""

import json
import os

import pytest

from harness import BINARY
from harness.process import attempt, run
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


def run_pod(job, index, volume, *more_flags):
    pod = container(job)
    env = {variable["name"]: variable["value"] for variable in pod["env"]}
    env["JOB_COMPLETION_INDEX"] = str(index)
    env["PATH"] = f"{BINARY.parent}{os.pathsep}{os.environ['PATH']}"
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

    flags = [*container(job)["args"], "--count", 10**9, "--format", "jsonl"]
    assert puzzles("".join(files.values())) == puzzles(attempt(BINARY, "generate", *flags).stdout)

    assert run_pod(job, 3, tmp_path).returncode == 0
    assert contents(tmp_path) == files


def test_wrong_flags_fail_the_job_and_leave_no_file(job, tmp_path):
    rule = job["podFailurePolicy"]["rules"][0]
    assert rule["action"] == "FailJob"
    assert run_pod(job, 0, tmp_path, "--begin=zzzz").returncode in rule["onExitCodes"]["values"]
    assert contents(tmp_path) == {}
