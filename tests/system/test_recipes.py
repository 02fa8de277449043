"""The manual's shell recipes, run from their pages, keep what the pages promise."""

import csv
import html
import json
import os
import re
import socket
from collections import Counter
from datetime import date
from itertools import combinations, pairwise

import networkx
import pytest

from harness import BINARY, ROOT
from harness.pages import section, shell_blocks
from harness.process import attempt, run
from harness.words import (
    built_in_entries,
    games_entries,
    shortest_ladders,
    shortest_length,
    word_graph,
)

SCHEDULES, PIPELINES, WORD_LISTS, BACK_END = (
    (ROOT / f"docs/{page}.md").read_text()
    for page in ["editors/schedules", "pipelines/recipes", "editors/word-lists", "service/back-end"]
)
README = (ROOT / "README.md").read_text()
# Each heading's page. The rest of word-lists.md is run by test_list_recipes.py and test_editing.py.
PAGES = {
    heading: page
    for page in [SCHEDULES, PIPELINES, BACK_END]
    for heading in re.findall(r"^## (.+)$", page, re.MULTILINE)
    if shell_blocks(section(page, heading))
} | {"Your own word list": WORD_LISTS, "Puzzles": README}
GAMES = games_entries()
HIDDEN = {word for word, (_, hidden) in GAMES.items() if hidden}
EVERYDAY = {word for word, (rarity, _) in GAMES.items() if rarity <= 35} - HIDDEN
GRAPH = word_graph(word for word in GAMES if len(word) in (4, 5))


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
        assert max(GAMES[ladder[0]][0], GAMES[ladder[-1]][0]) <= 30
        ladders.append(ladder)
    return ladders


def pair_of(row):
    return frozenset([row["begin"], row["end"]])


def has_distinct_runs(rows):
    ladders = [way for row in rows for way in (row["ladder"].split(), row["ladder"].split()[::-1])]
    runs = [tuple(ladder[at : at + 3]) for ladder in ladders for at in range(len(ladder) - 2)]
    return len(set(runs)) == len(runs)


def readme_year(folder):
    rows = read_rows(folder / "year.csv")
    assert len(set(map(pair_of, rows))) == 365 and has_distinct_runs(rows)
    assert all(all(row["clues"].split("|")) for row in rows)
    assert (folder / "book.html").read_text().rstrip().endswith("</html>")


def newspaper_columns(folder):
    for language in ["french", "spanish"]:
        entries, rows = built_in_entries(language), read_rows(folder / f"{language}.csv")
        assert len(set(map(pair_of, rows))) == 365
        shown = {entries[word] for row in rows for word in row["ladder"].split()}
        assert all(rarity <= 30 and not hidden for rarity, hidden in shown)


def map_of_levels(folder):
    levels, ladders = read_rows(folder / "levels.jsonl"), read_puzzles(folder / "puzzles.jsonl")
    assert [row["number"] for row in levels] == list(range(1, 201))
    assert [row["difficulty"] for row in levels] == sorted([*range(3, 11)] * 25)
    assert [(row["begin"], row["end"], row["steps"]) for row in levels] == [
        (ladder[0], ladder[-1], len(ladder) - 1) for ladder in ladders
    ]
    assert len({word for row in levels for word in pair_of(row)}) == 400
    shown = run(BINARY, "dictionary", "show", "english:games", "--format", "jsonl")
    assert {row["dictionary_id"] for row in levels} == {json.loads(shown.splitlines()[0])["id"]}


def endless_mode(folder):
    """The puzzles are the seed's own sequence, less those that the bans spoil once they are made."""
    bans = json.loads((folder / "bans.json").read_text())
    generate = [BINARY, "generate", "--seed", 1, "--word-length", 4, "--steps", "4..6"]
    free, banned = (
        list(
            map(json.loads, run(*generate, "--count", 40, "--format", "jsonl", *more).splitlines())
        )
        for more in [[], ["--ban", ",".join(bans)]]
    )
    later = [row for row in banned if row["position"] > free[9]["position"]][:10]
    played = read_rows(folder / "played.jsonl")
    assert [row["ladder"]["words"] for row in played] == [
        row["ladder"] for row in free[:10] + later
    ]
    assert len(set(map(pair_of, played))) == 20
    assert not any(word in row["ladder"] for row in later for word in bans)
    assert any(word in row["ladder"] for row in free[10:20] for word in bans)
    assert json.loads((folder / "player.json").read_text())["position"] == later[-1]["position"] + 1


