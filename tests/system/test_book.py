"""Chromium prints each kind of book, and its pages are measured."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness import BINARY
from harness.book import read_book
from harness.chromium import chromium
from harness.process import attempt, run

# How full the pages are depends on the puzzles, so one test keeps to this id of english:games.
EARLIER = "--dictionary=sha256:07c3f8fc748557a5dfe5df782e5cd491f3e10b9003a5e384e238eb47ce7315ce"
MM_PER_INCH = 25.4
MM_PER_POINT = MM_PER_INCH / 72
PIXELS_PER_MM = 5
LOOSE = {"a4": (210, 297), "letter": (215.9, 279.4)}
# Amazon KDP's trim sizes, and A5.
TRIMS = ["5x8", "5.06x7.81", "5.25x8", "5.5x8.5", "a5", "6x9", "6.14x9.21", "6.69x9.61", "7x10"]
TRIMS += ["7.44x9.69", "7.5x9.25", "8x10", "8.25x8.25", "8.5x8.5", "8.5x11", "8.27x11.69"]
TRIMS_TOO_SMALL_FOR_LARGE_PRINT = ["4x6", "8.25x6"]
# IngramSpark's rule for every edge, which is twice KDP's, and KDP's for 701 to 828 pages.
LEAST_MARGIN, LEAST_GUTTER = 0.5 * MM_PER_INCH, 0.875 * MM_PER_INCH
IMPRINT = "© 2027 Example Press\n\nAll rights reserved.\nISBN 978-0-00-000000-2\n"


@dataclass
class Page:
    lines: list[str]
    smallest_type: float
    margins: dict[str, float]
    """What its ink leaves on each side, in millimetres."""
    widest_gap: float
    """The tallest band with no ink, as a share of the height between the margins."""


def millimetres(paper: str) -> list[float]:
    if named := (LOOSE | {"a5": (148, 210)}).get(paper):
        return list(named)
    sides = [float(side) for side in paper.split("x")]
    return [side if side >= 100 else side * MM_PER_INCH for side in sides]


def ink(image: Path, width: float, height: float) -> tuple[dict[str, float], float]:
    """A grey image's margins and widest gap. The faintest pixel counts as ink."""
    _, size, _, pixels = image.read_bytes().split(b"\n", 3)
    image.unlink()
    across = int(size.split()[0])
    rows = [pixels[at : at + across] for at in range(0, len(pixels), across)]
    marks = "".join("#" if row.strip(b"\xff") else " " for row in rows)
    margins = {
        "left": (across - max(len(row.lstrip(b"\xff")) for row in rows)) / PIXELS_PER_MM,
        "right": width - max(len(row.rstrip(b"\xff")) for row in rows) / PIXELS_PER_MM,
        "top": (len(marks) - len(marks.lstrip())) / PIXELS_PER_MM,
        "bottom": height - len(marks.rstrip()) / PIXELS_PER_MM,
    }
    body = marks[15 * PIXELS_PER_MM : -20 * PIXELS_PER_MM]
    return margins, max(map(len, body.split("#"))) / len(body)


