"""The fixtures that every test may ask for. pytest.ini loads this file as a plugin."""

from contextlib import ExitStack

import pytest

from .minio import Minio
from .server import Server


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path) as server:
        yield server


@pytest.fixture
def minio(tmp_path):
    with Minio(tmp_path) as minio:
        yield minio


@pytest.fixture
def replicas(minio):
    # A stream that nobody reads holds up a graceful stop for as long as is allowed.
    with ExitStack() as stack:
        yield [stack.enter_context(minio.replica("--shutdown-timeout", "2s")) for _ in range(3)]
