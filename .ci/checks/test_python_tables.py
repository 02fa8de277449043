"""Tables pass to pyarrow, pandas and Polars, and come back as input."""

import datetime
import pickle

import pandas
import polars
import pyarrow
import pytest
import rungs

FRAMES = {
    "pyarrow": pyarrow.table,
    "pandas": pandas.DataFrame.from_arrow,
    "polars": polars.DataFrame,
}
PAIRS = [("cold", "warm"), ("cold", "zzzz"), ("head", "tail")]
OUTPUTS = ["length", "count", "first", "all", "levels", "least-rarity"]


@pytest.fixture(scope="module")
def game():
    return rungs.Game("english", server="")


def tables_of(game, pairs):
    return [
        *(game.solve_many(pairs, output=output) for output in OUTPUTS),
        game.rate_many(pairs, givens=True),
        game.check_many((begin, end, [begin]) for begin, end in pairs),
    ]


@pytest.fixture(scope="module")
def tables(game):
    return [
        *tables_of(game, PAIRS),
        game.generate(5, word_length=3),
        game.count(word_length=2),
        game.schedule("2027-01-01", 3, word_length=3),
        game.distances("gold", max_steps=1),
    ]


def test_every_table_reaches_each_library_and_a_pickle_whole(tables):
    for table in tables:
        arrow = pyarrow.table(table)
        arrow.validate(full=True)
        assert arrow.to_pylist() == polars.DataFrame(table).to_dicts() == list(table) != []
        frame = pandas.DataFrame.from_arrow(table)
        assert pyarrow.Table.from_pandas(frame, arrow.schema).to_pydict() == table.to_dict()
        assert pyarrow.table(pickle.loads(pickle.dumps(table))) == arrow


def test_types_do_not_depend_on_the_rows(game):
    full, empty, unsolved = (tables_of(game, pairs) for pairs in (PAIRS, [], PAIRS[1:2]))
    for same in zip(full, empty, unsolved, strict=True):
        assert len({pyarrow.table(table).schema for table in same}) == 1
        assert len({tuple(polars.DataFrame(table).schema.items()) for table in same}) == 1
        assert list(pandas.DataFrame.from_arrow(same[1]).columns) == same[0].columns
    types = pyarrow.table(game.generate(1, word_length=3)).schema
    assert (types.field("steps").type, types.field("ladder_count").type) == ("int64", "uint64")


def test_a_table_is_a_sequence_of_rows_and_a_map_of_columns(game):
    table = game.solve_many(PAIRS)
    assert (len(table), table["steps"][:2], table[-1]["end"]) == (3, [4, None], "tail")
    assert [table[row] for row in range(3)] == list(table) == list(table)
    for key, kind in (3, IndexError), (-4, IndexError), ("step", KeyError), (1.0, TypeError):
        with pytest.raises(kind):
            table[key]
    with pytest.raises(ValueError, match="differ in length"):
        rungs.Table({"begin": ["a"], "end": []})


def test_a_table_of_several_batches_keeps_its_order(game):
    table = game.solve_many([("cold", "cord"), ("cold", "card"), ("cold", "cold")] * 30_000)
    arrow = pyarrow.table(table)
    assert arrow["steps"].num_chunks > 1
    assert arrow["index"].to_pylist() == list(range(90_000))
    assert game.solve_many(arrow.slice(1))["steps"] == ([1, 2, 0] * 30_000)[1:]


@pytest.mark.parametrize("library", FRAMES)
def test_frames_come_back_as_input(game, library):
    puzzles = game.generate(20, word_length=3)
    frame = FRAMES[library](puzzles)
    assert game.solve_many(frame[3:])["steps"] == puzzles["steps"][3:]
    assert game.rate_many(frame)["ladder"] == puzzles["ladder"]
    assert game.check_many(frame[3:])["words"] == puzzles["ladder"][3:]
    assert game.solve_many(frame["begin"], end="cat")["begin"] == puzzles["begin"]
    following = game.generate(5, word_length=3, skip=20)["ladder"]
    assert game.generate(5, word_length=3, exclude=frame)["ladder"] == following
    from_column, from_list = (rungs.Game(words=all["end"], server="") for all in (frame, puzzles))
    assert from_column.dictionary_id == from_list.dictionary_id
    with pytest.raises(TypeError, match="one column"):
        rungs.Game(words=frame, server="")


