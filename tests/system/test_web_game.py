"""examples/web-game, played by keyboard in Chromium on a narrow phone's screen."""

import json
import re
import sys

import pytest

from harness import BINARY, ROOT
from harness.browser import Browser
from harness.process import Process, free_port, is_listening, run, wait_until
from harness.server import Server
from harness.words import games_entries, shortest_ladders, word_graph

GAMES = {word: entry for word, entry in games_entries().items() if len(word) == 4}
HIDDEN = {word for word, (_, hidden) in GAMES.items() if hidden}
EVERYDAY = {word for word, (rarity, _) in GAMES.items() if rarity <= 35} - HIDDEN
GRAPH = word_graph(GAMES)
DOWN = "The server is not answering"


class Game:
    """The page, its server and a player's browser."""

    def __init__(self, site, url, server, browser):
        self.site, self.url, self.server, self.browser = site, url, server, browser

    def register(self, *flags):
        run(BINARY, "dictionary", "register", "daily", *flags, "--server", self.server.url)

    def publish(self, date, begin, end):
        row = {"date": date, "begin": begin, "end": end}
        (self.site / "calendar.jsonl").write_text(json.dumps(row) + "\n")

    def open(self, now="2026-01-07T12:00Z"):
        self.browser.visit(self.url, now)
        self.browser.wait_for("#message", "Type a word")
        return *self.ladder(), *self.browser.texts("#goal .spoken")

    def ladder(self):
        return self.browser.texts("#played .spoken")

    def play(self, word, reply):
        self.browser.press(*word, "Enter")
        self.browser.wait_for("#message", reply)

    def answers(self):
        self.browser.wait_for("h2:focus", "Everyday answers")
        return [ladder.split(" → ") for ladder in self.browser.texts("#ladders li")]

    def shown_words(self):
        return set(re.findall(r"\w+", self.browser.evaluate("document.body.innerText").lower()))

    def fits_the_screen(self):
        return self.browser.evaluate("document.documentElement.scrollWidth") == 320


@pytest.fixture
def game(tmp_path):
    port, site = free_port(), tmp_path / "site"
    url = f"http://127.0.0.1:{port}"
    files = [sys.executable, "-m", "http.server", port, "--bind", "127.0.0.1", "--directory", site]
    site.mkdir()
    with (
        Server(tmp_path, "--cors-origin", url) as server,
        Process(files, tmp_path / "site.log"),
        Browser(tmp_path) as browser,
    ):
        page = (ROOT / "examples/web-game/index.html").read_text()
        (site / "index.html").write_text(page.replace("127.0.0.1:8080", server.http_address))
        wait_until(lambda: is_listening(port))
        game = Game(site, url, server, browser)
        game.register("--base", "english:games")
        yield game

        assert browser.heard("Runtime.exceptionThrown") == []
        asked = {event["request"]["url"] for event in browser.heard("Network.requestWillBeSent")}
        own = (f"{url}/", f"http://{server.http_address}/", "data:")
        assert asked and all(address.startswith(own) for address in asked), asked


def everyday_answers(begin, end):
    return [ladder for ladder in shortest_ladders(GRAPH, begin, end) if set(ladder) <= EVERYDAY]


