"""Results a table at a time, and the memory that tables and games take."""

import itertools
import json
import sys
import textwrap
import time
import tracemalloc

import pandas
import polars
import pyarrow
import pytest
import rungs

from harness.process import run, wait_until
from harness.server import Server

pytestmark = pytest.mark.filterwarnings(
    "error", "ignore:this dictionary hides no word", "ignore:this dictionary has no clues"
)

TINY = ["hot", "dot", "dog", "lot", "log", "cog"]
PAIR = ("cold", "warm")


@pytest.fixture(scope="module", params=["in process", "on a server"])
def where(request, tmp_path_factory):
    if request.param == "in process":
        yield ""
        return
    with Server(tmp_path_factory.mktemp("server")) as server:
        yield server.address


@pytest.fixture(scope="module")
def game(where):
    return rungs.Game("english", server=where)


def joined(batches):
    return [row for table in batches for row in table]


def test_each_batch_has_the_schema_and_the_record_of_the_whole(game):
    options = {"word_length": 3, "steps": (2, 4), "balance": "steps", "distinct_endpoints": True}
    options |= {"skip": 3, "clues": True, "max_rarity": 50}
    puzzles = game.generate(40, **options)
    for batches, whole in [
        (game.generate_batches(40, batch_size=16, **options), puzzles),
        (
            game.solve_batches(puzzles, batch_size=16, output="all"),
            game.solve_many(puzzles, output="all"),
        ),
    ]:
        tables, whole = list(map(pyarrow.table, batches)), pyarrow.table(whole)
        assert pyarrow.concat_tables(tables) == whole
        assert [table.schema.metadata for table in tables] == [whole.schema.metadata] * 3
        assert json.loads(whole.schema.metadata[b"rungs"])["dictionary_id"] == game.dictionary_id


def test_an_endless_input_is_read_only_as_tables_are_taken(game):
    taken = itertools.count()
    batches = game.solve_batches((PAIR for _ in taken), batch_size=10)
    assert next(taken) == 0
    assert [table[-1]["index"] for table in itertools.islice(batches, 3)] == [9, 19, 29]
    assert next(taken) == 31

    batch, taken = (
        pyarrow.record_batch({"begin": ["cold"] * 4, "end": ["warm"] * 4}),
        itertools.count(),
    )
    endless = pyarrow.RecordBatchReader.from_batches(batch.schema, (batch for _ in taken))
    assert next(game.solve_batches(endless, batch_size=10))["steps"] == [4] * 10
    assert next(taken) == 3


@pytest.mark.parametrize("column", [pyarrow.array, pandas.Series, polars.Series, tuple])
def test_a_mapping_is_read_only_as_tables_are_taken(game, column):
    ends = ["warm", "cord"] * 100_000
    pairs = {"begin": column(["cold"] * len(ends)), "end": column(ends)}
    tracemalloc.start()
    batches = game.solve_batches(pairs, batch_size=20_000)
    first = next(batches)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    # Even two lists of pointers would take 16 bytes a row.
    assert peak < 15 * len(ends)
    assert [end for table in [first, *batches] for end in table["end"]] == ends


def test_a_lazy_frame_is_streamed(game):
    def endless(*_):
        return itertools.repeat(polars.DataFrame({"end": ["warm"] * 1000, "begin": "cold"}))

    frame = polars.io.plugins.register_io_source(
        endless, schema=dict.fromkeys(["end", "begin"], polars.String)
    )
    assert next(game.solve_batches(frame, batch_size=10))["steps"] == [4] * 10


def test_generators_may_be_interleaved_and_feed_each_other(where):
    game = rungs.Game("english", server=where, threads=1)
    puzzles = game.generate(600, word_length=3)
    one, other = (game.generate_batches(600, batch_size=size, word_length=3) for size in (50, 70))
    for answers, same in zip(game.solve_batches(one, batch_size=70), other, strict=True):
        assert answers["steps"] == same["steps"] == [puzzles[at]["steps"] for at in same["index"]]


def test_no_rows_give_no_table_and_a_shortfall_is_told_once(where):
    game = rungs.Game(words=TINY, server=where)
    whole = game.generate(None)
    assert list(game.solve_batches([])) == list(game.generate_batches(None, steps=9)) == []
    for size in 2, len(whole), 99:
        with pytest.warns(rungs.ShortfallWarning, match=f"made {len(whole)} of 50") as caught:
            assert joined(game.generate_batches(50, batch_size=size)) == list(whole)
        assert [warning.filename for warning in caught if "made" in str(warning.message)] == [
            __file__
        ]


def test_a_guess_about_the_input_is_told_once(game):
    rows = [{"from": "cold", "start": "cord", "end": "warm"}] * 5
    with pytest.warns(rungs.RungsWarning, match='"start", not "from"') as caught:
        assert len(list(game.solve_batches(rows, batch_size=2))) == 3
    assert len(caught) == 1


def test_a_bad_keyword_is_refused_at_once(game):
    with pytest.raises(ValueError, match="batch_size: it must be at least 1"):
        game.solve_batches([PAIR], batch_size=0)
    with pytest.raises(TypeError, match="unexpected keyword argument 'seed'"):
        game.solve_batches([PAIR], seed=1)
    with pytest.raises(ValueError, match="steps: its min, 6, is above its max, 4"):
        game.generate_batches(1, steps=(6, 4))


