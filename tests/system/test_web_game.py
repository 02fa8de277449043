"""examples/web-game's page, played by keyboard in Chromium on a narrow screen and a stopped clock."""

import itertools
import json
import os
import re
import shutil
import signal
import sys
from contextlib import contextmanager, nullcontext
from functools import cache

import networkx
import pytest

from harness import BINARY, ROOT
from harness.browser import Browser
from harness.process import Process, free_port, is_listening, run, wait_until
from harness.server import Server
from harness.web_game import Player
from harness.words import games_entries, shortest_ladders, word_graph

GAMES = {word: entry for word, entry in games_entries().items() if len(word) == 4}
EVERYDAY = word_graph(
    word for word, (rarity, hidden) in GAMES.items() if rarity <= 35 and not hidden
)
PLAY, WRITE = "page-token", "editor-token"
NOON, DAY = "2027-01-06T12:00Z", 86_400
LADDERS = {
    "2027-01-04": "lead load goad gold",
    "2027-01-05": "head heal teal tell tall tail",
    "2027-01-06": "cold cord card ward warm",
    "2027-01-07": "love live line fine",
}
OUTAGE, REFUSAL = "The game cannot be reached", "The game is not working just now"
# From cat to dog: a way of everyday words, a shorter way through rare ones, and a dead end.
SMALL = "word,rarity\n" + "".join(
    f"{word},{rarity}\n"
    for rarity, words in [(0, "cat bat bet beg bog dog caw saw sow"), (9, "cot cog")]
    for word in words.split()
)


class Host:
    """A server with tokens, a folder that is served as a site, and a browser. All tests share it."""

    def __init__(self, folder, origin, server, browser):
        self.folder, self.origin, self.server, self.browser = folder, origin, server, browser
        self.id_of = cache(self.id_of)

    def rungs(self, *arguments):
        env = {"RUNGS_SERVER": self.server.url, "RUNGS_TOKEN": WRITE}
        return json.loads(run(BINARY, *arguments, "--format", "jsonl", env=env).splitlines()[0])

    def id_of(self, name):
        return self.rungs("dictionary", "show", name)["id"]


class Game(Player):
    """One test's copy of the page. Its own folder gives it its own records in the browser."""

    def __init__(self, host, name):
        super().__init__(host.browser, f"{host.origin}/{name}/")
        self.host, self.seconds = host, itertools.count(1_700_000_000)
        self.site = shutil.copytree(ROOT / "examples/web-game/site", host.folder / "site" / name)
        self.publish(LADDERS)

    def publish(self, ladders, dictionary="english:games", ids=None, **settings):
        puzzles = [
            {"date": date, "begin": words[0], "end": words[-1], "steps": len(words) - 1}
            | {
                "level": "easy",
                "dictionary_id": (ids or {}).get(date) or self.host.id_of(dictionary),
            }
            for date, words in zip(ladders, map(str.split, ladders.values()), strict=True)
        ]
        server = f"http://{self.host.server.http_address}"
        published = {"server": server, "token": PLAY, "language": "en", "puzzles": puzzles}
        self.write(json.dumps(published | settings))

    def write(self, published):
        (self.site / "game.json").write_text(published)
        # HTTP compares a file's times only to the second.
        os.utime(self.site / "game.json", (next(self.seconds),) * 2)

    def solve(self, date):
        self.play(*LADDERS[date].split()[1:])
        self.answers()

    def hint(self, reply):
        self.browser.use("#hint")
        self.browser.wait_for("#message", reply)

    def totals(self):
        """Played, solved, streak and best streak."""
        return [int(figure) for figure in self.browser.texts("#result dd")]

    def fits_the_screen(self):
        parts = "[document.documentElement, ...document.querySelectorAll('dialog[open], button')]"
        return self.browser.evaluate(
            f"innerWidth === 320 && {parts}.every(part => part.scrollWidth <= part.clientWidth)"
        )

    def second_tab(self):
        """Opens the page in a frame. Returns the script that finds its elements by id."""
        self.browser.evaluate(
            """new Promise((onload) => document.body.append(
                 Object.assign(document.createElement("iframe"), {src: "index.html", onload})
               )).then(() => {})"""
        )
        other = "frames[0].document.getElementById"
        wait_until(lambda: self.browser.evaluate(f"!{other}('game').hidden"))
        # Drawing in the frame would otherwise take the keyboard from this page.
        self.browser.evaluate("document.querySelector('iframe').hidden = true; word.focus()")
        return other

    def calls(self):
        """The method and the message of each call to the server so far."""
        self.browser.evaluate("0")
        requests = [event["request"] for event in self.browser.heard("Network.requestWillBeSent")]
        return [
            (request["url"].split("/")[-1], json.loads(request["postData"]))
            for request in requests
            if request["method"] == "POST"
        ]

    @contextmanager
    def slow_server(self):
        self.host.server.child.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.host.server.child.send_signal(signal.SIGCONT)

    @contextmanager
    def unreachable(self, pattern="*/rungs.v1.*"):
        self.browser.send("Network.setBlockedURLs", urls=[pattern])
        try:
            yield
        finally:
            self.browser.send("Network.setBlockedURLs", urls=[])


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("web-game"), free_port()
    origin, site = f"http://127.0.0.1:{port}", folder / "site"
    site.mkdir()
    (folder / "tokens").write_text(f"{PLAY} play\n{WRITE} write\n")
    files = [sys.executable, "-m", "http.server", port, "--bind", "127.0.0.1", "--directory", site]
    with (
        Server(folder, "--cors-origin", origin, "--token-file", "tokens") as server,
        Process(files, folder / "site.log"),
        Browser(folder) as browser,
    ):
        wait_until(lambda: is_listening(port))
        yield Host(folder, origin, server, browser)


