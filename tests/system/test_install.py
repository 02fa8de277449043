"""`cargo install` gives a binary that needs nothing from the checkout."""

import os
import shutil
import tarfile

import pytest

from harness import ROOT
from harness.process import run
from harness.server import Server

# Dependencies that are built already need not be built again.
TARGET = ROOT / "target"
PROFILE = os.environ.get("RUNGS_INSTALL_PROFILE", "dev")


@pytest.fixture(autouse=True)
def keep_the_built_binary(tmp_path):
    """`cargo install` replaces or moves away the one that the other checks run."""
    built = TARGET / "release/rungs"
    saved = shutil.copy2(built, tmp_path / "saved") if built.exists() else None
    yield
    if saved:
        built.unlink(missing_ok=True)
        shutil.move(saved, built)


def from_archive(folder):
    run("cargo", "package", "--no-verify", "--allow-dirty", "--target-dir", folder, cwd=ROOT)
    [archive] = folder.glob("package/*.crate")
    with tarfile.open(archive) as package:
        package.extractall(folder, filter="data")
    notices = [
        path.relative_to(ROOT) for path in [*ROOT.glob("LICENSE-*"), *ROOT.glob("src/**/NOTICE")]
    ]
    assert len(notices) >= 3
    assert all((folder / archive.stem / notice).is_file() for notice in notices)
    return ["--path", folder / archive.stem]


def from_git(_folder):
    return ["--git", ROOT.as_uri(), "rungs"]


def test_the_installed_binary_solves_and_serves(tmp_path):
    prepare = {"archive": from_archive, "git": from_git}[os.environ.get("RUNGS_INSTALL", "archive")]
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
