"""A stock grpcio client streams bulk work through the index, and NetworkX agrees."""

import itertools

import networkx
import pytest
from rungs.v1.solver_pb2 import OUTPUT_ALL_LADDERS

from harness.process import wait_until
from harness.server import Server, batch
from harness.words import random_pairs, read_words, shortest_ladders, shortest_length, word_graph

INDEXED = 'rungs_queries_total{method="indexed"}'
BATCH_SIZE = 10_000


@pytest.fixture(scope="module")
def graph():
    return word_graph(word for word in read_words("enable1.txt") if len(word) == 5)


@pytest.fixture(scope="module")
def joined_pairs(graph):
    largest = sorted(max(networkx.connected_components(graph), key=len))
    pairs = (pair for pair in random_pairs(largest, 1_010_000) if pair[0] != pair[1])
    return list(itertools.islice(pairs, 1_000_000))


@pytest.fixture(scope="module")
def server(tmp_path_factory, joined_pairs):
    with Server(tmp_path_factory.mktemp("bulk")) as server:
        assert server.register(read_words("enable1.txt"), "enable").word_count == 172_823

        def demand_has_built_the_index():
            server.solve("enable", joined_pairs[:BATCH_SIZE])
            return server.metric(INDEXED) > 0

        wait_until(demand_has_built_the_index)
        assert server.metric("rungs_index_bytes") > 0
        yield server


def test_a_million_lengths(server, graph, joined_pairs):
    indexed_before = server.metric(INDEXED)
    batches = (
        batch("enable", joined_pairs[start : start + BATCH_SIZE], batch_id=str(start))
        for start in range(0, len(joined_pairs), BATCH_SIZE)
    )
    lengths = []
    for response in server.solver.Solve(batches, timeout=600):
        for answer in response.answers:
            assert int(response.batch_id) + answer.index == len(lengths)
            lengths.append(answer.length)

    assert len(lengths) == 1_000_000
    assert min(lengths) == 2
    assert server.metric(INDEXED) - indexed_before == 1_000_000
    sample = slice(None, None, 499)
    assert lengths[sample] == [shortest_length(graph, *pair) for pair in joined_pairs[sample]]


def test_a_batch_of_path_sets(server, graph, joined_pairs):
    pairs = joined_pairs[:20_000]
    indexed_before = server.metric(INDEXED)
    request = batch("enable", pairs, output=OUTPUT_ALL_LADDERS, max_ladders=1_000_000)
    responses = list(server.solver.Solve(iter([request]), timeout=600))
    assert sum(response.ByteSize() for response in responses) > 4 << 20, "one message would do"
    assert [response.last for response in responses] == [False] * (len(responses) - 1) + [True]

    path_sets = [[] for _ in pairs]
    for answer in (answer for response in responses for answer in response.answers):
        path_sets[answer.index] += [list(ladder.words) for ladder in answer.ladders]
        assert answer.continues or len(path_sets[answer.index]) == answer.ladder_count
    assert all(path_sets)
    assert server.metric(INDEXED) - indexed_before == len(pairs)
    sample = slice(None, None, 97)
    assert path_sets[sample] == [shortest_ladders(graph, *pair) for pair in pairs[sample]]


def test_pairs_from_every_component(server, graph):
    pairs = random_pairs(sorted(graph), 2_000)
    expected = [shortest_length(graph, *pair) for pair in pairs]
    assert 0 in expected
    assert [answer.length for answer in server.solve("enable", pairs).answers] == expected