TEXT_TYPES = [
    pyarrow.string(),
    pyarrow.large_string(),
    pyarrow.string_view(),
    pyarrow.dictionary(pyarrow.int8(), pyarrow.string()),
    pyarrow.dictionary(pyarrow.uint32(), pyarrow.large_string()),
]


@pytest.mark.parametrize("kind", TEXT_TYPES, ids=str)
def test_every_type_of_text_is_read_and_nulls_are_named(game, kind):
    def frame(**columns):
        return pyarrow.table({name: pyarrow.array(all, kind) for name, all in columns.items()})

    replies = ["I say <answer>cold, cord</answer>", "cold, warm"]
    attempts = frame(start=["COLD", "cold"], end=["cord", "warm"], completion=replies)
    assert game.solve_many(attempts, begin_column="start")["steps"] == [1, 4]
    assert game.check_many(attempts, begin_column="start")["verdict"] == ["solved", "illegal_move"]
    with pytest.raises(ValueError, match="pairs: row 1: end: it is null"):
        game.solve_many(frame(begin=["cold", "cold"], end=["warm", None]))
    with pytest.raises(ValueError, match="attempts: row 0: text: it is null"):
        game.check_many(frame(begin=["cold"], end=["warm"], text=[None]))


def test_categories_and_columns_that_are_not_read(game):
    columns = {"begin": ["cold", "head"], "end": ["warm", "tail"], "note": [None, None]}
    for frame in (
        polars.DataFrame(columns),
        polars.DataFrame(columns).drop("note").cast({"begin": polars.Categorical}),
        pandas.DataFrame(columns).astype({"begin": "category"}),
        pandas.DataFrame(columns)[["begin", "end"]].to_numpy(),
    ):
        assert game.solve_many(frame)["begin"] == columns["begin"]
    no_moves = polars.DataFrame(columns | {"words": [[], []]})
    assert game.check_many(no_moves)["verdict"] == ["unfinished"] * 2


def test_a_frame_may_hold_word_lists_and_dates(game):
    lists = [["hot", "dot"], ["dot"], None]
    cases = polars.DataFrame({"begin": ["hit"] * 3, "end": ["dot"] * 3, "word_list": lists})
    assert game.solve_many(cases)["length"] == [3, 0, 3]
    kept = {"begin": ["cat"], "end": ["dog"]}
    for frame in (
        polars.DataFrame(kept | {"date": [datetime.date(2027, 1, 2)]}),
        pandas.DataFrame(kept | {"date": pandas.to_datetime(["2027-01-02"])}),
    ):
        assert game.schedule("2027-01-01", 2, word_length=3, keep=frame)[1]["end"] == "dog"


def test_a_frame_that_cannot_be_used_is_refused(game):
    with pytest.raises(TypeError, match="row 0: end: give strings, not Int64"):
        game.solve_many(pyarrow.table({"begin": ["cold"], "end": [1]}))
    with pytest.raises(ValueError, match='it has no "begin"; begin_column='):
        game.solve_many(pyarrow.table({"start": [], "end": []}))
    with pytest.raises(ValueError, match="row 0: words: it is null"):
        game.check_many(pyarrow.table({"begin": ["a"], "end": ["b"], "words": [["a", None]]}))

    def failing():
        yield pyarrow.record_batch({"begin": ["cold"], "end": ["warm"]})
        raise OSError("the disk is gone")

    schema = pyarrow.schema({"begin": "string", "end": "string"})
    with pytest.raises(ValueError, match="the disk is gone"):
        game.solve_many(pyarrow.RecordBatchReader.from_batches(schema, failing()))
