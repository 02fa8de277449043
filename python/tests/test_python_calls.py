"""The package gives the command's answers, in this process and on servers."""

import datetime
import inspect
import json
import logging
import pickle
import re
import secrets
import socket
import warnings
from contextlib import ExitStack
from pathlib import Path

import pandas
import pyarrow
import pytest
import rungs

from harness import BINARY, ROOT
from harness.process import attempt, run
from harness.server import Server

pytestmark = pytest.mark.filterwarnings("error", "ignore:this dictionary hides no word")

FIXTURES = ROOT / "tests/fixtures"
PAIRS = [("cold", "warm"), (" HEAD", "Tail"), ("cold", "hot"), ("cold", "zzzz"), ("a b", "cold")]
TINY = ["hot", "dot", "dog", "lot", "log", "cog"]


@pytest.fixture(autouse=True)
def no_settings_of_the_developer(monkeypatch):
    for name in "SERVER", "DICTIONARY", "TOKEN":
        monkeypatch.delenv(f"RUNGS_{name}", raising=False)


@pytest.fixture(scope="module", params=["in process", "on a server"])
def where(request, tmp_path_factory):
    if request.param == "in process":
        yield ""
    else:
        with Server(tmp_path_factory.mktemp("server")) as server:
            yield server.address


@pytest.fixture(scope="module")
def game(where):
    return rungs.Game("english", server=where)


def flags(keywords):
    for name, value in keywords.items():
        flag = "--" + {"banned_words": "ban"}.get(name, name).replace("_", "-")
        if isinstance(value, tuple):
            bounds = ["" if bound is None else str(bound) for bound in value]
            value = ("/" if name == "shard" else "..").join(bounds)
        elif isinstance(value, list):
            value = ",".join(value)
        yield flag if value is True else f"{flag}={value}"


def command(*arguments, rows=None, **keywords):
    keywords = keywords if "words" in keywords else {"dictionary": "english"} | keywords
    lines = "".join(json.dumps(row) + "\n" for row in rows or [])
    output = run(BINARY, *arguments, *flags(keywords), "--format=jsonl", input=lines)
    return [json.loads(line) for line in output.splitlines()]


def assert_same(table, rows):
    assert list(table) == rows != []
    assert table.columns == list(rows[0])


def as_dicts(rows):
    return [dict(zip(["begin", "end", "words"], row, strict=False)) for row in rows]


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"output": "count", "max_rarity": 35},
        {"output": "first", "banned_words": ["cord", "Wold"], "endpoints": "any"},
        {"output": "commonest", "anagram": True, "skip_hidden": True},
        {"output": "all", "max_ladders": 2},
        {"output": "levels"},
        {"output": "range", "steps": (4, 5), "max_ladders": 20},
        {"output": "least-rarity", "step_cost": 7},
        {"output": "least-letter-distance"},
    ],
    ids=str,
)
def test_solving(game, keywords):
    rows = command("solve", "--queries=-", rows=as_dicts(PAIRS), **keywords)
    assert_same(game.solve_many(iter(PAIRS), **keywords), rows)
    [row] = command("solve", "Cold", "warm", **keywords)
    answer = game.solve("Cold", "warm", **keywords)
    for same in answer, pickle.loads(pickle.dumps(answer)), eval(repr(answer), vars(rungs)):
        public = [name for name in dir(same) if not name.startswith("_") and hasattr(same, name)]
        assert {name: getattr(same, name) for name in public} == vars(same) == row
        assert same == answer != game.solve("cold", "cord", **keywords)


def test_a_query_may_bring_its_own_words(game):
    cases = [("hit", "cog", TINY), ("cold", "warm"), ("hit", "cog", []), ("hit", "dot", TINY)]
    assert game.solve_many(cases)["length"] == [5, 5, 0, 3]


def test_a_call_replaces_rules_only_for_itself(where):
    game = rungs.Game(words=TINY, banned_words=iter(["dot"]), server=where)
    assert game.solve("hot", "cog", banned_words=["lot"]).ladder == ["hot", "dot", "dog", "cog"]
    assert game.solve("hot", "cog").ladder == ["hot", "lot", "log", "cog"]


