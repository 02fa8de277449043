"""Resident memory under crowds of callers. With `-s`, prints the figures of the manual."""

import itertools
import random
import resource
import shutil
import statistics
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from rungs.v1 import (
    dictionary_pb2,
    ladder_pb2,
    puzzle_pb2,
    puzzle_pb2_grpc,
    solver_pb2,
    solver_pb2_grpc,
)

from harness import BINARY, costly
from harness.limited import DEFAULTS, MIB, OWN_CONNECTION, LimitedServer
from harness.process import run, wait_until
from harness.server import CALL_SECONDS, batch, status_of
from harness.words import english_rarities

SMALL = (256, 128, 64)
TINY = (32, 0, 64)
REFUSED = grpc.StatusCode.RESOURCE_EXHAUSTED


@pytest.fixture(scope="module")
def polish_store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("polish")
    with LimitedServer(folder, DEFAULTS) as server:
        source = "/usr/share/dict/polish"
        run(BINARY, "dictionary", "register", "polish", source, "--server", server.url)
        server.assert_bounded_and_released("Registering Polish")
    yield folder / "store"
    shutil.rmtree(folder)


@pytest.fixture
def server(tmp_path):
    with LimitedServer(tmp_path, DEFAULTS) as server:
        yield server


def french_words():
    return [word for word in Path("/usr/share/dict/french").read_text().split() if word.isalpha()]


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
    """None is refused. Only the median is held to half a second, since a machine may pause."""
    puzzles = puzzle_pb2_grpc.PuzzleServiceStub(server.channel)
    query = batch("", [("cold", "warm")])
    puzzle = puzzle_pb2.GenerateRequest(count=1, word_length=puzzle_pb2.Range(min=4, max=4))
    id = server.register(["hot", "dot", "dog", "cog"]).id
    calls = [
        lambda: server.solver.SolveOnce(query).answers[0].length == 5,
        lambda: [r.answers[0].length for r in server.solver.Solve(iter([query]))] == [5],
        lambda: sum(len(message.puzzles) for message in puzzles.Generate(puzzle)) == 1,
        lambda: server.solve(id, [("hot", "cog")]).answers[0].length == 4,
    ]
    times, end = [[] for _ in calls], time.monotonic() + seconds
    while time.monotonic() < end or len(times[0]) < 10:
        for call, its_times in zip(calls, times, strict=True):
            started = time.monotonic()
            assert call()
            its_times.append(time.monotonic() - started)
        time.sleep(0.05)
    median = max(map(statistics.median, times))
    print(f"\nSmall calls: median {median:.3f} s, slowest of each kind", end=" ")
    print(*(f"{max(its_times):.3f}" for its_times in times))
    assert median < 0.5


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
            assert_small_calls_are_answered(server, 4)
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


def codes_of(server, count, start):
    """How each of a crowd of unary calls ends."""
    with crowd(server, count, lambda channel, _: start(channel)) as calls:
        return Counter(call.code().name for call in calls)


@pytest.mark.parametrize("workers", [2, 32])
@pytest.mark.parametrize("load", ["range", "inline range", "cheapest", "unlisted", "large answers"])
def test_searches_of_one_large_bucket(tmp_path, load, workers):
    with LimitedServer(tmp_path, TINY, workers=workers) as server:
        id, words = server.register(costly.BUCKET).id, solver_pb2.WordList(words=costly.BUCKET)
        many = {
            "output": solver_pb2.OUTPUT_LADDERS_IN_RANGE,
            "max_steps": 3,
            "max_ladders": 150_000,
        }
        count, request = {
            "range": (150, costly.long_range(id)),
            "inline range": (1, costly.long_range("", 256, word_list=words)),
            "cheapest": (
                150,
                batch(id, [costly.BUCKET[:2]], output=solver_pb2.OUTPUT_LEAST_RARITY),
            ),
            "unlisted": (150, batch(id, [("xa", "yb")] * 8 + [("xa", costly.BUCKET[0])] * 8)),
            "large answers": (1, batch(id, [costly.BUCKET[:2]] * 128, **many)),
        }[load]

        def start(channel):
            return solver_pb2_grpc.SolverServiceStub(channel).SolveOnce.future(request)

        codes = codes_of(server, count, start)
        assert codes.keys() <= {"OK", REFUSED.name} and (codes["OK"] or load == "large answers")
        server.assert_bounded_and_released(f"{load}, {workers} workers, {dict(codes)}")


