"""The command, from start to exit, against what one would write in Python."""

import json
import random
import statistics
import string
import subprocess
import tempfile
from collections import defaultdict, deque
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from typing import Any

import networkx
import reasoning_gym  # type: ignore[import-untyped]
from rows import BINARY, ROOT, medians, print_ratio, seconds

PAR = 4


def solve(queries: Path, *flags: str) -> bytes:
    command = [str(BINARY), "solve", "--queries", str(queries), "--format", "jsonl"]
    return subprocess.run([*command, *flags], check=True, capture_output=True).stdout


def race(ours: Callable[[], object], theirs: Callable[[], object]) -> tuple[float, float]:
    return medians(lambda: seconds(ours), lambda: seconds(theirs))


def four_letter_words() -> list[str]:
    lines = (ROOT / "crates/lists/english/words.tsv").read_text().splitlines()
    return [word for word, *_ in map(str.split, lines) if len(word) == 4]


def ranges(folder: Path, chooser: random.Random) -> None:
    words, buckets = four_letter_words(), defaultdict(list)
    for word in words:
        for at in range(4):
            buckets[word[:at], word[at + 1 :]].append(word)
    graph = networkx.Graph(
        [edge for bucket in buckets.values() for edge in combinations(bucket, 2)]
    )
    largest = max(networkx.connected_components(graph), key=len)
    joined = sorted(largest)
    pairs: list[list[str]] = []
    while len(pairs) < 1000:
        pair = chooser.sample(joined, 2)
        if networkx.shortest_path_length(graph, *pair) == PAR:
            pairs.append(pair)
    queries, sample = folder / "pairs.txt", pairs[:4]
    queries.write_text("".join(f"{begin} {end}\n" for begin, end in pairs))

    def ours() -> bytes:
        flags = ["--output", "range", "--steps", f"..{PAR + 2}", "--max-ladders", "1000000"]
        return solve(queries, "--dictionary", "english", *flags)

    def theirs() -> list[list[list[str]]]:
        return [list(networkx.all_simple_paths(graph, a, b, cutoff=PAR + 2)) for a, b in sample]

    # The peer takes seconds for a pair, so it is timed once.
    expected: list[list[list[str]]] = []
    their_time = seconds(lambda: expected.extend(theirs()))
    for line, ladders in zip(ours().splitlines(), expected, strict=False):
        if sorted(json.loads(line)["ladders"]) != sorted(ladders):
            raise SystemExit("the ranges differ")
    our_time = statistics.median(seconds(ours) for _ in range(5))
    work = f"Every four-letter ladder up to par plus two, where par is {PAR}"
    print_ratio(work, our_time / len(pairs), "`all_simple_paths`", their_time / len(sample), 1000)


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
    our_time, their_time = race(lambda: solve(cases), theirs)
    work = "One of 10,000 cases, each with its own 300 four-letter words"
    print_ratio(work, our_time / count, "a plain search", their_time / count, 5)


def generation(folder: Path) -> dict[str, float]:
    count, sample, puzzles = 600_000, 1000, folder / "puzzles.csv"
    flags = ["--count", str(count), "--word-length", "4", "--steps", "4..7", "--format", "csv"]
    dataset = reasoning_gym.create_dataset(
        "word_ladder",
        min_word_length=4,
        max_word_length=4,
        min_chain_length=5,
        max_chain_length=8,
        size=sample,
        seed=1,
    )

    def ours() -> None:
        with puzzles.open("wb") as file:
            subprocess.run(
                [BINARY, "generate", "--dictionary", "english", *flags], check=True, stdout=file
            )

    our_time, their_time = race(ours, lambda: [dataset[at] for at in range(sample)])
    times = {"rungs generate": our_time / count, "reasoning-gym": their_time / sample}
    work = f"One of {count:,} four-letter puzzles of 4 to 7 steps, as CSV"
    print_ratio(work, times["rungs generate"], "reasoning-gym", times["reasoning-gym"], 6000)
    return times


def main() -> dict[str, float]:
    """Gives the times for one puzzle."""
    with tempfile.TemporaryDirectory() as folder:
        ranges(Path(folder), random.Random(1))
        own_lists(Path(folder), random.Random(1))
        return generation(Path(folder))


if __name__ == "__main__":
    main()