def test_letters_may_be_inserted_and_deleted(where):
    game = rungs.Game(words=["at", "cat", "cart"], insert_delete=True, server=where)
    assert game.solve("cart", "at").ladder == ["cart", "cat", "at"]


def test_one_end_may_be_fixed(game):
    assert game.solve_many(["cold", "ward"], end="warm")["steps"] == [4, 1]
    assert game.rate_many([{"to": "cord"}], begin="cold", end_column="to")["steps"] == [1]
    replies = ["cold cord card ward warm", ["cold"], ""]
    assert game.check_many(replies, begin="cold", end="warm")["steps_left"] == [0, 4, 4]


@pytest.mark.parametrize("keywords", [{}, {"givens": True, "common_rarity": "any"}], ids=str)
def test_rating(game, keywords):
    rows = command("rate", "--queries=-", rows=as_dicts(PAIRS), **keywords)
    assert_same(game.rate_many(PAIRS, **keywords), rows)


@pytest.mark.parametrize("keywords", [{}, {"forbid_repeats": True, "common_rarity": 10}], ids=str)
def test_checking(game, keywords):
    ladders = ["cold cord card ward WARM", "cold cord cold", "cold warm", "cold czld", "bold", ""]
    attempts = [("cold", "warm", ladder.split()) for ladder in ladders]
    rows = command("check", "--attempts=-", rows=as_dicts(attempts), **keywords)
    assert_same(game.check_many(attempts, **keywords), rows)
    replies = [
        ("cold", "warm", f"<answer>no</answer> \ud83d <answer>{text.replace(' ', ' → ')}</answer>")
        for text in ladders
    ]
    assert_same(game.check_many(replies, **keywords), rows)
    assert vars(game.check(ladders[0].split(), **keywords)) == rows[0]


@pytest.mark.parametrize(
    "keywords",
    [
        {"seed": 3, "skip": 5, "steps": (4, None), "unique": True, "distinct_endpoints": True},
        {"difficulty": "hard", "shard": (5, 8), "endpoint_rarity": 20},
        {"difficulty": (None, 6), "detours": 1, "ladder_count": (2, 9), "common_ladder_count": 1},
        {"balance": "steps", "steps": (3, 6), "rarity": (20, 50), "common_rarity": 50},
        {"balance": "level", "max_rarity": 40},
        {"begin": ["cat", "DOG"]},
        {"end": "sun"},
        {"split": (10, 19), "balance": "steps", "steps": (3, 4)},
    ],
    ids=str,
)
def test_generating(game, keywords):
    rows = command("generate", count=20, word_length=3, **keywords)
    assert_same(game.generate(20, word_length=3, **keywords), rows)


def test_exclusions_may_be_tables_or_files(game, tmp_path):
    earlier, path = game.generate(200, word_length=3), tmp_path / "earlier.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in earlier))
    for name, more in ("exclude", {"exclude_within": True}), ("exclude_endpoints", {}):
        rows = command("generate", count=50, word_length=3, **{name: path}, **more)
        for form in earlier, path, [path]:
            assert_same(game.generate(50, word_length=3, **{name: form}, **more), rows)
    with pytest.warns(rungs.RungsWarning, match='^exclude: .* lacks 1 word, .*"caat"$'):
        game.generate(1, word_length=3, exclude=[("caat", "dog")])


def test_counting_and_distances(game):
    assert_same(game.count(word_length=2), command("count", word_length=2))
    assert_same(game.distances("Gold", max_steps=2), command("distances", "Gold", max_steps=2))


def test_a_shortfall_is_a_warning_at_the_callers_line(where):
    game = rungs.Game(words=TINY, server=where)
    any_steps = {"steps": (1, None)}
    everything = game.generate(None, **any_steps)
    assert len(everything) == sum(game.count(**any_steps)["puzzles"]) == 15
    assert list(game.generate(count="all", **any_steps)) == list(everything)
    assert list(game.generate(**any_steps)) == list(everything)[:10]
    assert game.generate(None, steps=range(2, 4)).to_dict() == (
        game.generate(None, steps=(2, 3)).to_dict()
    )
    middle = everything["position"][7]
    assert (
        game.generate(None, positions=(middle, None), **any_steps)["end"] == everything["end"][7:]
    )
    with pytest.warns(rungs.ShortfallWarning, match="made 15 of 16") as caught:
        assert list(game.generate(16, **any_steps)) == list(everything)
    assert caught[0].filename == __file__
    with pytest.warns(rungs.ShortfallWarning, match="no more puzzles of 3 steps"):
        game.generate(9, balance="steps", steps=(1, 3))
    with pytest.warns(rungs.ShortfallWarning, match="2027-01-16: no puzzle is left for it"):
        assert len(game.schedule("2027-01-01", 16, rest=0, **any_steps)) == 15


