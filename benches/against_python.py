"""The command, from start to exit, against what one would write in Python."""

import json
import random
import statistics
import string
import subprocess
import tempfile
import time
from collections import defaultdict, deque
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from typing import Any

import networkx

ROOT = Path(__file__).resolve().parent.parent
ROUNDS = 5
PAR = 4


def solve(queries: Path, *flags: str) -> bytes:
    command = [ROOT / "target/release/rungs", "solve", "--queries", queries, "--format", "jsonl"]
    return subprocess.run([*command, *flags], check=True, capture_output=True).stdout


def medians(ours: Callable[[], object], theirs: Callable[[], object]) -> tuple[float, float]:
    def seconds(work: Callable[[], object]) -> float:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    rounds = [(seconds(ours), seconds(theirs)) for _ in range(ROUNDS)]
    return statistics.median(r[0] for r in rounds), statistics.median(r[1] for r in rounds)


def print_row(work: str, ours: float, peer: str, theirs: float, target: int) -> None:
    cells = [f"{1e6 * ours:.0f} µs", f"{peer}: {1e6 * theirs:,.0f} µs", f"{theirs / ours:,.1f}×"]
    met = "yes" if theirs / ours >= target else "**no**"
    print(f"| {work} | {' | '.join(cells)} | {target:,}× | {met} |", flush=True)


def four_letter_words() -> list[str]:
    lines = (ROOT / "src/dictionary/english/words.tsv").read_text().splitlines()
    return [word for word, _ in map(str.split, lines) if len(word) == 4]


def ranges(folder: Path, chooser: random.Random) -> None:
    words, buckets = four_letter_words(), defaultdict(list)
    for word in words:
        for at in range(4):
            buckets[word[:at], word[at + 1 :]].append(word)
    graph = networkx.Graph(
        [edge for bucket in buckets.values() for edge in combinations(bucket, 2)]
    )
    joined = sorted(max(networkx.connected_components(graph), key=len))
    pairs: list[list[str]] = []
    while len(pairs) < 1000:
        pair = chooser.sample(joined, 2)
        if networkx.shortest_path_length(graph, *pair) == PAR:
            pairs.append(pair)
    queries, sample = folder / "pairs.txt", pairs[:4]
    queries.write_text("".join(f"{begin} {end}\n" for begin, end in pairs))

    def ours() -> bytes:
        flags = ["--output", "range", "--steps", f"..{PAR + 2}", "--max-ladders", "1000000"]
        return solve(queries, *flags)

    def theirs() -> list[list[list[str]]]:
        return [list(networkx.all_simple_paths(graph, a, b, cutoff=PAR + 2)) for a, b in sample]

    for line, ladders in zip(ours().splitlines(), theirs(), strict=False):
        if sorted(json.loads(line)["ladders"]) != sorted(ladders):
            raise SystemExit("the ranges differ")
    our_time, their_time = medians(ours, theirs)
    work = f"Every four-letter ladder up to par plus two, where par is {PAR}"
    print_row(work, our_time / len(pairs), "`all_simple_paths`", their_time / len(sample), 1000)


def plain_length(case: dict[str, Any]) -> int:
    """The usual answer to LeetCode 127."""
    unseen, queue = set(case["wordList"]), deque([(case["beginWord"], 1)])
    if case["endWord"] not in unseen:
        return 0
    unseen.discard(case["beginWord"])
    while queue:
        word, length = queue.popleft()
        if word == case["endWord"]:
            return length
        for at in range(len(word)):
            for letter in string.ascii_lowercase:
                other = word[:at] + letter + word[at + 1 :]
                if other in unseen:
                    unseen.remove(other)
                    queue.append((other, length + 1))
    return 0


def own_lists(folder: Path, chooser: random.Random) -> None:
    words, count, cases = four_letter_words(), 10_000, folder / "cases.jsonl"
    with cases.open("w") as file:
        for _ in range(count):
            listed = chooser.sample(words, 300)
            begin, end = chooser.sample(listed, 2)
            print(json.dumps({"beginWord": begin, "endWord": end, "wordList": listed}), file=file)

    def theirs() -> list[int]:
        with cases.open() as lines:
            return [plain_length(json.loads(line)) for line in lines]

    if [json.loads(line)["length"] for line in solve(cases).splitlines()] != theirs():
        raise SystemExit("the lengths differ")
    our_time, their_time = medians(lambda: solve(cases), theirs)
    work = "One of 10,000 cases, each with its own 300 four-letter words"
    print_row(work, our_time / count, "a plain search", their_time / count, 5)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        ranges(Path(folder), random.Random(1))
        own_lists(Path(folder), random.Random(1))


if __name__ == "__main__":
    main()
