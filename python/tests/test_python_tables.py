"""Tables pass to pyarrow, pandas and Polars, and come back as input."""

import datetime
import io
import json
import pickle
from collections import UserDict

import duckdb
import numpy
import pandas
import polars
import pyarrow
import pyarrow.csv
import pytest
import rungs

FRAMES = {
    "pyarrow": pyarrow.table,
    "pandas": pandas.DataFrame.from_arrow,
    "polars": polars.DataFrame,
}
PAIRS = [("cold", "warm"), ("cold", "zzzz"), ("head", "tail")]
PAIR = {"begin": "cold", "end": "warm"}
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
        game.look_up(["gold", "zzzz"]),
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
    attempts = frame(origin=["COLD", "cold"], end=["cord", "warm"], completion=replies)
    assert game.solve_many(attempts, begin_column="origin")["steps"] == [1, 4]
    assert game.check_many(attempts, begin_column="origin")["verdict"] == ["solved", "illegal_move"]
    with pytest.raises(ValueError, match="pairs: row 1: end: it is null"):
        game.solve_many(frame(begin=["cold", "cold"], end=["warm", None]))
    with pytest.raises(ValueError, match="attempts: row 0: text: it is null"):
        game.check_many(frame(begin=["cold"], end=["warm"], text=[None]))


def test_categories_and_columns_that_are_not_read(game):
    columns = {"begin": ["cold", "head"], "end": ["warm", "tail"], "note": [None, None]}
    objects = columns | {"note": [object(), 1]}
    maps = pyarrow.array([[("a", 1)], []], pyarrow.map_(pyarrow.string(), pyarrow.int8()))
    for frame in (
        polars.LazyFrame(columns),
        polars.LazyFrame(columns).collect_batches(),
        {name: tuple(column) for name, column in objects.items()},
        *(
            {name: kind(columns[name]) for name in columns} | {"size": 2}
            for kind in (numpy.array, pandas.Series, polars.Series, pyarrow.array)
        ),
        polars.DataFrame(columns).cast({"begin": polars.Categorical}),
        polars.DataFrame(objects, schema_overrides={"note": polars.Object}),
        objects,
        pandas.DataFrame(objects),
        pandas.DataFrame(objects, dtype=object).rename(columns={"note": 0}),
        pandas.DataFrame(objects).astype({"begin": "category"}),
        pandas.DataFrame(objects).set_index("begin"),
        pandas.DataFrame(columns)[["begin", "end"]].to_numpy(),
        pyarrow.table(columns | {"note": maps, "bad": strings(b"\xff\xff", [0, 1, 2])}),
    ):
        assert game.solve_many(frame)["begin"] == columns["begin"]
    no_moves = polars.DataFrame(columns | {"words": [[], []]})
    assert game.check_many(no_moves)["verdict"] == ["unfinished"] * 2


@pytest.mark.parametrize("name", ["type", "dtype", "to_pylist", "columns", "read_next_batch"])
def test_a_frame_is_a_frame_whatever_its_columns_are_named(game, name):
    [puzzle] = game.generate(1, word_length=3)
    columns = {"begin": [puzzle["begin"]], "end": [puzzle["end"]], name: ["daily"]}
    expected = list(game.generate(1, word_length=3, exclude_endpoints=puzzle["ladder"][:1]))
    assert expected != [puzzle]
    arrow = pyarrow.table(columns)
    frames = pandas.DataFrame(columns), polars.DataFrame(columns), duckdb.from_arrow(arrow)
    for frame in columns, *frames:
        assert list(game.generate(1, word_length=3, exclude_endpoints=frame)) == expected
        assert game.solve_many(frame)["steps"] == [puzzle["steps"]]
        with pytest.raises(TypeError, match="banned_words: give one column"):
            game.solve("cold", "warm", banned_words=frame)


