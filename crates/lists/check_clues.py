#!/usr/bin/env python3
"""Lists every fault in the clues of the built-in lists, and fails if there is one.

It reads each list's words.tsv, so run rebuild.py first. docs/contributors/lists.md has the rules.
"""

import argparse
import itertools
import re
import sys
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from rebuild import HERE, INNER, Rows, Stems, read_rows, read_stems

# Each string is one way to inflect a stem. Its first ending makes the base form, which must be a
# listed word. English has derived words here, since AGID gives its inflections.
ENDINGS = {
    "en": ["- s ed ing er ers ly y ful less ness"],
    "fr": [
        "- s x e es",
        "al aux ale ales",
        "er e es ent ez ons ee ees ait ais aient ant a era",
        "ir i is it ie ies issent issait issant ira",
        "re s t u us ue ues ent ez ons ait ant ra",
    ],
    "es": [
        "- s es",
        "o a os as",
        "z ces",
        "ar a as an o e es en amos aba aban ado ada ados adas ando aron ara arse",
        "er e es en o a as an emos ia ian io ido ida idos idas iendo era erse",
        "ir e es en o a as an imos ia ian io ido ida idos idas iendo ira irse",
    ],
}
SHORTEST_STEM = {"en": 2, "fr": 3, "es": 3}

# A solver reads past these, so they give nothing away in another word's clue.
FUNCTION_WORDS = {
    "en": """a an the and but or nor not as at by for from in into of off on onto out to up with
        it its his her him one you who that this than is are was be has had have can may""",
    "fr": """le la les un une des du de au aux et ou ni mais ne pas plus que qui quoi dont en y
        dans par pour sur sous sans avec chez vers comme il ils elle elles on se ce cet cette ces
        son sa ses leur lui tout tres est sont a ont""",
    "es": """el la lo los las un una uno unos unas al del de a en y o ni no pero que con sin por
        para como sobre se le les su sus este esta esto ese esa eso muy mas algo es son ha hay""",
}


def plain_words(text: str) -> list[str]:
    """The words of a clue, without case, accents or punctuation. As in Spanish, ñ is a letter."""
    text = unicodedata.normalize("NFC", text).lower().replace("œ", "oe").replace("æ", "ae")
    letters = (c if c == "ñ" else unicodedata.normalize("NFD", c)[0] for c in text)
    return re.findall(r"[^\W_]+", "".join(letters))


def are_neighbours(first: str, second: str) -> bool:
    """Whether one move of any kind joins two words."""
    short, long = sorted((first, second), key=len)
    if len(short) < len(long):
        return any(long[:at] + long[at + 1 :] == short for at in range(len(long)))
    return sorted(short) == sorted(long) or sum(map(str.__ne__, short, long)) == 1


class Graph:
    """Words, joined where they differ in one letter."""

    def __init__(self, words: Iterable[str]) -> None:
        alike = defaultdict(list)
        for word in words:
            for at in range(len(word)):
                alike[word[:at], word[at + 1 :]].append(word)
        self.neighbours: defaultdict[str, set[str]] = defaultdict(set)
        for group in alike.values():
            for word in group:
                self.neighbours[word].update(group)

    def around(self, words: set[str]) -> set[str]:
        return set().union(*(self.neighbours[word] for word in words))

    def ladders(self, begin: str, end: str, shown: set[str]) -> list[list[str]]:
        """The ladders at par that keep to the shown words."""
        layers, seen = [{begin}], {begin}
        while layers[-1] and self.neighbours[end].isdisjoint(layers[-1]):
            layers.append(self.around(layers[-1]) - seen)
            seen |= layers[-1]
        ladders = [[end]] if end in shown else []
        for layer in reversed(layers):
            ladders = [
                [word, *rest]
                for rest in ladders
                for word in sorted(self.neighbours[rest[0]] & layer & shown)
            ]
        return ladders


