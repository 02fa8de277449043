"""What a book's HTML prints."""

import html
import re
from dataclasses import dataclass


@dataclass
class Puzzle:
    rows: list[str]
    """With a dot for each empty box."""
    clues: list[str]
    answer: list[str]


def read_book(page: str) -> list[Puzzle]:
    def found(pattern: str, text: str) -> list[str]:
        return [html.unescape(match) for match in re.findall(pattern, text)]

    def boxes(row: str) -> str:
        return "".join(letter or "." for letter in found(r"<span>(.*?)</span>", row))

    grids = re.findall(r"<section.*?</section>", page, re.DOTALL)
    return [
        Puzzle(
            rows=[boxes(row) for row in re.findall(r'class="row.*', grid)],
            clues=found(r"<bdi>(.*?)</bdi>", grid),
            answer=found(r"<li>(.*?)</li>", answer),
        )
        for grid, answer in zip(grids, re.findall(r"<ol.*?</ol>", page), strict=True)
    ]
