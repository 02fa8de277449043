"""pyarrow, Polars and DuckDB read the command's Parquet and its record, and rungs reads theirs."""

import datetime
import decimal
import json
import os
import pickle
import pty
import subprocess
import sys
import uuid

import duckdb
import polars
import pyarrow
import pyarrow.parquet
import pytest
import rungs

from harness import BINARY
from harness.process import ENVIRONMENT

PAIRS = [("cat", "dog"), ("ape", "man"), ("cat", "zzz")]
SHORT = {"word_length": 3}
# Each command, and the method, the arguments and the keywords that mean the same.
CALLS = {
    "generate --count 9 --word-length 3 --seed 7 --max-rarity 35 --unique --clues --exclude pairs": (
        "generate",
        [9],
        SHORT | {"seed": 7, "max_rarity": 35, "unique": True, "clues": True, "exclude": PAIRS[:2]},
    ),
    "count --word-length 3 --ban COT,bat": ("count", [], SHORT | {"banned_words": ["bat", "cot"]}),
    "schedule --start 2027-01-04 --days 3 --word-length 3 --pattern easy": (
        "schedule",
        ["2027-01-04", 3],
        SHORT | {"pattern": "easy"},
    ),
    "solve --queries queries --output all": ("solve_many", [PAIRS], {"output": "all"}),
    "solve --queries none --output levels": ("solve_many", [[]], {"output": "levels"}),
    "rate --queries queries --givens": ("rate_many", [PAIRS], {"givens": True}),
    "check cat cot --end dog": ("check_many", [[("cat", "dog", ["cat", "cot"])]], {}),
    "distances CAT --max-steps 1": ("distances", ["cat"], {"max_steps": 1}),
    "dictionary look-up cat zzz": ("look_up", [["cat", "zzz"]], {}),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, pairs in [("queries", PAIRS), ("pairs", PAIRS[:2]), ("none", [])]:
        (tmp_path / name).write_text("".join(f"{begin},{end}\n" for begin, end in pairs))
    return tmp_path


def command(line, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([BINARY, *line.split()], check=False, env=ENVIRONMENT, **options)


def output(line):
    done = command(line)
    assert done.returncode == 0, done.stderr
    return done.stdout


def json_rows(line):
    return [json.loads(row) for row in output(f"{line} --format jsonl").splitlines()]


def saved(folder, line):
    """The rows and the record of a command's file, on which all three readers must agree."""
    path = folder / "out.parquet"
    path.write_bytes(output(f"{line} --format parquet"))
    table = pyarrow.parquet.read_table(path)
    assert polars.read_parquet(path).to_dicts() == table.to_pylist()
    assert pyarrow.table(duckdb.sql(f"from '{path}'")).to_pylist() == table.to_pylist()
    record = table.schema.metadata[b"rungs"].decode()
    assert polars.read_parquet_metadata(path)["rungs"] == record
    query = f"select decode(value) from parquet_kv_metadata('{path}') where key = 'rungs'"
    assert duckdb.sql(query).fetchall() == [(record,)]
    return table, json.loads(record)


@pytest.mark.parametrize("line", CALLS)
def test_a_file_has_the_rows_the_types_and_the_record_of_a_table(folder, server, line):
    table, record = saved(folder, line)
    assert output(f"{line} --format parquet") == output(
        f"{line} --format parquet --server {server.address}"
    )
    method, arguments, keywords = CALLS[line]
    for game in [rungs.Game(), rungs.Game(server=server.address)]:
        made = getattr(game, method)(*arguments, **keywords)
        own = pyarrow.table(pickle.loads(pickle.dumps(made)))
        assert own.equals(table)
        assert json.loads(own.schema.metadata[b"rungs"]) == record
        assert record["dictionary_id"] == game.dictionary_id
    assert output("--version").split()[1].decode() == record["release"]


@pytest.mark.parametrize("line", [line for line in CALLS if "--word-length" in line])
def test_a_record_is_the_keywords_that_make_its_rows_again(folder, line):
    table, record = saved(folder, line)
    game = rungs.Game(record["dictionary_id"], **record["rules"])
    again = pyarrow.table(getattr(game, record["call"])(**record["options"]))
    assert again.equals(table)
    assert json.loads(again.schema.metadata[b"rungs"]) == record
    assert (record["options"]["common_rarity"], record["options"]["steps"]) == (35, [2, None])


@pytest.mark.parametrize("keyword", ["banned_words", "begin", "exclude_endpoints", "exclude"])
def test_the_digest_of_a_long_list_is_not_taken_for_the_list(keyword):
    game = rungs.Game()
    made = game.generate(200, word_length=5, distinct_endpoints=True)
    table = game.generate(1, **{keyword: made if keyword == "exclude" else made["begin"]})
    record = json.loads(pyarrow.table(table).schema.metadata[b"rungs"])
    with pytest.raises(ValueError, match=f"^{keyword}: a record holds only the digest"):
        game.generate(**record["options"], **record["rules"])


@pytest.mark.parametrize("line", ["list", "show --words pairs --column 1", "register a none.txt"])
def test_dictionaries_are_described_in_parquet_too(folder, line):
    (folder / "none.txt").write_text("cat\ncot\n")
    table, record = saved(folder, f"dictionary {line}")
    assert table.to_pylist() == json_rows(f"dictionary {line}")
    assert record["call"] == line.split()[0]


def test_a_terminal_is_refused_before_any_work():
    ours, theirs = pty.openpty()
    done = command("solve --queries missing --format parquet", stdout=theirs)
    os.close(ours)
    os.close(theirs)
    assert done.returncode == 2
    assert b"--format parquet is not for a terminal" in done.stderr


WRITERS = {
    "pyarrow": pyarrow.parquet.write_table,
    "pandas": lambda table, path: table.to_pandas().to_parquet(path),
    "polars": lambda table, path: polars.DataFrame(table).write_parquet(path),
    "duckdb": lambda table, path: duckdb.from_arrow(table).write_parquet(str(path)),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_earlier_output_is_read_after_another_program_has_saved_it(folder, writer):
    game, path = rungs.Game(), folder / "in.parquet"
    puzzles = pyarrow.table(game.generate(3000, **SHORT))
    mixed = puzzles.set_column(1, "begin", puzzles["begin"].dictionary_encode())
    WRITERS[writer](mixed.set_column(2, "end", puzzles["end"].cast(pyarrow.string_view())), path)
    assert set(game.check_many(path)["verdict"]) == {"solved"}
    later = game.generate(1, skip=3000, **SHORT)["ladder"]
    assert game.generate(1, exclude=path, **SHORT)["ladder"] == later
    kept, _ = saved(folder, f"solve --queries {path} --keep-columns")
    for name in ["ladder", "ladder_count", "level"]:
        assert kept[name].equals(puzzles[name])

    week = game.schedule("2027-01-04", 7, **SHORT)
    for kind in [pyarrow.date32(), pyarrow.timestamp("ns")]:
        days = pyarrow.table(week)
        WRITERS[writer](days.set_column(0, "date", days["date"].cast(kind)), path)
        assert list(game.schedule("2027-01-04", 7, keep=path, seed=5, **SHORT)) == list(week)


def test_columns_of_any_type_are_kept_as_json():
    moment = datetime.datetime(2027, 1, 4, 5, 6, 7, tzinfo=datetime.UTC)
    text, number = pyarrow.string(), pyarrow.int8()
    columns = {
        "nothing": (None, None, None),
        "flag": (True, None, True),
        "large": (2**64 - 1, pyarrow.uint64(), 2**64 - 1),
        "half": (0.5, pyarrow.float16(), 0.5),
        "nan": (float("nan"), None, None),
        "price": (decimal.Decimal("-0.25"), None, -0.25),
        "wide": (decimal.Decimal(7), pyarrow.decimal256(50), 7),
        "day": (moment.date(), None, "2027-01-04"),
        "moment": (moment, None, "2027-01-04T05:06:07Z"),
        "time": (moment.time(), None, "05:06:07"),
        "bytes": (b"\xff\x00", None, "ff00"),
        "unmarked": (b"cat", None, "cat"),
        "uuid": (uuid.UUID(int=1).bytes, pyarrow.uuid(), uuid.UUID(int=1).hex),
        "lines": ('a\n"b"\x00', None, 'a\n"b"\x00'),
        "vector": ([1, None], pyarrow.large_list(number), [1, None]),
        "map": ([("a", 1)], pyarrow.map_(text, number), {"a": 1}),
        "numbered": ([(1, "a")], pyarrow.map_(number, text), [{"key": 1, "value": "a"}]),
        "nested": ({"a": [{"b": None}]}, None, {"a": [{"b": None}]}),
    }
    table = {"begin": ["cat", "ape", None], "end": ["dog", "man", "man"]}
    table |= {name: pyarrow.array([v, None, None], kind) for name, (v, kind, _) in columns.items()}
    pyarrow.parquet.write_table(pyarrow.table(table), "odd.parquet")
    done = command("solve --queries odd.parquet --keep-columns --format jsonl")
    assert done.returncode == 3
    assert b"line 3: it has no begin word" in done.stderr
    full, empty = map(json.loads, done.stdout.splitlines())
    for name, (_, _, wanted) in columns.items():
        assert (full[name], empty[name]) == (wanted, None), name


def test_what_a_column_loses_is_told():
    duckdb.sql(
        "select 'cat' as begin, 'dog' as goal, interval 1 month as wait,"
        " timestamptz '2027-01-04 00:00+01' as date"
    ).write_parquet("odd.parquet")
    notes = command("solve --queries odd.parquet").stderr
    assert b'read the intervals in "wait" as null; read "date" in UTC' in notes


@pytest.mark.parametrize("codec", ["gzip", "Brotli", "LZ4"])
def test_another_codec_is_named(folder, codec):
    path = folder / "in.parquet"
    pyarrow.parquet.write_table(pyarrow.table({"begin": ["a"]}), path, compression=codec)
    with pytest.raises(ValueError, match=f"compressed with {codec}; write it again with Snappy"):
        rungs.Game().solve_many(path)


def repeated(value, times):
    return pyarrow.DictionaryArray.from_arrays(pyarrow.repeat(0, times), [value])


HUGE = {
    "one row group": (lambda: repeated("x" * 200, 1_500_000), 0, b""),
    "one long value in every row": (lambda: repeated("x" * 2**24, 200), 3, b"longer than 1 MiB"),
    "one page": (lambda: pyarrow.array([b"\0" * 520 * 2**20]), 2, b"512 MiB of Parquet pages"),
    "one list": (
        lambda: pyarrow.ListArray.from_arrays([0, 2**25], pyarrow.repeat(True, 2**25)),
        2,
        b"512 MiB of Parquet pages",
    ),
}
# A child's peak starts at its parent's size, so a small process is the parent.
MEASURE = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(status, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)
"""


@pytest.mark.parametrize("shape", HUGE)
def test_a_small_file_that_stands_for_a_huge_one_takes_little_memory(shape):
    make, wanted, message = HUGE[shape]
    extra = make()
    ends = {"begin": repeated("cat", len(extra)), "end": repeated("dog", len(extra))}
    pyarrow.parquet.write_table(
        pyarrow.table(ends | {"extra": extra}),
        "huge.parquet",
        compression="zstd",
        row_group_size=len(extra),
        write_statistics=False,
        dictionary_pagesize_limit=2**30,
    )
    assert os.path.getsize("huge.parquet") < 2**20
    line = [sys.executable, "-c", MEASURE, BINARY, "solve", "--queries", "huge.parquet"]
    done = subprocess.run(
        [*line, "--format", "parquet"], capture_output=True, check=True, env=ENVIRONMENT
    )
    status, mebibytes = map(int, done.stdout.split())
    assert status == wanted
    assert message in done.stderr
    assert mebibytes < 200
