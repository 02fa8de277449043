#!/usr/bin/env python3
"""Prints words.tsv, the list behind `english:games`: word, rarity, and 1 if it is hidden.

The sources give each word a first rarity, and the label files beside this script correct it.
Any change to the output gives the dictionary a new id.
"""

import argparse
import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

HERE = Path(__file__).resolve().parent

SCOWL_LEVELS = (10, 20, 35, 40, 50, 55, 60, 70, 80)
AMERICAN_LISTS = ("english", "american")

END = 30  # The highest rarity that may begin or end a puzzle.
RUNG = 35  # The highest that may stand in a ladder or a hint.
ACCEPTED = 40  # The lowest that is only accepted.
RAREST = 80

EVERYDAY_LEVEL = 35
EVERYDAY_RANK = 40_000
# A word counts as an inflection only if its stem is this well known: "bed" is no form of "b".
STEM_LEVEL = 50

Rarities = dict[str, int]
Stems = defaultdict[str, set[str]]


def plain(words: Iterable[str]) -> set[str]:
    """The words that are all a-z once their accents are gone."""
    bare = (re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word)) for word in words)
    return {word for word in bare if re.fullmatch("[a-z]+", word)}


def read_lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def read_labels(name: str) -> set[str]:
    lines = read_lines(HERE / name)
    return {word for line in lines if not line.startswith("#") for word in line.split()}


def scowl_levels(scowl: Path, spellings: Iterable[str]) -> Rarities:
    """Each word's lowest level. Only `*-words.*` is read: the rest is names and abbreviations."""
    levels: Rarities = {}
    for level in SCOWL_LEVELS:
        for spelling in spellings:
            for path in scowl.glob(f"{spelling}-words.{level}"):
                for word in plain(read_lines(path)):
                    levels.setdefault(word, level)
    if not levels:
        sys.exit(f"{scowl} holds none of SCOWL's lists")
    return levels


def agid_stems(path: Path) -> Stems:
    """For each inflected form, the other words that it is a form of."""
    stems: Stems = defaultdict(set)
    for line in read_lines(path):
        head, _, entries = line.partition(": ")
        stem = head.split()[0]
        for entry in re.split(r" \| |, ", entries):
            # A tag after the form (~ < ! ?) marks a guess, and guesses are left out.
            form = entry.split()[0]
            if form.isalpha() and form != stem:
                stems[form].add(stem)
    return stems


def rarities_from_sources(scowl: Path, data: Path, stems: Stems) -> Rarities:
    american = scowl_levels(scowl, AMERICAN_LISTS)
    ranked = read_lines(data / "google-books-80k.txt")[:EVERYDAY_RANK]
    frequent = {line.split()[0] for line in ranked}

    accepted = dict.fromkeys(plain(read_lines(data / "enable1.txt")), RAREST)
    for word, level in scowl_levels(scowl, ["*"]).items():
        # What has no vowel and is not in ENABLE is a letter or an abbreviation: "ks", "hhd".
        if word in accepted or re.search("[aeiouy]", word):
            accepted[word] = level
    rarities = {word: max(level, ACCEPTED) for word, level in accepted.items()}
    for word, level in american.items():
        if level <= EVERYDAY_LEVEL and word in frequent and word in accepted:
            inflected = any(american.get(s, RAREST) <= STEM_LEVEL for s in stems[word])
            rarities[word] = RUNG if inflected else min(level, END)
    return rarities


def corrected(rarities: Rarities) -> Rarities:
    """The rarities with the labels applied. A word's place may be set by one file only."""
    rarities = dict.fromkeys(read_labels("added.txt"), ACCEPTED) | rarities
    placed: Rarities = {}
    for name, rarity in (("ends.txt", END), ("inner.txt", RUNG), ("demoted.txt", ACCEPTED)):
        for word in sorted(read_labels(name)):
            if word not in rarities:
                sys.exit(f"{name}: {word} is in no source, nor in added.txt")
            if word in placed:
                sys.exit(f"{name}: {word} is in another label file too")
            placed[word] = rarity
    return rarities | placed


def hidden_words(rarities: Rarities, stems: Stems) -> set[str]:
    """The labelled words, and those of their inflections that have no innocent use.

    An everyday word ("butter"), or a form of one ("spicing"), is hidden only by name.
    """
    named = read_labels("hidden.txt") | read_labels("../english/hidden.txt")
    everyday = {word for word, rarity in rarities.items() if rarity <= RUNG} - named
    hidden = set(named)
    for word in rarities:
        family = {word, word.removesuffix("s"), *stems[word]}
        if family & named and not family & everyday:
            hidden.add(word)
    return hidden


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="the folder of enable1.txt, agid-infl.txt and google-books-80k.txt"
    )
    parser.add_argument(
        "--scowl",
        type=Path,
        default=Path("/usr/share/dict/scowl"),
        help="SCOWL 2020.12.07's lists, in UTF-8 (default: where Debian's `scowl` puts them)",
    )
    arguments = parser.parse_args()

    stems = agid_stems(arguments.data / "agid-infl.txt")
    rarities = corrected(rarities_from_sources(arguments.scowl, arguments.data, stems))
    hidden = hidden_words(rarities, stems)
    sys.stdout.writelines(f"{w}\t{rarities[w]}\t{int(w in hidden)}\n" for w in sorted(rarities))


if __name__ == "__main__":
    main()