class Clues:
    def __init__(self, rows: Rows, language: str, stems: Stems) -> None:
        self.rows, self.language, self.stems = rows, language, stems
        self.clues = {word: cells[2] for word, cells in rows.items() if cells[2]}
        self.function_words = set(FUNCTION_WORDS[language].split())
        self.known_bases: dict[str, set[str]] = {}

    def bases(self, word: str) -> set[str]:
        """The word and those that it is a form of. Forms of one word have a base in common."""
        if word not in self.known_bases:
            bases = {word, *self.stems.get(word, ())}
            for endings in ENDINGS[self.language]:
                base, *others = endings.replace("-", "").split(" ")
                stems = (word.removesuffix(ending) for ending in others if word.endswith(ending))
                long_enough = (s for s in stems if len(s) >= SHORTEST_STEM[self.language])
                bases.update(stem + base for stem in long_enough if self.is_everyday(stem + base))
            self.known_bases[word] = bases
        return self.known_bases[word]

    def is_everyday(self, word: str) -> bool:
        return word in self.rows and int(self.rows[word][0]) <= INNER

    def names(self, clued: str, word: str) -> bool:
        """Whether the clue of `clued` holds `word`, or a form of it."""
        said = set(plain_words(self.clues.get(clued, "")))
        if clued == word and word in said:
            return True
        return any(self.bases(word) & self.bases(other) for other in said - self.function_words)

    def shared(self) -> Iterator[str]:
        answers = defaultdict(list)
        for word, clue in self.clues.items():
            answers[*plain_words(clue)].append(word)
        for words in answers.values():
            for first, second in itertools.combinations(words, 2):
                if are_neighbours(first, second):
                    yield f'{first}: "{self.clues[first]}" is also the clue of {second}'

    def own_answers(self) -> Iterator[str]:
        for word, clue in self.clues.items():
            if self.names(word, word):
                yield f'{word}: "{clue}" holds its own answer'

    def related_ladders(self) -> Iterator[list[str]]:
        """Those at par among all words, and those at par among everyday ones."""
        pairs = [(word, end) for word, cells in self.rows.items() for end in cells[3].split()]
        lengths = {len(begin) for begin, _ in pairs}
        accepted = [word for word in self.rows if len(word) in lengths]
        everyday = list(filter(self.is_everyday, accepted))
        shown = {word for word in everyday if self.rows[word][1] == "0"}
        for graph in (Graph(accepted), Graph(everyday)):
            for begin, end in pairs:
                yield from graph.ladders(begin, end, shown)

    def giveaways(self) -> Iterator[str]:
        ladder_of: dict[tuple[str, str], list[str]] = {}
        for ladder in self.related_ladders():
            for clued, word in itertools.permutations(ladder, 2):
                ladder_of.setdefault((clued, word), ladder)
        for (clued, word), ladder in ladder_of.items():
            if self.names(clued, word):
                yield f'{clued}: "{self.clues[clued]}" gives away {word} in {" ".join(ladder)}'


def main() -> None:
    folders = sorted(path.parent.name for path in HERE.glob("*/list.toml"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the files that list.toml names")
    parser.add_argument("--only", choices=folders, help="check the list in this folder alone")
    arguments = parser.parse_args()

    faults = 0
    for folder in (HERE / name for name in folders if arguments.only in (None, name)):
        recipe = tomllib.loads((folder / "list.toml").read_text(encoding="utf-8"))
        language = dict(setting.split("=") for setting in recipe["settings"].split())["language"]
        agid = recipe.get("inflections")
        stems = read_stems(arguments.data / agid) if agid else defaultdict(set)
        rows = read_rows((folder / "words.tsv").read_text(encoding="utf-8"))
        clues = Clues(rows, language, stems)
        for fault in sorted([*clues.shared(), *clues.own_answers(), *clues.giveaways()]):
            print(f"{folder.name}: {fault}")
            faults += 1
    if faults:
        sys.exit(f"faults: {faults}")


if __name__ == "__main__":
    main()
