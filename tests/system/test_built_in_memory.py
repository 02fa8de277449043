"""What the built-in lists cost a server. With `-s`, prints the figures of the manual."""

import itertools

from rungs.v1 import dictionary_pb2, ladder_pb2, puzzle_pb2, puzzle_pb2_grpc

from harness.limited import LimitedServer
from harness.server import batch

EARLIER_GAMES = "sha256:08ccb33580827d2e4544d6356c116ab6ebbc3e493013ea2b078ce732dd1b711c"
EVERY_LENGTH = [("a" * n, "b" * n) for n in range(1, 30)]


def built_in_names(server):
    listed = server.dictionaries.ListDictionaries(dictionary_pb2.ListDictionariesRequest())
    assert len(listed.dictionaries) == 4
    return [dictionary.name for dictionary in listed.dictionaries]


def test_all_lists_fit_their_own_room_and_cost_nothing_until_used(tmp_path):
    with LimitedServer(tmp_path, (1, 0, 16)) as server:
        names = built_in_names(server)
        assert server.metric("rungs_dictionary_bytes") == 0
        puzzles = puzzle_pb2_grpc.PuzzleServiceStub(server.channel)
        for loaded, name in enumerate(names, 1):
            before = server.kept()
            server.describe(name)
            print(f"\n{name}: {server.kept() - before:.1f} MiB with every length's graph", end="")
            made = puzzles.Generate(puzzle_pb2.GenerateRequest(dictionary=name, count=100))
            assert sum(len(message.puzzles) for message in made) == 100
            assert server.metric("rungs_dictionaries_loaded") == loaded
        assert "evicted" not in server.log()
        server.assert_bounded_and_released("Four built-in lists")


def test_the_bound_holds_with_every_list_under_all_moves(tmp_path):
    with LimitedServer(tmp_path, (32, 0, 16)) as server:
        lists = [*built_in_names(server), EARLIER_GAMES]
        for joins, anagram, name in itertools.product((0, 1), (0, 1), lists):
            rules = ladder_pb2.Rules(insert_delete=joins, anagram=anagram)
            answers = server.solver.SolveOnce(batch(name, EVERY_LENGTH, rules=rules)).answers
            assert len(answers) == len(EVERY_LENGTH)
        server.assert_bounded_and_released("Every built-in list under all moves")
