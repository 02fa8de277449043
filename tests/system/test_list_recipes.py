"""The recipes for dictionaries in docs/editors/word-lists.md keep what the page promises."""

import csv
import os
import shutil

import pytest

from harness import BINARY, DATA, ROOT
from harness.pages import section, shell_blocks
from harness.process import run
from harness.words import built_in_entries, games_entries, shortest_length, word_graph

PAGE = (ROOT / "docs/editors/word-lists.md").read_text()


@pytest.fixture
def shell(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/rungs").symlink_to(BINARY)
    env = {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}", "language": "fr"}
    return lambda script: run("bash", "-euo", "pipefail", "-c", script, cwd=tmp_path, env=env)


def read_rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def ladders_at_par(path, accepted):
    ladders = [row["ladder"].split() for row in read_rows(path)]
    lengths = {len(ladder[0]) for ladder in ladders}
    graph = word_graph(word for word in accepted if len(word) in lengths)
    assert all(len(ladder) == shortest_length(graph, ladder[0], ladder[-1]) for ladder in ladders)
    return ladders


def test_a_list_for_another_language(tmp_path, shell):
    shutil.copy(DATA / "lists/letterpress-fr.txt", tmp_path / "words.txt")
    counts = (DATA / "lists/google-books-fr.csv").read_text()
    (tmp_path / "counts.csv").write_text(counts.replace("ngram,freq", "word,count", 1))
    draft, register = shell_blocks(section(PAGE, "A list for another language"))
    shell(draft)
    to_read = set((tmp_path / "to-read.txt").read_text().split())
    assert {"ecole", "chat", "aimait"} <= to_read and len(to_read) < 3000

    # The labels of `french:games` stand in for the reader.
    french = built_in_entries("french")
    hidden = {word for word, (_, is_hidden) in french.items() if is_hidden}
    shown = {word for word in to_read & french.keys() if french[word][0] <= 35} - hidden
    ends = {word for word in shown if french[word][0] <= 30}
    for name, words in [("ends", ends), ("inner", shown - ends), ("hidden", hidden)]:
        (tmp_path / f"{name}.txt").write_text("\n".join(words))
    shell(register)
    accepted = [line.split()[0] for line in (tmp_path / "draft.tsv").read_text().splitlines()[1:]]
    ladders = ladders_at_par(tmp_path / "sample.csv", accepted)
    assert len(ladders) == 300
    assert all(shown.issuperset(ladder) and {ladder[0], ladder[-1]} <= ends for ladder in ladders)


def test_a_class_s_own_vocabulary(tmp_path, shell):
    [script] = shell_blocks(section(PAGE, "A class's own vocabulary"))
    shell(script)
    vocabulary = set((tmp_path / "class.txt").read_text().split())
    ladders = ladders_at_par(tmp_path / "worksheet.csv", games_entries())
    assert len(ladders) == 10 and all(map(vocabulary.issuperset, ladders))
    [review] = read_rows(tmp_path / "marked.csv")
    assert (review["verdict"], review["hint"]) == ("unfinished", "dot")


def test_a_game_s_own_words(tmp_path, shell):
    [script] = shell_blocks(section(PAGE, "A game's own words"))
    shell(script)
    assert [row["rarity"] for row in read_rows(tmp_path / "found.csv")] == ["90", "10"]