def test_scheduling(game, tmp_path):
    keywords = {"word_length": 3, "pattern": ["easy", "medium"], "rest": 9}
    first = game.schedule(datetime.date(2028, 2, 20), 14, **keywords)
    assert_same(first, command("schedule", start="2028-02-20", days=14, **keywords))

    path = tmp_path / "first.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in first))
    keywords |= {"seed": 5, "banned_words": [first[10]["end"]]}
    rows = command("schedule", start="2028-02-26", days=14, keep=path, **keywords)
    for form in first, list(first), path, [(r["date"], r["begin"], r["end"]) for r in first]:
        with pytest.warns(rungs.RungsWarning, match="gives way") as caught:
            assert_same(game.schedule("2028-02-26", 14, keep=form, **keywords), rows)
        assert any("2028-03-01: " in str(note.message) for note in caught)


def test_kept_dates_may_be_frozen_and_a_moved_par_is_told(where):
    game, frozen = rungs.Game(words=TINY, server=where), datetime.date(2027, 1, 2)
    kept = [{"date": "2027-01-01", "begin": "hot", "end": "dog", "steps": 2}]
    assert game.schedule("2027-01-01", 1, keep=kept)["steps"] == [2]
    for form in kept, pyarrow.Table.from_pylist(kept), pandas.DataFrame(kept, dtype=object):
        with pytest.warns(rungs.RungsWarning, match="^2027-01-01: hot -> dog stays, at par 3"):
            moved = game.schedule("2027-01-01", 1, keep=form, banned_words=["dot"])
        assert moved["steps"] == [3]
    for frozen_before, said in (None, "gives way"), (frozen, "stays"):
        with pytest.warns(rungs.RungsWarning, match=said):
            [day] = game.schedule(
                "2027-01-01", 1, keep=kept, banned_words=["dog"], frozen_before=frozen_before
            )
        assert (day["end"] == "dog") == (frozen_before is not None)


def test_a_schedule_in_any_form_is_a_record(where):
    game, asked = rungs.Game(server=where), {"word_length": 4, "steps": 5}
    first = list(game.schedule("2027-01-01", 4, clues=True, **asked))
    first[2]["clues"][1] = "Our own | clue"
    edited = rungs.Game(
        base="english:games", remove=[first[0]["begin"], first[3]["end"]], server=where
    )
    frame = pandas.DataFrame(first)
    arrow = pyarrow.Table.from_pylist(first)
    for form in first, frame, frame.to_dict("records"), arrow, arrow.to_pandas():
        with pytest.warns(rungs.RungsWarning) as caught:
            table = edited.schedule("2027-01-01", 4, keep=form, frozen_before="2027-01-03", **asked)
        assert any(str(told.message).startswith("2027-01-04: ") for told in caught)
        mended = list(table)
        assert mended[:2] == first[:2]
        assert mended[2]["clues"] == first[2]["clues"]
        assert mended[2]["dictionary_id"] == edited.dictionary_id != game.dictionary_id
        assert mended[3]["end"] != first[3]["end"] and len(mended[3]["retired_pairs"]) == 1
    assert list(game.schedule("2027-01-01", 4, keep=table, frozen_before="2028-01-01")) == mended

    old = [("2020-01-01", "cold", "colt")]
    with pytest.warns(rungs.RungsWarning, match="stays|no puzzle was kept for 1 frozen date"):
        assert game.schedule("2020-01-01", 2, keep=old, frozen_before="now")["end"] == ["colt"]