@pytest.fixture
def game(host, request):
    browser = host.browser
    browser.events.clear()
    browser.send("Emulation.setTimezoneOverride", timezoneId="UTC")
    game = Game(host, re.sub(r"\W", "-", request.node.name))
    yield game

    assert {method for method, _ in game.calls()} <= {"Check", "LookUpWords", "SolveOnce"}
    assert browser.heard("Runtime.exceptionThrown") == []
    asked = {event["request"]["url"] for event in browser.heard("Network.requestWillBeSent")}
    own = (f"{host.origin}/", f"http://{host.server.http_address}/")
    assert asked and all(address.startswith(own) for address in asked), asked


def test_a_whole_game_with_wrong_moves_and_hints(game):
    browser = game.browser
    assert game.open(NOON) == ("cold", "warm")
    assert browser.texts("#facts li") == ["Wed 6 Jan", "Easy", "Par 4"]
    assert game.calls() == []

    assert game.play("<hr>") == "“<hr>” is not in the word list."
    assert browser.evaluate("document.querySelector('hr')") is None
    assert game.play("col") == "“col” does not have 4 letters."
    assert game.play("warm") == "“warm” is not one letter from “cold”."
    assert game.play("CORD") == "From “cord”, 3 moves at best."
    assert game.play("cold") == "“cold” is already on your ladder."
    browser.use("#undo")
    assert game.ladder() == ["cold"]

    for steps in ["4 moves", "3 moves", "2 moves", "1 move"]:
        game.hint(f"”: {steps} to go that way.")
        game.play("")
    answers = shortest_ladders(EVERYDAY, "cold", "warm")
    assert game.ladder() in answers and game.answers() == answers
    assert browser.texts("h2:focus, #score") == ["A perfect ladder!", "4 moves · Par 4 · 4 hints"]


def test_a_hint_has_its_own_steps_and_a_dead_end_says_how_far_to_go_back(game, tmp_path):
    (tmp_path / "small.csv").write_text(SMALL)
    game.host.rungs("dictionary", "register", "small", tmp_path / "small.csv", "--common-rarity", 0)
    game.publish({"2027-01-06": "cat cot cog dog"}, "small")
    game.open(NOON)
    game.hint("Try “bat”: 5 moves to go that way.")
    assert game.play("cot") == "From “cot”, 2 moves at best. Undo 1 move to get a hint."
    game.browser.use("#undo")
    said = game.play("caw", "saw", "sow")
    assert said == "There is no way on from “sow”. Undo 3 moves to get a hint."
    game.hint("There is no hint from here. Undo 3 moves to get a hint.")


