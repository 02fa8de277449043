"""Each built-in list is what the script makes of its sources, and has enough puzzles."""

import filecmp
import json
import shutil
import sys

import networkx
import pytest

from harness import BINARY, DATA, ROOT
from harness.process import attempt, run
from harness.words import LISTS, built_in_entries, word_graph

NAMES = {"games": "english:games", "french": "french:games", "spanish": "spanish:games"}


def test_each_list_is_the_output_of_the_script():
    printed = run(sys.executable, LISTS / "rebuild.py", DATA, "--check")
    served = map(json.loads, run(BINARY, "dictionary", "list", "--format", "jsonl").splitlines())
    assert {line.split()[1] for line in printed.splitlines()} == {row["id"] for row in served}


def test_one_command_mends_a_list_and_keeps_its_earlier_id(tmp_path):
    lists = shutil.copytree(LISTS, tmp_path / "crates/lists")
    shutil.copy(ROOT / "README.md", tmp_path)
    rebuild, games = [sys.executable, lists / "rebuild.py", DATA, "--only=games"], lists / "games"
    with (games / "hidden.txt").open("a") as hidden:
        hidden.write("zebra\n")
    assert "words.tsv is out of date" in attempt(*rebuild, "--check").stderr
    run(*rebuild)
    released, mended = [(root / "games/versions.tsv").read_text() for root in (LISTS, lists)]
    assert mended.split("\n", 1)[1] == released
    assert released.split()[0] not in (tmp_path / "README.md").read_text()
    assert (games / "earlier.tsv").read_text().startswith("zebra\t30\t0\t")
    run(*rebuild, "--check")

    shutil.copy(LISTS / "games/hidden.txt", games)
    run(*rebuild, "--amend")
    for name in ["words.tsv", "versions.tsv", "earlier.tsv"]:
        assert filecmp.cmp(games / name, LISTS / "games" / name, shallow=False), name


def count_puzzles(entries, length):
    """Those of four to seven steps, with each pair in one direction."""
    entries = {word: entry for word, entry in entries.items() if len(word) == length}
    accepted = word_graph(entries)
    shown = word_graph(w for w, (rarity, hidden) in entries.items() if rarity <= 35 and not hidden)
    ends, puzzles = {word for word in shown if entries[word][0] <= 30}, 0
    for begin in ends:
        ladders = networkx.single_source_shortest_path_length(shown, begin, cutoff=7)
        pairs = {e: steps for e, steps in ladders.items() if steps >= 4 and e > begin and e in ends}
        if pairs:
            par = networkx.single_source_shortest_path_length(accepted, begin, cutoff=7)
            puzzles += sum(steps == par[end] for end, steps in pairs.items())
    return puzzles


@pytest.mark.parametrize("length", [4, 5])
@pytest.mark.parametrize("folder", NAMES)
def test_has_enough_puzzles_of_four_to_seven_steps(folder, length):
    least = {"games": {4: 80_000, 5: 8_000}[length], "french": 8_000, "spanish": 3_000}[folder]
    flags = ["--dictionary", NAMES[folder], "--word-length", length, "--steps", "4..7"]
    rows = map(json.loads, run(BINARY, "count", *flags, "--format", "jsonl").splitlines())
    expected = count_puzzles(built_in_entries(folder), length)
    assert sum(row["puzzles"] for row in rows) == expected >= least


@pytest.mark.parametrize(
    ("folder", "ends", "never_ends", "hidden"),
    [
        ("french", "chat ecole coeur", "chats mange aimait", "baiser chattes crottes"),
        ("spanish", "gato año arbol", "gatos comen tiene", "coger pijas pollas"),
    ],
)
def test_ends_are_base_forms_and_rude_words_are_hidden(folder, ends, never_ends, hidden):
    entries = built_in_entries(folder)
    assert max(map(len, entries)) == 8
    assert [word for word in ends.split() if entries[word][0] > 30 or entries[word][1]] == []
    assert [word for word in never_ends.split() if entries[word][0] <= 30] == []
    assert [word for word in hidden.split() if not entries[word][1]] == []


def test_french_accepts_grammalecte_s_words_but_not_its_symbols_or_slurs():
    entries = built_in_entries("french")
    accepted = "axial axiaux turbo manif manifs hebdo patch zappait gres"
    assert [word for word in accepted.split() if entries[word][0] <= 35] == []
    assert entries.keys().isdisjoint(["km", "ppm", "janv", "jusqu", "quelqu", "negro", "enculer"])


def test_spanish_accepts_but_never_shows_loanwords_and_forms_that_need_an_accent():
    entries = built_in_entries("spanish")
    words = "brocoli ninja padel picnic bunker voley pulio cedio comia pedi dara penso"
    assert [word for word in words.split() if entries[word][0] <= 35 or entries[word][1]] == []
