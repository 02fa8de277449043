"""docs/service/live-game.md, run from the page in one shell, keeps what the page promises."""

import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import suppress

import networkx

from harness import BINARY, ROOT
from harness.browser import Browser
from harness.pages import section, shell_blocks
from harness.process import Process, free_port, is_listening, wait_until
from harness.words import games_entries, shortest_ladders, word_graph

PAGE = (ROOT / "docs/service/live-game.md").read_text()
GAMES = {word: entry for word, entry in games_entries().items() if len(word) == 4}
EVERYDAY = {word for word, (rarity, hidden) in GAMES.items() if rarity <= 35 and not hidden}
TODAY = "2026-01-21"


class Reader(Process):
    """The shell of someone who follows the page, on ports that are free."""

    def __init__(self, folder):
        self.folder, self.sections = folder, []
        self.ports = {port: free_port() for port in ["50051", "8080", "8000"]}
        (folder / "bin").mkdir()
        (folder / "bin/rungs").symlink_to(BINARY)
        page = shutil.copytree(ROOT / "examples/web-game", folder / "web-game") / "index.html"
        page.write_text(self.on_free_ports(page.read_text()))
        env = {"PATH": f"{folder / 'bin'}:{os.environ['PATH']}"}
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        options |= {"cwd": folder, "start_new_session": True}
        super().__init__(["bash", "-euo", "pipefail"], folder / "shell.log", env, **options)

    def kill(self):
        # The servers that the shell started are in its process group.
        with suppress(ProcessLookupError):
            os.killpg(self.child.pid, signal.SIGKILL)
        super().kill()

    def on_free_ports(self, text):
        return re.sub(r"\b(50051|8080|8000)\b", lambda port: str(self.ports[port[0]]), text)

    def run(self, script):
        script = self.on_free_ports(script)
        self.child.stdin.write(f"{{\n{script}\n}} < /dev/null > printed; echo done\n")
        self.child.stdin.flush()
        assert self.child.stdout.readline() == "done\n", self.log()
        return (self.folder / "printed").read_text()

    def follow(self, heading):
        """Runs a section's commands, whose output must end with any JSON that it shows."""
        self.sections.append(heading)
        text = section(PAGE, heading)
        printed = self.run("".join(shell_blocks(text)))
        for shown in re.findall(r"^```json\n(.*?)^```$", text, re.MULTILINE | re.DOTALL):
            assert re.search(re.escape(shown).replace("…", r"\w+") + r"\Z", printed), printed
        return printed

    def calendar(self):
        rows = map(json.loads, (self.folder / "web-game/calendar.jsonl").read_text().splitlines())
        return {row["date"]: (row["begin"], row["end"]) for row in rows}

    def entries(self):
        """The game's four-letter words now, as `games_entries` gives them."""
        lines = self.run("rungs dictionary export daily").splitlines()[1:]
        rows = (line.split("\t") for line in lines)
        return {row[0]: (int(row[1]), row[2] == "1") for row in rows if len(row[0]) == 4}

    def puzzle_on_the_page(self, browser, date):
        browser.visit(self.on_free_ports("http://127.0.0.1:8000"), f"{date}T12:00Z")
        browser.wait_for("#message", "Type a word")
        return tuple(browser.texts(".spoken"))


def spoilt_dates(calendar, entries):
    """The dates from today on that have no everyday answer at a par of up to 8."""
    graph = word_graph(entries)
    shown = graph.subgraph(word for word in EVERYDAY & entries.keys() if not entries[word][1])

    def is_puzzle(pair):
        if not all(word in shown for word in pair) or not networkx.has_path(shown, *pair):
            return False
        par = networkx.shortest_path_length(graph, *pair)
        return networkx.shortest_path_length(shown, *pair) == par <= 8

    return [date for date, pair in calendar.items() if date >= TODAY and not is_puzzle(pair)]


def changed_dates(old, new):
    assert old.keys() == new.keys()
    return [date for date in old if old[date] != new[date]]


