"""Runs every benchmark, adds NetworkX and rustworkx, and draws docs/pipelines/speed.svg.

Needs Debian's mawk, wamerican, wamerican-insane and wpolish, benches/requirements.txt, the tools
of .ci/environment, and a folder with enable1.txt in `RUNGS_DATA`.
"""

import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import against_python
import networkx
import python_package
import rustworkx
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from rows import ROOT, print_ratio

GROUPS = ["engine", "costs", "wire", "json", "puzzles", "command", "latency", "replicas"]
GROUPS += ["hints", "columns", "counts", "files", "bans", "scale", "workers", "polish"]
PAIRS = 200
ROUNDS = 3

Case = dict[str, Any]
Length = Callable[[int, int], int]


def peers(neighbours: list[list[int]]) -> dict[str, Length]:
    edges = [(a, b) for a, others in enumerate(neighbours) for b in others if a < b]
    python_graph = networkx.Graph(edges)
    rust_graph: rustworkx.PyGraph[None, None] = rustworkx.PyGraph()
    rust_graph.extend_from_edge_list(edges)
    return {
        "NetworkX": lambda a, b: len(networkx.bidirectional_shortest_path(python_graph, a, b)),
        "rustworkx": lambda a, b: len(rustworkx.dijkstra_shortest_paths(rust_graph, a, b)[b]),
    }


def seconds_per_query(case: Case, length: Length) -> float:
    numbers = {word: number for number, word in enumerate(case["words"])}
    times = []
    for _ in range(ROUNDS):
        started = time.perf_counter()
        lengths = [length(numbers[begin], numbers[end]) for begin, end in case["pairs"][:PAIRS]]
        times.append((time.perf_counter() - started) / PAIRS)
        if lengths != case["lengths"][:PAIRS]:
            raise SystemExit(f"the answers differ on {case['name']}")
    return statistics.median(times)


def draw(panel: Axes, title: str, seconds: dict[str, float]) -> None:
    names = sorted(seconds, key=lambda name: (name.startswith("rungs"), -seconds[name]))
    colours = ["#1f6fb2" if name.startswith("rungs") else "#a8a8a8" for name in names]
    micros = [1e6 * seconds[name] for name in names]
    bars = panel.barh(names, micros, color=colours, log=True)
    panel.bar_label(bars, [f"{float(f'{value:.2g}'):,g}" for value in micros], padding=3)
    panel.set_title(title, fontsize=10)
    panel.set_xlim(0.01, 2e6)
    panel.spines[["top", "right"]].set_visible(False)


def plot(cases: list[Case], puzzle_seconds: dict[str, float], path: Path) -> None:
    figure = Figure(figsize=(10, 5), layout="constrained")
    *panels, last = figure.subplots(2, 2, sharex=True).flat
    for panel, case in zip(panels, cases, strict=True):
        name = case["name"].replace("`", "")
        draw(panel, f"A length: {name}, {case['size']:,} words", case["seconds"])
    draw(last, "A puzzle: 4 letters, 4 to 7 steps", puzzle_seconds)
    figure.supxlabel("Microseconds, on a log scale", fontsize=10)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = ["cargo", "bench", "--bench", "speed", "--", *GROUPS]
        subprocess.run(command, cwd=ROOT, env={**os.environ, "RUNGS_BENCH_OUT": folder}, check=True)
        with (Path(folder) / "cases.jsonl").open(encoding="utf-8") as lines:
            cases: list[Case] = [json.loads(line) for line in lines]
    for case in cases:
        ours = case["seconds"]["rungs, indexed"]
        for name, length in peers(case["neighbours"]).items():
            theirs = case["seconds"][name] = seconds_per_query(case, length)
            print_ratio(f"Length, {case['name']}, indexed", ours, name, theirs, None)
    plot(cases, against_python.main(), ROOT / "docs/pipelines/speed.svg")
    python_package.main()


if __name__ == "__main__":
    main()