@pytest.mark.parametrize("workers", [2, 32])
@pytest.mark.parametrize(
    ("words", "code"),
    [(costly.diamonds(10_000), "INVALID_ARGUMENT"), (costly.cube(15), "OK")],
    ids=["too long", "wide"],
)
def test_givens(tmp_path, words, code, workers):
    with LimitedServer(tmp_path, TINY, workers=workers) as server:
        request = costly.givens(server.register(words).id, words[0], words[-1])

        def start(channel):
            return puzzle_pb2_grpc.PuzzleServiceStub(channel).Rate.future(request)

        codes = codes_of(server, 50, start)
        assert codes.keys() <= {code, REFUSED.name} and codes[code]
        server.assert_bounded_and_released(f"Givens, {workers} workers, {dict(codes)}")


@pytest.mark.parametrize("workers", [16, 32], ids=["huge pages", "small pages"])
def test_bulk_work_of_every_kind_on_many_workers(tmp_path, workers):
    """Keeps every thread busy, since the allocator holds some memory for each."""
    chooser, joined = random.Random(1), ladder_pb2.Rules(insert_delete=True)
    words = [word for word in english_rarities() if len(word) == 5]
    pairs = [chooser.sample(words, 2) for _ in range(4000)]
    outputs = [solver_pb2.OUTPUT_ALL_LADDERS, solver_pb2.OUTPUT_LEAST_RARITY]
    requests = [batch("english:games", pairs, output=output) for output in outputs]
    requests.append(batch("english:games", pairs, rules=joined))
    puzzles = puzzle_pb2.GenerateRequest(dictionary="english:games", count=20_000)
    # With far more workers than cores, the time that they wait for a core would count as work.
    with LimitedServer(tmp_path, (32, 32, 64), "--max-query-time=0s", workers=workers) as server:

        def work(_):
            with server.connect() as channel:
                solved = solver_pb2_grpc.SolverServiceStub(channel).Solve(iter(requests))
                answers = sum(not a.continues for message in solved for a in message.answers)
                made = puzzle_pb2_grpc.PuzzleServiceStub(channel).Generate(puzzles)
                return answers, sum(len(message.puzzles) for message in made)

        with ThreadPoolExecutor(4) as threads:
            assert list(threads.map(work, range(4))) == [(12_000, 20_000)] * 4
        server.assert_bounded_and_released(f"Bulk work on {workers} workers")


@pytest.mark.parametrize(("endless", "size"), [(150, 20_000), (520, 1)], ids=["bytes", "calls"])
def test_a_job_goes_on_beside_another_tokens_endless_calls(tmp_path, endless, size):
    tokens, queries = tmp_path / "tokens", tmp_path / "queries.csv"
    tokens.write_text("greedy\nmodest\n")
    queries.write_text("begin,end\n" + "stone,money\n" * 6000)
    request = costly.long_range("", size, word_list=solver_pb2.WordList(words=costly.BUCKET[:30]))

    def start(channel, _):
        solver = solver_pb2_grpc.SolverServiceStub(channel)
        return solver.SolveOnce.future(request, metadata=[("authorization", "Bearer greedy")])

    with LimitedServer(tmp_path, TINY, "--token-file", tokens) as server:

        def refused():
            return server.metric('rungs_calls_total{code="ResourceExhausted"')

        with crowd(server, endless, start):
            wait_until(lambda: 0 < refused() == endless - server.metric("rungs_calls_in_progress"))
            flags = ["--queries", queries, "--output", "all", "--format", "jsonl"]
            command = [BINARY, "solve", *flags, "--server", server.url]
            assert len(run(*command, env={"RUNGS_TOKEN": "modest"}).splitlines()) == 6000
            assert "OVER_FAIR_SHARE" in server.log()
        server.assert_bounded_and_released(f"A job beside {endless} endless calls")


