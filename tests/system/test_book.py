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
from harness.process import run

# How full the pages are depends on the puzzles, so one test keeps to this id of english:games.
EARLIER = "--dictionary=sha256:07c3f8fc748557a5dfe5df782e5cd491f3e10b9003a5e384e238eb47ce7315ce"
MM_PER_POINT = 25.4 / 72
PAPERS = {
    "a4": (210, 297),
    "letter": (215.9, 279.4),
    "a5": (148, 210),
    "6x9": (152.4, 228.6),
    "5x8": (127, 203.2),
    "189x246": (189, 246),
}


@dataclass
class Page:
    lines: list[str]
    footer: str
    smallest_type: float
    left: float
    right: float
    """The margins that its ink leaves, in millimetres."""
    widest_gap: float
    """The tallest band with no ink, as a share of the height between the margins."""


def ink(image: Path, width: float, height: float) -> tuple[float, float, float]:
    """Takes a grey image with a pixel to the millimetre."""
    _, size, _, pixels = image.read_bytes().split(b"\n", 3)
    across = int(size.split()[0])
    rows = [pixels[at : at + across] for at in range(0, len(pixels), across)]
    inked = [[x for x, grey in enumerate(row) if grey < 240] for row in rows]
    body = "".join("#" if row else " " for row in inked[15 : int(height) - 20])
    xs = [x for row in inked for x in row]
    return min(xs), width - max(xs) - 1, max(map(len, body.split("#"))) / len(body)


def print_book(folder: Path, rows: str, paper: str, *flags: str) -> tuple[str, list[Page]]:
    page, pdf = folder / "book.html", folder / "book.pdf"
    html = run(BINARY, "book", "-", "--paper", paper, *flags, input=rows)
    page.write_text(html)
    run(*chromium(folder / "profile"), f"--print-to-pdf={pdf}", page.as_uri())

    width, height = PAPERS[paper]
    run("pdftoppm", "-gray", "-r", "25.4", pdf, folder / "page")
    # At three times the size, since the tool rounds to whole points.
    xml = run("pdftohtml", "-xml", "-i", "-stdout", "-zoom", "3", pdf)
    sheets, pages, sizes = ElementTree.fromstring(xml).findall("page"), [], {}
    assert len(sheets) == html.count('<div class="page"'), "a page ran over"
    texts = run("pdftotext", "-layout", pdf, "-").split("\f")[:-1]
    for sheet, text, image in zip(sheets, texts, sorted(folder.glob("page-*")), strict=True):
        size = [int(sheet.attrib[side]) / 3 * MM_PER_POINT for side in ("width", "height")]
        assert size == pytest.approx([width, height], abs=0.5)
        sizes |= {font.get("id"): int(font.attrib["size"]) / 3 for font in sheet.iter("fontspec")}
        smallest = min(sizes[run_of_text.get("font")] for run_of_text in sheet.iter("text"))
        lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
        pages.append(Page(lines, lines[-1], smallest, *ink(image, width, height)))
    return html, pages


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
def test_pages_are_filled_numbered_and_clear_of_the_binding(tmp_path, paper, flags):
    title = "Tom & <Jerry>"
    html, pages = print_book(tmp_path, graded(EARLIER), paper, EARLIER, "--title", title, *flags)
    assert " ".join(pages[0].lines).startswith(title)

    counts = puzzle_counts(pages)
    assert sum(counts) == 60
    with_puzzles = [page for page, count in zip(pages, counts, strict=True) if count]
    assert max(page.widest_gap for page in with_puzzles[:-1]) < 0.25

    for number, page in enumerate(pages[1:], 2):
        is_right = number % 2 == 1
        assert page.footer.split()[-1 if is_right else 0] == str(number)
        inner, outer = (page.left, page.right) if is_right else (page.right, page.left)
        assert inner >= (13 if paper in ("a4", "letter") else 18)
        assert outer >= 11
    assert min(page.smallest_type for page in pages) >= (16 if "--large-print" in flags else 8)

    starts = {
        heading: next(number for number, page in enumerate(pages, 1) if heading in page.lines)
        for heading in ["Easy", "Medium", "Hard", "Answers"]
    }
    # Large print may leave no room for the contents.
    if "--large-print" not in flags:
        assert pages[1].lines[-5:-1] == [f"{name} {number}" for name, number in starts.items()]
    back = {
        word for page in pages[starts["Answers"] - 1 :] for word in " ".join(page.lines).split()
    }
    assert back >= {word.upper() for puzzle in read_book(html) for word in puzzle.answer}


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
    _, pages = print_book(tmp_path, lines, paper, "--title", texts[3], *flags)
    assert min(min(page.left, page.right) for page in pages) >= 11