def daily_puzzles(folder):
    after_ban = networkx.restricted_view(GRAPH, ["dull"], [])
    read_puzzles(folder / "2027.csv")
    first, mended, second = [
        read_rows(folder / f"{name}.csv") for name in ("2027", "2027-mended", "2028")
    ]
    for name in ("2027-mended", "2028"):
        assert len(read_puzzles(folder / f"{name}.csv", after_ban)) == 364
    changed = [old for old, new in zip(first, mended, strict=True) if pair_of(old) != pair_of(new)]
    assert changed and all(old["date"] >= "2027-03-11" for old in changed)
    assert has_distinct_runs(first)
    assert all(
        any("dull" in ladder for ladder in shortest_ladders(GRAPH, *pair_of(old)))
        for old in changed
    )

    # A pair stays on its date even if the ban has moved its par, and so its level.
    rerated = {
        old["date"]
        for old, new in zip(first, mended, strict=True)
        if pair_of(old) == pair_of(new) and old["steps"] != new["steps"]
    }

    assert len({pair_of(row) for row in mended + second}) == 2 * 364
    week, last_use = ["easy", "easy", "medium", "medium", "hard", "hard", "expert"], {}
    for row in mended + second:
        day = date.fromisoformat(row["date"])
        assert row["level"] == week[day.weekday()] or row["date"] in rerated
        for word in pair_of(row):
            assert (day - last_use.get(word, date.min)).days > 60
            last_use[word] = day


def own_pairs(folder):
    rated = read_rows(folder / "rated.csv")
    assert [row["note"] for row in rated] == [
        row["note"] for row in read_rows(folder / "ideas.csv")
    ]
    for row in rated:
        assert int(row["ladder_count"]) == len(shortest_ladders(GRAPH, row["begin"], row["end"]))
        grid, answer = row["pattern"].replace("_", "."), row["answer"].split()
        assert re.fullmatch(grid, row["answer"]) and EVERYDAY.issuperset(answer)
        if int(row["common_ladder_count"]):
            assert fitting(grid.split()) == [answer]
    june = read_puzzles(folder / "june.csv")
    assert (len(june), june[1][0], june[1][-1]) == (3, "cold", "warm")


def own_list(folder):
    accepted = word_graph((folder / "accepted.txt").read_text().split())
    assert len(read_puzzles(folder / "mine.csv", accepted)) == 5
    assert "wold" not in EVERYDAY
    [french] = read_rows(folder / "french.csv")
    assert french["ladder"] == "cote code mode mole"


def fixed_target(folder):
    ladders = read_puzzles(folder / "starts.jsonl")
    assert len({ladder[0] for ladder in ladders}) == len(ladders) == 100
    assert all(ladder[-1] == "gold" and 4 <= len(ladder) - 1 <= 6 for ladder in ladders)
    rows = read_rows(folder / "distances.csv")
    distances = {row["word"]: int(row["steps"]) for row in rows}
    assert distances == networkx.single_source_shortest_path_length(GRAPH, "gold")
    assert {row["word"] for row in rows if row["hidden"] == "true"} == HIDDEN & distances.keys()


def fitting(grid):
    """The ladders at par that fit some rows, in which a dot is any letter."""
    ladders = shortest_ladders(GRAPH, grid[0], grid[-1])
    return [ladder for ladder in ladders if re.fullmatch(" ".join(grid), " ".join(ladder))]


def related_years(folder):
    rows = read_rows(folder / "column.jsonl")
    listed = (ROOT / "crates/lists/games/related.txt").read_text().splitlines()
    assert len({pair_of(row) for row in rows}) == 1096
    assert {f"{row['begin']} {row['end']}" for row in rows} <= set(listed)
    for row in rows:
        assert EVERYDAY.issuperset(row["ladder"]) and 4 <= len(row["ladder"]) <= 9
        assert len(row["clues"]) == len(row["ladder"]) and all(row["clues"])
    page = html.unescape((folder / "january.html").read_text())
    # The book curls apostrophes, and draws a blank as a line.
    page = re.sub(r"<[^>]*>|_", "", page).replace("’", "'").replace("‘", "'")
    clues = [clue for row in rows[:31] for clue in row["clues"][1:-1]]
    assert [clue for clue in clues if clue.replace("_", "") not in page] == []


