"""A real MinIO that is misconfigured, vanishes, is slow, or allows only the documented policy."""

import json
import re
import socket
import threading
import time
from contextlib import contextmanager, suppress

import pytest
from grpc import StatusCode
from rungs.v1 import dictionary_pb2

from harness import BINARY, ROOT
from harness.minio import STORE
from harness.process import attempt, run
from harness.server import status_of

WORDS = ["cog", "dog", "dot", "hot"]
QUERY = [("hot", "cog")]


@pytest.mark.parametrize(
    ("store", "settings", "cause"),
    [
        ("s3://absent/dictionaries", {}, "the bucket does not exist"),
        (STORE, {"AWS_SECRET_ACCESS_KEY": "mistyped"}, "SignatureDoesNotMatch"),
        (STORE, {"AWS_ACCESS_KEY_ID": "mistyped"}, "InvalidAccessKeyId"),
    ],
)
def test_a_mistake_stops_the_start(minio, store, settings, cause):
    command = [BINARY, "serve", "--listen", "127.0.0.1:0", "--store", store]
    result = attempt(*command, env=minio.settings() | settings, timeout=60)
    assert result.returncode == 1
    assert cause in result.stderr


def test_a_replica_starts_through_an_outage_and_says_so(minio):
    replica = minio.replica()
    with minio.paused():
        replica.start()
    try:
        assert "the store cannot be reached" in replica.log()
        assert replica.register(WORDS, "game").word_count == len(WORDS)
    finally:
        replica.kill()


def test_a_bucket_that_vanishes_is_an_outage(minio, replicas):
    writer, reader, _ = replicas
    writer.register(WORDS, "loaded")
    unloaded = writer.register([*WORDS, "hog"], "unloaded").id
    reader.solve("loaded", QUERY)
    minio.request("/rungs", "-XDELETE", "-Hx-minio-force-delete: true")

    time.sleep(5)
    assert reader.solve("loaded", QUERY).answers[0].length == 4
    for call, *arguments in [
        (reader.solve, "unloaded", QUERY),
        (reader.solve, unloaded, QUERY),
        (reader.delete, "unloaded"),
        (reader.register, ["new"], "new"),
        (reader.dictionaries.ListDictionaries, dictionary_pb2.ListDictionariesRequest()),
    ]:
        assert status_of(call, *arguments) == StatusCode.UNAVAILABLE


def documented_policy():
    page = (ROOT / "docs/operators/store.md").read_text()
    [block] = re.findall(r"```json\n(.*?)```", page, re.DOTALL)
    return json.loads(block.replace("BUCKET", "rungs").replace("PREFIX", "dictionaries"))


def test_the_documented_policy_allows_everything_and_its_half_allows_reading(minio):
    policy = documented_policy()
    keys = minio.keys_limited_to(policy)
    with minio.replica(settings=keys) as writer:
        writer.register(WORDS, "game")
        new = writer.register([*WORDS, "hog"], "game", replace=True).id
        old = writer.register([*WORDS, "log"], "other").id
        writer.delete("other")
        writer.delete(old)
    purge = [BINARY, "dictionary", "purge", "--store", STORE]
    assert run(*purge, env=minio.settings() | keys).split() == [old]

    policy["Statement"] = [part for part in policy["Statement"] if part["Sid"] != "Write"]
    with minio.replica(settings=minio.keys_limited_to(policy)) as reader:
        assert reader.solve(new, QUERY).answers[0].length == 3
        page = reader.dictionaries.ListDictionaries(dictionary_pb2.ListDictionariesRequest())
        assert "game" in [listed.name for listed in page.dictionaries]
        assert status_of(reader.solve, "absent", QUERY) == StatusCode.NOT_FOUND
        assert status_of(reader.register, WORDS, "new") == StatusCode.PERMISSION_DENIED
        assert status_of(reader.delete, "game") == StatusCode.PERMISSION_DENIED


@contextmanager
def slow_link(address, bytes_per_second):
    """An endpoint that passes requests on to `address` at this pace, and replies at any."""
    host, port = address.split(":")

    def copy(source, sink, pace):
        with suppress(OSError):
            while piece := source.recv(4096):
                sink.sendall(piece)
                time.sleep(len(piece) / pace)
            sink.shutdown(socket.SHUT_WR)

    def accept(listener):
        with suppress(OSError):
            while True:
                near, far = listener.accept()[0], socket.create_connection((host, int(port)))
                for way in [(near, far, bytes_per_second), (far, near, float("inf"))]:
                    threading.Thread(target=copy, args=way, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, args=[listener], daemon=True).start()
        yield {"AWS_ENDPOINT": f"http://127.0.0.1:{listener.getsockname()[1]}"}


LARGE = [f"word{number:06}" for number in range(100_000)]


def test_a_slow_write_is_not_cut(minio):
    with slow_link(minio.address, 40_000) as link, minio.replica(settings=link) as replica:
        started = time.monotonic()
        replica.register(LARGE, "large")
        assert time.monotonic() - started > 35
    with minio.replica() as reader:
        assert reader.export("large") == LARGE


def test_a_write_is_cut_when_the_store_falls_silent(minio):
    with slow_link(minio.address, 40_000) as link, minio.replica(settings=link) as replica:
        words = dictionary_pb2.RegisterDictionaryRequest(words=LARGE, last=True)
        call = replica.dictionaries.RegisterDictionary.future(iter([words]))
        time.sleep(8)
        assert not call.done()
        with minio.paused():
            assert call.exception(timeout=25).code() == StatusCode.UNAVAILABLE