@pytest.mark.filterwarnings("ignore::rungs.RungsWarning")
@pytest.mark.parametrize(
    "row",
    [
        {"Start Word": "cold", "TARGET": "card", "guesses": ["cold", "cord", "card"]},
        {"from": "cold", "to": "card", "answer": "cold card", "response": "cold, cord, card"},
        {"begin": list("cold"), "end": "card", "path": [list(w) for w in ["cold", "cord", "card"]]},
        {"word1": "cold", "word2": "cord", "word3": "card", "word4": None},
    ],
    ids=str,
)
def test_dicts_and_frames_are_read_as_files_are(game, tmp_path, row):
    (tmp_path / "row.json").write_text(json.dumps([row]))
    expected = list(game.check_many([("cold", "card", ["cold", "cord", "card"])]))
    frames = pandas.DataFrame([row]), polars.DataFrame([row]), pyarrow.Table.from_pylist([row])
    for form in tmp_path / "row.json", [row], *frames:
        assert list(game.check_many(form)) == expected
        assert list(game.solve_many(form)) == list(game.solve_many([("cold", "card")]))


def test_a_reply_may_be_the_last_of_a_chats_messages(game):
    parts = [{"type": "image"}, {"type": "text", "text": "cold, cord"}]
    for content in "cold, cord", parts:
        chat = [{"role": "tool", "content": None}, {"role": "assistant", "content": content}]
        rows = [{"begin": "cold", "end": "cord", "completion": chat}]
        for form in rows, pandas.DataFrame(rows), pyarrow.Table.from_pylist(rows):
            assert game.check_many(form)["verdict"] == ["solved"]


def test_a_choice_between_columns_is_told_once(game):
    rows = [{"begin": "cold", "end": "cord", "ladder": ["cold", "cord"], "completion": "no"}] * 3
    for form in rows, polars.DataFrame(rows):
        with pytest.warns(rungs.RungsWarning, match='"completion", not "ladder"; words_') as caught:
            assert game.check_many(form)["words"] == [["no"]] * 3
        assert len(caught) == 1
        assert game.check_many(form, words_column="ladder")["verdict"] == ["solved"] * 3


@pytest.mark.filterwarnings("ignore:no column is headed")
@pytest.mark.parametrize(
    "frame", [dict, pyarrow.table, pandas.DataFrame, polars.DataFrame, polars.LazyFrame]
)
def test_a_call_may_read_no_column_or_one_column_twice(game, frame):
    rows = frame({"mine": ["cold", "warm"]})
    assert game.check_many(rows, begin="cold", end="cord")["steps_left"] == [1, 1]
    assert game.solve_many(rows, begin_column="mine", end_column="mine")["steps"] == [0, 0]


def test_a_lazy_mapping_decodes_no_column_in_vain(game):
    class LazyBatch(UserDict):
        """As in Hugging Face's `datasets`, it is no dict, and decodes a column at its first use."""

        def __getitem__(self, name):
            return self.data[name].to_pylist()

    columns = {"begin": ["cold"], "end": ["cord"], "completion": ["cold cord"]}
    batch = LazyBatch({name: pyarrow.array(all) for name, all in columns.items()}, image=None)
    assert game.check_many(batch)["verdict"] == ["solved"]
    with pytest.raises(TypeError, match="pairs: end: give a column, not str"):
        game.solve_many({"begin": ["cold"] * 4, "end": "warm"})


def test_a_mapping_of_other_values_is_an_iterable_of_its_keys(game):
    assert game.solve_many({("cold", "warm"): ("a", "note")})["steps"] == [4]
    assert game.solve_many({"cold": numpy.int64(7)}, end="warm")["steps"] == [4]


def test_a_heading_may_be_invalid_text(game):
    text = "begin,end,thème\ncold,cord,a\n".encode("latin-1")
    assert game.solve_many(OnlyAStream(pyarrow.csv.open_csv(io.BytesIO(text))))["steps"] == [1]
    records = pyarrow.csv.open_csv(io.BytesIO(text)).read_next_batch().to_struct_array()
    with pytest.raises(ValueError, match="words: the name of one of its fields is not valid"):
        game.check_many(pyarrow.table({"words": records}), begin="cold", end="cord")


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
    with pytest.raises(ValueError, match="pairs: the columns differ in length"):
        game.solve_many({"begin": ["cold"], "end": []})
    for null in None, float("nan"), pandas.NA:
        with pytest.raises(ValueError, match="row 0: end: it is null"):
            game.solve_many(pandas.DataFrame({"begin": ["cold"], "end": [null]}, dtype=object))
    with pytest.raises(ValueError, match='it has no "begin"; begin_column='):
        game.solve_many(pyarrow.table({"origin": [], "end": []}))
    with pytest.raises(ValueError, match="row 0: words: item 1: it is null"):
        game.check_many(pyarrow.table({"begin": ["a"], "end": ["b"], "words": [["a", None]]}))


