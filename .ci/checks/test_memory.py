"""Resident memory under crowds of callers. With `-s`, prints the figures of docs/limits.md."""

import itertools
import os
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import grpc
import pytest
from rungs.v1 import ladder_pb2, puzzle_pb2, puzzle_pb2_grpc, solver_pb2

from harness import BINARY
from harness.process import run, wait_until
from harness.server import CALL_SECONDS, Server, batch, status_of

MIB = 1 << 20
BESIDE_THE_FLAGS = 200
DEFAULTS = (2048, 1024, 256)
SMALL = (256, 128, 64)
REFUSED = grpc.StatusCode.RESOURCE_EXHAUSTED


class LimitedServer(Server):
    """Its limits are in MiB: for dictionaries, for indexes, and in flight."""

    def __init__(self, folder, limits, *flags, **options):
        names = ["--dictionary-memory", "--index-memory", "--max-bytes-in-flight"]
        sizes = [f"{name}={size}MiB" for name, size in zip(names, limits, strict=True)]
        super().__init__(folder, "--workers=2", *sizes, *flags, **options)
        self.bound = sum(limits) + BESIDE_THE_FLAGS

    def resident(self, field="VmRSS"):
        status = Path(f"/proc/{self.child.pid}/status").read_text()
        return int(re.search(rf"{field}:\s*(\d+)", status)[1]) // 1024

    def cpu_seconds(self):
        fields = Path(f"/proc/{self.child.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def kept(self):
        """What it has a right to keep with no caller."""
        return (self.metric("rungs_dictionary_bytes") + self.metric("rungs_index_bytes")) / MIB

    def connect(self):
        """A connection of its own, whose windows do not grow to hide an unread stream."""
        options = [("grpc.use_local_subchannel_pool", 1), ("grpc.http2.bdp_probe", 0)]
        return grpc.insecure_channel(self.address, options)

    def assert_bounded_and_released(self, title):
        wait_until(lambda: self.metric("rungs_calls_in_progress") == 0)
        wait_until(lambda: self.metric("rungs_in_flight_bytes") == 0)
        wait_until(lambda: self.resident() < self.kept() + BESIDE_THE_FLAGS / 2, 20)
        peak = self.resident("VmHWM")
        print(f"\n{title}: peak {peak} of {self.bound} MiB, then {self.resident()}", end=" ")
        print(f"with {self.kept():.0f} in dictionaries and indexes")
        assert peak <= self.bound


@pytest.fixture(scope="module")
def polish_store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("polish")
    with LimitedServer(folder, DEFAULTS) as server:
        source = "/usr/share/dict/polish"
        run(BINARY, "dictionary", "register", "polish", source, "--server", server.url)
        server.assert_bounded_and_released("Registering Polish")
    yield folder / "store"
    shutil.rmtree(folder)


@contextmanager
def crowd(server, count, start):
    """Calls that nobody reads, on ten connections."""
    channels = [server.connect() for _ in range(10)]
    calls = [start(channels[number % 10], number) for number in range(count)]
    try:
        yield calls
    finally:
        for channel in channels:
            channel.close()


def assert_small_calls_are_answered(server, seconds):
    puzzles = puzzle_pb2_grpc.PuzzleServiceStub(server.channel)
    four = puzzle_pb2.Range(min=4, max=4)
    query = batch("", [("cold", "warm")])
    times, end = [], time.monotonic() + seconds
    while time.monotonic() < end:
        started = time.monotonic()
        assert server.solver.SolveOnce(query).answers[0].length == 5
        assert [r.answers[0].length for r in server.solver.Solve(iter([query]))] == [5]
        messages = puzzles.Generate(puzzle_pb2.GenerateRequest(count=1, word_length=four))
        assert sum(len(message.puzzles) for message in messages) == 1
        times.append(time.monotonic() - started)
        time.sleep(0.05)
    times.sort()
    print(f"\n{len(times)} rounds of three small calls: median", end=" ")
    print(f"{times[len(times) // 2]:.3f} s, slowest {times[-1]:.3f} s")


@pytest.mark.parametrize(
    ("limits", "streams", "queries"),
    [(DEFAULTS, 500, 100_000), (DEFAULTS, 500, 4000), (SMALL, 300, 4000)],
)
def test_unread_streams(tmp_path, limits, streams, queries):
    pairs = [("stone", "money")] * queries
    request = batch("", pairs, output=solver_pb2.OUTPUT_ALL_LADDERS).SerializeToString()

    def start(channel, _):
        return channel.stream_stream("/rungs.v1.SolverService/Solve")(itertools.repeat(request))

    with LimitedServer(tmp_path, limits) as server:
        server.solve("", [("cold", "warm")])
        with crowd(server, streams, start):
            wait_until(lambda: server.metric("rungs_in_flight_bytes") > 0.8 * limits[2] * MIB)
            assert_small_calls_are_answered(server, 6)
        server.assert_bounded_and_released(f"{streams} unread streams of {queries} queries")


def test_requests_that_swell_as_they_are_decoded(tmp_path):
    rules = ladder_pb2.Rules(banned_words=[""] * 1_000_000)
    request = puzzle_pb2.CheckRequest(rules=rules).SerializeToString()

    def start(channel, _):
        check = channel.unary_unary("/rungs.v1.PuzzleService/Check")
        return check.future(request, compression=grpc.Compression.Gzip)

    with LimitedServer(tmp_path, (16, 0, 128)) as server:
        with crowd(server, 100, start) as calls:
            assert {call.code() for call in calls} <= {grpc.StatusCode.OK, REFUSED}
            assert start(server.channel, 0).code() == grpc.StatusCode.OK
        server.assert_bounded_and_released("100 gzipped requests of a million empty words")


@pytest.mark.parametrize(
    ("limits", "are_alike"), [(DEFAULTS, True), (DEFAULTS, False), (SMALL, True)]
)
def test_generate_calls_on_polish(tmp_path, polish_store, limits, are_alike):
    def start(channel, number):
        request = puzzle_pb2.GenerateRequest(dictionary="polish", count=1 << 30, seed=number)
        if not are_alike:
            request.endpoint_rarity = number
        if limits == SMALL:
            # The graphs of every length would pass the limit, as a lone dictionary's may.
            request.word_length.max = 9
        return puzzle_pb2_grpc.PuzzleServiceStub(channel).Generate(request)

    with LimitedServer(tmp_path, limits, store=polish_store) as server:
        server.solve("", [("cold", "warm")])
        with crowd(server, 300, start):
            wait_until(lambda: server.metric("rungs_puzzles_total") > 0)
            assert_small_calls_are_answered(server, 6)
        server.assert_bounded_and_released(f"300 Generate calls, alike: {are_alike}")


def test_more_dictionaries_than_fit(tmp_path):
    words = [word for word in Path("/usr/share/dict/french").read_text().split() if word.isalpha()]
    with LimitedServer(tmp_path, (128, 0, 64)) as server:
        ids = [server.register(words[number:]).id for number in range(24)]

        def describe(id):
            wait_until(lambda: status_of(server.describe, id) != REFUSED)
            return server.solve("", [("cold", "warm")]).answers[0].length

        with ThreadPoolExecutor(24) as threads:
            assert list(threads.map(describe, ids)) == [5] * 24
        assert server.metric('rungs_calls_total{code="Ok",method="GetDictionary"}') == 24
        server.assert_bounded_and_released("24 French dictionaries")


def test_abandoned_builds_stop_and_a_lone_call_passes_the_limit(tmp_path, polish_store):
    def query(**rules):
        rules = ladder_pb2.Rules(insert_delete=True, **rules)
        return batch("polish", [("kot", "koty")], rules=rules)

    with LimitedServer(tmp_path, SMALL, store=polish_store) as server:
        server.solve("polish", [])
        loaded = server.kept()
        for seconds in (0.5, 2, 4):
            calls = [server.solver.SolveOnce.future(query(anagram=a)) for a in (False, True, True)]
            time.sleep(seconds)
            started = time.monotonic()
            assert server.solve("", [("cold", "warm")]).answers[0].length == 5
            print(f"\nEnglish beside the builds: {time.monotonic() - started:.2f} s", end=", ")
            assert all(call.cancel() for call in calls)
            started, used = time.monotonic(), server.cpu_seconds()
            # The sorted words of each length stay, and no graph does.
            wait_until(lambda: server.kept() < loaded + 70)
            print(f"which stopped in {time.monotonic() - started:.2f} s", end=" ")
            print(f"and {server.cpu_seconds() - used:.2f} s of CPU")

    with LimitedServer(tmp_path, SMALL, store=polish_store) as server:
        assert server.solver.SolveOnce(query(), timeout=CALL_SECONDS).answers[0].length == 2
        print(f"\nPolish, insert_delete: {server.kept():.0f} MiB, peak {server.resident('VmHWM')}")
        assert server.kept() > SMALL[0]


def test_rules_are_searched_while_their_graph_is_built(tmp_path, polish_store):
    rules = ladder_pb2.Rules(insert_delete=True, banned_words=["kat"])
    with LimitedServer(tmp_path, DEFAULTS, store=polish_store) as server:

        def ask():
            answers = server.solve("polish", [("kot", "koty")] * 600, rules=rules).answers
            assert {answer.length for answer in answers} == {2}
            return server.metric("rungs_dictionary_bytes")

        _, before, started = ask(), ask(), time.monotonic()
        building = ask()
        print(f"\nThe third batch: {time.monotonic() - started:.3f} s")
        # A build holds more than its graph will, so this was answered before it ended.
        wait_until(lambda: before < ask() < building)
        server.assert_bounded_and_released("Polish, insert_delete, with a second graph")


def test_distances_along_a_chain(server):
    words = [divmod(at, 2) for at in range(100_000)]
    letters = [chr(code) for code in (*range(0x4E00, 0x9FA0), *range(0x20000, 0x2A6D0))]
    words = [letters[half + odd] + letters[half] for half, odd in words]
    request = solver_pb2.MapDistancesRequest(dictionary=server.register(words).id, end=words[0])
    assert [message.words[0] for message in server.solver.MapDistances(request)] == words
    started = time.monotonic()
    flags = ["--dictionary", request.dictionary, "--server", server.url]
    assert words[-1] in run(BINARY, "distances", words[0], *flags)
    print(f"\nDistances along 100,000 words: {time.monotonic() - started:.2f} s")
