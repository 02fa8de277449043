"""Prints the peak memory of one way to take three million puzzles, which `sys.argv[1]` names.

python_package.py runs each way in a process of its own.
"""

import re
import sys
from pathlib import Path

import pyarrow  # type: ignore[import-untyped]
import rungs

PUZZLES = 3_000_000
INDEX_MIB = 128


def mebibytes(name: str) -> float:
    status = Path("/proc/self/status").read_text(encoding="utf-8")
    return int(re.findall(rf"{name}:\s*(\d+)", status)[0]) / 1024


def main(way: str) -> None:
    game = rungs.Game("english", index_memory=INDEX_MIB << 20, server="")
    batches = game.generate_batches(PUZZLES)
    if way == "generate":
        # A first pass leaves the graphs and indexes, which the table's size is measured beside.
        assert sum(map(len, batches)) == PUZZLES
        before = mebibytes("VmRSS")
        size = pyarrow.table(game.generate(PUZZLES)).nbytes / 2**20
        ratio = (mebibytes("VmHWM") - before) / size
        result = f"{ratio:.2f}× the table's {size:.0f} MiB, beside {before:.0f} MiB"
        target, is_met = "at most 1.3×", ratio <= 1.3
    else:
        tables = game.solve_batches(batches) if way == "solve_batches" else batches
        assert sum(len(pyarrow.table(table)) for table in tables) == PUZZLES
        result, target, is_met = "", "400 MiB", mebibytes("VmHWM") <= 400
    cells = [f"Peak memory of Python's `{way}`", f"{mebibytes('VmHWM'):.0f} MiB", "", result]
    print(f"| {' | '.join(cells)} | {target} | {'yes' if is_met else '**no**'} |")


if __name__ == "__main__":
    main(sys.argv[1])
