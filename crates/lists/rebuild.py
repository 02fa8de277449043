#!/usr/bin/env python3
"""Rebuilds the built-in lists: each folder beside this script that has a list.toml.

list.toml names a list's sources, and the label files beside it correct them. The script writes
words.tsv, and keeps the list's earlier versions in versions.tsv and earlier.tsv.
docs/contributors/lists.md has the rules.
"""

import argparse
import functools
import hashlib
import re
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

HERE = Path(__file__).resolve().parent
README = HERE / "../../README.md"

END = 30  # The highest rarity that may begin or end a puzzle.
INNER = 35  # The highest that may stand in a ladder or a hint.
ACCEPTED = 40  # The lowest that is only accepted.
LONGEST_CLUE = 200

Table = dict[str, Any]
Rarities = dict[str, int]
Stems = defaultdict[str, set[str]]
# Each word's cells of words.tsv: its rarity, 1 if it is hidden, then any clue and related words.
Rows = dict[str, list[str]]


def read_lines(path: Path) -> list[str]:
    """The lines that are neither blank nor comments."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line.strip() and not line.startswith("#")]


@functools.cache
def read_npm_file(package: str, name: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        command = ["npm", "pack", "--loglevel=error", package]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as archive:
            file = archive.extractfile(f"package/{name}")
            assert file is not None
            return file.read().decode()


def read_hunspell(dictionary: Path, left_out: set[str]) -> set[str]:
    """Each stem with its suffixes, unless the stem has a flag or a tag that is left out.

    Flags have two characters. Prefixes are not applied: in French they only elide, or scale a unit.
    """
    rules = [line.split() for line in read_lines(dictionary.with_suffix(".aff"))]
    needs_suffix = next(rule[1] for rule in rules if rule[0] == "NEEDAFFIX")
    suffixes = defaultdict(list)
    for rule in rules:
        # A shorter line only heads a flag's rules, and 0 stands for no letters.
        if rule[0] == "SFX" and len(rule) >= 5:
            old, new = (cell.partition("/")[0].removeprefix("0") for cell in rule[2:4])
            suffixes[rule[1]].append((old, new, re.compile(f"{rule[4]}$")))
    words = set()
    for entry, *tags in map(str.split, read_lines(dictionary)[1:]):
        stem, _, letters = entry.partition("/")
        flags = re.findall("..", letters)
        if left_out.isdisjoint(flags + tags):
            if needs_suffix not in flags:
                words.add(stem)
            words.update(
                stem.removesuffix(old) + new
                for flag in flags
                for old, new, condition in suffixes[flag]
                if stem.endswith(old) and condition.search(stem)
            )
    return words


@functools.cache
def read_stems(agid: Path) -> Stems:
    """For each inflected form in AGID, the other words that it is a form of."""
    stems: Stems = defaultdict(set)
    for line in read_lines(agid):
        head, _, entries = line.partition(": ")
        stem = head.split()[0]
        for entry in re.split(r" \| |, ", entries):
            # A tag after the form (~ < ! ?) marks a guess, and guesses are left out.
            form = entry.split()[0]
            if form.isalpha() and form != stem:
                stems[form].add(stem)
    return stems


@dataclass
class WordList:
    folder: Path
    recipe: Table
    data: Path
    scowl: Path

    def fail(self, name: str, cause: str) -> NoReturn:
        sys.exit(f"{self.folder / name}: {cause}")

    def fold(self, word: str) -> str:
        if word.isascii() or not self.recipe["strip_accents"]:
            return word
        word = unicodedata.normalize("NFC", word).replace("œ", "oe").replace("æ", "ae")
        kept = self.recipe.get("keep_letters", "")
        return "".join(c if c in kept else unicodedata.normalize("NFD", c)[0] for c in word)

    def playable(self, words: Iterable[str]) -> list[str]:
        """The words, folded, without those that are too long or have capitals or symbols."""
        letters, longest = self.recipe.get("keep_letters", ""), self.recipe.get("longest", "")
        pattern = re.compile(f"[a-z{letters}]{{1,{longest}}}")
        return [word for word in map(self.fold, words) if pattern.fullmatch(word)]

    def lines(self, name: str) -> list[str]:
        """Every file of labels is optional."""
        return read_lines(self.folder / name) if (self.folder / name).exists() else []

    def labels(self, name: str) -> set[str]:
        words = {self.fold(word) for line in self.lines(name) for word in line.split()}
        if odd := sorted(word for word in words if not (word.isalpha() and word.islower())):
            self.fail(name, f"not lower-case words: {' '.join(odd)}")
        return set(self.playable(words))

    def listed(self, name: str, rarities: Rarities) -> set[str]:
        """The labels of a file in which a word that no source has must be a mistake."""
        words = self.labels(name)
        if unknown := sorted(words - rarities.keys()):
            self.fail(name, f"in no source, nor in added.txt: {' '.join(unknown)}")
        return words

    def scowl_levels(self, spellings: list[str], highest: int) -> Rarities:
        """Each word's lowest level. SCOWL's other files hold names and abbreviations."""
        paths = [path for name in spellings for path in self.scowl.glob(f"{name}-words.*")]
        if not paths:
            sys.exit(f"{self.scowl} holds none of SCOWL's lists")
        levels: Rarities = {}
        for level, path in sorted(((int(path.suffix[1:]), path) for path in paths), reverse=True):
            if level <= highest:
                levels |= dict.fromkeys(self.playable(read_lines(path)), level)
        return levels

    def read_source(self, source: Table) -> Rarities:
        if "scowl" in source:
            return self.scowl_levels(source["scowl"], source["highest_level"])
        if "hunspell" in source:
            text = "\n".join(read_hunspell(Path(source["hunspell"]), set(source["left_out"])))
        elif "npm" in source:
            text = read_npm_file(source["npm"], source["file"])
        else:
            text = (self.data / source["file"]).read_text(encoding="utf-8")
        # A word to a line, with or without quotes, or a JSON array.
        words = self.playable(re.findall(r'[^\s",\[\]]+', text))
        return dict.fromkeys(words, int(source["rarity"]))

    def accepted(self) -> Rarities:
        """Each word has the lowest rarity that a source gives it."""
        rarities: Rarities = {}
        for source in self.recipe["source"]:
            lowest, needs_vowel = source.get("lowest_rarity", 0), source.get("needs_vowel")
            for word, rarity in self.read_source(source).items():
                if not needs_vowel or word in rarities or re.search("[aeiouy]", word):
                    rarities[word] = min(max(rarity, lowest), rarities.get(word, sys.maxsize))
        rarities |= dict.fromkeys(self.labels("added.txt"), ACCEPTED)
        removed = self.labels("removed.txt")
        return {word: rarity for word, rarity in rarities.items() if word not in removed}

    def commonest(self, file: str, count: int) -> set[str]:
        """The first words of a table of frequencies, whose words are in its first column."""
        rows = [re.split("[ ,]", line) for line in read_lines(self.data / file)]
        return set(self.playable([row[0] for row in rows if row[1].isdigit()][:count]))

    def everyday(self, rule: Table) -> Rarities:
        """The words that SCOWL and a table of frequencies agree are common."""
        levels = self.scowl_levels(rule["scowl"], rule["stem_level"])
        stems = read_stems(self.data / self.recipe["inflections"])
        return {
            word: INNER if stems[word] & levels.keys() else min(levels[word], END)
            for word in self.commonest(rule["frequencies"], rule["rank"]) & levels.keys()
            if levels[word] <= rule["level"]
        }

    def rarities(self) -> Rarities:
        rarities = self.accepted()
        if rule := self.recipe.get("everyday"):
            rarities |= {word: r for word, r in self.everyday(rule).items() if word in rarities}
        # The last file wins, as it must where folding makes one word of "côte" and "coté".
        for name, rarity in (("demoted.txt", ACCEPTED), ("inner.txt", INNER), ("ends.txt", END)):
            rarities |= dict.fromkeys(self.listed(name, rarities), rarity)
        # Frequencies order the ends, and the words that are only accepted, among themselves.
        for grade in self.recipe.get("grade", []):
            for word in self.commonest(grade["frequencies"], grade["rank"]) & rarities.keys():
                old, new = rarities[word], grade["rarity"]
                if new < old and (old <= END or new >= ACCEPTED):
                    rarities[word] = new
        for word in self.listed("people.txt", rarities):
            rarities[word] = max(rarities[word], INNER)
        return rarities

    def with_forms(self, named: set[str], rarities: Rarities) -> set[str]:
        """The named words, and with AGID those of their forms that have no innocent use.

        An everyday word ("butter"), or a form of one ("spicing"), counts only if it is named.
        """
        if "inflections" not in self.recipe:
            return named
        stems = read_stems(self.data / self.recipe["inflections"])
        everyday = {word for word, rarity in rarities.items() if rarity <= INNER} - named
        found = set(named)
        for word in rarities:
            family = {word, word.removesuffix("s"), *stems.get(word, ())}
            if family & named and not family & everyday:
                found.add(word)
        return found

    def clues(self, words: Rarities) -> dict[str, str]:
        clues: dict[str, str] = {}
        for line in self.lines("clues.tsv"):
            word, _, clue = line.partition("\t")
            if word not in words or word in clues:
                self.fail("clues.tsv", f"{word} is not in the list, or has two clues")
            if not (clue.isprintable() and 0 < len(clue.strip().encode()) <= LONGEST_CLUE):
                self.fail("clues.tsv", f"{word} needs one clue of up to {LONGEST_CLUE} bytes")
            clues[word] = clue.strip()
        return clues

    def related(self, words: Rarities) -> dict[str, str]:
        ends = defaultdict(set)
        for line in self.lines("related.txt"):
            pair = line.split()
            if len(pair) != 2 or pair[0] == pair[1] or not all(word in words for word in pair):
                self.fail("related.txt", f'"{line}" is not two words of the list')
            ends[pair[0]].add(pair[1])
        return {begin: " ".join(sorted(its_ends)) for begin, its_ends in ends.items()}

    def rows(self) -> Rows:
        rarities = self.rarities()
        refused = self.listed("refused.txt", rarities)
        hidden = self.with_forms(refused.union(*map(self.labels, self.recipe["hidden"])), rarities)
        for word in self.with_forms(refused, rarities) - self.labels("hidden.txt"):
            del rarities[word]
        clues, related = self.clues(rarities), self.related(rarities)
        return {
            word: [str(rarity), "01"[word in hidden], clues.get(word, ""), related.get(word, "")]
            for word, rarity in rarities.items()
        }

    def read(self, name: str) -> str:
        path = self.folder / name
        return path.read_text(encoding="utf-8") if path.exists() else ""

    def files(self, amend: bool) -> dict[str, str]:
        """The list's files. With `amend`, a new version takes the place of the newest."""
        rows, covers = self.rows(), self.recipe.get("id_covers", "export")
        marker = f"# rungs dictionary format=2 words={len(rows)} {self.recipe['settings']}"
        versions = self.read("versions.tsv").splitlines()
        differences = re.findall(r"(?:.+\n)*\n", self.read("earlier.tsv"))
        before = read_rows(self.read("words.tsv"))
        if amend and differences:
            versions.pop(0)
            before = {w: row for w, row in (before | read_rows(differences.pop(0))).items() if row}
        if versions and versions[0] != version_line(before, *versions[0].split("\t")[1:]):
            self.fail("words.tsv", "it does not match versions.tsv: restore both from one commit")
        if versions[:1] != [version := version_line(rows, covers, marker)]:
            if versions:
                changed = [word for word in before | rows if before.get(word) != rows.get(word)]
                differences.insert(0, as_text({w: before.get(w, []) for w in changed}) + "\n")
            versions.insert(0, version)
        return {
            "words.tsv": as_text(rows),
            "versions.tsv": "".join(line + "\n" for line in versions),
            "earlier.tsv": "".join(differences),
        }


