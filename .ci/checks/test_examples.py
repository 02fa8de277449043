"""The programs in examples/, run as their comments say."""

import itertools
import subprocess
import sys

import pytest

from harness import ROOT
from harness.process import Process, run
from harness.words import shortest_ladders, word_graph

CARGO_EXAMPLE = ["cargo", "run", "--quiet", "--manifest-path", ROOT / "Cargo.toml", "--example"]
CLIENTS = {
    "python": [sys.executable, ROOT / "examples/client.py"],
    "rust": [*CARGO_EXAMPLE, "client", "--"],
}


@pytest.mark.parametrize("language", CLIENTS)
def test_a_client_carries_on_after_a_restart(server, tmp_path, language):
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

    command = [*CLIENTS[language], server.address, tmp_path / "words.txt"]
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


def test_the_library_example_prints_a_ladder():
    assert "cold" in run(*CARGO_EXAMPLE, "library")
