"""Each recipe in docs/recipes.md, run from the page, keeps what the page promises."""

import csv
import json
import os
import re
from itertools import pairwise

import networkx
import pytest

from harness import BINARY, ROOT
from harness.pages import section, shell_blocks
from harness.process import run
from harness.words import (
    english_hidden,
    english_rarities,
    everyday_words,
    shortest_ladders,
    shortest_length,
    word_graph,
)

PAGE = (ROOT / "docs/recipes.md").read_text()
EVERYDAY, HIDDEN = everyday_words(), english_hidden()
GRAPH = word_graph(word for word in english_rarities() if len(word) in (4, 5))


def read_rows(path):
    lines = path.read_text().splitlines()
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in lines]
    return list(csv.DictReader(lines))


def read_puzzles(path, graph=GRAPH):
    """The ladders of a file's puzzles, each of which must be at par and of everyday words."""
    ladders = []
    for row in read_rows(path):
        ladder = row["ladder"].split() if path.suffix == ".csv" else row["ladder"]
        assert (ladder[0], ladder[-1]) == (row["begin"], row["end"])
        assert all(graph.has_edge(*move) for move in pairwise(ladder))
        assert len(ladder) == int(row["steps"]) + 1 == shortest_length(graph, ladder[0], ladder[-1])
        assert EVERYDAY.issuperset(ladder)
        ladders.append(ladder)
    return ladders


def daily_puzzles(folder):
    blocked = (folder / "blocklist.txt").read_text().split()
    graph = networkx.restricted_view(GRAPH, blocked, [])
    years = [read_puzzles(folder / f"year-{year}.csv", graph) for year in (1, 2)]
    assert [len(year) for year in years] == [365, 365]
    ladders = years[0] + years[1]
    assert all(len(ladder[0]) == 4 and 4 <= len(ladder) - 1 <= 6 for ladder in ladders)
    assert len({end for ladder in ladders for end in (ladder[0], ladder[-1])}) == 4 * 365


def fixed_target(folder):
    ladders = read_puzzles(folder / "starts.jsonl")
    assert len({ladder[0] for ladder in ladders}) == len(ladders) == 100
    assert all(ladder[-1] == "gold" and 4 <= len(ladder) - 1 <= 6 for ladder in ladders)
    rows = read_rows(folder / "distances.csv")
    distances = {row["word"]: int(row["steps"]) for row in rows}
    assert distances == networkx.single_source_shortest_path_length(GRAPH, "gold")
    assert {row["word"] for row in rows if row["hidden"] == "true"} == HIDDEN & distances.keys()


def book(folder):
    for steps in (4, 5, 6):
        ladders = read_puzzles(folder / f"chapter-{steps}.csv")
        assert len(ladders) == 40
        for ladder in ladders:
            begin, end = ladder[0], ladder[-1]
            assert (len(begin), len(ladder)) == (5, steps + 1)
            assert shortest_ladders(GRAPH, begin, end) == [ladder]
            assert steps > sum(a != b for a, b in zip(begin, end, strict=True))


def training_sets(folder):
    paths = [folder / "test.jsonl", *sorted(folder.glob("train-*.jsonl"))]
    sets = [read_rows(path) for path in paths]
    assert [len(rows) for rows in sets] == [2_000, 5_000, 5_000, 5_000, 5_000]
    assert len({frozenset([row["begin"], row["end"]]) for rows in sets for row in rows}) == 22_000
    assert all(3 <= len(ladder) - 1 <= 8 for ladder in read_puzzles(paths[0]))

    shown = run(BINARY, "dictionary", "show", "english", "--format", "jsonl")
    flags = ["--seed=42", "--word-length=4..5", "--steps=3..8", "--format=jsonl"]
    flags += ["--dictionary", json.loads(shown.splitlines()[0])["id"], "--common-rarity=35"]
    one_run = run(BINARY, "generate", "--count", 22_000, *flags)
    assert one_run.splitlines() == "".join(path.read_text() for path in paths).splitlines()


def live_game(folder):
    reviews = read_rows(folder / "reviews.jsonl")
    promised = re.findall(r"^\| \d \| `(\w+)`", PAGE, re.MULTILINE)
    assert [review["verdict"] for review in reviews] == promised
    assert [review["fault_index"] for review in reviews] == [None, 2, 1, 2, None]
    unfinished, *_, solved = reviews
    assert unfinished["steps_left"] == 3
    assert unfinished["hint"] in GRAPH["cord"].keys() - HIDDEN
    assert networkx.shortest_path_length(GRAPH, unfinished["hint"], "warm") == 2
    assert solved["steps_taken"] == solved["par_steps"] == 4


PROMISES = {
    "A year of daily puzzles": daily_puzzles,
    "A game with one fixed target": fixed_target,
    "A book of puzzles with one solution each": book,
    "Training and test sets, over several workers": training_sets,
    "A live game's validation and hints": live_game,
}


@pytest.mark.parametrize("heading", re.findall(r"^## (.+)$", PAGE, re.MULTILINE))
@pytest.mark.parametrize("where", ["in process", "on a server"])
def test_recipe(request, tmp_path, heading, where):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/rungs").symlink_to(BINARY)
    env = {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}
    if where == "on a server":
        env["RUNGS_SERVER"] = request.getfixturevalue("server").url
    [script] = shell_blocks(section(PAGE, heading))
    run("bash", "-euo", "pipefail", "-c", script, cwd=tmp_path, env=env)
    PROMISES[heading](tmp_path)
