"""Every copy of rungs carries the notices that its sources ask for."""

import re
import sys

from harness import BINARY, NOTICES, ROOT
from harness.process import run


def test_the_crates_licences_are_current():
    is_current = (
        run(sys.executable, ROOT / "scripts/licenses.py")
        == (ROOT / "LICENSE-THIRD-PARTY").read_text()
    )
    assert is_current, "run: python scripts/licenses.py > LICENSE-THIRD-PARTY"


def test_the_command_prints_every_notice():
    printed = run(BINARY, "licenses")
    assert ROOT / "LICENSE-THIRD-PARTY" in NOTICES
    assert [notice for notice in NOTICES if notice.read_text() not in printed] == []


def test_the_image_copies_every_notice():
    dockerfile = (ROOT / "deploy/Dockerfile").read_text()
    sources = " ".join(re.findall(r"^COPY (.*) /usr/share/doc/", dockerfile, re.MULTILINE))
    assert {ROOT / source for source in sources.split()} == set(NOTICES)
