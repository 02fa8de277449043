"""The results of the calls that take one query."""

from types import SimpleNamespace


class Answer(SimpleNamespace):
    """One row of `Game.solve_many`, as attributes. `vars(answer)` gives it as a dict.

    Those from `ladder` on exist only where the `output` asks for them.
    """

    index: int
    begin: str
    end: str
    outcome: str
    length: int
    steps: int | None
    ladder: list[str]
    ladder_count: int
    truncated: bool
    ladders: list[list[str]]
    levels: list[list[str]]
    cost: int | None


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
