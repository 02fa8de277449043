"""Three replicas on MinIO behind HAProxy: a job's output is the same whatever fails under it."""

import hashlib
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import BINARY
from harness.balancer import Balancer
from harness.process import Process, wait_until
from harness.server import batch
from harness.words import random_pairs, read_words

UNAVAILABLE_CALLS = 'code="Unavailable"'


class Job(Process):
    """A client command. It runs only a little ahead of what is read, so it cannot finish
    before a fault is ready."""

    def __init__(self, log_path, *arguments):
        super().__init__([BINARY, *arguments], log_path, stdout=subprocess.PIPE, bufsize=0)
        self.digest = hashlib.sha256()
        self.lines = 0

    def outages(self):
        return self.log().count("retrying")

    def read(self):
        chunk = self.child.stdout.read(1 << 16)
        self.digest.update(chunk)
        self.lines += chunk.count(b"\n")
        return chunk

    def read_past_outage(self, number):
        """Reads until the job has reported this many outages, and has got going again."""
        while self.outages() < number:
            assert self.read(), f"the job ended before the fault reached it:\n{self.log()}"
        resumed_at = self.lines
        while self.lines < resumed_at + 20_000:
            assert self.read(), f"the job did not resume:\n{self.log()}"

    def finish(self):
        while self.read():
            pass
        assert self.child.wait() == 0, self.log()
        return self.lines, self.digest.hexdigest()


@pytest.fixture
def balancer(tmp_path, replicas):
    with Balancer(tmp_path, replicas) as balancer:
        yield balancer


def kill_each_in_turn(replicas):
    for replica in replicas:
        replica.kill()
        replica.start()


def stop_each_in_turn(replicas):
    for replica in replicas:
        replica.child.terminate()
        assert replica.child.wait() == 0
        replica.start()


# Each reaches every replica, and so the one that has the job's stream.
FAULTS = [kill_each_in_turn, stop_each_in_turn, kill_each_in_turn]


def test_calls_on_one_connection_reach_every_replica(balancer, replicas):
    def all_have_answered():
        response = balancer.solver.SolveOnce(batch("english", [("cold", "warm")]), timeout=60)
        assert response.answers[0].length == 5
        return all(replica.metric("rungs_queries_total") for replica in replicas)

    wait_until(all_have_answered)


@pytest.mark.parametrize("command", ["solve", "generate"])
def test_output_is_that_of_an_undisturbed_run(tmp_path, minio, replicas, balancer, command):
    rows = 1_000_000
    words = read_words("sgb-words.txt")
    replicas[0].register(words, "knuth")
    if command == "solve":
        queries = tmp_path / "queries.txt"
        queries.write_text("".join(f"{begin} {end}\n" for begin, end in random_pairs(words, rows)))
        work = ["solve", "--queries", queries, "--output", "first"]
    else:
        work = ["generate", "--count", rows, "--seed", 7]
    work += ["--dictionary", "knuth", "--format", "jsonl", "--server", balancer.url]
    with Job(tmp_path / "undisturbed.log", *work) as job:
        expected = job.finish()
        assert (job.lines, job.outages()) == (rows, 0)

    with ThreadPoolExecutor(1) as reader, Job(tmp_path / "disturbed.log", *work) as job:
        assert job.read()
        # A job that resumed by name, not by id, would go on with these other words.
        replicas[0].register(words[:2_000], "knuth", replace=True)

        for number, fault in enumerate(FAULTS, 1):
            fault(replicas)
            job.read_past_outage(number)

        # No replica has the dictionary loaded now, and none can load it.
        with minio.paused():
            kill_each_in_turn(replicas)
            result = reader.submit(job.finish)
            wait_until(lambda: any(UNAVAILABLE_CALLS in replica.metrics() for replica in replicas))
            assert not result.done()

        assert result.result() == expected
        assert job.outages() > len(FAULTS)


def long_job(tmp_path, name, balancer, *flags):
    queries = tmp_path / "queries.txt"
    queries.write_text("cold warm\nhead tail\n" * 100_000)
    return Job(tmp_path / name, "solve", "--queries", queries, "--server", balancer.url, *flags)


def test_a_job_leaves_a_frozen_replica_for_another(tmp_path, replicas, balancer):
    with long_job(tmp_path, "disturbed.log", balancer) as job:
        assert job.read()
        [working] = [replica for replica in replicas if replica.metric("rungs_queries_total")]
        working.child.send_signal(signal.SIGSTOP)
        result = job.finish()
    assert any(other.metric("rungs_queries_total") for other in replicas if other is not working)

    working.kill()
    with long_job(tmp_path, "undisturbed.log", balancer) as job:
        assert job.finish() == result


def test_a_job_gives_up_when_every_replica_is_frozen(tmp_path, replicas, balancer):
    with long_job(tmp_path, "job.log", balancer, "--retry-for", "6s") as job:
        assert job.read()
        for replica in replicas:
            replica.child.send_signal(signal.SIGSTOP)
        while job.read():
            pass
        assert job.child.wait() == 5
        assert f"gave up on {balancer.url} after 6s" in job.log()
