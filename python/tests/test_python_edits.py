"""`base=` makes the same dictionary as the command, in process and on a server."""

import json
import pickle

import pytest
import rungs

from harness import BINARY
from harness.process import run

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("is_remote", [False, True])
def test_an_edit_is_the_commands(server, tmp_path, is_remote):
    files = {
        "words": "word,rarity\nzorb,20\n",
        "remove": "cord\n",
        "hidden": "warm\n",
        "unhide": "weer\n",
        "clues-from": "word,clue\nzorb,Roll in a ball\n",
        "related-from": "zorb,ball\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    flags = [f"--{name}={tmp_path / name}" for name in files]
    shown = run(BINARY, "dictionary", "show", "--base=english", *flags, "--format=jsonl")
    expected = json.loads(shown.splitlines()[0])["id"]

    place = {"base": "english", "server": server.address if is_remote else ""}
    paths = {name.replace("-", "_"): tmp_path / name for name in files}
    assert rungs.Game(**place, **paths).dictionary_id == expected
    with pytest.warns(UserWarning, match='misspelt: "crod"'):
        game = rungs.Game(
            **place,
            words={"zorb": 20},
            remove=["cord", "crod"],
            hidden=["warm"],
            unhide=["weer"],
            clues_from={"zorb": "Roll in a ball"},
            related_from=[("zorb", "ball")],
        )
    game = pickle.loads(pickle.dumps(game))
    assert game.dictionary_id == expected
    found = game.look_up(["zorb", "cord", "cold"])
    assert (found["rarity"], found["clue"]) == ([20, None, 10], ["Roll in a ball", None, None])


@pytest.mark.parametrize("is_remote", [False, True])
def test_a_clue_and_a_pair_can_go_alone(server, is_remote):
    place = {"base": "english:games", "server": server.address if is_remote else ""}
    game = rungs.Game(**place, clues_from={"cold": ""}, unrelate=[("cold", "warm")])
    found = game.look_up(["cold"])
    assert (found["rarity"], found["clue"]) == ([10], [None])
    for each, is_related in [(game, False), (rungs.Game(**place), True)]:
        puzzles = each.generate(None, related=True, word_length=4)
        pairs = set(zip(puzzles["begin"], puzzles["end"], strict=True))
        assert (("cold", "warm") in pairs) is is_related


def test_keywords_that_do_not_go_together_are_named():
    for keywords, cause in [
        ({"words": ["a"], "remove": ["a"]}, "base="),
        ({"words": ["a"], "unrelate": [("a", "b")]}, "base="),
        ({"base": "english", "rarities_from": "english"}, "no base="),
        ({"base": "english", "dictionary": "english"}, "not both"),
        ({"clues_from": {"a": "One"}}, "words= or base="),
    ]:
        with pytest.raises(ValueError, match=cause):
            rungs.Game(server="", **keywords)


def test_a_sheet_of_actions_is_the_keywords_edit(tmp_path):
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("mot;action\nzorb;\nwarm;Hide\ncord;remove\nweer;unhide\n")
    place = {"base": "english", "server": ""}
    edit = {"hidden": ["warm"], "remove": ["cord"], "unhide": ["weer"]}
    expected = rungs.Game(**place, words=["zorb"], **edit).dictionary_id
    assert rungs.Game(**place, words=sheet).dictionary_id == expected


def test_values_take_the_forms_of_files():
    words = [list("cold"), list("cord")]
    game = rungs.Game(words=words, clues_from={"cold": "Not\nwarm"}, server="")
    assert game.look_up(["cold"])["clue"] == ["Not warm"]
    rows = [
        {"début": "cold", "fin": "cord", "mots": [{"word": "cold"}, {"word": "cord"}]},
        {"begin": "cold", "end": "cord", "response": "Step 1: cold<br>Step 2: co**r**d (done)"},
    ]
    assert game.check_many(rows)["verdict"] == ["solved"] * 2
    with pytest.raises(ValueError, match='"ll" is not one character'):
        game.check_many([("cold", "cord", [["c", "a", "ll", "e"]])])
