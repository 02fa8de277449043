"""Debian's word lists register as they are, and survive an export."""

import unicodedata
from pathlib import Path

import pytest

from harness import BINARY
from harness.process import run


@pytest.mark.parametrize(
    ("name", "begin", "end"),
    [
        ("american-english", "cold", "cord"),
        ("french", "côté", "côte"),
        ("ngerman", "Größe", "Grüße"),
        ("polish", "żółty", "żółte"),
    ],
)
def test_registers_and_exports_to_the_same_id(server, tmp_path, name, begin, end):
    def rungs_dictionary(*arguments):
        return run(BINARY, "dictionary", *arguments, "--server", server.url)

    source = Path("/usr/share/dict", name)
    rungs_dictionary("register", "original", source)
    entries = source.read_text(encoding="utf-8").splitlines()
    words = {unicodedata.normalize("NFC", entry.lower()) for entry in entries if entry.isalpha()}
    assert server.export("original") == sorted(words)
    assert server.solve("original", [(begin, end)]).answers[0].length == 2

    exported = tmp_path / "exported.txt"
    exported.write_text(rungs_dictionary("export", "original"), encoding="utf-8")
    rungs_dictionary("register", "copy", exported)
    assert server.solve("copy", []).dictionary_id == server.solve("original", []).dictionary_id
