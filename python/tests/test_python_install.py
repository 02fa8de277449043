"""A wheel, an sdist and a git URL each give a package that needs nothing else.

.ci/run itself installs ./python, which is what the other checks import.
"""

import os
import re
import sys
import zipfile

import pytest

from harness import NOTICES, ROOT
from harness.process import run

# Dependencies that are built already need not be built again.
TARGET = ROOT / "target"
BUILD = {"CARGO_TARGET_DIR": str(TARGET), "MATURIN_PEP517_ARGS": "--profile dev"}
TRIAL = """
import rungs, rungs.v1.mine
print(rungs.__file__, rungs.Game("english:games").solve("cold", "warm").steps, rungs.v1.mine.NAME)
"""


def forget_our_builds():
    """Cargo would take a build of one copy of the source for a build of another."""
    run("cargo", "clean", "--workspace", "--profile=dev", env=BUILD, cwd=ROOT)


def pip(*arguments, folder):
    # pip would keep a debug build, and hand it to whoever installs that commit next.
    run(sys.executable, "-m", "pip", "--no-cache-dir", *arguments, env=BUILD, cwd=folder)


def wheel(folder):
    manifest = ROOT / "python/Cargo.toml"
    run("maturin", "build", "--manifest-path", manifest, "--out", folder, env=BUILD, cwd=ROOT)
    [path] = folder.glob("rungs-*-cp310-abi3-manylinux_2_*.whl")
    with zipfile.ZipFile(path) as archive:
        assert {"rungs/py.typed", "rungs/_native.pyi"} <= set(archive.namelist())
        needed = re.findall(rb"\0GLIBC_2\.(\d+)", archive.read("rungs/_native.abi3.so"))
    # The tag promises that the wheel works from this version of glibc on.
    assert int(re.search(r"manylinux_2_(\d+)", path.name)[1]) >= max(map(int, needed))
    return path


def sdist(folder):
    run("maturin", "sdist", "--out", folder, cwd=ROOT / "python")
    [path] = folder.glob("rungs-*.tar.gz")
    return path


def git_url(_folder):
    return f"git+{ROOT.as_uri()}@{run('git', 'rev-parse', 'HEAD', cwd=ROOT).strip()}#subdirectory=python"


@pytest.mark.parametrize("prepare", [wheel, sdist, git_url])
def test_the_installed_package_works_alone_and_beside_generated_stubs(tmp_path, prepare):
    installed, stubs = tmp_path / "installed", tmp_path / "stubs"
    source = prepare(tmp_path)
    forget_our_builds()
    try:
        pip("install", "--target", installed, source, folder=tmp_path)
    finally:
        forget_our_builds()

    [metadata] = installed.glob("*.dist-info")
    carried = {path.read_bytes() for path in metadata.rglob("*") if path.is_file()}
    assert len(NOTICES) >= 8
    assert [notice for notice in NOTICES if notice.read_bytes() not in carried] == []

    (stubs / "rungs/v1").mkdir(parents=True)
    (stubs / "rungs/v1/mine.py").write_text("NAME = 'mine'")
    for paths in (installed, stubs), (stubs, installed):
        env = {"PYTHONPATH": os.pathsep.join(map(str, paths))}
        # -S hides every other installed package.
        printed = run(sys.executable, "-S", "-c", TRIAL, env=env, cwd=tmp_path)
        assert printed == f"{installed / 'rungs/__init__.py'} 4 mine\n"
