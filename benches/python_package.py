"""Times the Python package against NetworkX, on five-letter English and on every core, and
measures its memory.

It builds the checkout's package for release, so it never times an older or a debug build.
To time a wheel that is built already, name it in `RUNGS_WHEEL`.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import combinations
from typing import Any

import networkx
import pyarrow  # type: ignore[import-untyped]
from rows import ROOT, print_ratio

BULK_PAIRS = 1_000_000
SINGLE_PAIRS = 50_000
PEER_PAIRS = 1_000
ROUNDS = 7

Pairs = list[tuple[str, str]]
Lengths = Callable[[Any], Any]


def five_letter_graph() -> "networkx.Graph[str]":
    lines = (ROOT / "crates/lists/english/words.tsv").read_text(encoding="utf-8").splitlines()
    groups: dict[str, list[str]] = {}
    for word in (line.split("\t")[0] for line in lines):
        for at in range(5) if len(word) == 5 else ():
            groups.setdefault(f"{word[:at]} {word[at + 1 :]}", []).append(word)
    return networkx.Graph(edge for group in groups.values() for edge in combinations(group, 2))


def seconds_per_pair(lengths: Lengths, pairs: Any, expected: list[int]) -> float:
    started = time.perf_counter()
    found = lengths(pairs)
    seconds = time.perf_counter() - started
    if [int(length) for length in found[: len(expected)]] != expected:
        raise SystemExit("rungs and NetworkX give different lengths")
    return seconds / len(pairs)


def measure() -> None:
    import rungs

    graph = five_letter_graph()
    largest = max(networkx.connected_components(graph), key=len)
    words, choose = sorted(largest), random.Random(1)
    pairs = [(choose.choice(words), choose.choice(words)) for _ in range(BULK_PAIRS)]
    game = rungs.Game("english", server="")

    def peer(pairs: Pairs) -> list[int]:
        return [len(networkx.bidirectional_shortest_path(graph, *pair)) for pair in pairs]

    def in_bulk(pairs: Pairs) -> list[int]:
        return game.solve_many(pairs)["length"]

    def singly(pairs: Pairs) -> list[int]:
        return [game.solve(begin, end, output="length").length for begin, end in pairs]

    def in_arrow(table: Any) -> Any:
        return pyarrow.table(game.solve_many(table))["length"]

    table = pyarrow.table(list(zip(*pairs, strict=True)), names=["begin", "end"])
    expected = peer(pairs[:PEER_PAIRS])
    in_bulk(pairs)  # Builds the index, as NetworkX's graph is built beforehand too.
    runs: list[tuple[Lengths, Any]] = [
        (peer, pairs[:PEER_PAIRS]),
        (in_bulk, pairs),
        (in_arrow, table),
        (singly, pairs[:SINGLE_PAIRS]),
    ]
    rounds = [[seconds_per_pair(*run, expected) for run in runs] for _ in range(ROUNDS)]
    theirs, bulk, arrow, single = map(statistics.median, zip(*rounds, strict=True))
    for call, ours, target in [
        ("`solve_many`, from tuples to a list", bulk, 1000),
        ("`solve_many`, from Arrow to Arrow", arrow, 3000),
        ("`solve`", single, 100),
    ]:
        print_ratio(f"A length from Python's {call}", ours, "NetworkX", theirs, target)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--target", folder]
        source = os.environ.get("RUNGS_WHEEL", str(ROOT / "python"))
        subprocess.run([*install, "--disable-pip-version-check", source], check=True)
        timing = [sys.executable, "-c", "import python_package; python_package.measure()"]
        paths = os.pathsep.join([folder, str(ROOT / "benches")])
        ways = ["generate", "generate_batches", "solve_batches"]
        for command in [timing, *([sys.executable, "-m", "python_memory", way] for way in ways)]:
            subprocess.run(command, env=os.environ | {"PYTHONPATH": paths}, check=True)


if __name__ == "__main__":
    main()