def masked(kind, values, *nulls):
    """A struct, list or dictionary array whose null rows have sound values beneath them."""
    whole = pyarrow.array(values, kind)
    validity = pyarrow.array([row not in nulls for row in range(len(whole))]).buffers()[1]
    if pyarrow.types.is_dictionary(kind):
        keys = [validity, whole.indices.buffers()[1]]
        return pyarrow.DictionaryArray.from_buffers(kind, len(whole), keys, whole.dictionary)
    children = whole.flatten() if pyarrow.types.is_struct(kind) else [whole.values]
    buffers = [validity, *whole.buffers()[1 : kind.num_buffers]]
    return pyarrow.Array.from_buffers(kind, len(whole), buffers, children=children)


def test_a_null_row_of_a_struct_is_an_error(game):
    rows = masked(pyarrow.array([PAIR]).type, [PAIR] * 12, 1, 10)
    assert len(game.solve_many(pyarrow.chunked_array([rows[2:10]]))) == 8
    for chunks, row in ([rows], 1), ([rows[3:]], 7), ([rows[:1], rows[9:]], 2):
        with pytest.raises(ValueError, match=f"pairs: row {row}: it is null"):
            game.solve_many(pyarrow.chunked_array(chunks))
    with pytest.raises(ValueError, match="row 1: it is null"):
        game.generate(1, exclude=pyarrow.chunked_array([rows]))


def test_a_null_at_any_depth_hides_the_values_beneath_it(game):
    text, ladder = pyarrow.string(), ["cold", "cord"]
    rungs_ = [{"word": word} for word in ladder]
    rung = pyarrow.array(rungs_).type

    def in_lists(items):
        return pyarrow.ListArray.from_arrays([0, 2, 4, 6], items)

    for words in [
        masked(pyarrow.list_(text), [ladder] * 3, 2),
        masked(pyarrow.large_list(text), [ladder] * 3, 2),
        masked(pyarrow.list_(text, 2), [ladder] * 3, 2),
        masked(pyarrow.struct({"content": text}), [{"content": "cold cord"}] * 3, 2),
        masked(pyarrow.dictionary(pyarrow.int32(), text), ["cold cord"] * 3, 2),
        pyarrow.DictionaryArray.from_arrays(
            [0, 0, 1], masked(pyarrow.list_(text), [ladder] * 2, 1)
        ),
        in_lists(masked(rung, rungs_ * 3, 5)),
        in_lists(masked(pyarrow.list_(text), [list(word) for word in ladder] * 3, 5)),
        in_lists(masked(pyarrow.dictionary(pyarrow.int32(), text), ladder * 3, 5)),
    ]:
        table = pyarrow.table({"begin": ["cold"] * 3, "end": ["cord"] * 3, "words": words})
        assert game.check_many(table[:2])["verdict"] == ["solved"] * 2, words.type
        with pytest.raises(ValueError, match=r"row 1: words: .*null"):
            game.check_many(table[1:])
    with pytest.raises(ValueError, match="row 0: answer: item 1: it is null"):
        game.rate_many(pyarrow.Table.from_pylist([{**PAIR, "answer": ["cold", None, "warm"]}]))
    chat = [{"role": "assistant", "content": b"cold cord"}]
    with pytest.raises(TypeError, match="content"):
        game.check_many(pyarrow.Table.from_pylist([{**PAIR, "completion": chat}]))


def buffer(numbers, kind="int32"):
    return pyarrow.array(numbers, kind).buffers()[1]


def strings(data, offsets, kind=None):
    """pyarrow checks only the first offset and the last, and none of the bytes."""
    kind = kind or pyarrow.string()
    offsets_buffer = buffer(offsets, "int32" if kind == pyarrow.string() else "int64")
    buffers = [None, offsets_buffer, pyarrow.py_buffer(data)]
    return pyarrow.Array.from_buffers(kind, len(offsets) - 1, buffers)


def views(*numbers):
    buffers = [None, buffer(numbers), pyarrow.py_buffer(b"\xf0" * 20)]
    return pyarrow.Array.from_buffers(pyarrow.string_view(), 1, buffers)


def coded(key, values):
    return pyarrow.DictionaryArray.from_arrays([key], values, safe=False)


def lists(offsets, values):
    kind, buffers = pyarrow.list_(values.type), [None, buffer(offsets)]
    return pyarrow.Array.from_buffers(kind, len(offsets) - 1, buffers, children=[values])