def test_a_reload_keeps_the_ladder_the_hints_and_the_result(game):
    game.open(NOON)
    game.play("cord")
    for _ in range(2):
        game.hint("Try")
        game.open()
    assert game.ladder() == ["cold", "cord"]
    assert game.browser.texts("#message") == ["From “cord”, 3 moves at best."]
    game.play("core", "care", "ware", "warm")
    answers = game.answers()
    with game.unreachable():
        game.open()
        assert game.answers() == answers
    assert game.browser.texts("#outcome, #score") == ["Solved!", "5 moves · Par 4 · 1 hint"]


def test_giving_up_asks_first_and_is_final(game):
    browser = game.browser
    game.open(NOON)
    for key in ["Enter", "Escape"]:
        browser.use("#give-up")
        assert browser.texts("button:focus") == ["Keep playing"]
        browser.press(key)
        assert browser.texts("dialog, #result") == []
    game.play("cord")
    assert "SolveOnce" not in dict(game.calls())
    game.give_up()
    assert game.answers() == shortest_ladders(EVERYDAY, "cold", "warm")
    game.open()
    assert browser.texts("#outcome") == ["Not this time"]
    assert browser.texts("#entry, #buttons") == [] and game.ladder() == ["cold", "cord"]


def test_a_second_tab_cannot_play_on_after_giving_up(game):
    game.open(NOON)
    other = game.second_tab()
    game.browser.evaluate(f"{other}('surrender').click()")
    game.browser.wait_for("#outcome", "Not this time")


def test_a_second_tab_shows_a_word_and_leaves_its_judging_to_the_first(game):
    game.open(NOON)
    other = game.second_tab()
    with game.slow_server():
        game.enter("corx")
        wait_until(lambda: game.browser.evaluate(f"{other}('played').children.length") == 2)
    assert game.play() == "“corx” is not in the word list."
    assert [method for method, _ in game.calls()].count("Check") == 1


def test_damaged_or_full_storage_does_not_stop_a_game(game):
    game.open(NOON)
    game.play("cord")
    game.browser.evaluate(
        "for (const key in {...localStorage}) localStorage[key] = '{\"moves\":7}'"
    )
    game.open()
    game.browser.evaluate("Storage.prototype.setItem = () => { throw new Error('full') }")
    game.solve("2027-01-06")
    assert game.totals() == [1, 1, 1, 1]


@pytest.mark.parametrize("zone, eve", [("Pacific/Kiritimati", "06T09"), ("America/Lima", "07T04")])
def test_the_next_puzzle_comes_at_the_players_midnight(game, zone, eve):
    game.browser.send("Emulation.setTimezoneOverride", timezoneId=zone)
    assert game.open(f"2027-01-{eve}:59:00Z", "2027-01-07") == ("cold", "warm")
    game.solve("2027-01-06")
    game.browser.pass_time(59)
    assert game.browser.texts("#countdown") == ["Next puzzle in 00:00:01"]
    game.browser.pass_time(1)
    assert game.ends() == ("love", "fine") and game.browser.texts("#result") == []


@pytest.mark.parametrize("start", ["move", "hint", "letter", "slow move", "slow hint"])
def test_midnight_spares_a_game_under_way_and_its_streak(game, start):
    game.open("2027-01-06T23:59:55Z")
    with game.slow_server() if "slow" in start else nullcontext():
        {
            "move": lambda: game.play("cord"),
            "hint": lambda: game.hint("Try"),
            "letter": lambda: game.browser.press("c"),
            "slow move": lambda: game.enter("cord"),
            "slow hint": lambda: game.browser.use("#hint"),
        }[start]()
        game.browser.pass_time(10)
    assert game.ends() == ("cold", "warm")
    if "move" not in start:
        game.enter("ord" if start == "letter" else "cord")
    game.play("card", "ward", "warm")
    game.browser.use("#to-today")
    game.browser.wait_for("#task", "love")
    game.solve("2027-01-07")
    assert game.totals() == [2, 2, 2, 2]


