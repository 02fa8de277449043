"""Answers to print, clues and related ends, in the Python package."""

import pandas
import pytest
import rungs

WORDS = ["cold", "cord", "card", "ward", "warm", "word", "bold"]
OWN = ["cord", "word", "ward", "card"]


@pytest.fixture
def game(tmp_path):
    (tmp_path / "clues.csv").write_text("word,clue\ncord,String | rope\n")
    (tmp_path / "related.txt").write_text("cold warm\n")
    files = {"clues_from": tmp_path / "clues.csv", "related_from": tmp_path / "related.txt"}
    return rungs.Game(words=WORDS, hidden=["card"], **files)


def test_common_ladders_leave_out_hidden_words(game):
    answer = game.solve("cold", "warm", output="common", common_rarity="any")
    assert answer.ladders == [["cold", "cord", "word", "ward", "warm"]]
    with pytest.raises((TypeError, ValueError), match="common_rarity"):
        game.solve("cold", "warm", output="all", common_rarity=1)


@pytest.mark.parametrize(
    "pairs",
    [
        [("cord", "card", OWN), ("cord", "ward")],
        [("cord", "card", " ".join(OWN)), ("cord", "ward", None)],
        [{"start": "cord", "end": "card", "solution": OWN}, {"start": "cord", "end": "ward"}],
        pandas.DataFrame({"begin": ["cord"] * 2, "end": ["card", "ward"], "answer": [OWN, None]}),
    ],
    ids=["tuples", "text", "dicts", "frame"],
)
def test_a_rows_own_ladder_is_its_answer(game, pairs):
    rated = game.rate_many(pairs, givens=True, clues=True)
    assert rated["answer"] == [OWN, ["cord", "word", "ward"]]
    assert rated["pattern"][1] == ["cord", "w___", "ward"]
    assert rated["clues"][1] == ["String | rope", "", ""]


def test_an_own_ladder_that_is_not_used_is_told(game):
    with pytest.warns(rungs.RungsWarning, match="cold -> warm has no answer, since .* not sound"):
        assert game.rate_many([("cold", "warm", ["cold", "warm"])])["answer"] == [[]]
    with pytest.warns(rungs.RungsWarning, match="other than a ladder"):
        rated = game.rate_many([{"begin": "cold", "end": "cord", "answer": 1}])
    assert rated["answer"] == [["cold", "cord"]]


def test_related_puzzles_have_their_clues(game):
    filters = {"related": True, "distinct_runs": True}
    made = game.generate(None, word_length=4, balance="word-length", clues=True, **filters)
    for table in made, game.schedule("2027-01-04", 1, clues=True, **filters):
        assert pandas.DataFrame(list(table))["clues"].tolist() == [
            ["", "String | rope", "", "", ""]
        ]
    assert game.count(**filters)["puzzles"] == [1]
    with pytest.raises(ValueError, match="no related pairs"):
        rungs.Game(words=WORDS).count(related=True)