def test_an_empty_date_keeps_its_retired_pairs(game):
    first = game.schedule("2027-01-01", 2, word_length=3, steps=3)
    asked = {"word_length": 3, "steps": 99, "frozen_before": "2027-01-02"}
    with pytest.warns(rungs.RungsWarning):
        table = game.schedule("2027-01-01", 2, keep=first, **asked)
    frozen, empty = rows = list(table)
    assert frozen == next(iter(first))
    assert [name for name, value in empty.items() if value] == ["date", "retired_pairs"]
    frame = pandas.DataFrame(rows)
    for form in table, rows, frame, frame.to_dict("records"), pyarrow.table(table):
        with pytest.warns(rungs.ShortfallWarning):
            assert list(game.schedule("2027-01-01", 2, keep=form, **asked)) == rows
        with pytest.warns(rungs.RungsWarning, match="passed over each date that has no puzzle"):
            assert game.solve_many(form)["begin"] == [frozen["begin"]]


def test_a_published_word_that_the_dictionary_lacks_is_told(game):
    with pytest.warns(rungs.RungsWarning, match='^keep: .* lacks 1 word, .*"wrmz"$'):
        game.schedule("2027-01-02", 1, keep=[("2027-01-01", "cold", "wrmz")])


def test_one_warning_names_every_changed_date(game):
    first = game.schedule("2027-01-01", 40, word_length=3, steps=3)
    with pytest.warns(rungs.RungsWarning) as caught:
        game.schedule("2027-01-01", 40, word_length=3, steps=4, keep=first)
    [told] = caught
    assert [line.split(":")[0] for line in str(told.message).splitlines()] == first["date"]


def test_a_played_date_keeps_its_spelling_when_the_dictionary_comes_to_fold():
    listed = {"words": ["pâté", "pâte", "hâte", "zut"], "hidden": ["zut"], "server": ""}
    played = list(rungs.Game(**listed).schedule("2027-01-01", 1, steps=2))
    game = rungs.Game(**listed, fold="accents")
    for form in played, pyarrow.Table.from_pylist(played):
        assert list(game.schedule("2027-01-01", 1, keep=form, frozen_before="2027-01-02")) == played


def test_looking_up_words(game):
    words = [" Cold", "zzzz", "a b", "cold", "shit"]
    table = game.look_up(iter(words))
    assert_same(table, command("dictionary", "look-up", *words))
    assert table["rarity"][:4] == [10, None, None, 10]
    assert table["hidden"] == [False] * 4 + [True]


def test_own_words_take_another_dictionarys_rarities_and_defaults(where, tmp_path):
    words = [*rungs.Game("english:games").distances("gold", max_steps=2)["word"], "qold"]
    path, hidden = tmp_path / "words.txt", tmp_path / "hidden.txt"
    path.write_text("\n".join(words))
    hidden.write_text("cold\n")
    keywords = {"rarities_from": "english:games", "hidden": hidden}
    rows = command("generate", count=50, words=path, **keywords)
    reviews = command("check", "wolf", end="bald", words=path, **keywords)
    for form in path, words:
        with pytest.warns(rungs.RungsWarning, match="1 word that rarities_from= lacks"):
            game = rungs.Game(words=form, server=where, **keywords)
        assert_same(game.generate(50), rows)
        assert [vars(game.check(["wolf"], end="bald"))] == reviews


def test_every_word_is_folded(where):
    game = rungs.Game(words={"Côte": 1, "cole": 2, "año": 3}, fold="accents", server=where)
    assert game.solve("CÔTÉ", "côle").ladder == ["cote", "cole"]
    assert game.check_many([("côte", "cole", "côte, colé")])["verdict"] == ["solved"]
    assert game.distances("AÑO")["word"] == ["ano"]
    assert game.solve("cote", "cole", banned_words=["côle"]).outcome == "end_unlisted"


def keywords_of(arguments, folder):
    keywords = {}
    for argument in arguments:
        if argument.startswith("--"):
            keywords[name := argument[2:].replace("-", "_")] = True
        else:
            keywords[name] = folder / argument if (folder / argument).is_file() else argument
    return keywords


def outcome(read):
    """What a call gives, and all that it says by warning or refusing."""
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always")
        try:
            return read(), "\n".join(str(note.message) for note in notes)
        except ValueError as error:
            return None, str(error)


GAME_FILES = json.loads((FIXTURES / "game-files/expected.json").read_text())