def play_the_first_days(reader, browser):
    reader.follow("Start the game")
    wait_until(lambda: all(map(is_listening, reader.ports.values())))
    assert reader.entries() == GAMES

    lines = reader.follow("Today's puzzle").splitlines()
    today = json.loads(lines[-1])["days"][-1]
    pair = today["puzzle"]["begin"], today["puzzle"]["end"]
    assert today["date"] == "2026-01-07"
    assert reader.puzzle_on_the_page(browser, today["date"]) == pair

    reader.follow("A move")
    [check] = shell_blocks(section(PAGE, "A move"))
    table = re.findall(r"^\| ([a-z ]+) \| `(VERDICT_\w+)`", PAGE, re.MULTILINE)
    assert len(table) == 5
    for words, verdict in table:
        printed = reader.run(check.replace('["cold", "cord"]', json.dumps(words.split())))
        assert json.loads(printed)["reviews"][0]["verdict"] == verdict

    [answer] = json.loads(reader.follow("The answers"))["answers"]
    everyday = shortest_ladders(word_graph(EVERYDAY), "cold", "warm")
    assert [ladder["words"] for ladder in answer["ladders"]] == everyday[:5]
    assert int(answer["ladderCount"]) == len(everyday)

    unpublished = reader.puzzle_on_the_page(browser, "2026-06-28")
    reader.follow("Publish a calendar")
    assert reader.calendar()["2026-01-07"] == pair
    assert reader.calendar()["2026-06-28"] == unpublished


def edit_mend_and_roll_back(reader, browser):
    published = reader.calendar()
    assert spoilt_dates(published, GAMES) == []
    added = (max(rarity for rarity, _ in games_entries().values()), False)
    assert GAMES.keys().isdisjoint(["zorb", "stax", "glok"])
    first_edit = GAMES | {"zorb": added, "stax": added, "gold": (GAMES["gold"][0], True)}
    del first_edit["wold"]
    second_edit = first_edit | {"glok": added, "card": (GAMES["card"][0], True)}
    del second_edit["worm"]

    reader.follow("A weekly edit")
    assert reader.entries() == second_edit
    spoilt = spoilt_dates(published, second_edit)
    sound = next(date for date in published if date >= TODAY and date not in spoilt)
    assert reader.puzzle_on_the_page(browser, sound) == published[sound]
    stand_in = reader.puzzle_on_the_page(browser, spoilt[0])
    assert spoilt_dates({spoilt[0]: stand_in}, second_edit) == []

    reader.follow("Mend the calendar")
    mended = reader.calendar()
    assert changed_dates(published, mended) == spoilt
    assert all(date in reader.log() for date in spoilt)
    assert spoilt_dates(mended, second_edit) == []
    assert reader.puzzle_on_the_page(browser, spoilt[0]) == mended[spoilt[0]]

    [solve] = shell_blocks(section(PAGE, "The answers"))
    queries = [{"begin": b, "end": e} for date, (b, e) in mended.items() if date >= TODAY]
    printed = reader.run(solve.replace('[{"begin": "cold", "end": "warm"}]', json.dumps(queries)))
    answers = [answer["ladders"] for answer in json.loads(printed)["answers"]]
    shown = {word for ladders in answers for ladder in ladders for word in ladder["words"]}
    assert len(answers) == len(queries) and shown <= EVERYDAY - {"gold", "card", "worm"}

    assert reader.follow("Roll back").count("\nearlier: sha256:") == 2
    assert reader.entries() == first_edit
    assert changed_dates(mended, reader.calendar()) == spoilt_dates(mended, first_edit)


def test_the_recipe_from_first_day_to_rollback(tmp_path):
    with Reader(tmp_path) as reader, Browser(tmp_path) as browser:
        play_the_first_days(reader, browser)
        edit_mend_and_roll_back(reader, browser)
        reader.follow("Stop, or go public")
        wait_until(lambda: not any(map(is_listening, reader.ports.values())))
    assert reader.sections == re.findall(r"^## (.+)$", PAGE, re.MULTILINE)
