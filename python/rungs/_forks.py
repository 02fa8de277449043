"""Makes the package safe to use in the child of a fork."""

import contextlib
import importlib
import os
import typing

from . import _keywords, _native
from ._game import Game


def prepare() -> None:
    """Call this once, at import."""
    if hasattr(os, "register_at_fork"):
        _rehearse()
        # Showing a warning imports this. A child forked meanwhile would hang on its lock.
        importlib.import_module("linecache")
        os.register_at_fork(after_in_child=_native.after_fork)


def _rehearse() -> None:
    """Uses each process-wide value that the compiled code sets up on first use.

    PyO3 holds a lock while it sets one up, and gives up the GIL meanwhile. A child that another
    thread forked at that moment would inherit the lock held, and wait for it for ever.
    """
    game = Game(words={"at": 0, "it": 0, "ugh": 0}, hidden=["ugh"], server="", threads=1)
    for output in typing.get_args(_keywords.Output):
        answer = game.solve("at", "it", output=output, steps=1 if output == "range" else None)
        vars(answer)
    for name in dir(answer):
        getattr(answer, name, None)
    list(game.solve_many([{"begin": "at", "end": "it", "word_list": ["it"]}]))
    game.check_many(game.generate(None, steps=1))
    with contextlib.suppress(TypeError):
        game.solve_many(typing.cast(typing.Any, [None]))