def print_book(folder: Path, rows: str, paper: str, *flags: str) -> tuple[str, list[Page]]:
    """Checks what holds for every book, and gives its HTML and its pages that are not blank."""
    page, pdf = folder / "book.html", folder / "book.pdf"
    made = attempt(BINARY, "book", "-", "--paper", paper, *flags, input=rows)
    assert made.returncode == 0, made.stderr
    page.write_text(made.stdout)
    run(*chromium(folder / "profile"), f"--print-to-pdf={pdf}", page.as_uri())

    width, height = millimetres(paper)
    run("pdftoppm", "-gray", "-r", PIXELS_PER_MM * MM_PER_INCH, pdf, folder / "page")
    # At three times the size, since the tool rounds to whole points.
    xml = run("pdftohtml", "-xml", "-i", "-stdout", "-zoom", "3", pdf)
    sheets, pages, sizes = ElementTree.fromstring(xml).findall("page"), [], {}
    assert len(sheets) == made.stdout.count('<div class="page"'), "a page ran over"
    texts = run("pdftotext", "-layout", pdf, "-").split("\f")[:-1]
    for sheet, text, image in zip(sheets, texts, sorted(folder.glob("page-*")), strict=True):
        size = [int(sheet.attrib[side]) / 3 * MM_PER_POINT for side in ("width", "height")]
        assert size == pytest.approx([width, height], abs=0.5)
        sizes |= {font.get("id"): int(font.attrib["size"]) / 3 for font in sheet.iter("fontspec")}
        smallest = min((sizes[piece.get("font")] for piece in sheet.iter("text")), default=99)
        lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
        pages.append(Page(lines, smallest, *ink(image, width, height)))

    for number, measured in enumerate(pages, 1):
        assert min(measured.margins.values()) >= LEAST_MARGIN, number
        assert measured.smallest_type >= (16 if "--large-print" in flags else 8), number
        if paper not in LOOSE:
            assert measured.margins["left" if number % 2 else "right"] >= LEAST_GUTTER, number
    if paper not in LOOSE:
        assert f"the book has {len(pages)} pages" in made.stderr
        assert len(pages) % 2 == 0 and pages[-1].widest_gap == 1 and not pages[-1].lines
    return made.stdout, [measured for measured in pages if measured.lines]


def graded(*flags: str) -> str:
    levels = ["easy", "medium", "hard"]
    generate = [BINARY, "generate", "--count=20", "--word-length=4..5", "--format=jsonl", *flags]
    return "".join(run(*generate, "--steps=3..6", "--difficulty", level) for level in levels)


def puzzle_counts(pages: list[Page]) -> list[int]:
    return [len(re.findall(r"\d+ steps ?·", " ".join(page.lines))) for page in pages]


@pytest.mark.parametrize(
    ("paper", "flags"),
    [
        ("a4", []),
        ("letter", ["--clues"]),
        ("6x9", ["--clues"]),
        ("a5", []),
        ("189x246", ["--clues"]),
        ("letter", ["--clues", "--large-print"]),
        ("6x9", ["--large-print"]),
    ],
)
def test_pages_are_filled_numbered_and_in_the_contents(tmp_path, paper, flags):
    title = "Tom & <Jerry>"
    html, pages = print_book(tmp_path, graded(EARLIER), paper, EARLIER, "--title", title, *flags)
    assert " ".join(pages[0].lines).startswith(title)

    counts = puzzle_counts(pages)
    assert sum(counts) == 60
    with_puzzles = [page for page, count in zip(pages, counts, strict=True) if count]
    assert max(page.widest_gap for page in with_puzzles[:-1]) < 0.25
    last_sides = re.findall(r"--box: (\d+)px", html.rsplit("<section", 1)[1])
    usual_side = 48 if "--large-print" in flags else 34
    assert with_puzzles[-1].widest_gap < 0.3 or int(last_sides[0]) >= usual_side

    for number, page in enumerate(pages[1:], 2):
        assert page.lines[-1].split()[-1 if number % 2 else 0] == str(number)

    starts = {
        heading: next(number for number, page in enumerate(pages, 1) if heading in page.lines)
        for heading in ["Easy", "Medium", "Hard", "Answers"]
    }
    (contents,) = [page for page in pages if "Contents" in page.lines]
    assert contents.lines[-5:-1] == [f"{name} {number}" for name, number in starts.items()]
    back = {
        word for page in pages[starts["Answers"] - 1 :] for word in " ".join(page.lines).split()
    }
    assert back >= {word.upper() for puzzle in read_book(html) for word in puzzle.answer}


