"""One job on three replicas with separate stores, while they are killed and frozen."""

import re
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest

from harness import BINARY, DATA, ROOT
from harness.pages import section
from harness.process import Process, attempt, run, wait_until
from harness.server import Server
from harness.words import random_pairs, read_words
from test_faults import Job

WORDS = ["--words", DATA / "sgb-words.txt"]
# Solving is the quickest, and must not be over before the last replica has the words.
ROWS = {"solve": 400_000, "rate": 50_000, "check": 50_000, "generate": 50_000}


@pytest.fixture
def fleet(tmp_path):
    with ExitStack() as stack:
        servers = (Server(tmp_path, "--workers", 1, store=tmp_path / name) for name in "abc")
        yield [stack.enter_context(server) for server in servers]


def addresses(servers):
    return ",".join(server.address for server in servers)


def has_worked(server):
    return server.metric("rungs_queries_total") > 0


def arguments(command, folder):
    rows = folder / "rows.txt"
    pairs = random_pairs(read_words("sgb-words.txt"), ROWS[command])
    rows.write_text("".join(f"{begin} {end}\n" for begin, end in pairs))
    flags = {
        "solve": ["--queries", rows, "--output", "first"],
        "rate": ["--queries", rows],
        "check": ["--attempts", rows],
        "generate": ["--count", ROWS[command], "--skip", 1000, "--seed", 7],
    }
    return [command, *flags[command], *WORDS, "--format", "jsonl"]


@pytest.mark.parametrize("command", ["solve", "rate", "check", "generate"])
def test_output_is_that_of_one_process_whatever_fails(tmp_path, fleet, command):
    work = arguments(command, tmp_path)
    with Job(tmp_path / "alone.log", *work) as job:
        expected = job.finish()
        assert job.lines == ROWS[command]

    with Job(tmp_path / "spread.log", *work, "--server", addresses(fleet)) as job:
        while not all(map(has_worked, fleet)):
            assert job.read(), "the job ended before every replica had a share"
        fleet[0].kill()
        fleet[1].child.send_signal(signal.SIGSTOP)
        assert job.finish() == expected
        assert f"{fleet[0].url}: " in job.log()
        assert f"{fleet[1].url}: it has stopped answering; retrying on another" in job.log()


def test_a_count_is_that_of_one_process_whatever_fails(tmp_path, fleet):
    begins = ",".join(read_words("sgb-words.txt")[:100])
    work = ["count", *WORDS, "--begin", begins, "--steps", "1..6", "--format", "csv"]
    with Job(tmp_path / "alone.log", *work) as job:
        expected = job.finish()

    with Job(tmp_path / "spread.log", *work, "--server", addresses(fleet)) as job:
        wait_until(lambda: all(map(has_worked, fleet)))
        fleet[0].kill()
        fleet[1].child.send_signal(signal.SIGSTOP)
        assert job.finish() == expected


def test_a_slow_pipe_is_answered_row_by_row_by_whichever_replica_is_there(tmp_path, fleet):
    first, second, _ = fleet
    command = [BINARY, "solve", "--queries", "-", *WORDS, "--server", addresses([first, second])]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with Process(command, tmp_path / "job.log", **pipes) as job:

        def answer():
            job.child.stdin.write(b"black white\n")
            return job.child.stdout.readline()

        expected = answer()
        assert b"length 8" in expected
        first.child.send_signal(signal.SIGSTOP)
        assert answer() == expected

        first.kill()
        first.start()
        wait_until(lambda: answer() == expected and has_worked(first))
        second.kill()
        assert answer() == expected
        job.child.stdin.close()
        assert job.child.wait() == 0


def test_a_replica_that_is_down_at_the_start_is_named_and_does_no_harm(fleet):
    fleet[0].child.send_signal(signal.SIGSTOP)
    fleet[1].kill()
    result = attempt(BINARY, "solve", "cold", "warm", "--server", addresses(fleet))
    assert (result.returncode, result.stdout) == (0, run(BINARY, "solve", "cold", "warm"))
    assert re.search(f"{fleet[1].url}: .*; starting without it", result.stderr)


def test_the_stock_client_of_the_page_uses_every_replica(fleet):
    page = section((ROOT / "docs/service/grpc.md").read_text(), "Balancing over replicas")
    [program] = re.findall(r"^```python\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
    servers = [server.address for server in fleet]
    answers = fleet[0].solve("english", [("cold", "warm"), ("head", "tail")]).answers
    lengths = run(sys.executable, "-c", program, *servers).split()
    assert lengths == [str(answer.length) for answer in answers] * 50_000
    assert all(server.metric("rungs_queries_total") > len(answers) for server in fleet)

    careless = program.replace(', ("grpc.default_authority", "rungs")', "")
    assert "RpcError" in attempt(sys.executable, "-c", careless, *servers).stderr
