"""docs/service/live-game.md, run from the page in one shell, keeps what the page promises."""

import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import suppress
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path

import networkx
import pytest

from harness import BINARY, ROOT
from harness.browser import Browser
from harness.pages import section, shell_blocks
from harness.process import Process, attempt, free_port, http_get, is_listening, run, wait_until
from harness.web_game import Player
from harness.words import built_in_entries, shortest_ladders, shortest_length, word_graph

PAGE = (ROOT / "docs/service/live-game.md").read_text()
PUBLISHED = ["date", "begin", "end", "steps", "level", "dictionary_id"]
WEEK = ["easy", "easy", "medium", "medium", "hard", "hard", "expert"]
LAUNCH = "2027-01-06"
# Each list's folder, and the page's title in its language.
LANGUAGES = {
    "english": ("games", "Daily ladder"),
    "french": ("french", "L’échelle du jour"),
    "spanish": ("spanish", "Escalera del día"),
}


class Reader(Process):
    """The shell of someone who follows the page in one language, on ports that are free."""

    def __init__(self, folder, language):
        self.language, self.sections = language, set()
        self.folder = shutil.copytree(ROOT / "examples/web-game", folder / "web-game")
        self.ports = {port: free_port() for port in ["50051", "8080", "8000"]}
        (folder / "bin").mkdir()
        (folder / "bin/rungs").symlink_to(BINARY)
        env = {"PATH": f"{folder / 'bin'}:{os.environ['PATH']}", "TZ": "UTC"}
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        options |= {"cwd": self.folder, "start_new_session": True}
        super().__init__(["bash", "-euo", "pipefail"], folder / "shell.log", env, **options)

    def kill(self):
        # The servers that the shell started are in its process group.
        with suppress(ProcessLookupError):
            os.killpg(self.child.pid, signal.SIGKILL)
        super().kill()

    def run(self, script):
        script = re.sub(r"\b(50051|8080|8000)\b", lambda port: str(self.ports[port[0]]), script)
        script = script.replace("--base english:games", f"--base {self.language}:games")
        script = script.replace("$RANDOM$RANDOM", "1")
        self.child.stdin.write(f"{{\n{script}\n}} < /dev/null > printed; echo done\n")
        self.child.stdin.flush()
        assert self.child.stdout.readline() == "done\n", self.log()
        return (self.folder / "printed").read_text()

    def follow(self, heading, block=0):
        """Runs one of a section's blocks, which must print any JSON that is shown next."""
        self.sections.add((heading, block))
        text = section(PAGE, heading)
        script = shell_blocks(text)[block]
        printed = self.run(script)
        if shown := re.match(r"```\n\n```json\n(.*)\n", text.split(script)[1]):
            assert re.match(re.escape(shown[1]).replace("…", r"\w+"), printed), printed
        return printed

    def set_clock(self, day, time="09:00"):
        """Sets the time, in UTC, for the programs that start from now on."""
        [library] = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
        self.today = day
        self.run(f"export LD_PRELOAD={library} FAKETIME='@{day} {time}:00' DONT_FAKE_MONOTONIC=1")

    def calendar(self):
        rows = map(json.loads, (self.folder / "calendar.jsonl").read_text().splitlines())
        return {row["date"]: row for row in rows}

    def published(self):
        return json.loads(http_get(f"127.0.0.1:{self.ports['8000']}", "/game.json"))

    def published_dates(self):
        return [row["date"] for row in self.published()["puzzles"]]


def pair_of(row):
    return frozenset([row["begin"], row["end"]])


def next_day(day):
    return str(date.fromisoformat(day) + timedelta(1))


class Words:
    """What a version of the dictionary must hold, by NetworkX."""

    def __init__(self, graph, everyday):
        self.graph, self.everyday = graph, everyday

    def edited(self, added=(), hidden=(), removed=()):
        graph = word_graph({*self.graph, *added} - {*removed})
        return Words(graph, self.everyday - {*hidden, *removed})

    def is_sound(self, row):
        ladder = row["ladder"]
        return (
            self.everyday.issuperset(ladder)
            and all(self.graph.has_edge(*move) for move in pairwise(ladder))
            and len(ladder) == shortest_length(self.graph, row["begin"], row["end"])
        )

    def is_puzzle(self, row):
        shown, ends = self.graph.subgraph(self.everyday), (row["begin"], row["end"])
        if not self.everyday.issuperset(ends) or not networkx.has_path(shown, *ends):
            return False
        return shortest_length(shown, *ends) == shortest_length(self.graph, *ends) <= 9