def test_a_bad_row_is_named_by_its_place_in_the_whole_input(game, tmp_path):
    columns, file = {"begin": ["cold"] * 6, "end": ["warm"] * 5 + [None]}, tmp_path / "pairs.csv"
    polars.DataFrame(columns).write_csv(file)
    for rows, place in [
        (zip(*columns.values(), strict=True), "item 5: end"),
        (columns, "row 5: end"),
        (pyarrow.Table.from_batches(pyarrow.table(columns).to_batches(4)), "row 5: end"),
        (pyarrow.table(columns).to_batches(4), "item 1: row 1: end"),
        (file, ".*line 7"),
    ]:
        batches = game.solve_batches(rows, batch_size=2)
        assert [len(next(batches)), len(next(batches))] == [2, 2]
        with pytest.raises(ValueError, match=f"pairs: {place}"):
            next(batches)


def test_the_timeout_holds_for_each_table_and_not_between_them(where):
    game = rungs.Game(words=TINY, server=where, timeout=3)
    batches = game.generate_batches(None, batch_size=1)
    first = next(batches)
    time.sleep(3.1)
    assert joined([first, *batches]) == list(game.generate(None))
    slow = rungs.Game("english", server=where, timeout=3)
    with pytest.raises(TimeoutError, match="deadline"):
        next(slow.generate_batches(1, ladder_count=(2**40, None), insert_delete=True))


def test_batches_outlive_a_server_and_dropping_them_ends_their_call(server):
    game = rungs.Game("english", server=server.address)
    batches = game.generate_batches(None, batch_size=500, word_length=4)
    tables = [next(batches)]
    server.kill()
    server.start()
    # What had arrived before the server died may fill many tables.
    while server.metric("rungs_calls_in_progress") == 0:
        tables.append(next(batches))
    tables.append(next(batches))
    del batches
    wait_until(lambda: server.metric("rungs_calls_in_progress") == 0)
    here = rungs.Game("english", server="")
    assert joined(tables) == list(here.generate(500 * len(tables), word_length=4))


def test_a_games_repr_shows_its_rules():
    game = rungs.Game(words=TINY, server="", anagram=False)
    assert repr(game) == f"<rungs.Game of {game.dictionary_id[:19]} with default rules>"
    rules = {"endpoints": "any", "anagram": True, "max_rarity": 0, "banned_words": ["DOT"]}
    shown = repr(rungs.Game(words=TINY, server="", **rules))
    assert shown.endswith("endpoints='any', anagram=True, max_rarity=0, banned_words=['DOT']>")
    assert len(repr(rungs.Game(words=TINY, server="", banned_words=TINY * 1000))) < 120


def test_games_that_share_an_engine_keep_their_own_rules_and_folding():
    keywords = [{}, {"banned_words": ["dot"]}, {"insert_delete": True}, {"fold": "accents"}]
    games = [rungs.Game("english", server="", **own) for own in keywords]
    assert [game.solve("hot", "dot").steps for game in games] == [1, None, 1, 1]
    assert [game.solve("hot", "shot").steps for game in games] == [None, None, 1, None]
    assert [game.solve("hot", "dôt").steps for game in games] == [None, None, None, 1]


PRELUDE = """
import itertools, pickle, re
from pathlib import Path
import pandas, polars, pyarrow, rungs

def status(name):
    return int(re.search(rf"{name}:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]) << 10

def growth(work):
    "How far the work raises resident memory at its peak."
    Path("/proc/self/clear_refs").write_text("5")
    before = status("VmRSS")
    work()
    return status("VmHWM") - before
"""
# Every pair of these words is a puzzle, and cheap enough for a debug build.
MANY_PUZZLES = """
words = ["".join(word) for word in itertools.product("abcdef", repeat=4)]
game = rungs.Game(words=words, threads=2)
size = pyarrow.table(game.generate(10_000)).nbytes * 70
"""


def figures(*texts):
    program = "".join(map(textwrap.dedent, [PRELUDE, *texts]))
    return [float(figure) for figure in run(sys.executable, "-c", program).split()]


@pytest.mark.parametrize(
    ("whole", "most"),
    [
        ("pyarrow.table(game.generate(count)).to_pandas(types_mapper=pandas.ArrowDtype)", 1.3),
        # Polars' own form of these puzzles is 1.2 times their Arrow.
        (
            "polars.concat(polars.DataFrame(t).sort('index') for t in game.generate_batches(count, batch_size=10_000))",
            1.3 * 1.2,
        ),
    ],
    ids=["pyarrow and pandas", "polars"],
)
def test_a_whole_table_takes_little_more_than_its_size(whole, most):
    text = f"""
        def make(count):
            assert len({whole}) == count
        make(1000)
        print(growth(lambda: make(700_000)) / size)
    """
    [ratio] = figures(MANY_PUZZLES, text)
    assert 0.8 < ratio < most


def test_batches_take_flat_memory():
    text = """
        def solve(count):
            puzzles = game.generate_batches(count, batch_size=10_000)
            answers = game.solve_batches(puzzles, batch_size=10_000)
            assert sum(len(pyarrow.table(table)) for table in answers) == count
        solve(50_000)
        print(growth(lambda: solve(700_000)) / size)
    """
    [ratio] = figures(MANY_PUZZLES, text)
    assert ratio < 0.1


def test_equal_games_share_their_graphs_and_only_the_last_four_are_kept():
    text = """
        def played(game):
            game.solve("cold", "scolds")
            return game
        def make(number, **rules):
            return played(rungs.Game("english", insert_delete=True, index_memory=number, **rules))
        held = []
        one = growth(lambda: held.append(make(0)))
        saved = pickle.dumps(held[0])
        print(growth(lambda: held.extend(played(pickle.loads(saved)) for _ in range(8))) / one)
        print(growth(lambda: held.extend(make(0, max_rarity=99 + n) for n in range(8))) / one)
        print(growth(lambda: all(map(make, range(1, 17)))) / one)
    """
    unpickled, opened, different = figures(text)
    assert max(unpickled, opened) < 1
    assert 2 < different < 8
