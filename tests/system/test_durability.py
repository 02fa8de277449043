"""No dictionary that was acknowledged is lost when the server is killed."""

import itertools
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from harness import BINARY
from harness.process import run, wait_until
from harness.server import Server, status_of

KILLS = 100


def words_of(name):
    return [f"{name}-{number:04}" for number in range(2_000)]


def register_until_killed(server, prefix, acknowledged):
    """Returns the name whose registration was cut."""
    for number in itertools.count():
        name = f"{prefix}-{number}"
        try:
            acknowledged[name] = server.register(words_of(name), name).id
        except grpc.RpcError as error:
            assert error.code() == grpc.StatusCode.UNAVAILABLE
            return name


def kill_while_registering(server, prefix):
    acknowledged = {}
    with ThreadPoolExecutor(1) as pool:
        started = time.monotonic()
        cut = pool.submit(register_until_killed, server, prefix, acknowledged)
        try:
            wait_until(lambda: acknowledged or cut.done())
            # One registration has taken this long, so the kill can fall anywhere in a later one.
            time.sleep(random.uniform(0, 2 * (time.monotonic() - started)))
            assert not cut.done(), cut.result()
        finally:
            server.kill()
    return acknowledged, cut.result()


@pytest.mark.parametrize("store", ["folder", "minio"])
def test_kills_during_registration(request, tmp_path, store):
    server = request.getfixturevalue("minio").replica() if store == "minio" else Server(tmp_path)
    acknowledged, cut = {}, []
    with server:
        for kill in range(KILLS):
            names, cut_name = kill_while_registering(server, f"kill{kill}")
            acknowledged |= names
            cut.append(cut_name)
            server.start()

        assert len(acknowledged) >= KILLS
        for name, dictionary in acknowledged.items():
            assert server.solve(name, []).dictionary_id == dictionary
            assert server.export(name) == words_of(name)
        # One that was cut is whole or absent, and can be sent again.
        for name in cut:
            if status_of(server.solve, name, []) != grpc.StatusCode.NOT_FOUND:
                assert server.export(name) == words_of(name)
            server.register(words_of(name), name)
            assert server.export(name) == words_of(name)


def test_each_change_to_a_folder_is_synced(tmp_path):
    """A kill leaves the kernel's cache whole, so only the system calls can show this."""
    store, trace = tmp_path / "store", tmp_path / "trace"

    def steps(*command):
        calls = "trace=fsync,/^(rename|link|unlink)(at2?)?$"
        strace = ["strace", "-fyzqq", "-e", calls, "-o", trace]
        run(*strace, BINARY, "dictionary", *command, "--store", store, input="cat\n")
        found = re.findall(rf'(fsync|rename|unlink|link).*{store}/([^">]+)', trace.read_text())
        return [f"{call} {re.sub('[0-9a-f]{64}', 'ID', path)}" for call, path in found]

    assert steps("register", "game", "-") == [
        "fsync dictionaries/ID#1",
        "rename dictionaries/ID",
        "fsync dictionaries",
        "fsync names/game#1",
        "link names/game",
        "unlink names/game#1",
        "fsync names",
    ]
    assert steps("delete", "game") == ["unlink names/game", "fsync names"]