def read_rows(text: str) -> Rows:
    """A word that is alone on its line has no cells."""
    lines = (line.split("\t") for line in text.splitlines() if line)
    return {word: [*cells, "", ""][:4] if cells else [] for word, *cells in lines}


def as_text(rows: Rows) -> str:
    """The lines, without the empty cells at their ends."""
    return "".join("\t".join([word, *rows[word]]).rstrip("\t") + "\n" for word in sorted(rows))


def version_line(rows: Rows, covers: str, marker: str) -> str:
    """A line of versions.tsv. An id covers the whole export, or only the words' first cells."""
    head, cells = ("", 2) if covers == "words" else (marker + "\n", 4)
    lines = "".join("\t".join([word, *rows[word][:cells]]) + "\n" for word in sorted(rows))
    return "\t".join([digest(head + lines), covers, marker])


def digest(text: str) -> str:
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


def update_readme(old_id: str, new_id: str) -> None:
    """The README shows a response, which has its list's id."""
    if old_id != new_id and old_id in (text := README.read_text(encoding="utf-8")):
        README.write_bytes(text.replace(old_id, new_id).encode())


def main() -> None:
    folders = sorted(path.parent.name for path in HERE.glob("*/list.toml"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the files that list.toml names")
    parser.add_argument("--only", choices=folders, help="rebuild the list in this folder alone")
    parser.add_argument(
        "--check", action="store_true", help="write nothing, and fail if a file is out of date"
    )
    parser.add_argument(
        "--amend",
        action="store_true",
        help="with --only: replace the list's newest version, which must not have been released",
    )
    parser.add_argument(
        "--scowl",
        type=Path,
        default=Path("/usr/share/dict/scowl"),
        help="SCOWL 2020.12.07's lists, in UTF-8 (default: where Debian's `scowl` puts them)",
    )
    arguments = parser.parse_args()
    if arguments.amend and not arguments.only:
        parser.error("--amend needs --only, since another list's newest version may be released")

    for folder in (HERE / name for name in folders if arguments.only in (None, name)):
        recipe = tomllib.loads((folder / "list.toml").read_text(encoding="utf-8"))
        word_list = WordList(folder, recipe, arguments.data, arguments.scowl)
        files = word_list.files(arguments.amend)
        new_id = files["versions.tsv"].split()[0]
        if not arguments.check and (old := word_list.read("versions.tsv")):
            update_readme(old.split()[0], new_id)
        for name, text in files.items():
            if not arguments.check:
                (folder / name).write_bytes(text.encode())
            elif (folder / name).read_bytes() != text.encode():
                sys.exit(f"{folder / name} is out of date: run {sys.argv[0]} {arguments.data}")
        print(folder.name, new_id, files["words.tsv"].count("\n"), "words")


if __name__ == "__main__":
    main()