def training_sets(folder):
    test, train = (read_rows(folder / f"{name}.jsonl") for name in ["test", "train"])
    assert Counter(row["steps"] for row in test) == dict.fromkeys([3, 4, 5, 6], 250)
    assert Counter(row["steps"] for row in train) == dict.fromkeys([3, 4, 5, 6], 2000)
    assert len({pair_of(row) for row in test + train}) == 9000
    shown = {frozenset(two) for row in train for two in combinations(row["ladder"], 2)}
    assert shown.isdisjoint(map(pair_of, test))
    ladders = [way for row in train for way in (row["ladder"], row["ladder"][::-1])]
    text = "\n".join(f" {' '.join(ladder)} " for ladder in ladders)
    parts = [(row["ladder"][1:], row["ladder"][:-1]) for row in test]
    assert sum(any(f" {' '.join(part)} " in text for part in two) for two in parts) > 500
    moves = {move for ladder in ladders for move in pairwise(ladder)}
    assert sum(moves.issuperset(pairwise(row["ladder"])) for row in test) > 900
    read_puzzles(folder / "test.jsonl")
    assert sum(row["puzzles"] for row in read_rows(folder / "supply.jsonl")) > 9000


def by_frequency(folder):
    [row] = read_rows(folder / "cheapest.csv")
    assert (row["ladder"], row["cost"]) == ("cold cord word worm warm", "11")


PROMISES = {
    "Puzzles": readme_year,
    "A newspaper column in French or Spanish": newspaper_columns,
    "A map of levels": map_of_levels,
    "An endless mode": endless_mode,
    "A year of daily puzzles": daily_puzzles,
    "A game with one fixed target": fixed_target,
    "Three years of clued ladders with related ends": related_years,
    "An editor's own pairs": own_pairs,
    "Your own word list": own_list,
    "Training and test sets that share no pair": training_sets,
    "The cheapest ladder by word frequency": by_frequency,
}


def test_the_specified_split_numbers_are_the_commands():
    page = section((ROOT / "docs/contributors/puzzles.md").read_text(), "Splits")
    [block] = re.findall(r"^```python\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
    names = {}
    exec(block, names)  # noqa: S102
    hashes = [names["fnv1a"](word) for word in ["cold", "warm"]]
    for value in [*hashes, *map(names["mix"], hashes)]:
        assert f"`{value:#018x}`" in page

    def pairs(*flags):
        printed = run(BINARY, "generate", "--count=all", "--format=jsonl", *flags)
        return [(row["begin"], row["end"]) for row in map(json.loads, printed.splitlines())]

    assert pairs("--begin=COLD", "--end=warm", "--split=4") == [("cold", "warm")]
    spanish = ["--dictionary=spanish:games", "--word-length=4"]
    expected = [pair for pair in pairs(*spanish) if 20 <= names["split_number"](*pair) <= 29]
    assert pairs(*spanish, "--split=20..29") == expected
    assert not all("".join(pair).isascii() for pair in expected)


def test_every_recipe_has_its_promises():
    assert PAGES.keys() == PROMISES.keys()


@pytest.mark.parametrize("heading", PAGES)
@pytest.mark.parametrize("where", ["in process", "on a server"])
def test_recipe(request, tmp_path, heading, where):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/rungs").symlink_to(BINARY)
    env = {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}
    if where == "on a server":
        env["RUNGS_SERVER"] = request.getfixturevalue("server").url
    [script, *others] = shell_blocks(section(PAGES[heading], heading))
    assert not others or PAGES[heading] is README
    if "127.0.0.1:8080" in script:
        script = script.replace("127.0.0.1:8080", request.getfixturevalue("server").http_address)
    run("bash", "-euo", "pipefail", "-c", script, cwd=tmp_path, env=env)
    PROMISES[heading](tmp_path)


def test_the_endless_mode_tells_its_end_from_a_failure(tmp_path, server):
    [script] = shell_blocks(section(BACK_END, "An endless mode"))
    function = re.search(r"^next_puzzle\(\) \{$.*?^\}$", script, re.MULTILINE | re.DOTALL)[0]
    (tmp_path / "bans.json").write_text("[]")

    def status(address=server.http_address, stand_in="", **changes):
        player = json.dumps({"dictionary": "english:games", "seed": 1, "position": 0} | changes)
        (tmp_path / "player.json").write_text(player)
        commands = f"{stand_in}\n{function.replace('127.0.0.1:8080', address)}\nnext_puzzle"
        result = attempt("bash", "-c", commands, cwd=tmp_path)
        assert result.stdout == "" and (tmp_path / "player.json").read_text() == player
        return result.returncode

    assert status(position=10**12) == 4
    assert status(dictionary="missing") == 1
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        assert status(f"127.0.0.1:{unanswered.getsockname()[1]}") == 1
    # A stream that fails part of the way keeps the status 200.
    assert status(stand_in="""curl() { echo '{} {"error": {"code": "unavailable"}}'; }""") == 1