def test_a_puzzle_that_is_published_late_appears_by_itself(game):
    game.publish({})
    game.browser.visit(game.url, NOON)
    game.browser.wait_for("#notice", "not out yet")
    game.publish({"2027-01-05": LADDERS["2027-01-05"]})
    game.browser.pass_time(30)
    game.browser.wait_for("#task", "head")
    assert game.browser.texts("#notice") != []
    game.publish(LADDERS)
    game.browser.pass_time(30)
    game.browser.wait_for("#task", "cold")
    assert game.browser.texts("#notice") == []


def test_the_archive_has_each_date_so_far_and_back_returns_from_it(game):
    browser = game.browser
    game.open(NOON)
    game.play("cord")
    browser.use("#open-archive")
    browser.use("a[href='#2027-01-04']")
    browser.wait_for("#task", "lead")
    game.solve("2027-01-04")
    assert game.totals() == [1, 1, 0, 0]
    browser.evaluate("history.back()")
    browser.wait_for("#task", "cold")
    assert game.ladder() == ["cold", "cord"]
    browser.use("#open-archive")
    labels = browser.evaluate("[...months.querySelectorAll('a')].map(link => link.ariaLabel)")
    assert [label.replace(",", "") for label in labels] == [
        "Monday 4 January 2027 Easy At par",
        "Tuesday 5 January 2027 Easy Not played",
        "Wednesday 6 January 2027 Easy Started",
    ]


@pytest.mark.parametrize(
    "third_day, totals", [("gives up", [4, 3, 1, 2]), ("is away", [3, 3, 1, 2])]
)
def test_a_streak_ends_on_a_day_that_is_not_solved(game, third_day, totals):
    game.open("2027-01-04T12:00Z")
    for streak, date in enumerate(["2027-01-04", "2027-01-05"], 1):
        game.solve(date)
        assert game.totals() == [streak] * 4
        game.browser.pass_time(DAY)
    game.browser.use("#open-archive")
    assert game.browser.texts("#archive dd") == ["2"] * 4
    game.browser.press("Escape")
    if third_day == "gives up":
        game.give_up()
        assert game.totals() == [3, 2, 0, 2]
    game.browser.pass_time(DAY)
    game.solve("2027-01-07")
    assert game.totals() == totals


def test_a_shared_result_gives_no_word_away(game):
    browser, words = game.browser, ["cold", "bold", "bald", "balm", "barm", "warm"]
    graph = word_graph(GAMES)
    left = [networkx.shortest_path_length(graph, word, "warm") for word in words]
    assert left == [4, 4, 3, 2, 1, 0]
    game.open(NOON)
    game.hint("Try")
    game.play(*words[1:])
    # The clipboard and the panel for sharing are outside the page, so the test stands in for them.
    browser.evaluate("navigator.share = undefined")
    browser.evaluate("navigator.clipboard.writeText = async (text) => { window.copied = text }")
    browser.use("#share")
    browser.wait_for("#shared", "Copied")
    lines = ["Daily ladder · 6 Jan 2027", "🟨🟩🟩🟩🟩", "5 moves · Par 4 · 1 hint"]
    result = "\n".join([*lines, f"{game.url}#2027-01-06"])
    assert browser.evaluate("copied") == result

    browser.evaluate("navigator.clipboard.writeText = () => Promise.reject(new Error('denied'))")
    browser.use("#share")
    browser.wait_for("#shared", "Copy this text")
    assert browser.evaluate("document.activeElement.value") == result


def test_each_date_is_judged_on_its_own_dictionary(game, tmp_path):
    (tmp_path / "remove.txt").write_text("wold\n")
    (tmp_path / "hide.txt").write_text("card\n")
    edit = ["--remove", tmp_path / "remove.txt", "--hidden", tmp_path / "hide.txt"]
    edited = game.host.rungs("dictionary", "register", "edited", "--base", "english:games", *edit)
    same = dict.fromkeys(["2027-01-05", "2027-01-06"], LADDERS["2027-01-06"])
    game.publish(same, ids={"2027-01-06": edited["id"]})
    game.open(NOON, "2027-01-05")
    assert game.play("wold") == "From “wold”, 3 moves at best."
    game.open()
    assert game.play("wold") == "“wold” is not in the word list."
    game.play("cord")
    game.hint("Try “word”")
    assert game.play("card") == "From “card”, 2 moves at best."
    game.give_up()
    ladders = shortest_ladders(EVERYDAY, "cold", "warm")
    assert game.answers() == [ladder for ladder in ladders if "card" not in ladder] != ladders


