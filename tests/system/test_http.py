"""The HTTP port, as curl, a browser and HAProxy call it."""

import json
import re
import socket
import struct
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path

import grpc
import pytest

from harness import ROOT
from harness.balancer import Balancer
from harness.chromium import Site, chromium
from harness.costly import cube
from harness.process import Process, attempt, run, wait_until
from harness.server import Server, status_of

CALLERS = Path(__file__).parent / "callers"
CHECK = "/rungs.v1.PuzzleService/Check"
COLD_TO_WARM = json.dumps({"dictionary": "english", "attempts": [{"begin": "cold", "end": "warm"}]})


def curl(url, *flags, body=COLD_TO_WARM):
    """The response's body, and its HTTP version and status."""
    output = run("curl", "-sS", "-w", "%{http_version} %{http_code}", "--json", body, *flags, url)
    text, _, status = output.rpartition("\n")
    return json.loads(text), status


def test_the_pages_commands_print_what_it_shows(server):
    page = (ROOT / "docs/service/http.md").read_text()
    examples = re.findall(
        r"^```sh\n(.*?)^```\n\n```json\n(.*?)^```$", page, re.MULTILINE | re.DOTALL
    )
    assert len(examples) == page.count("```sh") > 0
    for command, shown in examples:
        printed = run("sh", "-c", command.replace("127.0.0.1:8080", server.http_address))
        assert re.fullmatch(re.escape(shown).replace("…", '[^"]+'), printed), printed


def test_curl_is_told_of_a_wrong_type_and_of_too_large_a_body(server, tmp_path):
    url = f"http://{server.http_address}{CHECK}"
    assert "application/json" in json.loads(run("curl", "-sS", "-d", "{}", url))["message"]
    (tmp_path / "large").write_text(" " * 5_000_000)
    for version in ["--http1.1", "--http2-prior-knowledge"]:
        error, status = curl(url, version, body=f"@{tmp_path}/large")
        assert (error["code"], status.split()[1]) == ("out_of_range", "400")


@pytest.mark.parametrize("version", ["1.1", "2"])
def test_curl_speaks_mutual_tls(tmp_path, version):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    subject = ["-subj", "/CN=rungs", "-addext", "subjectAltName=IP:127.0.0.1"]
    subject += ["-addext", "basicConstraints=critical,CA:FALSE"]
    run("openssl", "req", "-x509", "-nodes", *subject, "-out", cert, "-keyout", key)
    with Server(tmp_path, "--tls-cert", cert, "--tls-key", key, "--tls-client-ca", cert) as server:
        url, flags = f"https://{server.http_address}{CHECK}", [f"--http{version}", "--cacert", cert]
        response, status = curl(url, *flags, "--cert", cert, "--key", key)
        assert (response["reviews"][0]["parSteps"], status) == (4, f"{version} 200")
        for refused in [url, url.replace("https", "http")]:
            assert attempt("curl", "--fail", *flags, "--json", "{}", refused).returncode != 0


def visit(site, server, folder):
    url = f"{site.origin}/?server=http://{server.http_address}"
    browser = [*chromium(folder / f"profile-{site.server_port}"), "--remote-debugging-port=0", url]
    with Process(browser, folder / "chromium.log"):
        return json.loads(site.posts.get(timeout=120))


def test_a_page_works_only_where_its_origin_is_named(tmp_path):
    with (
        Site(CALLERS / "page.html") as named,
        Site(CALLERS / "page.html") as other,
        Server(tmp_path, "--cors-origin", named.origin) as server,
    ):
        refused = visit(other, server, tmp_path)
        # Only a request that the browser lets no page read gets as far as the server.
        assert refused.pop("unasked") == "opaque"
        assert set(refused.values()) == {"Failed to fetch"}
        assert "call ended" not in server.log()
        assert visit(named, server, tmp_path) == {
            "unary": 4,
            "stream": [0, 1, 2],
            "error": "not_found",
            "connect": "application/connect+proto not_found",
            "grpcWeb": "3",
            "upload": 200,
            "unasked": "opaque",
        }
        assert status_of(server.describe, "unasked") == grpc.StatusCode.NOT_FOUND


