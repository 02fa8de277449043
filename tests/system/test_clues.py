"""The clues and the related pairs of the lists for games, as the command gives them."""

import itertools
import json
import re
import shutil
import sys

import pytest

from harness import BINARY, DATA
from harness.process import attempt, run
from harness.words import LISTS

sys.path.append(str(LISTS))
from check_clues import FUNCTION_WORDS, plain_words

# Each list's language, and the most characters in a clue.
GAMES = {"english:games": ("en", 45), "french:games": ("fr", 60), "spanish:games": ("es", 60)}
RULES = [[], ["--max-rarity=35"]]


def related_puzzles(name, *flags):
    flags = [f"--dictionary={name}", "--related", "--format=jsonl", *flags]
    count = sum(json.loads(row)["puzzles"] for row in run(BINARY, "count", *flags).splitlines())
    rows = run(BINARY, "generate", f"--count={count}", "--clues", *flags)
    return [json.loads(row) for row in rows.splitlines()]


@pytest.mark.parametrize("name", GAMES)
def test_every_short_word_that_can_be_shown_has_a_short_plain_clue(name):
    export = [line.split("\t") for line in run(BINARY, "dictionary", "export", name).splitlines()]
    clues = {word: clue for word, _, _, clue, _ in export[1:] if clue}
    shown = [word for word, rarity, hidden, *_ in export[1:] if int(rarity) <= 35 and hidden == "0"]
    assert [word for word in shown if 3 <= len(word) <= 6 and word not in clues] == []
    language, longest = GAMES[name]
    # A clue may start with a blank to fill in, and a bar would need escaping in CSV.
    form = re.compile(r"[A-Z0-9_][ -{}~]+" if language == "en" else r"[^|]{2,}")
    odd = (c for c in clues.values() if not form.fullmatch(c) or c[0].islower() or len(c) > longest)
    assert list(odd) == []


@pytest.mark.parametrize(
    ("name", "rules", "least"),
    [
        ("english:games", RULES[0], 365),
        ("english:games", RULES[1], 1100),
        ("french:games", RULES[1], 365),
        ("spanish:games", RULES[1], 365),
    ],
)
def test_there_are_related_pairs_for_a_year_or_more(name, rules, least):
    assert len(related_puzzles(name, "--steps=3..8", *rules)) >= least


def test_the_classic_pairs_are_puzzles():
    pairs = {(row["begin"], row["end"]) for row in related_puzzles("english:games", *RULES[1])}
    assert {("love", "hate"), ("hand", "foot"), ("fire", "work"), ("head", "tail")} <= pairs


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("name", GAMES)
def test_no_printed_puzzle_repeats_a_clue_or_gives_a_word_away(name, rules):
    function_words = set(FUNCTION_WORDS[GAMES[name][0]].split())
    for puzzle in related_puzzles(name, *rules):
        clues = [plain_words(clue) for clue in puzzle["clues"]]
        assert all(clues), puzzle
        assert all(above != below for above, below in itertools.pairwise(clues)), puzzle
        assert set(puzzle["ladder"]) & set().union(*clues) <= function_words, puzzle


def test_the_check_of_clues_passes():
    checked = attempt(sys.executable, LISTS / "check_clues.py", DATA)
    assert (checked.stdout, checked.returncode) == ("", 0), checked.stderr


@pytest.mark.parametrize(
    ("folder", "rows", "faults"),
    [
        (
            "games",
            (
                "lend=Let borrow; lent=let  borrow!; tale=Story; late=Story; tales=Story; sing; "
                "sang=Was singing; cold=Not warm=warm; cord=It is held; card; ward; warm; "
                "hold=Grasp=keep; held; help; kelp; keep=Holds on to; the=Article=toe; tie=The knot; toe"
            ),
            [
                "cold: gives away warm",
                "keep: gives away held",
                "keep: gives away hold",
                "lend: is also the clue of lent",
                "sang: holds its own answer",
                "tale: is also the clue of late",
                "tale: is also the clue of tales",
            ],
        ),
        (
            "french",
            "aimer; aime=A été aimé; les=Article=mer; mes=Les miens; mer=Étendue; ver=étendue",
            ["aime: holds its own answer", "mer: is also the clue of ver"],
        ),
        (
            "spanish",
            "gato=Felino=pata; pato=Huye de las gatas; pata; caña=Tallo; cana=No es una caña",
            ["pato: gives away gato"],
        ),
    ],
)
def test_the_check_of_clues_lists_every_fault(tmp_path, folder, rows, faults):
    lists = shutil.copytree(LISTS, tmp_path / "lists", ignore=shutil.ignore_patterns("*.tsv"))
    cells = (row.split("=") for row in rows.split("; "))
    lines = ("\t".join([word, "10", "0", *rest]) + "\n" for word, *rest in cells)
    (lists / folder / "words.tsv").write_text("".join(lines))
    checked = attempt(sys.executable, lists / "check_clues.py", DATA, "--only", folder)
    found = [re.sub(r'^\w+: |".*" | in .*', "", line) for line in checked.stdout.splitlines()]
    assert (found, checked.returncode) == (faults, 1)