@pytest.mark.parametrize(
    ("limits", "are_alike"), [(DEFAULTS, True), (DEFAULTS, False), (SMALL, True)]
)
def test_generate_calls_on_polish(tmp_path, polish_store, limits, are_alike):
    def start(channel, number):
        request = puzzle_pb2.GenerateRequest(dictionary="polish", count=1 << 30, seed=number)
        if not are_alike:
            request.endpoint_rarity = number
        return puzzle_pb2_grpc.PuzzleServiceStub(channel).Generate(request)

    with LimitedServer(tmp_path, limits, store=polish_store) as server:
        server.solve("", [("cold", "warm")])
        with crowd(server, 300, start):
            wait_until(lambda: server.metric("rungs_calls_in_progress") > 100)
            assert_small_calls_are_answered(server, 1)
            before = server.metric("rungs_puzzles_total")
            wait_until(lambda: server.metric("rungs_puzzles_total") > before)
            assert_small_calls_are_answered(server, 4)
        server.assert_bounded_and_released(f"300 Generate calls, alike: {are_alike}")


def test_more_dictionaries_than_fit(tmp_path):
    words = french_words()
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
        loaded, stops = server.kept(), []
        for seconds in (0.5, 2):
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
            stops.append(server.cpu_seconds() - used)
            print(f"and {stops[-1]:.2f} s of CPU")

    with LimitedServer(tmp_path, SMALL, store=polish_store) as server:
        assert server.solver.SolveOnce(query(), timeout=CALL_SECONDS).answers[0].length == 2
        print(f"\nPolish, insert_delete: {server.kept():.0f} MiB, peak {server.resident('VmHWM')}")
        assert server.kept() > SMALL[0]
        # Stopping both builds costs under a third of finishing one, on a machine of any speed.
        print(f"Loading and building took {server.cpu_seconds():.2f} s of CPU")
        assert max(stops) < server.cpu_seconds() / 3


def test_rules_are_searched_while_their_graph_is_built(tmp_path):
    rules = ladder_pb2.Rules(insert_delete=True, banned_words=["rat"])
    with LimitedServer(tmp_path, DEFAULTS) as server:
        id = server.register(french_words()).id

        def ask():
            answers = server.solve(id, [("chat", "chats")] * 600, rules=rules).answers
            assert {answer.length for answer in answers} == {2}
            return server.metric("rungs_dictionary_bytes")

        _, before, started = ask(), ask(), time.monotonic()
        building = ask()
        print(f"\nThe third batch: {time.monotonic() - started:.3f} s")
        # A build holds more than its graph will, so this was answered before it ended.
        wait_until(lambda: before < ask() < building)
        server.assert_bounded_and_released("French, insert_delete, with a second graph")


@pytest.mark.parametrize("name", ["english", "english:games", "french"])
def test_the_gauge_of_a_dictionary_is_near_its_resident_memory(tmp_path, name):
    with LimitedServer(tmp_path, (2048, 0, 256)) as server:
        if name == "french":
            server.register(french_words(), name)
            server.kill()
            server.start()
        empty, joined = server.resident(), ladder_pb2.Rules(insert_delete=True)
        for step, call in [
            ("loaded", lambda: server.solve(name, [])),
            ("with every length's graph", lambda: server.describe(name)),
            ("and insert_delete", lambda: server.solve(name, [("a", "b")], rules=joined)),
        ]:
            call()
            time.sleep(1)
            print(f"\n{name}, {step}: {server.kept():.0f} MiB, resident", end=" ")
            print(f"{server.resident()}, peak {server.resident('VmHWM')}", end="")
            wait_until(lambda: server.resident() - empty < server.kept() + 64, 20)


def test_the_gauge_of_many_small_indexes_is_near_their_resident_memory(server):
    """Generate keeps thousands of rows of 10 to 30 KiB, which an allocator may round up."""
    for letters in "4", "5", "4..5":
        wanted = ["--dictionary", "english", "--word-length", letters, "--count", "500000"]
        run(BINARY, "generate", *wanted, "--server", server.url)
    indexes = server.metric("rungs_index_bytes") / MIB
    assert indexes > 150
    wait_until(lambda: server.resident() < indexes + 85, 20)


