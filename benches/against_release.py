"""This checkout's command and server against those of commit d449888, which it builds."""

import itertools
import resource
import socket
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO
from urllib.request import urlopen

from rows import BINARY, ROOT, medians, print_ratio, seconds

COMMIT = "d449888"
POLISH = Path("/usr/share/dict/polish")
ROUNDS = 3
PATIENCE = 300
ALL_FIVE = ["generate", "--count", "2000000", "--word-length", "5", "--format", "csv"]


def build_release() -> Path:
    folder = ROOT / "target" / COMMIT
    binary = folder / "target/release/rungs"
    if not binary.exists():
        folder.mkdir(parents=True, exist_ok=True)
        archive = subprocess.run(
            ["git", "archive", COMMIT], cwd=ROOT, check=True, stdout=subprocess.PIPE
        )
        subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
        # Keeps it out of this checkout's workspace.
        with (folder / "Cargo.toml").open("a") as manifest:
            manifest.write("\n[workspace]\n")
        subprocess.run(
            ["cargo", "build", "--release", "--locked", "--target-dir", "target"],
            cwd=folder,
            check=True,
        )
    return binary


def cpu_seconds(binary: Path, arguments: list[str], output: Path) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    with output.open("wb") as file:
        ended = subprocess.run(
            [binary, *arguments], stdout=file, stderr=subprocess.PIPE, check=False
        )
    if ended.returncode != 0 and b"no more" not in ended.stderr:
        raise SystemExit(ended.stderr.decode())
    return used() - before


def generation(release: Path, folder: Path) -> None:
    new, old = folder / "new.csv", folder / "old.csv"
    everything = 0.0
    for work, flags in [
        ("CPU for all five-letter puzzles of `english`", []),
        ("CPU for those with one solution", ["--ladder-count", "1"]),
        ("CPU to prove that none has 60 steps", ["--steps", "60"]),
        ("CPU to prove that none has 2³⁰ ladders", ["--ladder-count", f"{1 << 30}.."]),
    ]:
        times = medians(
            partial(cpu_seconds, BINARY, ALL_FIVE + flags, new),
            partial(cpu_seconds, release, ALL_FIVE + flags, old),
            ROUNDS,
        )
        # Today's rows have more columns, at their ends.
        rows = zip(new.read_text().splitlines(), old.read_text().splitlines(), strict=True)
        if not all(ours.startswith(f"{theirs},") for ours, theirs in rows):
            raise SystemExit("the puzzles differ")
        print_ratio(work, times[0], COMMIT, times[1], 5)
        everything = everything or times[1]
    count = partial(cpu_seconds, BINARY, ["count", "--word-length", "5"], new)
    ours = statistics.median(count() for _ in range(ROUNDS))
    print_ratio("CPU for `rungs count` of them all", ours, f"{COMMIT} making them", everything, 5)


def start_up(release: Path) -> None:
    def solve(binary: Path, *flags: str) -> float:
        command = [str(binary), "solve", "cold", "warm", *flags]
        return seconds(lambda: subprocess.run(command, check=True, capture_output=True))

    for name, target in [("english", 1), ("english:games", 0.5)]:
        ours, theirs = medians(
            partial(solve, BINARY, "--dictionary", name), partial(solve, release), 21
        )
        work = f"`rungs solve cold warm` on `{name}`, from start to exit"
        print_ratio(work, ours, f"{COMMIT} on `english`", theirs, target)


def free_address() -> str:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


def wait_for_metrics(address: str, accepts: Callable[[str], bool]) -> None:
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with suppress(OSError), urlopen(f"http://{address}/metrics") as response:
            if accepts(response.read().decode()):
                return
        time.sleep(0.05)
    raise SystemExit("gave up waiting for the server")


@contextmanager
def polish_server(binary: Path, store: Path) -> Iterator[tuple[list[str], str]]:
    """Gives the start of a `solve` command, and the address of the metrics. No graph is built."""
    address, metrics = free_address(), free_address()
    flags = ["--listen", address, "--metrics-listen", metrics, "--store", str(store)]
    with subprocess.Popen([binary, "serve", *flags], stderr=subprocess.DEVNULL) as server:
        try:
            wait_for_metrics(metrics, bool)
            solve = [str(binary), "solve", "--server", address, "--dictionary", "polish"]
            subprocess.run([*solve, "a", "bb"], check=False, capture_output=True)
            yield solve, metrics
        finally:
            server.kill()


def first_insert_delete(binary: Path, store: Path) -> float:
    with polish_server(binary, store) as (solve, _):
        started = time.perf_counter()
        subprocess.run([*solve, "kot", "pies", "--insert-delete"], check=True, capture_output=True)
        return time.perf_counter() - started


def feed(pipe: IO[bytes], rows: bytes) -> None:
    with suppress(BrokenPipeError):
        for block in itertools.repeat(rows):
            pipe.write(block)


def until_full_speed(binary: Path, store: Path, rows: bytes) -> float:
    """All the pairs are in one component, so the first indexed answer marks full speed."""
    series = 'rungs_queries_total{method="indexed"} '
    with polish_server(binary, store) as (solve, metrics):
        started, command = time.perf_counter(), [*solve, "--queries", "-"]
        with subprocess.Popen(
            command, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
        ) as load:
            feeder = threading.Thread(target=feed, args=(load.stdin, rows))
            feeder.start()
            try:
                wait_for_metrics(metrics, lambda text: f"{series}0\n" not in text)
                return time.perf_counter() - started
            finally:
                load.kill()
                feeder.join()


def polish(release: Path, store: Path, pairs: list[list[str]]) -> None:
    register = ["dictionary", "register", "polish", str(POLISH), "--store", str(store)]
    store.mkdir()
    subprocess.run([release, *register], check=True, capture_output=True)
    rows = "".join(f"{begin} {end}\n" for begin, end in pairs).encode()
    timers: dict[str, Callable[[Path, Path], float]] = {
        "The first `insert_delete` answer on all of Polish": first_insert_delete,
        "Polish under steady load, from the first query to full speed": partial(
            until_full_speed, rows=rows
        ),
    }
    for work, timer in timers.items():
        ours, theirs = medians(
            partial(timer, BINARY, store), partial(timer, release, store), ROUNDS
        )
        print_ratio(work, ours, COMMIT, theirs, 3)


def main(polish_pairs: list[list[str]]) -> None:
    release = build_release()
    start_up(release)
    with tempfile.TemporaryDirectory() as folder:
        generation(release, Path(folder))
        polish(release, Path(folder) / "store", polish_pairs)
