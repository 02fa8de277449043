"""Runs the Rust benchmark here and in another checkout by turns, and compares each row.

    python benches/side_by_side.py OTHER_CHECKOUT engine wire command

It fails if a row takes a tenth more time or memory here. Each side's best run counts, since a busy
machine only ever adds to a figure.
"""

import argparse
import re
import subprocess
from pathlib import Path

from rows import ROOT

MOST_LOSS = 1.1
UNITS = {"s": 1.0, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9, "MiB": 1.0}

# A row's first figure of rungs as a number, that figure's whole cell, and the row's name.
Row = tuple[float, str, str]


def run_group(checkout: Path, group: str) -> list[Row]:
    command = ["cargo", "bench", "--quiet", "--bench", "speed", "--", group]
    table = subprocess.check_output(command, cwd=checkout, encoding="utf-8")
    rows = []
    for line in table.splitlines()[2:]:
        work, ours = line.removeprefix("| ").split(" | ")[:2]
        found = re.search(rf"(-?[\d.]+) ({'|'.join(UNITS)})\b", ours)
        if not found:
            raise SystemExit(f"this row has no time or memory: {line}")
        rows.append((float(found[1]) * UNITS[found[2]], ours, work))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the checkout to compare with")
    parser.add_argument("groups", nargs="+", help="as benches/speed/main.rs names them")
    parser.add_argument("--rounds", type=int, default=2, help="runs of each group on each side")
    arguments = parser.parse_args()

    print("| Work | Here | Other | Here ÷ other |\n| --- | --- | --- | --- |")
    losses = 0
    for group in arguments.groups:
        runs = [run_group(tree, group) for tree in [ROOT, arguments.other] * arguments.rounds]
        # Rows are matched by their order, since some names hold a measurement.
        for row in zip(*runs, strict=True):
            (here, here_cell, work), (other, other_cell, _) = min(row[0::2]), min(row[1::2])
            has_lost = here > MOST_LOSS * other
            losses += has_lost
            ratio = (f"{here / other:.2f}" if other else "") + (" **lost**" if has_lost else "")
            print(f"| {work} | {here_cell} | {other_cell} | {ratio} |", flush=True)
    if losses:
        raise SystemExit(f"rows that lost a tenth: {losses}")


if __name__ == "__main__":
    main()
