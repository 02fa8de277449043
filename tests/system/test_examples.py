"""The programs in examples/, run as their comments say."""

import itertools
import re
import subprocess
import sys

import pytest
from rungs.v1.ladder_pb2 import Outcome
from rungs.v1.solver_pb2 import OUTPUT_ALL_LADDERS

from harness import ROOT
from harness.balancer import Balancer
from harness.pages import section
from harness.process import Process, attempt, run
from harness.words import everyday_words, games_entries, shortest_ladders, word_graph

CARGO_EXAMPLE = ["cargo", "run", "--quiet", "--manifest-path", ROOT / "Cargo.toml", "--example"]
CLIENTS = {
    "python": [sys.executable, ROOT / "examples/client.py"],
    "rust": [*CARGO_EXAMPLE, "client", "--"],
}


@pytest.fixture(params=["direct", "through HAProxy"])
def address(request, tmp_path, server):
    if request.param == "direct":
        yield server.address
    else:
        with Balancer(tmp_path, [server] * 3) as balancer:
            yield balancer.address


@pytest.mark.parametrize("language", CLIENTS)
def test_a_client_carries_on_after_a_restart(server, address, tmp_path, language):
    # The corners of a cube. Opposite ones have 8! ladders, which take several messages.
    words = ["".join(letters) for letters in itertools.product("ab", repeat=8)] + ["zzzzzzzz"]
    graph = word_graph(words)
    opposite, near, apart = [("aaaaaaaa", end) for end in ["bbbbbbbb", "aaaaabbb", "zzzzzzzz"]]
    lines = {}
    for pair in [opposite, near, apart]:
        ladders = [" ".join(ladder) for ladder in shortest_ladders(graph, *pair)]
        outcome = "OUTCOME_FOUND" if ladders else "OUTCOME_NO_LADDER"
        lines[pair] = "\t".join([*pair, outcome, str(len(ladders)), *ladders]) + "\n"
    # Several batches, and more answers than any buffer holds.
    pairs = [near, opposite, *[apart] * 500] * 20
    (tmp_path / "words.txt").write_text("\n".join(words))
    (tmp_path / "pairs.txt").write_text("".join(f"{begin} {end}\n" for begin, end in pairs))

    command = [*CLIENTS[language], address, tmp_path / "words.txt"]
    with (
        (tmp_path / "pairs.txt").open() as stdin,
        Process(command, tmp_path / "client.log", stdin=stdin, stdout=subprocess.PIPE) as client,
    ):
        printed = [client.child.stdout.readline() for _ in range(2)]
        server.kill()
        server.start()
        printed += client.child.stdout
        assert client.child.wait() == 0
        assert "resuming after" in client.log()

    assert 0 < server.metric("rungs_queries_total") < len(pairs)
    matches = [line.decode() == lines[pair] for line, pair in zip(printed, pairs, strict=True)]
    assert all(matches), f"answer {matches.index(False)} differs"


@pytest.mark.parametrize("language", CLIENTS)
def test_a_client_stops_at_an_error_from_the_server(server, tmp_path, language):
    (tmp_path / "words.txt").write_text("a" * 65)
    result = attempt(*CLIENTS[language], server.address, tmp_path / "words.txt", input="a b\n")
    assert result.returncode == 1
    assert "not a valid word" in result.stderr
    assert "resuming after" not in result.stderr


def test_the_node_client_prints_what_rows_hold(server):
    server.register(["".join(letters) for letters in itertools.product("ab", repeat=8)], "cube")
    # So many pairs take two batches, and the ladders of the last take several messages.
    pairs = [("aaaaaaaa", "aaaaaabb"), ("aaaaaaaa", "b")] * 3000 + [("aaaaaaaa", "bbbbbbbb")]
    answers = server.solve("cube", pairs, output=OUTPUT_ALL_LADDERS).answers
    ladders = [[" ".join(ladder.words) for ladder in answer.ladders] for answer in answers]
    lines = "".join(f"{begin} {end}\n" for begin, end in pairs)
    printed = run("node", ROOT / "examples/client.cjs", server.address, "cube", input=lines)
    assert [line.split("\t") for line in printed.splitlines()] == [
        [*pair, Outcome.Name(answer.outcome), str(answer.ladder_count), *ways]
        for pair, answer, ways in zip(pairs, answers, ladders, strict=True)
    ]


def test_the_pages_program_for_columns_prints_what_it_shows(server):
    page = section((ROOT / "docs/service/grpc.md").read_text(), "Solving in bulk")
    [(program, shown)] = re.findall(r"```python\n(.*?)```\n\n```text\n(.*?)```", page, re.DOTALL)
    assert run(sys.executable, "-c", program.replace("127.0.0.1:50051", server.address)) == shown


def test_the_library_example_solves_and_plays_with_no_default_features():
    graph = word_graph(word for word in everyday_words() if len(word) == 4)
    lines = run(*CARGO_EXAMPLE, "library", "--no-default-features").splitlines()
    printed = [line.split() for line in lines if line.startswith(" ")]
    assert printed == shortest_ladders(graph, "cold", "warm") != []
    played, verdict = lines[-1].split(": ")
    assert verdict == "Solved"
    games, ladder = games_entries(), played.split()
    accepted = word_graph(word for word in games if len(word) == 4)
    assert ladder in shortest_ladders(accepted, ladder[0], ladder[-1])
    assert all(rarity <= 35 and not hidden for rarity, hidden in map(games.get, ladder))