def mend(reader, step, words):
    """Takes a step that changes the words and publishes. Returns the dictionary's new id."""
    old, logged = reader.calendar(), len(reader.log())
    reader.follow(*step)
    new, log = reader.calendar(), reader.log()[logged:]
    assert old.keys() == new.keys() and len(set(map(pair_of, new.values()))) == len(new)
    begun = [day for day in old if day <= reader.today]
    assert [new[day] for day in begun] == [old[day] for day in begun]
    assert reader.published()["puzzles"] == [{k: old[day][k] for k in PUBLISHED} for day in begun]
    later = [day for day in old if day > reader.today]
    for day in later:
        if new[day]["ladder"] != old[day]["ladder"]:
            assert day in log and not words.is_sound(old[day])
            assert (pair_of(new[day]) == pair_of(old[day])) == words.is_puzzle(old[day])
        assert words.is_sound(new[day])
    [dictionary] = {new[day]["dictionary_id"] for day in later}
    return dictionary


def play(reader, player, day):
    """Plays a date's own ladder on the page, which must find it at par."""
    row = reader.calendar()[day]
    assert player.open(f"{reader.today}T09:00Z", day) == (row["begin"], row["end"])
    player.play(*row["ladder"][1:])
    assert player.ladder() == row["ladder"] and len(player.answers()[0]) == len(row["ladder"])


def launch(reader, words):
    reader.follow("Start the server")
    reader.set_clock(LAUNCH)
    reader.follow("Launch")
    wait_until(lambda: all(map(is_listening, reader.ports.values())))
    rows = list(reader.calendar().values())
    assert [row["level"] for row in rows] == WEEK * 156 and all(map(words.is_sound, rows))
    assert reader.published_dates() == ["2027-01-04", "2027-01-05", LAUNCH]

    editor = reader.run("echo $RUNGS_TOKEN").strip()
    assert not any(editor in file.read_text() for file in (reader.folder / "site").iterdir())
    status = "curl --silent --output /dev/null --write-out '%{http_code}' --json '{}'"
    status += ' -H "authorization: Bearer $play_token" $public_url/rungs.v1.PuzzleService/Schedule'
    assert reader.run(status) == "403"

    for time, last in [("09:50", LAUNCH), ("10:00", next_day(LAUNCH))]:
        reader.set_clock(LAUNCH, time)
        reader.run("./publish.sh")
        assert reader.published_dates()[-1] == last
    assert list(reader.calendar().values()) == rows
    return rows[0]["dictionary_id"]


def restore(reader, backup):
    """Puts back a calendar from before the edits, which must be repaired before it is published."""
    published, calendar = reader.published(), reader.folder / "calendar.jsonl"
    newest = calendar.read_text()
    calendar.write_text(backup)
    refusal = reader.run("! ./publish.sh 2>&1")
    assert f"would change or go: {' '.join(reader.published_dates()[-3:])}\n" in refusal
    assert (reader.published(), calendar.read_text()) == (published, backup)
    reader.follow("Restore a backup")
    reader.run("./publish.sh")
    rows = reader.calendar()
    assert reader.published() == published and len(set(map(pair_of, rows.values()))) == len(rows)
    # The games that follow need each date's ladder.
    calendar.write_text(newest)


def ask_as_the_page_does(reader):
    heading = "What the page asks"
    *_, solved = [reader.follow(heading, block) for block in range(3)]
    everyday = words_of("games").everyday
    ladders = shortest_ladders(word_graph(everyday), "cold", "warm")
    assert [ladder["words"] for ladder in json.loads(solved)["answers"][0]["ladders"]] == ladders
    check = shell_blocks(section(PAGE, heading))[0]
    table = re.findall(r"^\| ([a-z ]+) \| `(VERDICT_\w+)`", PAGE, re.MULTILINE)
    assert len(table) == 5
    for words, verdict in table:
        printed = reader.run(check.replace('["cold", "cord"]', json.dumps(words.split())))
        assert json.loads(printed)["reviews"][0]["verdict"] == verdict


