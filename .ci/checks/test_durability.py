"""No dictionary that was acknowledged is lost when the server is killed."""

import itertools
import random
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from harness.process import wait_until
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