def test_what_is_typed_during_a_slow_move_is_kept(game):
    game.open(NOON)
    with game.slow_server():
        game.enter("cord", "corx", "card")
        game.browser.press(*"wa")
        game.browser.pass_time(1)
        assert game.browser.texts("#message") == ["Checking “cord”…"]
        assert game.pending() == ["cord", "corx", "card"]
    assert game.play() == "“corx” is not in the word list. From “card”, 2 moves at best."
    game.play("rd")
    assert game.ladder() == ["cold", "cord", "card", "ward"]


def test_a_slow_answer_does_not_reach_a_game_that_has_moved_on(game):
    game.open(NOON)
    with game.slow_server():
        game.enter("bold")
        game.browser.use("#undo")
        game.browser.use("#hint")
        game.enter("cord")
    assert game.play() == "From “cord”, 3 moves at best." and game.field() == ""
    with game.slow_server():
        game.enter("card")
        game.browser.evaluate("location.hash = '2027-01-04'")
        game.browser.wait_for("#task", "lead")
    game.solve("2027-01-04")
    game.open()
    assert game.play() == "From “card”, 2 moves at best."
    game.play("ward", "warm")
    assert game.browser.texts("#score") == ["4 moves · Par 4"]


def test_a_slow_hint_is_not_taken_for_a_later_one(game):
    game.open(NOON)
    with game.slow_server():
        game.browser.use("#hint")
        game.enter("bold")
        game.browser.use("#hint")
    game.browser.wait_for("#message", "Try")
    assert game.ladder() == ["cold", "bold"] and EVERYDAY.has_edge("bold", game.field())
    # Asking again from the same word is free, so only a hint from another word would add one.
    game.open()
    game.hint("Try")
    game.give_up()
    assert game.browser.texts("#score") == ["Gave up · Par 4 · 1 hint"]


def test_words_entered_during_an_outage_outlast_a_reload(game):
    game.open(NOON)
    with game.unreachable():
        game.enter("cord", "corx", "card")
        game.browser.use("#undo")
        game.open()
        assert game.pending() == ["cord", "corx"]
        game.browser.wait_for("[role=alert]", OUTAGE)
    game.browser.pass_time(2)
    assert game.play() == "“corx” is not in the word list."
    with game.unreachable():
        game.open()
        assert (game.ladder(), game.pending()) == (["cold", "cord"], [])


def test_a_move_is_retried_after_a_timeout_and_after_a_restart(game):
    game.open(NOON)
    with game.slow_server():
        game.enter("cord")
        game.browser.pass_time(15)
        game.browser.wait_for("[role=alert]", OUTAGE)
    game.host.server.kill()
    game.host.server.start()
    assert game.pending() == ["cord"] and game.fits_the_screen()
    game.browser.pass_time(2)
    assert game.play() == "From “cord”, 3 moves at best."
    assert game.browser.texts("[role=alert]") == []


def test_a_retry_does_not_carry_out_what_was_abandoned(game):
    browser = game.browser
    game.open(NOON)
    with game.unreachable():
        game.enter("bold")
        browser.wait_for("[role=alert]", OUTAGE)
        browser.use("#undo")
        assert browser.texts("[role=alert]") == []
        browser.use("#hint")
        browser.wait_for("[role=alert]", OUTAGE)
    game.play("cord")
    calls = game.calls()
    browser.pass_time(60)
    assert game.calls() == calls and game.ladder() == ["cold", "cord"]

    with game.unreachable():
        game.enter("card")
        browser.wait_for("[role=alert]", OUTAGE)
        game.give_up()
        browser.wait_for("#outcome", "Not this time")
        game.open()
        browser.wait_for("[role=alert]", OUTAGE)
    browser.pass_time(2)
    assert game.answers() and game.ladder() == ["cold", "cord"]
    assert browser.texts("#score") == ["Gave up · Par 4"]


