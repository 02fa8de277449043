"""Python warns of all that the command does, in the same words but with keywords for flags."""

import json
import re
import warnings

import pandas
import polars
import pyarrow
import pytest
import rungs

from harness import BINARY
from harness.process import attempt

FILES = {
    "words": "hot\ndot\ndog\nlot\nlog\ncog\nr2d2\n--not-a-flag\n",
    "hidden": "log\nlgo\n",
    "clues_from": "word,clue\nhot,Spicy\n",
    "exclude": "hot,dgo\n",
    "exclude_endpoints": "cgo\n",
    "keep": "date,begin,end\n2026-12-01,hot,cgo\n",
}
OF_GAME = ("words", "hidden", "clues_from")
SHARD = {"shard": (0, 2), "distinct_endpoints": True, "distinct_runs": True}
FEW_CLUES = {"clues": True, "clues_from": None}

# The command and its arguments, the call and its own, the options of both, and what is said.
CASES = [
    (["generate", "--count=1"], "generate", [1], {}, "hides no word"),
    (["generate", "--count=1"], "generate", [1], {"hidden": None}, 'misspelt: "lgo"'),
    (["generate", "--count=1"], "generate", [1], SHARD, "distinct_runs= holds only within"),
    (["generate", "--count=3"], "generate", [3], {"clues": True}, "has no clues; give it"),
    (["generate", "--count=3"], "generate", [3], FEW_CLUES, "has no clue for"),
    (["generate", "--count=all"], "generate", ["all"], {"balance": "level"}, "so the set ends"),
    (["rate", "hot", "cog"], "rate_many", [[("hot", "cog")]], FEW_CLUES, '"dot", "dog", "cog";'),
    (
        ["schedule", "--start=2027-01-01", "--days=1"],
        "schedule",
        ["2027-01-01", 1],
        FEW_CLUES,
        "no clue for",
    ),
    (["count"], "count", [], {"exclude": None}, "exclude: the dictionary lacks 1 word"),
    (["count"], "count", [], {"exclude_endpoints": None}, 'exclude nothing: "cgo"'),
    (["count"], "count", [], {"common_rarity": 3}, "common_rarity= can have no effect"),
    (["rate", "hot", "cog"], "rate_many", [[("hot", "cog")]], {"common_rarity": 3}, "no effect"),
    (["check", "hot", "dot"], "check", [["hot", "dot"]], {"common_rarity": 3}, "no effect"),
    (
        ["solve", "hot", "cog"],
        "solve",
        ["hot", "cog"],
        {"output": "common", "common_rarity": 3},
        "no effect",
    ),
    (
        ["schedule", "--start=2027-01-01", "--days=1"],
        "schedule",
        ["2027-01-01", 1],
        {"keep": None},
        "keep: the dictionary lacks 1 word",
    ),
]


def as_flag(name, value):
    flag = "--" + name.replace("_", "-")
    text = "/".join(map(str, value)) if isinstance(value, tuple) else value
    return flag if value is True else f"{flag}={text}"


def unspelt(message):
    """The message with each option as its bare name. A quoted word of the user's stays."""
    message = re.sub(r'(?<!")--([a-z-]+)', lambda flag: flag[1].replace("-", "_"), message)
    return re.sub(r'(?<=[a-z])=(?:"(.*?)")?', lambda key: f" {key[1]}" if key[1] else "", message)


@pytest.mark.parametrize(("command", "call", "arguments", "options", "phrase"), CASES)
def test_both_give_the_same_warnings(tmp_path, command, call, arguments, options, phrase):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    options = {"words": None} | options
    options = {name: tmp_path / name if name in FILES else value for name, value in options.items()}
    ran = attempt(BINARY, *command, "--server=", *(as_flag(*item) for item in options.items()))
    assert ran.returncode == 0, ran.stderr
    lines = [line.removeprefix("rungs: ") for line in ran.stderr.splitlines()]
    # A schedule's totals are part of the command's result, and no warning.
    expected = [unspelt(line) for line in lines if not line.startswith("kept 0 dates")]

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        game = rungs.Game(server="", **{name: options.pop(name, None) for name in OF_GAME})
        getattr(game, call)(*arguments, **options)
    said = [str(warning.message) for warning in caught]
    assert [unspelt(message) for message in said] == expected
    assert any(phrase in message for message in said), said
    assert '"--not-a-flag"); see keep_symbols=' in said[0]
    assert {warning.category for warning in caught} == {rungs.RungsWarning}


def test_both_tell_of_what_is_missing_in_the_same_words(tmp_path):
    rows = tmp_path / "rows.csv"
    rows.write_text("begin,end,ladder\n" + "cold,warm,cold warm\n" * 12)
    week = {"start": "2027-01-01", "days": 12, "pattern": ["easy"], "steps": 99}
    for command, call, options, lines in [
        (["rate", f"--queries={rows}"], "rate_many", {"pairs": rows}, 12),
        (["generate", "--count=5", "--steps=99"], "generate", {"count": 5, "steps": 99}, 1),
        (
            ["schedule", "--start=2027-01-01", "--days=12", "--pattern=easy", "--steps=99"],
            "schedule",
            week,
            12,
        ),
    ]:
        ran = attempt(BINARY, *command, "--server=", "--format=csv")
        expected = [unspelt(line.removeprefix("rungs: ")) for line in ran.stderr.splitlines()]
        with pytest.warns(rungs.RungsWarning) as caught:
            getattr(rungs.Game(server=""), call)(**options)
        [told] = caught
        assert unspelt(str(told.message)).splitlines() == expected[:lines]


@pytest.mark.parametrize("call", ["check_many", "rate_many"])
def test_a_set_made_with_other_rules_is_warned_of_once_in_every_form(tmp_path, call):
    game = rungs.Game(words=["hit", "hot", "dot", "him", "dim", "dom"], hidden=["hot"], server="")
    made = game.generate("all", banned_words=["hot"])
    path = tmp_path / "set.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in made))
    columns = made.to_dict()
    with_gaps = columns | {"steps": [4.0 if steps == 4 else None for steps in made["steps"]]}
    frames = [pandas.DataFrame(with_gaps), polars.DataFrame(with_gaps), pyarrow.table(made)]

    def said(rows, **rules):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            assert len(getattr(game, call)(rows, **rules)) == len(made)
        return [str(warning.message) for warning in caught]

    for rows in made, list(made), columns, path, *frames:
        assert said(rows, banned_words=["hot"]) == []
        [warning] = said(rows)
        assert re.search("gives 4 steps, but its par is 2 here; .* max_rarity=", warning)
    for other in "a few", [4], b"4", object(), 2.5:
        assert said(columns | {"steps": [other] * len(made)}) == []
    raw = pyarrow.table(columns | {"steps": [b"4"] * len(made)})
    assert said(raw) == []
