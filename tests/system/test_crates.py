"""Each crate depends only on what its job needs."""

import pytest

from harness import ROOT
from harness.process import run

RUNTIMES_AND_SERVERS = {"axum", "hyper", "mio", "object_store", "prost", "tokio", "tonic"}


def dependencies(package, *flags):
    options = ["--locked", "--edges=normal,build", "--prefix=none", "--package", package]
    tree = run("cargo", "tree", *options, *flags, cwd=ROOT)
    return {line.split()[0] for line in tree.splitlines()}


@pytest.mark.parametrize("package", ["rungs-core", "rungs-files", "rungs-book", "rungs"])
def test_a_library_needs_no_runtime_and_no_server(package):
    assert dependencies(package, "--no-default-features") & RUNTIMES_AND_SERVERS == set()


def test_the_command_needs_every_crate_that_the_libraries_must_not():
    assert dependencies("rungs") >= RUNTIMES_AND_SERVERS