def test_a_whole_game_with_wrong_moves_hints_and_an_outage(game):
    browser = game.browser
    begin, end = game.open()
    answers = everyday_answers(begin, end)
    par, first = len(answers[0]) - 1, answers[0][1]
    assert browser.texts("#facts li") == ["Wed 7 Jan", "Medium", f"Par {par}"]

    game.play("<hr>", "“<hr>” is not in the word list")
    assert browser.evaluate("document.querySelector('hr')") is None
    game.play(end, "is not one letter from your last word")
    game.play(first.upper(), f"From “{first}”, {par - 1} moves at best")
    game.play(begin, "is already on your ladder")
    assert game.ladder() == [begin, first]
    browser.use_button("Undo")
    wait_until(lambda: game.ladder() == [begin])

    game.server.kill()
    browser.press(*first, "Enter")
    browser.wait_for("[role=alert]", DOWN)
    assert game.ladder() == [begin] and game.fits_the_screen()
    game.server.start()
    browser.wait_for("#message", f"From “{first}”")
    assert browser.texts("[role=alert]") == []

    for left in range(par - 1, 0, -1):
        browser.use_button("Hint")
        message = rf"Try “(\w+)”: {left} moves? that way\."
        [hint] = re.fullmatch(message, *browser.texts("#message")).groups()
        game.play("", f"Solved in {par} moves" if hint == end else f"From “{hint}”")
    assert game.ladder() in answers
    assert game.answers() == answers[:5]
    assert game.fits_the_screen()


def test_a_date_has_one_puzzle_everywhere_and_the_week_gets_harder(game):
    levels, pairs = [], []
    for day in range(12, 19):
        pairs.append(game.open(f"2026-01-{day}T00:00Z"))
        levels.append(game.browser.texts("#facts li")[1])
    assert levels == ["Easy", "Easy", "Medium", "Medium", "Hard", "Hard", "Expert"]
    assert len(set(pairs)) == 7
    game.browser.send("Emulation.setTimezoneOverride", timezoneId="Pacific/Auckland")
    assert game.open("2026-01-12T23:59Z") == pairs[0]
    assert game.browser.texts("#facts li")[0] == "Mon 12 Jan"


def test_a_hidden_word_is_shown_only_to_a_player_who_types_it(game, tmp_path):
    (tmp_path / "hide.txt").write_text("card\n")
    game.register("--base", "daily", "--hidden", tmp_path / "hide.txt")
    game.publish("2026-01-07", "cold", "warm")
    assert game.open() == ("cold", "warm")
    game.play("cord", "From “cord”")
    game.browser.use_button("Hint")
    assert game.browser.texts("#message") == ["Try “word”: 3 moves that way."]
    game.browser.use_button("Give up")
    ladders = everyday_answers("cold", "warm")
    assert game.answers() == [ladder for ladder in ladders if "card" not in ladder] != ladders
    assert game.shown_words().isdisjoint(HIDDEN | {"card"})

    game.open()
    game.play("cord", "From “cord”")
    game.play("card", "From “card”, 2 moves at best")

    game.publish("2026-01-07", "card", "worm")
    assert "card" not in game.open()


def test_an_edit_does_not_change_a_game_that_has_begun(game, tmp_path):
    game.publish("2026-01-07", "cold", "warm")
    game.open()
    (tmp_path / "remove.txt").write_text("cord\n")
    game.register("--base", "daily", "--remove", tmp_path / "remove.txt")
    game.play("cord", "From “cord”, 3 moves at best")


def test_the_page_waits_for_a_server_and_gives_the_cause_of_a_refusal(game):
    game.server.delete("daily")
    game.server.kill()
    game.browser.visit(game.url, "2026-01-07T12:00Z")
    game.browser.wait_for("[role=alert]", DOWN)
    game.server.start()
    game.browser.wait_for("[role=alert]", "there is no dictionary daily")
    game.register("--base", "english:games")
    game.browser.use_button("Try again now")
    game.browser.wait_for("#message", "Type a word")
    assert game.browser.texts("[role=alert]") == []


def test_a_screen_reader_gets_whole_words_and_named_controls(game):
    begin, end = game.open()
    nodes = game.browser.send("Accessibility.getFullAXTree")["nodes"]
    named = [(n["role"]["value"], n["name"]["value"]) for n in nodes if not n["ignored"]]
    controls = [name for role, name in named if role in ("textbox", "button")]
    assert sorted(controls) == ["Give up", "Hint", "Play", "Undo", "Your next word"]
    texts = {name.lower() for role, name in named if role == "StaticText"}
    assert {begin, end} <= texts and all(len(text) > 1 for text in texts)
    assert "status" in dict(named)
