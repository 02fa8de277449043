"""What the Python benchmarks share: the command, timing, and rows like the Rust benchmark's."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BINARY = ROOT / "target/release/rungs"


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def medians(
    ours: Callable[[], float], theirs: Callable[[], float], rounds: int = 5
) -> tuple[float, float]:
    """The two take turns, so that drift affects both alike."""
    times = [(ours(), theirs()) for _ in range(rounds)]
    return statistics.median(t[0] for t in times), statistics.median(t[1] for t in times)


def figure(value: float) -> str:
    return f"{value:.{(value < 100) + (value < 10)}f}"


def duration(value: float) -> str:
    units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")]
    size, unit = next((unit for unit in units if value >= unit[0]), (1e-9, "ns"))
    return f"{figure(value / size)} {unit}"


def print_ratio(work: str, ours: float, peer: str, theirs: float, target: float | None) -> None:
    cells = [
        work,
        duration(ours),
        f"{peer}: {duration(theirs)}",
        f"{figure(theirs / ours)}×",
        "",
        "",
    ]
    if target:
        cells[-2:] = f"{target}×", "yes" if theirs / ours >= target else "**no**"
    print(f"| {' | '.join(cells)} |", flush=True)