def test_what_no_flag_covers(tmp_path):
    """Every built-in graph and small place is in use, beside the most connections, over TLS."""
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    subject = ["-subj", "/CN=rungs", "-addext", "subjectAltName=IP:127.0.0.1"]
    curve = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    run("openssl", "req", "-x509", "-nodes", *curve, *subject, "-out", cert, "-keyout", key)
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    flags = ["--tls-cert", cert, "--tls-key", key, "--max-connections=2000"]
    trust, options = grpc.ssl_channel_credentials(cert.read_bytes()), OWN_CONNECTION
    with LimitedServer(tmp_path, (96, 0, 1), *flags) as server, ExitStack() as stack:

        def connect():
            return stack.enter_context(grpc.secure_channel(server.address, trust, options))

        def report(what):
            print(f"\n{what}: {server.resident()} MiB, peak {server.resident('VmHWM')}", end=" ")
            print(f"with {server.kept():.0f} in dictionaries", end="")

        first = connect()
        solver = solver_pb2_grpc.SolverServiceStub(first)
        report("At start")
        lists = ["english", "english:games", "french:games", "spanish:games"]
        for name, joins, anagram in itertools.product(lists, (0, 1), (0, 1)):
            rules = ladder_pb2.Rules(insert_delete=joins, anagram=anagram)
            solver.SolveOnce(batch(name, [("a" * n, "b" * n) for n in range(1, 30)], rules=rules))
        report("With every built-in graph")

        def watch(channel):
            return health_pb2_grpc.HealthStub(channel).Watch(health_pb2.HealthCheckRequest())

        # Past 1,024, a connection needs 64 KiB of the 1 MiB in flight.
        channels = [first, *(connect() for _ in range(1023))]
        watches = [watch(channel) for channel in channels + channels[:256]]
        assert all(next(call).status == health_pb2.HealthCheckResponse.SERVING for call in watches)
        report("And 1,024 connections with watches")

        def ask(channel):
            solver_pb2_grpc.SolverServiceStub(channel).SolveOnce(batch("", [("cold", "warm")]))

        codes = [status_of(ask, connect()) for _ in range(17)]
        assert codes == [grpc.StatusCode.OK] * 16 + [REFUSED]

        ended = threading.Event()
        stack.callback(ended.set)

        def session(channel):
            requests = itertools.chain(
                [batch("", [("cold", "warm")] * 500)], iter(ended.wait, True)
            )
            return solver_pb2_grpc.SolverServiceStub(channel).Solve(requests)

        sessions = [session(channel) for channel in channels[:512]]
        assert all(next(call).answers[0].length == 5 for call in sessions)
        report("And 512 small streams")
        assert server.resident("VmHWM") <= server.bound


def test_registering_and_listing_cost_the_same_however_many_there_are(tmp_path, server):
    def cpu_for(work):
        before = server.cpu_seconds()
        work()
        return round(server.cpu_seconds() - before, 2)

    def register(prefix):
        for number in range(200):
            server.register([f"{prefix}{number}"], f"{prefix}-{number}")

    def first_page():
        for _ in range(100):
            page = server.dictionaries.ListDictionaries(dictionary_pb2.ListDictionariesRequest())
            assert len(page.dictionaries) == 100

    def costs(prefix):
        registering = cpu_for(lambda: register(prefix))
        # A folder that has only just changed is read afresh.
        time.sleep(2.5)
        return registering, cpu_for(first_page)

    few = costs("early")
    # Links, since syncing and then removing so many files can take minutes.
    for number in range(10_000):
        (tmp_path / f"store/names/name-{number}").hardlink_to(tmp_path / "store/names/early-0")
    many, started = costs("late"), time.monotonic()
    assert run(BINARY, "dictionary", "list", "--server", server.url).count("name-") == 10_000
    print(f"\nListing 10,000: {time.monotonic() - started:.2f} s. CPU seconds:", end=" ")
    print(f"for 200 registrations and for 100 pages, {few} at first and then {many}")
    assert all(last < 3 * first + 0.2 for first, last in zip(few, many, strict=True))


def test_distances_along_a_chain(server):
    words = [divmod(at, 2) for at in range(100_000)]
    words = [costly.LETTERS[half + odd] + costly.LETTERS[half] for half, odd in words]
    request = solver_pb2.MapDistancesRequest(dictionary=server.register(words).id, end=words[0])
    assert [message.words[0] for message in server.solver.MapDistances(request)] == words
    started = time.monotonic()
    flags = ["--dictionary", request.dictionary, "--server", server.url]
    assert words[-1] in run(BINARY, "distances", words[0], *flags)
    print(f"\nDistances along 100,000 words: {time.monotonic() - started:.2f} s")