@pytest.mark.parametrize("case", GAME_FILES, ids=lambda case: case["file"])
def test_the_files_that_games_keep(case):
    path = FIXTURES / "game-files" / case["file"]
    keywords = keywords_of(case.get("flags", []), path.parent)

    def read():
        if case["read_as"] == "words":
            return rungs.Game(words=path, **keywords).dictionary_id
        game = rungs.Game(words=keywords.pop("words", None))
        call = game.solve_many if case["read_as"] == "queries" else game.check_many
        return call(path, **keywords)

    result, said = outcome(read)
    if refusal := case.get("refusal"):
        assert re.sub(r"--(.+)", r"\1=", refusal).replace("-", "_") in said
    elif case["read_as"] == "words":
        settings = {name: keywords.get(name) for name in ("fold", "keep_letters")}
        expected = rungs.Game(words=case["gives"], **settings)
        assert result == expected.dictionary_id
        assert expected.look_up(case["gives"])["word"] == list(case["gives"])
    else:
        assert {name: result[name] for name in case["gives"]} == case["gives"]


WORD_LISTS = json.loads((FIXTURES / "word-lists/expected.json").read_text())["files"]


@pytest.mark.parametrize("case", WORD_LISTS, ids=lambda case: case["file"])
def test_word_lists_are_read_as_the_command_reads_them(case, tmp_path):
    path, arguments = FIXTURES / "word-lists" / case["file"], case.get("flags", [])
    keywords = keywords_of(arguments, path.parent)
    register = ["dictionary", "register", "list", path, "--store", tmp_path, "--format=jsonl"]
    added = attempt(BINARY, *register, *flags(keywords))
    result, said = outcome(lambda: rungs.Game(words=path, **keywords).dictionary_id)
    if "gives" in case:
        assert result == json.loads(added.stdout)["id"], said
    else:
        assert (added.returncode, result) == (2, None)
        assert case["file"] in said


