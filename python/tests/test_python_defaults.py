"""With nothing set, every caller plays the same game, and a dictionary brings its own settings."""

import json
import pickle

import pytest
import rungs

from harness import BINARY, ROOT
from harness.process import run

pytestmark = pytest.mark.filterwarnings("error", "ignore:this dictionary hides no word")

SEED, COUNT = 7, 40
GERMAN = {"Bär": 1, "Meer": 2, "Beer": 3, "Teer": 4, "Heer": 9}


def by_command(dictionary, *flags):
    named = ["--dictionary", dictionary] if dictionary else []
    generate = ["generate", "--seed", SEED, "--count", COUNT, "--format=jsonl"]
    lines = run(BINARY, *generate, *named, *flags).splitlines()
    return [json.loads(line)["ladder"] for line in lines]


def by_grpcurl(dictionary, server):
    request = json.dumps({"dictionary": dictionary or "", "seed": SEED, "count": COUNT})
    method = "rungs.v1.PuzzleService/Generate"
    printed = run("grpcurl", "-plaintext", "-d", request, server.address, method)
    messages = json.loads("[" + printed.replace("}\n{", "},{") + "]")
    return [puzzle["ladder"]["words"] for message in messages for puzzle in message["puzzles"]]


def test_one_seed_gives_every_caller_the_same_puzzles(server, monkeypatch):
    monkeypatch.delenv("RUNGS_DICTIONARY", raising=False)
    game = rungs.Game("english:games", server="")
    expected = game.generate(COUNT, seed=SEED)
    assert min(expected["steps"]) >= 2
    assert max(game.look_up(expected["begin"] + expected["end"])["rarity"]) <= 30
    for dictionary in None, "english:games", game.dictionary_id:
        games = [rungs.Game(dictionary, server=address) for address in ("", server.address)]
        assert [
            *(each.generate(COUNT, seed=SEED)["ladder"] for each in games),
            by_command(dictionary),
            by_grpcurl(dictionary, server),
        ] == [expected["ladder"]] * 4, dictionary


def test_a_range_with_no_lower_bound_keeps_the_default_of_two_steps():
    game = rungs.Game(words=["hot", "dot", "dog", "cog"], server="")
    for steps, found in (None, {2, 3}), ((None, 2), {2}), ((1, None), {1, 2, 3}), ((None, 1), {1}):
        assert set(game.generate(None, steps=steps)["steps"]) == found


def test_settings_are_those_of_the_command_and_follow_the_dictionary(server, tmp_path):
    path, export = tmp_path / "words.tsv", tmp_path / "export.txt"
    path.write_text("word\trarity\n" + "".join(f"{word}\t{n}\n" for word, n in GERMAN.items()))
    settings = {"common_rarity": 4, "endpoint_rarity": 3, "language": "de", "keep_letters": "ö"}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    register = ["dictionary", "register", "mine", path, "--fold=ä=ae,accents", "--format=jsonl"]
    added = json.loads(run(BINARY, *register, *flags, "--server", server.address))
    export.write_text(run(BINARY, "dictionary", "export", "mine", "--server", server.address))

    named = rungs.Game("mine", server=server.address, banned_words=["Méer"])
    own = rungs.Game(words=GERMAN, fold=["accents", "ä=ae"], server="", **settings)
    for game in (
        named,
        own,
        rungs.Game(added["id"], server=server.address),
        rungs.Game(words=export, server=""),
        *pickle.loads(pickle.dumps([named, own])),
    ):
        assert game.dictionary_id == added["id"]
        assert vars(game.solve("BÄR", "téer")) == vars(own.solve("baer", "teer"))
        assert game.check_many([("Bär", "Teer", "Bär, Béer")])["words"] == [["baer", "beer"]]
        assert game.distances("Bär", max_steps=0)["word"] == ["baer"]
        assert game.generate(None, banned_words=[], begin="Bär")["end"] == ["meer"]
    assert named.solve("beer", "meer").outcome == "end_unlisted"
    with pytest.raises(ValueError, match="fold: leave it out, since the dictionary has its own"):
        rungs.Game("mine", server=server.address, fold="turkish")


def test_rarities_and_their_settings_may_come_from_a_file(tmp_path):
    source = tmp_path / "rarities.tsv"
    source.write_text("word\trarity\nhot\t1\ndot\t2\ndog\t3\ncog\t9\n")
    export = tmp_path / "export.txt"
    export.write_text(run(BINARY, "dictionary", "export", "--words", source, "--common-rarity=3"))
    words = ["hot", "dot", "dog", "cog"]
    for keywords, puzzles in [
        ({"rarities_from": source}, 3),
        ({"rarities_from": export}, 1),
        ({"rarities_from": export, "common_rarity": "any"}, 3),
    ]:
        game = rungs.Game(words=words, server="", **keywords)
        assert game.look_up(words)["rarity"] == [1, 2, 3, 9]
        assert len(game.generate(None)) == puzzles


def test_pickles_of_release_0_1_still_load():
    old = pickle.loads((ROOT / "tests/fixtures/python-0.1.0.pickle").read_bytes())
    assert old["default"].dictionary_id == rungs.Game("english", server="").dictionary_id
    assert old["own"].dictionary_id.startswith("sha256:3db5567ac75fdc60")
    assert old["own"].solve("côte", "cold") == old["answer"]
    assert list(old["own"].solve_many([("côte", "cold")], output="all")) == list(old["table"])
    assert old["table"]["ladders"] == [[["cote", "cole", "cold"]]]
