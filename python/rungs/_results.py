"""The result of `Game.check`."""

from types import SimpleNamespace


class Review(SimpleNamespace):
    """One row of `Game.check_many`, as attributes. `vars(review)` gives it as a dict."""

    index: int
    begin: str
    end: str
    words: list[str]
    verdict: str
    fault_index: int | None
    outcome: str
    par_steps: int | None
    steps_taken: int
    steps_left: int | None
    hint: str | None
    hint_steps: int | None
    undo_steps: int | None