BAD_CALLS = [
    ("game.solve(1, 'warm')", TypeError, "begin: give a str, not int"),
    ("game.solve('cold', '\\ud800')", ValueError, "end: it holds a lone surrogate"),
    ("game.solve('a', 'b', output='best')", ValueError, 'output: "best" is not one of length'),
    ("game.solve('a', 'b', output='range')", ValueError, "needs steps="),
    ("game.solve('a', 'b', output='range', steps=65)", ValueError, "1 to 64"),
    ("game.solve('a', 'b', steps=4)", ValueError, 'steps: it needs output="range"'),
    ("game.solve('a', 'b', max_ladders=0)", ValueError, "max_ladders: it must be at least 1"),
    ("game.solve('a', 'b', anagrams=True)", TypeError, "unexpected keyword argument 'anagrams'"),
    ("game.solve('a', 'b', anagram='no')", TypeError, "anagram: give True or False, not str"),
    ("game.solve('a', 'b', banned_words='cord')", TypeError, "banned_words: give a list"),
    ("game.solve_many('pairs.csv')", TypeError, "pairs: .* or a pathlib.Path, not str"),
    ("game.solve_many(None)", TypeError, "not NoneType"),
    ("game.solve_many(['at', 'it'])", TypeError, r"item 0: give \(begin, end\), not str"),
    ("game.solve_many([{'at', 'it'}])", TypeError, "item 0: .* not set"),
    ("game.solve_many([('a', 'b'), ('a',)])", ValueError, "item 1: .* not a sequence of 1"),
    ("game.solve_many([('a', None)])", ValueError, "item 0: end: it is null"),
    ("game.solve_many([('a', 'b', 'c')])", TypeError, "item 0: give a list of words"),
    ("game.solve_many([('a', 'b', ['c d'])])", ValueError, "not a valid word"),
    ("game.solve_many([{'begin': 'a'}])", ValueError, 'no "end"; end_column='),
    ("game.solve_many(1 / 0 for _ in 'a')", ZeroDivisionError, "division"),
    ("game.solve_many(Path('absent.csv'))", FileNotFoundError, "absent.csv"),
    ("game.rate_many([], givens=True, insert_delete=True)", ValueError, "givens"),
    ("game.check([])", ValueError, "words: it has no begin word"),
    ("game.check_many([{'words': ['cold']}])", ValueError, "item 0: .*one word"),
    ("game.solve_many([{'words': ['cold', 'warm', 'easy']}])", ValueError, "item 0: .*ladder"),
    ("game.check(['cold', 4])", TypeError, "words: item 1: give a str"),
    ("game.check_many([('a', 'b', None)])", ValueError, "item 0: it is null"),
    ("game.check_many([('a', '', ['a', 'b'])])", ValueError, "item 0: an end is empty"),
    ("game.check([{'guess': 'cold'}])", ValueError, "must be a chat message"),
    ("game.generate(0)", ValueError, "count: it must be at least 1"),
    ("game.generate(-1)", ValueError, r"count: it must be from 0 to 2\*\*32 - 1"),
    ("game.generate(1.5)", TypeError, "count: give an int, not float"),
    ("game.generate('ten')", ValueError, 'count: give an int or "all"'),
    ("game.generate(split=(80, 100))", ValueError, "split: a pair's number is from 0 to 99"),
    ("game.generate(1, seed=2**64)", ValueError, "seed: it must be from 0"),
    ("game.generate(1, steps=(6, 4))", ValueError, "steps: its min, 6, is above its max, 4"),
    ("game.generate(1, steps=[4, 5, 6])", ValueError, r"steps: give an int or \(min, max\)"),
    ("game.generate(1, steps=range(2, 9, 2))", ValueError, "a step of 1"),
    ("game.generate(1, shard=(0, 0))", ValueError, "shard"),
    ("game.generate(1, difficulty='tough')", ValueError, "difficulty: a level is easy"),
    ("game.generate(1, balance='steps')", ValueError, "balance: it needs a range of steps"),
    ("game.generate(1, begin=[])", ValueError, "begin: it has no words"),
    ("game.generate(1, unique=True, ladder_count=2)", ValueError, "ladder_count: .*unique"),
    ("game.count(common_rarity='all')", ValueError, 'common_rarity: give an int or "any"'),
    ("game.distances('zzzz')", ValueError, "not listed"),
    ("game.schedule('01/02/2027', 7)", ValueError, "start: .* write the year first"),
    ("game.schedule('2027-01-01', 7, keep=[('soon', 'a', 'b')])", ValueError, "row 0: .*soon"),
    ("game.schedule('9999-12-31', 2)", ValueError, "past the year 9999"),
    ("game.schedule('2027-01-01', 0)", ValueError, "days: it must be 1 to"),
    ("game.schedule('2027-01-01', 1, frozen_before='2027-01-01')", ValueError, "needs keep="),
    ("game.look_up('cold')", TypeError, "words: give a list of words"),
    ("Game('absent')", ValueError, "absent"),
    ("Game(Path('words.txt'))", TypeError, "dictionary: give a str"),
    ("Game('english', words=['a'])", ValueError, "not both"),
    ("Game(words='words.txt')", TypeError, "words: .* or a pathlib.Path, not str"),
    ("Game(words=[])", ValueError, "there are no words"),
    ("Game(words=['a', 'ice cream'])", ValueError, 'item 1: "ice cream" is not a valid word'),
    ("Game(words={'a': 0.5})", TypeError, "its rarity: give an int"),
    ("Game(words=['a'], column=2)", ValueError, "column: it needs words= to be a pathlib.Path"),
    ("Game(hidden=['a'])", ValueError, "hidden: it needs words="),
    ("Game(keep_letters='ñ')", ValueError, "keep_letters: only the fold `accents`"),
    ("Game(fold='ch=k')", ValueError, "fold: .* one letter"),
    ("Game(common_rarity=35)", ValueError, "common_rarity: it needs words="),
    ("Game(words=['a'], language='en GB')", ValueError, "language: .* not a language tag"),
    ("Game(words=['a'], rarities_from=7)", TypeError, "rarities_from: give a name or a pathlib"),
    ("Game(words=['a'], rarities_from='absent')", ValueError, "rarities_from: .*absent"),
    ("Game(encoding='klingon')", ValueError, "encoding: name an encoding"),
    ("Game(timeout=float('nan'))", ValueError, "timeout: it must be 0 seconds or more"),
    ("Game(timeout=0.5).count(insert_delete=True)", TimeoutError, "deadline"),
    ("Game(threads=2**62)", ValueError, "threads: it must be at most 1024"),
    ("Game(tls_cert='client.pem')", ValueError, "tls_key"),
]


