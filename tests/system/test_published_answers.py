"""Answers and figures that other people have published."""

import json

import pytest
from rungs.v1.ladder_pb2 import OUTCOME_FOUND, OUTCOME_NO_LADDER
from rungs.v1.solver_pb2 import OUTPUT_ALL_LADDERS, WordList

from harness import DATA
from harness.words import read_words


@pytest.mark.parametrize("words", ["registered", "inline"])
def test_leetcode_cases(server, words):
    cases = [json.loads(line) for line in (DATA / "leetcode-cases.jsonl").read_text().splitlines()]
    assert len(cases) == 33
    for case in cases:
        assert case["length"] is not None or case["paths"] is not None
        if words == "inline":
            dictionary, fields = "", {"word_list": WordList(words=case["words"])}
        else:
            dictionary, fields = server.register(case["words"]).id, {}
        query = [(case["begin"], case["end"])]
        if case["length"] is not None:
            [answer] = server.solve(dictionary, query, **fields).answers
            assert answer.length == case["length"], case["source"]
        if case["paths"] is not None:
            [answer] = server.solve(dictionary, query, output=OUTPUT_ALL_LADDERS, **fields).answers
            ladders = [list(ladder.words) for ladder in answer.ladders]
            assert ladders == sorted(case["paths"]), case["source"]
            assert answer.ladder_count == len(ladders), case["source"]


def test_knuths_five_letter_words(server):
    server.register(read_words("sgb-words.txt"), "knuth")
    [stats] = server.describe("knuth").stats
    assert (stats.words, stats.edges, stats.components) == (5_757, 14_135, 853)

    pairs = [("words", "graph"), ("chaos", "order"), ("pound", "marks")]
    answers = [(answer.outcome, answer.length) for answer in server.solve("knuth", pairs).answers]
    assert answers == [(OUTCOME_FOUND, 7 + 1), (OUTCOME_FOUND, 12 + 1), (OUTCOME_NO_LADDER, 0)]