def test_haproxy_spreads_json_calls(tmp_path):
    with ExitStack() as stack:
        # An empty variable, as the Compose file and the manifests may set it.
        env = {"RUNGS_CORS_ORIGIN": ""}
        replicas = [stack.enter_context(Server(tmp_path, env=env)) for _ in range(3)]
        url = f"http://{stack.enter_context(Balancer(tmp_path, replicas)).http_address}{CHECK}"
        assert {curl(url)[0]["reviews"][0]["parSteps"] for _ in range(9)} == {4}
        assert all('method="Check"' in replica.metrics() for replica in replicas)
        assert curl(url, "-H", "origin: https://example.com")[1] == "1.1 403"


@pytest.fixture
def balanced(tmp_path):
    """A server, and HAProxy's HTTP address in front of it."""
    with Server(tmp_path) as server, Balancer(tmp_path, [server] * 3) as balancer:
        yield server, ("127.0.0.1", balancer.http_port)


def head(path, body, *headers):
    lines = [f"POST {path} HTTP/1.1", "host: localhost", "content-type: application/json"]
    return "\r\n".join([*lines, f"content-length: {len(body)}", *headers, "", ""]).encode()


def test_haproxy_invites_the_body_of_a_caller_that_waits(balanced):
    _, address = balanced
    with socket.create_connection(address, timeout=60) as caller, caller.makefile("rb") as replies:
        caller.sendall(head(CHECK, COLD_TO_WARM, "expect: 100-continue"))
        assert [replies.readline(), replies.readline()] == [b"HTTP/1.1 100 Continue\r\n", b"\r\n"]
        caller.sendall(COLD_TO_WARM.encode())
        assert replies.readline().startswith(b"HTTP/1.1 200")


@pytest.mark.parametrize("expect", [{}, {"expect": "100-continue"}])
def test_haproxy_answers_each_batch_of_a_stream_that_is_still_open(balanced, expect):
    _, address = balanced
    batch = json.dumps({"dictionary": "english", "queries": [{"begin": "cold", "end": "warm"}]})
    envelope = struct.Struct(">BI")
    message = envelope.pack(0, len(batch)) + batch.encode()
    chunk = b"%x\r\n%s\r\n" % (len(message), message)
    headers = {"content-type": "application/connect+json", "transfer-encoding": "chunked"} | expect

    def receive(response):
        flags, length = envelope.unpack(response.read(envelope.size))
        return flags, json.loads(response.read(length))

    with closing(HTTPConnection(*address, timeout=20)) as caller:
        caller.request("POST", "/rungs.v1.SolverService/Solve", headers=headers)
        caller.send(chunk)
        with caller.getresponse() as response:
            for next_chunk in chunk, b"0\r\n\r\n":
                flags, answer = receive(response)
                assert (flags, len(answer["answers"])) == (0, 1)
                caller.send(next_chunk)
            flags, end = receive(response)
            assert (flags, end.get("error")) == (2, None)


def test_buf_finds_the_contract_through_haproxy(balanced):
    """Reflection is a two-way stream, here over HTTP/2."""
    _, (host, port) = balanced
    flags = ["--timeout=20s", "--http2-prior-knowledge", "-d", COLD_TO_WARM]
    printed = run("buf", "curl", *flags, f"http://{host}:{port}{CHECK}")
    assert json.loads(printed)["reviews"][0]["parSteps"] == 4


@pytest.mark.parametrize("extra", [b"", b"\r\n"])
def test_a_call_through_haproxy_ends_when_its_caller_has_gone(balanced, extra):
    server, address = balanced
    sequence = {"dictionary": server.register(cube(15)).id, "ladderCount": {"min": 7, "max": 23}}
    body = json.dumps({"sequence": sequence})
    with socket.create_connection(address) as caller:
        caller.sendall(head("/rungs.v1.PuzzleService/CountPuzzles", body) + body.encode() + extra)
        wait_until(lambda: server.metric("rungs_calls_in_progress") == 1)
    wait_until(lambda: server.metric("rungs_calls_in_progress") == 0)
    assert server.metric('rungs_calls_total{code="Cancelled",method="CountPuzzles"}') == 1