@pytest.mark.parametrize(
    ("paper", "flags"),
    [(paper, []) for paper in TRIMS + TRIMS_TOO_SMALL_FOR_LARGE_PRINT]
    + [(paper, ["--large-print"]) for paper in TRIMS],
)
def test_every_bound_size_keeps_the_printers_rules(tmp_path, paper, flags):
    imprint = tmp_path / "imprint.txt"
    imprint.write_text(IMPRINT)
    rows = run(BINARY, "generate", "--count=6", "--word-length=4..5", "--steps=3..6")
    front = ["--author=The Puzzle Club", f"--imprint={imprint}"]
    _, pages = print_book(tmp_path, rows, paper, "--clues", "--by-level", *front, *flags)
    assert " ".join(pages[0].lines).endswith("The Puzzle Club")
    assert " ".join(pages[1].lines).split() == IMPRINT.split()
    assert sum(puzzle_counts(pages)) == 6
    assert any("Contents" in page.lines for page in pages)


def test_the_thickest_books_keep_the_printers_rules(tmp_path):
    rows = run(BINARY, "generate", "--count=640", "--word-length=4", "--steps=6")
    _, pages = print_book(tmp_path, rows, "4x6", "--clues")
    assert 700 < len(pages) <= 828


@pytest.mark.parametrize("language", ["english", "french", "spanish"])
def test_large_print_has_boxes_of_12_mm_beside_clues(tmp_path, language):
    rules = [f"--dictionary={language}:games", "--max-rarity=35"]
    wanted = ["--related", "--count=40", "--word-length=4..5", "--steps=3..8"]
    rows = run(BINARY, "generate", *rules, *wanted)
    html, _ = print_book(tmp_path, rows, "6x9", *rules, "--clues", "--large-print")
    sides = [int(pixels) * MM_PER_INCH / 96 for pixels in re.findall(r"--box: (\d+)px", html)]
    assert len(sides) > 40 and min(sides) >= 12


def test_large_print_keeps_the_longest_opening_whole(tmp_path):
    rules = ["--dictionary=french:games", "--insert-delete", "--anagram"]
    rows = run(BINARY, "generate", *rules, "--count=5", "--word-length=5", "--steps=3")
    front = ["--title", "Un titre qui n'en finit pas " * 4, "--author", "Le club des mots " * 4]
    html, pages = print_book(tmp_path, rows, "5x8", *rules, *front, "--clues", "--large-print")
    text = " ".join(line for page in pages for line in page.lines)
    assert all(part in text for part in ["Règle du jeu", "accents", "Exemple", "Sommaire"])
    assert all(puzzle.clues for puzzle in read_book(html))


@pytest.mark.parametrize("paper", ["a4", "letter"])
def test_grids_of_every_height_stay_whole(tmp_path, paper):
    english = "--dictionary=english"
    rows = run(BINARY, "generate", english, "--count=50", "--word-length=3..5", "--steps=3..")
    tall = ["--count=3", "--word-length=6", "--steps=29", "--common-rarity=any"]
    rows += run(BINARY, "generate", english, *tall)
    _, pages = print_book(tmp_path, rows, paper, english)
    assert sum(puzzle_counts(pages)) == 53


def test_a_handout_has_puzzles_on_its_first_page(tmp_path):
    rows = run(BINARY, "generate", "--count=4", "--word-length=5", "--steps=8..9")
    _, pages = print_book(tmp_path, rows, "a4")
    assert puzzle_counts(pages) == [4, 0]
    assert pages[0].lines[0] == "Name: Date:"


@pytest.mark.parametrize(
    ("paper", "flags"),
    [("a4", ["--language=fr"]), ("a5", ["--language=es"]), ("5x8", ["--language=de"])],
)
def test_long_titles_dates_and_clues_stay_on_their_pages(tmp_path, paper, flags):
    texts = ["WOW MOM " * 12, "m" * 90, "Широкая дорога " * 6, "A plain clue, but a long one " * 6]
    rows = [json.loads(line) for line in graded().splitlines()]
    for at, row in enumerate(rows):
        row["title"], row["date"] = texts[at % 4][: at * 2], f"2027-09-{at % 30 + 1:02}"
        row["clues"] = [texts[(at + n) % 4][: at + 20] for n in range(len(row["ladder"]))]
    lines = "".join(json.dumps(row) + "\n" for row in rows)
    front = ["--title", texts[3], "--author", texts[2]]
    html, _ = print_book(tmp_path, lines, paper, *front, *flags)
    assert len(read_book(html)) == len(rows)
