"""`english:games` is what its script makes of its sources, wide to accept and strict to show."""

import re
import sys

import networkx
import pytest

from harness import DATA, ROOT
from harness.process import run
from harness.words import english_hidden, read_words, word_graph

GAMES = ROOT / "src/dictionary/games"
ROWS = [line.split("\t") for line in (GAMES / "words.tsv").read_text().splitlines()]
RARITY = {word: int(rarity) for word, rarity, _ in ROWS}
HIDDEN = {word for word, _, hidden in ROWS if hidden == "1"}
SHOWN = {word for word, rarity in RARITY.items() if rarity <= 35} - HIDDEN
ENDS = {word for word in SHOWN if RARITY[word] <= 30}


def labels(name):
    lines = (GAMES / name).read_text().splitlines()
    return [word for line in lines if not line.startswith("#") for word in line.split()]


def words(text):
    return set(text.split())


def test_words_are_the_output_of_the_rebuild_script():
    rebuilt = run(sys.executable, GAMES / "rebuild.py", DATA)
    assert rebuilt.split("\n") == (GAMES / "words.tsv").read_text().split("\n")


def test_words_are_plain_sorted_and_listed_once():
    assert [word for word, _, _ in ROWS] == sorted(RARITY)
    assert all(re.fullmatch("[a-z]+", word) for word in RARITY)
    assert set(RARITY.values()) == {10, 20, 30, 35, 40, 50, 55, 60, 70, 80}
    assert {hidden for _, _, hidden in ROWS} == {"0", "1"}


def test_accepts_enable_and_british_spellings():
    assert set(read_words("enable1.txt")) <= RARITY.keys()
    assert words("colour centre realise tyre plough kerb") <= RARITY.keys()


def test_letters_and_abbreviations_are_not_words():
    assert not words("b ks kb hhd xiv nasa") & RARITY.keys()


@pytest.mark.parametrize("name", sorted(path.name for path in GAMES.glob("*.txt")))
def test_each_label_names_a_word_of_the_list_once(name):
    named = labels(name)
    assert set(named) <= RARITY.keys()
    assert len(named) == len(set(named))


def test_no_label_is_overruled():
    assert set(labels("ends.txt")) <= ENDS
    assert set(labels("inner.txt")) <= SHOWN - ENDS


def test_ends_are_base_forms():
    assert words("grey axe cafe app flyer news left saw cold warm") <= ENDS
    assert words("shorn cats went taken older being mice than") <= SHOWN - ENDS


def test_odd_words_are_accepted_but_never_shown():
    assert words("flam hows gees fores liker thou maria multi") <= RARITY.keys() - SHOWN


def test_offensive_words_are_hidden_with_their_inflections():
    assert english_hidden() <= HIDDEN
    assert words("crippled retarding booby bawdy arse arses darkeys spazzes") <= HIDDEN
    assert not words("butter spicing grape therapist cocktail assess") & HIDDEN


@pytest.mark.parametrize(("length", "least"), [(4, 80_000), (5, 8_000)])
def test_has_enough_puzzles_of_four_to_seven_steps(length, least):
    accepted = word_graph(word for word in RARITY if len(word) == length)
    shown = word_graph(word for word in SHOWN if len(word) == length)
    puzzles = 0
    for begin in sorted(ENDS.intersection(shown)):
        ladders = networkx.single_source_shortest_path_length(shown, begin, cutoff=7)
        pairs = {e: steps for e, steps in ladders.items() if steps >= 4 and e > begin and e in ENDS}
        if pairs:
            par = networkx.single_source_shortest_path_length(accepted, begin, cutoff=7)
            puzzles += sum(steps == par[end] for end, steps in pairs.items())
    assert puzzles >= least
