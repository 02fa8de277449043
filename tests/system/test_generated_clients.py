"""The stubs of buf.gen.yaml, and Connect's stock clients, against NetworkX and the command."""

import base64
import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from harness import BINARY, ROOT
from harness.costly import cube
from harness.pages import shell_blocks
from harness.process import attempt, run, wait_until
from harness.server import Server
from harness.words import everyday_words, games_entries, random_pairs, shortest_ladders, word_graph

PAGE = (ROOT / "docs/service/stubs.md").read_text()
WORDS = sorted(word for word in everyday_words() if len(word) == 4)
# A browser cannot stream a request.
IN_BROWSER = ["browser", "gRPC-Web"]
CLIENTS = ["Python", "buf curl", "HTTP/1.1", "HTTP/2", "JSON with gzip", *IN_BROWSER]


def program(language):
    return re.search(rf"^```{language}\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)[1]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A user's project with its stubs made, where Go finds the module `example`."""
    folder = tmp_path_factory.mktemp("go") / "src/example"
    shutil.copytree(Path(__file__).parent / "callers", folder)
    for name in ["proto", "examples/go"]:
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "buf.gen.yaml", folder)
    (folder / "node_modules").symlink_to(Path(os.environ["RUNGS_TOOLS"]) / "node/node_modules")
    (folder / "package.json").write_text('{"type": "module"}')
    run("sh", "-ec", "".join(shell_blocks(PAGE)), cwd=folder)
    (folder / "page.ts").write_text(program("ts"))
    options = ["--strict", "--module", "nodenext", "--types", "node", "--skipLibCheck"]
    run("node_modules/.bin/tsc", *options, "page.ts", *folder.glob("gen/ts/**/*.ts"), cwd=folder)
    return folder


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    (folder / "tokens").write_text("admin write\nreader read")
    with Server(folder, "--token-file", folder / "tokens") as server:
        yield server


def call(method, *requests, token="admin", **options):
    return {"method": method, "requests": requests, "token": token, **options}


def json_values(text):
    while text := text.lstrip():
        value, end = json.JSONDecoder().raw_decode(text)
        text = text[end:]
        yield value


def buf_curl(url, call):
    """It has no schema, so it asks by reflection, which needs HTTP/2."""
    flags = ["--http2-prior-knowledge", "-d", "@-"]
    flags += ["--header", f"authorization: Bearer {call['token']}", "--reflect-header", "*"]
    requests = "\n".join(map(json.dumps, call["requests"]))
    result = attempt("buf", "curl", *flags, f"{url}/rungs.v1.{call['method']}", input=requests)
    messages = list(json_values(result.stdout))
    assert result.returncode == 0 or result.stderr.startswith("{"), result.stderr
    return {"messages": messages} | ({"error": json.loads(result.stderr)} if result.stderr else {})


@pytest.fixture
def make(project, guarded, client):
    """Makes calls with one client, and gives each one's messages and any error, as JSON."""
    url = f"http://{guarded.http_address}"

    def make(*calls):
        if client == "buf curl":
            return [buf_curl(url, call) for call in calls]
        command = [sys.executable, "connect.py"] if client == "Python" else ["node", "connect.mjs"]
        return json.loads(run(*command, url, client, input=json.dumps(calls), cwd=project))

    return make


def batch(pairs, **fields):
    queries = [{"begin": begin, "end": end} for begin, end in pairs]
    return {"queries": queries, "output": "OUTPUT_ALL_LADDERS", "maxLadders": 10**6, **fields}


def ladders_in(result):
    assert "error" not in result
    ladders = [[]]
    for answer in (answer for message in result["messages"] for answer in message["answers"]):
        ladders[-1] += [ladder["words"] for ladder in answer.get("ladders", [])]
        ladders += [] if answer.get("continues") else [[]]
    return ladders[:-1]


def refusal(result):
    """The error's code, and the reason that starts its first detail."""
    info = result["error"]["details"][0]
    assert info["type"] == "google.rpc.ErrorInfo"
    value = base64.b64decode(info["value"] + "==")
    return result["error"]["code"], value[2 : 2 + value[1]].decode()


@pytest.fixture(scope="module")
def commands_pairs():
    flags = ["--count", "500", "--seed", "7", "--word-length", "4", "--format", "jsonl"]
    return [(row["begin"], row["end"]) for row in json_values(run(BINARY, "generate", *flags))]