@pytest.mark.parametrize(
    "fault",
    [{"token": "revoked"}, {"ids": {"2027-01-06": f"sha256:{'0' * 64}"}}],
    ids=["token", "id"],
)
def test_a_refusal_is_put_in_plain_words(game, fault):
    game.publish(LADDERS, **fault)
    game.open(NOON)
    game.enter("cord")
    game.browser.wait_for("[role=alert]", REFUSAL)
    assert game.browser.texts("[role=alert]") == [
        f"{REFUSAL}. Please try again later. Your ladder is safe."
    ]
    game.publish(LADDERS)
    game.browser.use("#retry")
    assert game.play() == "From “cord”, 3 moves at best."


def test_a_published_file_that_is_missing_or_damaged_is_put_in_plain_words(game):
    with game.unreachable("*/game.json"):
        game.browser.visit(game.url, NOON)
        game.browser.wait_for("[role=alert]", OUTAGE)
    for damaged in ["<html>", "{}"]:
        game.write(damaged)
        game.browser.visit(game.url)
        game.browser.wait_for("[role=alert]", REFUSAL)
    game.publish(LADDERS)
    game.browser.pass_time(30)
    game.browser.wait_for("#task", "cold")
    assert game.browser.texts("[role=alert]") == []


@pytest.mark.parametrize(
    "dictionary, tag, typed, spelt, outcome",
    [
        ("french:games", "fr", "CÔTÉ côde", "cite cote code", "Une échelle parfaite\u00a0!"),
        ("french:games", "fr-CA", "sœur", "coeur soeur", "Une échelle parfaite\u00a0!"),
        ("spanish:games", "es", "CAÑA cañó", "cana caña caño", "¡Escalera perfecta!"),
    ],
)
def test_words_are_drawn_as_the_server_spells_them(game, dictionary, tag, typed, spelt, outcome):
    game.publish({"2027-01-06": spelt}, dictionary, language=tag)
    game.open(NOON)
    with game.slow_server():
        game.enter(*typed.split())
    game.play()
    assert game.ladder() == spelt.split()
    assert game.browser.texts("#played li:last-child .home") == list(spelt.split()[-1])
    assert game.browser.texts("#outcome") == [outcome]
    assert game.browser.evaluate("document.documentElement.lang") == tag[:2]


def test_a_ligature_fills_two_tiles_as_it_is_typed(game):
    game.publish({"2027-01-06": "neuf oeuf"}, "french:games", language="fr")
    game.open(NOON)
    game.browser.press(*"œuf")
    wait_until(lambda: game.field() == "oeuf")
    game.play("")
    assert game.browser.texts("#played li:last-child .home") == list("oeuf")


@pytest.mark.parametrize("language", ["en", "fr", "es"])
def test_every_screen_is_worded_and_fits(game, language):
    browser = game.browser
    game.publish({"2027-01-06": "batter better letter"}, language=language)
    game.open(NOON)
    shapes = browser.evaluate(
        """import("./text.js").then((wording) => ["en", document.documentElement.lang].map((tag) => {
             wording.setLanguage(tag);
             return JSON.stringify(wording.text, (_, part) =>
               Array.isArray(part) || typeof part !== "object" ? typeof part : part);
           }))"""
    )
    assert shapes[0] == shapes[1]
    assert game.fits_the_screen()
    for button in ["#open-help", "#open-archive", "#give-up"]:
        browser.use(button)
        assert browser.texts("dialog") != [] and game.fits_the_screen()
        browser.press("Escape")
    game.give_up()
    assert game.answers() and game.fits_the_screen()
    assert "undefined" not in browser.evaluate("document.body.textContent")


def test_a_screen_reader_gets_whole_words_and_named_controls(game):
    game.open(NOON)
    nodes = game.browser.send("Accessibility.getFullAXTree")["nodes"]
    named = [(n["role"]["value"], n["name"]["value"]) for n in nodes if not n["ignored"]]
    controls = {name for role, name in named if role in ("textbox", "button", "link")}
    assert controls == {
        "How to play",
        "Archive",
        "Your next word",
        "Play",
        "Hint",
        "Undo",
        "Give up",
    }
    texts = {name.lower() for role, name in named if role == "StaticText"}
    assert {"cold", "warm"} <= texts and all(len(text) > 1 for text in texts)
    assert "status" in dict(named)
