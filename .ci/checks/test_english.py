"""The built-in list is what its script makes of SCOWL."""

from harness.process import run
from harness.words import ENGLISH


def test_words_are_the_output_of_the_rebuild_script():
    rebuilt = run("bash", ENGLISH / "rebuild.sh")
    assert rebuilt.split("\n") == (ENGLISH / "words.tsv").read_text().split("\n")