@pytest.mark.parametrize("client", CLIENTS)
def test_calls_of_one_request(make, commands_pairs):
    pairs, graph = random_pairs(WORDS, 30), word_graph(WORDS)
    solved, generated, bad_field, absent, forbidden = make(
        call("SolverService/SolveOnce", batch(pairs, wordList={"words": WORDS})),
        call(
            "PuzzleService/Generate", {"count": 500, "seed": 7, "wordLength": {"min": 4, "max": 4}}
        ),
        call("SolverService/SolveOnce", {"batchId": "x" * 300}),
        call("PuzzleService/Generate", {"dictionary": "absent", "count": 1}),
        call("DictionaryService/DeleteDictionary", {"dictionary": "a"}, token="reader"),
    )
    assert ladders_in(solved) == [shortest_ladders(graph, *pair) for pair in pairs]
    puzzles = [puzzle for message in generated["messages"] for puzzle in message["puzzles"]]
    assert len(puzzles) == 500
    assert [(puzzle["begin"], puzzle["end"]) for puzzle in puzzles] == commands_pairs
    assert refusal(bad_field) == ("invalid_argument", "INVALID_FIELD")
    assert bad_field["error"]["details"][1]["type"] == "google.rpc.BadRequest"
    assert refusal(absent) == ("not_found", "DICTIONARY_NOT_FOUND")
    assert absent["error"]["message"] == "there is no dictionary absent"
    assert refusal(forbidden) == ("permission_denied", "TOKEN_READ_ONLY")


@pytest.mark.parametrize("client", [client for client in CLIENTS if client not in IN_BROWSER])
def test_streams_of_requests(make, client):
    pairs, graph = random_pairs(WORDS, 300), word_graph(WORDS)
    name = re.sub(r"\W", "-", client.lower())
    parts = [{"name": name, "words": WORDS[:1000]}, {"words": WORDS[1000:], "last": True}]
    batches = [batch(pairs[at : at + 100], dictionary=name) for at in [0, 100, 200]]
    registered, solved, broken, forbidden = make(
        call("DictionaryService/RegisterDictionary", *parts),
        call("SolverService/Solve", *batches),
        call("SolverService/Solve", batches[0], {"dictionary": "absent"}),
        call("DictionaryService/RegisterDictionary", *parts, token="reader"),
    )
    assert registered["messages"][0]["dictionary"]["wordCount"] == len(WORDS)
    expected = [shortest_ladders(graph, *pair) for pair in pairs]
    assert ladders_in(solved) == expected
    assert ladders_in({"messages": broken["messages"]}) == expected[:100]
    assert refusal(broken) == ("not_found", "DICTIONARY_NOT_FOUND")
    assert refusal(forbidden) == ("permission_denied", "TOKEN_READ_ONLY")


@pytest.mark.parametrize("client", ["Python", "HTTP/2"])
def test_a_deadline_ends_the_call_on_the_server(make, guarded):
    upload = {"name": "cube", "words": cube(15), "last": True}
    hopeless = {"dictionary": "cube", "count": 1, "ladderCount": {"min": 7, "max": 23}}
    _, late = make(
        call("DictionaryService/RegisterDictionary", upload),
        call("PuzzleService/Generate", hopeless, timeoutMs=1000),
    )
    assert late["error"]["code"] == "deadline_exceeded"
    wait_until(lambda: guarded.metric("rungs_calls_in_progress") == 0, seconds=30)


@pytest.fixture(scope="module")
def games_graph():
    return word_graph(word for word in games_entries() if len(word) == 4)


def test_the_pages_programs_print_lengths(project, server, games_graph):
    pairs = [("cold", "warm"), ("head", "tail")]
    lengths = [str(len(shortest_ladders(games_graph, *pair)[0])) for pair in pairs]
    for command, source in [
        (["node", "--input-type=module"], (project / "page.js").read_text()),
        ([sys.executable], program("python")),
    ]:
        source = source.replace("127.0.0.1:8080", server.http_address)
        assert run(*command, input=source, cwd=project).split() == lengths


def test_the_go_example_solves_a_batch_as_columns(project, tmp_path, games_graph):
    # Debian's libraries are found this way, with no module and no network.
    env = {"GO111MODULE": "off", "GOPATH": f"{project.parents[1]}:/usr/share/gocode"}
    run("go", "build", "-o", tmp_path / "client", "example/examples/go", env=env, cwd=project)
    assert run("gofmt", "-l", ROOT / "examples/go") == ""
    pairs = random_pairs(sorted(games_graph), 100)
    expected = []
    for pair in pairs:
        ladders = [" ".join(ladder) for ladder in shortest_ladders(games_graph, *pair)]
        outcome = "OUTCOME_FOUND" if ladders else "OUTCOME_NO_LADDER"
        expected.append("\t".join([*pair, outcome, str(len(ladders)), *ladders[:1000]]))
    # Small pieces cut answers between messages.
    for env in [{}, {"RUNGS_PIECE_SIZE": "61"}]:
        with Server(tmp_path, env=env) as server:
            command = [tmp_path / "client", server.address]
            printed = run(*command, input="".join(f"{begin} {end}\n" for begin, end in pairs))
            assert printed.splitlines() == expected
            refused = attempt(*command, input="a b\n" * 100_001)
            assert refused.returncode == 1 and "InvalidArgument" in refused.stderr
