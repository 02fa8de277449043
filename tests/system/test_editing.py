"""The edits and the rollback in docs/editors/word-lists.md run as written."""

import os

from harness import BINARY, ROOT
from harness.pages import section, shell_blocks
from harness.process import run


def test_an_edit_and_its_rollback(tmp_path):
    page = (ROOT / "docs/editors/word-lists.md").read_text()
    [edit] = shell_blocks(section(page, "Editing a dictionary"))
    [sheet] = shell_blocks(section(page, "One sheet of changes"))
    [rollback] = shell_blocks(section(page, "Rolling back"))
    env = {"PATH": f"{BINARY.parent}:{os.environ['PATH']}"}

    def after(script):
        run("bash", "-euc", script, cwd=tmp_path, env=env)
        flags = ["--dictionary=game", "--store=kept", "--format=csv"]
        rows = run(BINARY, "dictionary", "look-up", "zorb", "moist", *flags, cwd=tmp_path)
        zorb, moist = (row.split(",") for row in rows.splitlines()[1:])
        return zorb[1], moist[2]

    assert after(edit) == ("35", "true")
    rarity, is_hidden = after(rollback)
    assert rarity != "35"
    assert is_hidden == "false"
    assert after(sheet) == ("35", "false")
    assert "\nwold,,false," in (tmp_path / "changed.csv").read_text()
