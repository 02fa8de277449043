"""The clues and the related pairs of `english:games`, as the command gives them."""

import json
import re
from collections import defaultdict

from harness import BINARY, DATA
from harness.process import run

EXPORT = [line.split("\t") for line in run(BINARY, "dictionary", "export").splitlines()[1:]]
CLUES = {word: clue for word, _, _, clue, _ in EXPORT if clue}


def families():
    """For each word, itself and every form that AGID puts in one entry with it."""
    relatives = defaultdict(set)
    for line in (DATA / "agid-infl.txt").read_text().splitlines():
        head, _, entries = line.partition(": ")
        forms = [entry.split()[0] for entry in re.split(r" \| |, ", entries)]
        # A mark after a form says that it is a guess.
        family = {head.split()[0], *filter(str.isalpha, forms)}
        for word in family & CLUES.keys():
            relatives[word] |= family
    return relatives


def test_every_short_word_that_can_be_shown_has_a_short_plain_clue():
    shown = [word for word, rarity, hidden, *_ in EXPORT if int(rarity) <= 35 and hidden == "0"]
    assert [word for word in shown if 3 <= len(word) <= 6 and word not in CLUES] == []
    # A clue may start with a blank to fill in.
    form = re.compile(r"[A-Z0-9_][ -{}~]{1,44}")
    assert [clue for clue in CLUES.values() if not form.fullmatch(clue)] == []


def test_no_clue_holds_its_answer_or_a_form_of_it():
    relatives = families()
    assert {"sing", "sung"} <= relatives["sang"]
    endings = ["", "s", "er", "ers", "ly", "y", "ful", "less", "ness", "ing", "ed"]

    def gives_away(word, clue):
        forms = relatives[word] | {word + ending for ending in endings}
        return forms & set(re.findall("[a-z]+", clue.lower()))

    assert {word: clue for word, clue in CLUES.items() if gives_away(word, clue)} == {}


def test_there_are_related_pairs_for_three_years_and_for_one_at_par():
    def count(*flags):
        rows = run(BINARY, "count", "--related", "--steps=3..8", "--format=jsonl", *flags)
        return sum(json.loads(row)["puzzles"] for row in rows.splitlines())

    assert count("--max-rarity=35") >= 1100
    assert count() >= 365
