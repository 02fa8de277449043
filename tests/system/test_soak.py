"""Mixed callers, cancels, stalls, uploads and kills under small limits, with every answer checked.

Each caller's choices follow from `SOAK_SEED`; how the callers interleave does not.
"""

import itertools
import os
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import grpc
import networkx
from rungs.v1 import (
    dictionary_pb2,
    dictionary_pb2_grpc,
    ladder_pb2,
    puzzle_pb2,
    puzzle_pb2_grpc,
    solver_pb2,
    solver_pb2_grpc,
)

from harness import costly
from harness.limited import LimitedServer
from harness.server import CALL_SECONDS, batch, upload
from harness.words import english_rarities, word_graph

SEED = int(os.environ.get("SOAK_SEED", "1"))
SECONDS = float(os.environ.get("SOAK_SECONDS", "120"))
LIVES = 4
CALLERS = 8
LIMITS = (5, 8, 32)
Code = grpc.StatusCode
# Each life of the server has the next of these.
WORKERS = (2, 32)
DIAMONDS = costly.diamonds(1000)


class WordList:
    """Some four-letter words, with distances by NetworkX to a few ends."""

    def __init__(self, words, chooser):
        self.words = sorted(words)
        self.graph = word_graph(self.words)
        self.ends = chooser.sample(
            sorted(max(networkx.connected_components(self.graph), key=len)), 8
        )
        self.steps = {end: networkx.shortest_path_length(self.graph, end) for end in self.ends}

    def pairs(self, chooser, count):
        begins, ends = chooser.choices(self.words, k=count), chooser.choices(self.ends, k=count)
        return list(zip(begins, ends, strict=True))

    def check_ladder(self, words, begin, end):
        assert (words[0], words[-1], len(words)) == (begin, end, self.steps[end][begin] + 1)
        assert networkx.is_path(self.graph, words)

    def check_answers(self, pairs, answers, has_ladders=False):
        for (begin, end), answer in zip(pairs, answers, strict=True):
            assert answer.length == self.steps[end].get(begin, -1) + 1
            assert len(answer.ladders) == (has_ladders and answer.length > 0)
            for ladder in answer.ladders:
                self.check_ladder(list(ladder.words), begin, end)


class Caller:
    """Each action is one call or a crowd of them, on a connection of its own."""

    def __init__(self, server, lists, chooser):
        self.chooser, self.server = chooser, server
        self.list = chooser.choice(lists)
        self.channel = server.connect()
        self.solver = solver_pb2_grpc.SolverServiceStub(self.channel)
        self.puzzles = puzzle_pb2_grpc.PuzzleServiceStub(self.channel)
        self.dictionaries = dictionary_pb2_grpc.DictionaryServiceStub(self.channel)

    def batch(self, count, **fields):
        pairs = self.list.pairs(self.chooser, count)
        return pairs, batch(self.list.id, pairs, **fields)

    def small(self):
        answers = self.solver.SolveOnce(batch("", [("cold", "warm")]), CALL_SECONDS).answers
        assert answers[0].length == 5

    def stream(self):
        output = self.chooser.choice([solver_pb2.OUTPUT_LENGTH, solver_pb2.OUTPUT_FIRST_LADDER])
        sizes = self.chooser.choices([1, 300, 5000], k=4)
        pairs, requests = zip(*(self.batch(size, output=output) for size in sizes), strict=True)
        answers = [a for r in self.solver.Solve(iter(requests), CALL_SECONDS) for a in r.answers]
        has_ladders = output != solver_pb2.OUTPUT_LENGTH
        self.list.check_answers(itertools.chain(*pairs), answers, has_ladders)

    def own_list(self):
        pairs = self.list.pairs(self.chooser, 50)
        request = batch("", pairs, word_list=solver_pb2.WordList(words=self.list.words))
        self.list.check_answers(pairs, self.solver.SolveOnce(request, CALL_SECONDS).answers)

    def banning(self):
        """Bans a word with no neighbour, which earns graphs and changes no other's answer."""
        banned = self.chooser.choice(sorted(networkx.isolates(self.list.graph))[:3])
        pairs, request = self.batch(600, rules=ladder_pb2.Rules(banned_words=[banned]))
        self.list.check_answers(pairs, self.solver.SolveOnce(request, CALL_SECONDS).answers)

    def generate(self):
        seed, ends = self.chooser.getrandbits(32), self.list.ends
        request = puzzle_pb2.GenerateRequest(
            dictionary=self.list.id, count=500, seed=seed, end_words=ends
        )
        puzzles = [p for r in self.puzzles.Generate(request, CALL_SECONDS) for p in r.puzzles]
        assert [puzzle.index for puzzle in puzzles] == list(range(500))
        for puzzle in puzzles:
            self.list.check_ladder(list(puzzle.ladder.words), puzzle.begin, puzzle.end)

    def rate(self):
        pairs, solve = self.batch(500)
        request = puzzle_pb2.RateRequest(dictionary=self.list.id, queries=solve.queries)
        ratings = self.puzzles.Rate(request, CALL_SECONDS).ratings
        steps = [self.list.steps[end].get(begin, 0) for begin, end in pairs]
        assert [rating.puzzle.steps for rating in ratings] == steps

    def distances(self):
        end = self.chooser.choice(self.list.ends)
        request = solver_pb2.MapDistancesRequest(dictionary=self.list.id, end=end)
        levels = self.solver.MapDistances(request, CALL_SECONDS)
        found = {word: level.steps for level in levels for word in level.words}
        assert found == self.list.steps[end]

    def register(self):
        words = self.chooser.sample(self.list.words, 1500)
        parts = upload(words, part_size=400)
        id = self.dictionaries.RegisterDictionary(parts, CALL_SECONDS).dictionary.id
        request = dictionary_pb2.ExportDictionaryRequest(dictionary=id)
        parts = self.dictionaries.ExportDictionary(request, CALL_SECONDS)
        assert [word for part in parts for word in part.words] == sorted(words)

    def long_ranges(self):
        """From a list that is registered, or from one in the request."""
        if self.chooser.random() < 0.5:
            requests = [costly.long_range(self.server.bucket_id)] * self.chooser.randint(1, 20)
        else:
            words = solver_pb2.WordList(words=costly.BUCKET[:10_000])
            requests = [costly.long_range("", 16, word_list=words)]
        for call in [self.solver.SolveOnce.future(each, CALL_SECONDS) for each in requests]:
            for answer in call.result().answers:
                assert list(answer.ladders[0].words[1:-1]) == costly.BUCKET[2:65]

    def givens(self):
        squares = self.chooser.choice([300, 1000])
        request = costly.givens(self.server.diamonds_id, DIAMONDS[0], DIAMONDS[4 * squares - 1])
        for call in [self.puzzles.Rate.future(request, CALL_SECONDS) for _ in range(5)]:
            if squares == 300 or call.code() != Code.INVALID_ARGUMENT:
                assert len(call.result().ratings[0].givens) == squares == 300

    def endless(self):
        """Queries that only the server's limit on time can end."""
        request = costly.fruitless_range()
        calls = [self.solver.SolveOnce.future(request, CALL_SECONDS) for _ in range(4)]
        for call in calls:
            if "--max-query-time" not in call.details():
                raise call.exception()

    def cancel(self):
        rules = ladder_pb2.Rules(insert_delete=True, anagram=self.chooser.random() < 0.5)
        _, request = self.batch(5000, rules=rules, output=solver_pb2.OUTPUT_LEVELS)
        call = self.solver.Solve(itertools.repeat(request))
        time.sleep(self.chooser.uniform(0, 0.1))
        call.cancel()

    def stall(self):
        request = self.batch(20_000, output=solver_pb2.OUTPUT_ALL_LADDERS)[1].SerializeToString()
        solve = self.channel.stream_stream("/rungs.v1.SolverService/Solve")
        calls = [solve(itertools.repeat(request)) for _ in range(self.chooser.randint(1, 30))]
        time.sleep(self.chooser.uniform(0, 3))
        for call in calls:
            call.cancel()


