"""`cargo install` works from packages and from git, and its binary needs no checkout."""

import os
import shutil

import pytest

from harness import NOTICES, ROOT
from harness.process import run
from harness.server import Server

# Dependencies that are built already need not be built again.
TARGET = ROOT / "target"
PROFILE = os.environ.get("RUNGS_INSTALL_PROFILE", "dev")
REGISTRY_LIMIT_BYTES = 10_000_000


@pytest.fixture(autouse=True)
def keep_the_built_binary(tmp_path):
    """`cargo install` replaces or moves away the one that the other checks run."""
    built = TARGET / "release/rungs"
    saved = shutil.copy2(built, tmp_path / "saved") if built.exists() else None
    yield
    if saved:
        built.unlink(missing_ok=True)
        shutil.move(saved, built)


def from_packages(folder):
    """Each of our crates comes from its own package, as it would from a registry."""
    options = ["--workspace", "--no-verify", "--allow-dirty", "--target-dir", folder]
    run("cargo", "package", *options, cwd=ROOT)
    crates = {}
    for archive in folder.glob("package/*.crate"):
        assert archive.stat().st_size < REGISTRY_LIMIT_BYTES, archive.name
        # With the archive's fixed times, Cargo could take an earlier build for this one.
        run("tar", "--extract", "--touch", "--file", archive, cwd=folder)
        crates[archive.stem.rpartition("-")[0]] = folder / archive.stem
    top = crates.pop("rungs")
    # Cargo.toml marks these two as never published.
    del crates["rungs-python"], crates["test-support"]
    files = [path for crate in (top, *crates.values()) for path in crate.rglob("*")]
    carried = {path.read_bytes() for path in files if path.is_file()}
    assert [notice for notice in NOTICES if notice.read_bytes() not in carried] == []

    patches = [f"--config=patch.crates-io.{name}.path='{path}'" for name, path in crates.items()]
    # Points the package's lock file at those folders, and keeps every other version.
    run("cargo", "update", "--workspace", *patches, cwd=top)
    return ["--path", top, *patches]


def from_git(_folder):
    return ["--git", ROOT.as_uri(), "rungs"]


@pytest.mark.parametrize("prepare", [from_packages, from_git])
def test_the_installed_binary_solves_and_serves(tmp_path, prepare):
    sources = tmp_path / "sources"
    sources.mkdir()
    options = ["--locked", "--profile", PROFILE, "--target-dir", TARGET, "--root", tmp_path]
    run("cargo", "install", *options, *prepare(sources), cwd=tmp_path)
    shutil.rmtree(sources)

    binary = tmp_path / "bin/rungs"
    ladder = run(binary, "solve", "cold", "warm", cwd=tmp_path)
    with Server(tmp_path, binary=binary) as server:
        assert server.solve("english", [("cold", "warm")]).answers[0].length == 5
        assert run(binary, "solve", "cold", "warm", "--server", server.url) == ladder
