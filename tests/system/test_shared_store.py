"""Replicas that share nothing but a real MinIO."""

import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from grpc import StatusCode
from rungs.v1 import dictionary_pb2

from harness.server import status_of

WORDS = ["cog", "dog", "dot", "hot"]
QUERY = [("hot", "cog")]
# The contract's bound on how long another replica may hold to a name's old meaning.
STALE_SECONDS = 5


def test_a_new_name_or_id_works_everywhere_at_once(minio, replicas):
    first, by_name, by_id = replicas
    assert status_of(by_name.solve, "game", QUERY) == StatusCode.NOT_FOUND
    dictionary = first.register(WORDS, "game")
    assert by_name.solve("game", QUERY).dictionary_id == dictionary.id
    assert by_id.solve(dictionary.id, QUERY).answers[0].length == 4

    for replica in replicas:
        replica.kill()
    with minio.replica() as newcomer:
        assert newcomer.export("game") == WORDS


def test_moves_and_deletes_reach_the_others_within_five_seconds(replicas):
    first = replicas[0]
    old = first.register(WORDS, "moved").id
    first.register(WORDS, "deleted")
    retired = first.register([*WORDS, "log"]).id
    for replica in replicas:
        for dictionary in ["moved", "deleted", retired]:
            assert replica.solve(dictionary, QUERY).answers[0].length == 4

    new = first.register([*WORDS, "hog"], "moved", replace=True).id
    first.delete("deleted")
    first.delete(retired)

    def assert_changed(replica):
        assert replica.solve("moved", QUERY).dictionary_id == new
        assert status_of(replica.solve, "deleted", QUERY) == StatusCode.NOT_FOUND
        assert status_of(replica.solve, retired, QUERY) == StatusCode.NOT_FOUND
        assert replica.export(old) == WORDS

    assert_changed(first)
    time.sleep(STALE_SECONDS)
    for replica in replicas[1:]:
        assert_changed(replica)


def test_of_two_that_race_for_a_name_exactly_one_wins(replicas):
    start = Barrier(2)

    def claim(replica, words, name):
        start.wait()
        return status_of(replica.register, words, name)

    with ThreadPoolExecutor(2) as pool:
        for race in range(30):
            name = f"race-{race}"
            lists = [[f"left{race}"], [f"right{race}"]]
            statuses = list(pool.map(claim, replicas, lists, [name, name]))
            assert set(statuses) == {StatusCode.OK, StatusCode.ALREADY_EXISTS}
            for replica in replicas:
                assert replica.export(name) == lists[statuses.index(StatusCode.OK)]


def test_of_racing_edits_exactly_one_moves_the_name(replicas):
    start = Barrier(len(replicas))
    ids = [replicas[0].register(WORDS, "game").id]

    def edit(replica, word):
        part = dictionary_pb2.RegisterDictionaryRequest(
            name="game", replace=True, base=ids[0], expected_id=ids[0], words=[word], last=True
        )
        won = []
        start.wait()
        send = replica.dictionaries.RegisterDictionary
        status = status_of(lambda: won.append(send(iter([part]), timeout=60).dictionary.id))
        return status, won

    with ThreadPoolExecutor(len(replicas)) as pool:
        for race in range(30):
            words = [f"w{race}x{editor}" for editor in range(len(replicas))]
            statuses, won = zip(*pool.map(edit, replicas, words), strict=True)
            assert statuses.count(StatusCode.OK) == 1
            assert statuses.count(StatusCode.ABORTED) == len(replicas) - 1
            ids[:0] = won[statuses.index(StatusCode.OK)]

    described = replicas[statuses.index(StatusCode.OK)].describe("game")
    assert [described.dictionary.id, *described.earlier_ids] == ids[:21]
    assert described.dictionary.word_count == len(WORDS) + 30


def test_while_the_store_is_down_only_what_is_loaded_answers(minio, replicas):
    writer, reader, _ = replicas
    loaded = writer.register(WORDS, "loaded").id
    unloaded = writer.register([*WORDS, "hog"], "unloaded").id
    reader.solve("loaded", QUERY)

    with minio.paused():
        time.sleep(STALE_SECONDS)
        for dictionary in ["loaded", loaded, "english"]:
            assert reader.solve(dictionary, QUERY).answers[0].length > 0
        for call, *arguments in [
            (reader.solve, "unloaded", QUERY),
            (reader.solve, unloaded, QUERY),
            (reader.register, ["new"], "new"),
        ]:
            started = time.monotonic()
            assert status_of(call, *arguments) == StatusCode.UNAVAILABLE
            # The S3 client, left to its defaults, would try for three minutes.
            assert time.monotonic() - started < 30

    assert reader.solve("unloaded", QUERY).answers[0].length == 3