BAD_TEXT, DAMAGED = strings(b"col\xf0", [0, 4]), "its Arrow data is damaged"
BAD_COLUMNS = {
    "cut letter": (BAD_TEXT, "not valid UTF-8"),
    "large": (strings(b"\xff", [0, 1], pyarrow.large_string()), "not valid UTF-8"),
    "letter across rows": (strings("é".encode(), [0, 1, 2]), "not valid UTF-8"),
    "short view": (views(1, 0xF0, 0, 0), "not valid UTF-8"),
    "long view": (views(20, 0, 0, 0), "not valid UTF-8"),
    "in a dictionary": (coded(0, BAD_TEXT), "not valid UTF-8"),
    "in a list": (lists([0, 1], BAD_TEXT), "not valid UTF-8"),
    "offset past the end": (strings(b"cold", [0, 2**30, 4]), DAMAGED),
    "negative offset": (strings(b"cold", [0, -1, 4]), DAMAGED),
    "view past the end": (views(20, 0, 0, 2**30), DAMAGED),
    "view of no buffer": (views(20, 0, 7, 0), DAMAGED),
    "key past the end": (coded(1, ["cold"]), DAMAGED),
    "negative key": (coded(-1, ["cold"]), DAMAGED),
    "list past the end": (lists([0, 2**30, 1], pyarrow.array(["c"])), DAMAGED),
}


@pytest.mark.parametrize("name", BAD_COLUMNS)
def test_invalid_arrow_data_is_refused_by_row(game, name):
    column, cause = BAD_COLUMNS[name]
    with pytest.raises(ValueError, match=f"row 0: begin: .*{cause}"):
        game.solve_many(pyarrow.table({"begin": column}), end="warm")
    with pytest.raises(ValueError, match=f"row 0: words: .*{cause}"):
        game.check_many(pyarrow.table({"words": column}), begin="cold", end="warm")


def test_sliced_columns_are_read_at_their_offsets(game):
    words = ["zzzz", None, "cold", "a word too long to fit in a view"]
    for kind in TEXT_TYPES:
        records = pyarrow.StructArray.from_arrays([pyarrow.array(words, kind)], ["begin"])
        table = game.solve_many(pyarrow.chunked_array([records[2:]]), end="warm")
        assert table["begin"] == words[2:]
    ladders = [["cold", "warm"], ["cold", "cord"]]
    for kind in pyarrow.list_(pyarrow.string()), pyarrow.list_(pyarrow.string_view(), 2):
        table = pyarrow.table({"words": pyarrow.array(ladders, kind)})
        assert game.check_many(table[1:])["words"] == ladders[1:]


class OnlyAStream:
    """Hides that a stream is pyarrow's, so that its batches come through the C interface."""

    def __init__(self, reader):
        self.reader = reader

    def __arrow_c_stream__(self, requested_schema=None):
        return self.reader.__arrow_c_stream__()


def reader(batches):
    schema = pyarrow.schema({"begin": "string", "end": "string"})
    return pyarrow.RecordBatchReader.from_batches(schema, batches)


@pytest.mark.parametrize(
    "end",
    [None, [1], [["warm"]], pyarrow.array(["warm"]).dictionary_encode(), "large"],
    ids=["missing", "numbers", "lists", "dictionary", "large"],
)
def test_a_batch_must_fit_its_schema(game, end):
    is_large = isinstance(end, str)
    end = pyarrow.array(["warm"], "large_string") if is_large else end
    batch = pyarrow.record_batch({"begin": ["cold"]} | ({} if end is None else {"end": end}))
    # In the C interface, nothing tells the two widths of offset apart.
    for stream in [reader([batch])] + ([] if is_large else [OnlyAStream(reader([batch]))]):
        with pytest.raises(ValueError, match="does not fit its stream's schema"):
            game.solve_many(stream)


def test_a_stream_that_fails_says_why(game):
    def failing():
        yield pyarrow.record_batch({"begin": ["cold"], "end": ["warm"]})
        raise OSError("the disk is gone")

    with pytest.raises(OSError, match="the disk is gone"):
        game.solve_many(reader(failing()))
    with pytest.raises(ValueError, match="cannot be read: .*the disk is gone"):
        game.solve_many(OnlyAStream(reader(failing())))
