"""A browser prints a book with every puzzle whole, on the right paper, and the answers last."""

import os
import re

import pytest

from harness import BINARY
from harness.process import run

ENGLISH = ["--dictionary", "english"]
QUIET = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
QUIET += ["--disable-background-networking", "--disable-component-update"]


def print_to_pdf(page):
    pdf = page.with_suffix(".pdf")
    flags = [f"--user-data-dir={page.parent / 'profile'}", f"--print-to-pdf={pdf}"]
    # Chromium will not start as root with its sandbox on.
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    run("chromium", *QUIET, *flags, "--no-pdf-header-footer", page.as_uri())
    return pdf


def pages_of(pdf):
    """Each page's text, after its number."""
    pages = run("pdftotext", "-raw", pdf, "-").split("\f")[:-1]
    return [page.removeprefix(f"{number}\n") for number, page in enumerate(pages, 1)]


@pytest.mark.parametrize(("paper", "name"), [("a4", "(A4)"), ("letter", "(letter)")])
def test_no_puzzle_is_split(tmp_path, paper, name):
    # Grids of 4 to 30 rows, so that page breaks fall everywhere.
    puzzles = run(BINARY, "generate", *ENGLISH, "--count=50", "--word-length=3..5", "--steps=3..")
    tall = ["--count=3", "--word-length=6", "--steps=29", "--common-rarity=any"]
    puzzles += run(BINARY, "generate", *ENGLISH, *tall)
    ends = re.findall(r"^(\w+) -> (\w+)", puzzles, re.MULTILINE)
    title = "Tom & <Jerry>"
    book = ["book", "-", *ENGLISH, "--paper", paper, "--title", title]
    (tmp_path / "book.html").write_text(run(BINARY, *book, input=puzzles))
    pdf = print_to_pdf(tmp_path / "book.html")

    assert name in run("pdfinfo", pdf)
    pages = pages_of(pdf)
    assert pages[0].startswith(title)
    [first_answers] = [at for at, page in enumerate(pages) if page.startswith("Answers")]
    assert first_answers >= 5
    # Only a grid is in capitals, so what is left of a page is its printed letters in order.
    printed = ["".join(re.findall(r"\b[A-Z]+\b", page)) for page in pages[:first_answers]]
    counts = [len(re.findall(r"\d+ steps", page)) for page in pages[:first_answers]]
    assert sum(counts) == len(ends) == 53
    remaining = iter(ends)
    for letters, count in zip(printed, counts, strict=True):
        whole = [
            f"{begin}.*{end}".upper() for begin, end in [next(remaining) for _ in range(count)]
        ]
        assert count > 0
        assert re.fullmatch("".join(whole), letters)
    answers = " ".join(" ".join(pages[first_answers:]).split())
    assert all(re.search(rf"{begin}, [a-z, ]*{end}", answers) for begin, end in ends)