ACTIONS = [Caller.small, Caller.stream, Caller.own_list, Caller.banning, Caller.generate]
ACTIONS += [Caller.rate, Caller.distances, Caller.register, Caller.cancel]
ACTIONS += [Caller.long_ranges, Caller.givens]
# These keep the server busy for seconds.
RARE_ACTIONS = [Caller.stall, Caller.endless]


def call_until(stop, dying, server, lists, seed):
    """Counts each action's outcomes."""
    chooser, outcomes = random.Random(seed), Counter()
    while not stop.is_set():
        action = chooser.choice(RARE_ACTIONS if chooser.random() < 0.03 else ACTIONS)
        caller = Caller(server, lists, random.Random(chooser.getrandbits(32)))
        with caller.channel:
            try:
                action(caller)
                outcomes[action.__name__] += 1
            except grpc.RpcError as error:
                is_refusal = error.code() == Code.RESOURCE_EXHAUSTED and action != Caller.small
                assert is_refusal or dying.is_set(), (action.__name__, error)
                outcomes["refused" if is_refusal else "cut"] += 1
    return outcomes


def test_soak(tmp_path):
    chooser = random.Random(SEED)
    words = sorted(word for word in english_rarities() if len(word) == 4)
    lists = [WordList(chooser.sample(words, 2000), chooser) for _ in range(16)]
    outcomes = Counter()
    with LimitedServer(tmp_path, LIMITS, "--stall-timeout=20s", "--max-query-time=1s") as server:
        for word_list in lists:
            word_list.id = server.register(word_list.words).id
        server.bucket_id = server.register(costly.BUCKET[:20_000]).id
        server.diamonds_id = server.register(DIAMONDS).id
        for life in range(1, LIVES + 1):
            stop, dying = threading.Event(), threading.Event()
            with ThreadPoolExecutor(CALLERS) as threads:
                seeds = [chooser.getrandbits(32) for _ in range(CALLERS)]
                callers = [threads.submit(call_until, stop, dying, server, lists, s) for s in seeds]
                try:
                    time.sleep(SECONDS / LIVES)
                    peak = server.resident("VmHWM")
                finally:
                    stop.set()
                if life < LIVES:
                    dying.set()
                    server.kill()
            outcomes += sum((caller.result() for caller in callers), Counter())
            assert peak <= server.bound and "panicked" not in server.log()
            if life < LIVES:
                server.set_workers(WORKERS[life % len(WORKERS)])
                server.start()
        assert "evicted" in server.log()
        server.assert_bounded_and_released(f"Soak, {dict(outcomes)}")
    assert all(outcomes[action.__name__] for action in ACTIONS + RARE_ACTIONS)
    assert outcomes["refused"]