def words_of(folder):
    entries = {
        word: entry for word, entry in built_in_entries(folder).items() if len(word) in (4, 5)
    }
    everyday = {word for word, (rarity, hidden) in entries.items() if rarity <= 35 and not hidden}
    return Words(word_graph(entries), everyday)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_recipe_from_launch_to_a_second_rollback(tmp_path, language):
    folder, title = LANGUAGES[language]
    original = words_of(folder)
    edited = original.edited(added=["zorb", "stax"], hidden=["base"], removed=["solo"])
    edited_twice = edited.edited(added=["glok"], hidden=["cafe"])
    with Reader(tmp_path, language) as reader, Browser(tmp_path) as browser:
        player = Player(browser, f"http://127.0.0.1:{reader.ports['8000']}/")
        # HTTP compares a file's times only to the second, and days pass faster than that here.
        browser.send("Network.setCacheDisabled", cacheDisabled=True)
        first_id = launch(reader, original)
        backup = (reader.folder / "calendar.jsonl").read_text()
        play(reader, player, LAUNCH)
        assert browser.texts("h1") == [title]

        # The edit comes on a day whose own ladder it spoils, and spoils later ones too.
        spoilt = [day for day, row in reader.calendar().items() if not edited.is_sound(row)]
        edit_day, *later = [day for day in spoilt if day > LAUNCH]
        assert later
        reader.set_clock(edit_day)
        second_id = mend(reader, ("Edit and mend", 0), edited)
        reader.set_clock(next_day(reader.today))
        third_id = mend(reader, ("Edit and mend", 1), edited_twice)
        assert len({first_id, second_id, third_id}) == 3
        for words, dictionary in [(edited, second_id), (original, first_id)]:
            reader.set_clock(next_day(reader.today))
            assert mend(reader, ("Roll back", 0), words) == dictionary
        assert "no earlier edit" in reader.run("./roll-back.sh 2>&1 || true")

        restore(reader, backup)
        rows = reader.published()["puzzles"][-4:]
        assert [row["dictionary_id"] for row in rows] == [first_id, second_id, third_id, second_id]
        for row in rows:
            play(reader, player, row["date"])

        ask_as_the_page_does(reader)
        reader.follow("Stop, or go public")
        wait_until(lambda: not any(map(is_listening, reader.ports.values())))
    assert len(reader.sections) == len(shell_blocks(PAGE))


def test_publishing_passes_a_failure_on_and_spoils_no_file(tmp_path):
    folder = shutil.copytree(ROOT / "examples/web-game", tmp_path / "web-game")
    site = folder / "site/game.json"

    def publish(flags="", start="2020-01-01", token="token"):
        schedule = f"--start {start} --days 2 --begin cold --end warm {flags}"
        (folder / "game.env").write_text(f"public_url=url play_token={token} schedule=({schedule})")
        return attempt(folder / "publish.sh", env={"PATH": f"{BINARY.parent}:{os.environ['PATH']}"})

    # The one pair fills only the first date.
    assert publish().returncode == 4
    assert [row["date"] for row in json.loads(site.read_text())["puzzles"]] == ["2020-01-01"]
    files = {path: path.read_text() for path in [folder / "calendar.jsonl", site]}
    assert publish("--no-such-flag").returncode == 2
    (folder / "publishing").mkdir()
    assert "Another run is publishing" in publish().stderr
    (folder / "publishing").rmdir()
    refused = publish(start="2020-01-02")
    assert refused.returncode == 1 and "would change or go: 2020-01-01\n" in refused.stderr
    assert files == {path: path.read_text() for path in files}
    for damaged in ["", "{}", "<html>"]:
        site.write_text(damaged)
        assert "game.json is damaged" in publish().stderr
    site.unlink()
    publish(token="old")
    publish()
    assert site.read_text() == files[site]
    (folder / "calendar.jsonl").unlink()
    assert "calendar.jsonl is missing" in publish().stderr and site.read_text() == files[site]


@pytest.mark.parametrize(
    "steps",
    [
        pytest.param("bcdefghijkl" + "<" * 13, id="past the history's length"),
        pytest.param("bc<d<e<f<g<h<i<j<k<l<<<", id="after ten undone edits"),
        pytest.param("b" + "c<" * 12 + "<<", id="after one edit undone many times"),
        pytest.param("b<cb<<<", id="an id that comes again"),
        pytest.param("bcb<<<<", id="an edit that reverses another"),
        pytest.param("bc!<d!e<<<<", id="after a refusal"),
    ],
)
def test_a_rollback_undoes_exactly_one_edit(tmp_path, steps):
    """A letter is an edit to that version, `<` a rollback, and `!` one whose move is refused."""
    shutil.copy(ROOT / "examples/web-game/roll-back.sh", tmp_path)
    (tmp_path / "publish.sh").symlink_to(shutil.which("true"))
    (tmp_path / "game.env").write_text(
        'RUNGS_DICTIONARY=game; rungs() { [[ $2 != "$refused" ]] &&'
        ' "$binary" "$@" --store store $([[ $2 == show ]] && echo game); }'
    )

    def dictionary(*arguments):
        flags = ["--store", tmp_path / "store", "--format", "jsonl"]
        return json.loads(run(BINARY, "dictionary", *arguments, *flags).splitlines()[0])["id"]

    standing = []
    for step in f"a{steps}":
        if step.isalpha():
            (tmp_path / "words.txt").write_text(f"{step}at\n")
            standing.append(dictionary("register", "game", tmp_path / "words.txt", "--replace"))
            continue
        env = {"binary": str(BINARY), "refused": "register" if step == "!" else ""}
        result = attempt(tmp_path / "roll-back.sh", env=env)
        if step == "<" and len(standing) > 1:
            assert result.returncode == 0, result.stderr
            standing.pop()
        else:
            assert result.returncode == 1 and (step == "!" or "no earlier edit" in result.stderr)
        assert dictionary("show", "game") == standing[-1]