@pytest.mark.parametrize(("call", "kind", "message"), BAD_CALLS, ids=[bad[0] for bad in BAD_CALLS])
def test_an_error_names_its_cause(game, where, monkeypatch, call, kind, message):
    monkeypatch.setenv("RUNGS_SERVER", where)
    with pytest.raises(kind, match=message):
        eval(call, {"game": game, "Game": rungs.Game, "Path": Path})


def test_a_bad_row_of_a_file_is_named_by_its_line(game, tmp_path):
    (tmp_path / "pairs.csv").write_text("begin,end\ncold,warm\ncold,\n")
    with pytest.raises(ValueError, match=r"pairs\.csv: line 3: it has no end word"):
        game.solve_many(tmp_path / "pairs.csv")


def test_a_game_keeps_to_its_id_when_the_name_moves(server, monkeypatch):
    first = server.register(TINY, "mine")
    server.register(TINY, "spare")
    monkeypatch.setenv("RUNGS_SERVER", server.address)
    monkeypatch.setenv("RUNGS_DICTIONARY", "mine")
    game = rungs.Game()
    server.register(["hot", "cog"], "mine", replace=True)
    assert (game.dictionary_id, game.solve("hot", "cog").steps) == (first.id, 3)
    assert rungs.Game().solve("hot", "cog").steps is None


def test_tokens(tmp_path, monkeypatch):
    token, path = secrets.token_hex(), tmp_path / "token"
    path.write_text(f"{token}\n")
    with Server(tmp_path, "--token-file", path) as server:
        with pytest.raises(PermissionError):
            rungs.Game(server=server.address)
        games = [rungs.Game(server=server.address, token=token, gzip=True)]
        games.append(rungs.Game(server=server.address, token_file=path))
        monkeypatch.setenv("RUNGS_TOKEN", token)
        games.append(rungs.Game(server=server.address))
        assert [game.solve("cold", "warm").steps for game in games] == [4, 4, 4]


def test_a_server_that_is_away(server, caplog):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with pytest.raises(ConnectionError, match="cannot reach"):
            rungs.Game(server=f"127.0.0.1:{held.getsockname()[1]}")
    hasty, patient = (rungs.Game(server=server.address, retry_for=wait) for wait in (1, 120))
    server.kill()
    with pytest.raises(ConnectionError, match="gave up"):
        hasty.solve("cold", "warm")
    assert [record.name for record in caplog.records] == ["rungs"]
    server.start()
    assert patient.solve("cold", "warm").steps == 4


def test_a_log_handler_may_make_a_call(server, tmp_path):
    with Server(tmp_path) as other:
        game, steps = rungs.Game(server=other.address), []
        handler, logger = logging.Handler(), logging.getLogger("rungs")
        handler.emit = lambda _: steps.append(game.solve("cold", "warm").steps)
        failing = rungs.Game(server=server.address, retry_for=1)
        server.kill()
        logger.addHandler(handler)
        try:
            with pytest.raises(ConnectionError):
                failing.solve("cold", "warm")
        finally:
            logger.removeHandler(handler)
    assert steps == [4]


def test_a_job_is_spread_over_replicas_and_outlives_one(tmp_path):
    here = rungs.Game("english:games")
    puzzles = here.generate(5000, word_length=3)
    with ExitStack() as stack:
        fleet = [stack.enter_context(Server(tmp_path, store=tmp_path / name)) for name in "ab"]
        game = rungs.Game("english:games", server=",".join(each.address for each in fleet))
        assert game.solve_many(puzzles).to_dict() == here.solve_many(puzzles).to_dict()
        assert all(each.metric("rungs_queries_total") > 0 for each in fleet)
        fleet[0].kill()
        assert game.generate(5000, word_length=3).to_dict() == puzzles.to_dict()


def test_every_public_name_has_a_docstring():
    classes = [getattr(rungs, name) for name in rungs.__all__]
    calls = [
        call
        for owner in (rungs.Game, rungs.Table)
        for name, call in vars(owner).items()
        if not name.startswith("_")
    ]
    assert len(calls) >= 12
    assert [item for item in classes + calls if not item.__doc__] == []
    described = "".join(inspect.getdoc(item) for item in classes + calls)
    for keywords in filter(lambda kind: hasattr(kind, "__total__"), vars(rungs._keywords).values()):
        assert [name for name in keywords.__annotations__ if name not in described] == []
