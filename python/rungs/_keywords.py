"""The types of arguments. Every keyword may be left out, and `None` means the same."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from os import PathLike
from typing import Any, Literal, Protocol, TypeAlias, TypedDict


class ArrowStream(Protocol):
    """A table of rungs, pyarrow, pandas, Polars, DuckDB or any other that gives Arrow data."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class LazyFrame(Protocol):
    """A query of Polars."""

    def collect_batches(self) -> object: ...


Files: TypeAlias = PathLike[str] | Sequence[PathLike[str]]
Words: TypeAlias = Iterable[str] | Files
Frame: TypeAlias = ArrowStream | LazyFrame | Mapping[str, Any]
Rows: TypeAlias = Iterable[Sequence[Any] | Mapping[str, Any] | ArrowStream] | Frame | Files
Range: TypeAlias = int | tuple[int | None, int | None] | range
RarityLimit: TypeAlias = int | Literal["any"]
Count: TypeAlias = int | Literal["all"] | None
Level: TypeAlias = Literal["easy", "medium", "hard", "expert"]
Output: TypeAlias = Literal[
    "length",
    "count",
    "first",
    "commonest",
    "all",
    "common",
    "levels",
    "range",
    "least-rarity",
    "least-letter-distance",
]


class Rules(TypedDict, total=False):
    endpoints: Literal["end-listed", "any", "both-listed"] | None
    insert_delete: bool | None
    anagram: bool | None
    max_rarity: int | None
    banned_words: Words | None
    skip_hidden: bool | None


class FileForm(TypedDict, total=False):
    delimiter: str | None
    encoding: str | None


class WordList(TypedDict, total=False):
    base: str | None
    remove: Words | None
    hidden: Words | None
    unhide: Words | None
    clues_from: Mapping[str, str] | Files | None
    related_from: Rows | None
    unrelate: Rows | None
    rarities_from: str | Files | None
    common_rarity: RarityLimit | None
    endpoint_rarity: RarityLimit | None
    language: str | None
    column: str | int | None
    numbers: Literal["counts", "rarities", "ignore"] | None
    ranked: bool | None
    keep_symbols: bool | None
    skip_capitalized: bool | None


class Setup(Rules, FileForm, WordList, total=False):
    fold: str | Iterable[str] | None
    keep_letters: str | None
    timeout: float | None
    threads: int | None
    index_memory: int | None
    token: str | None
    token_file: str | PathLike[str] | None
    tls_ca: str | PathLike[str] | None
    tls_cert: str | PathLike[str] | None
    tls_key: str | PathLike[str] | None
    gzip: bool | None
    retry_for: float | None


class Columns(FileForm, total=False):
    no_header: bool | None
    begin_column: str | None
    end_column: str | None


class Ends(TypedDict, total=False):
    begin: str | None
    end: str | None


class Solve(Rules, total=False):
    max_ladders: int | None
    steps: Range | None
    step_cost: int | None
    common_rarity: RarityLimit | None


class SolveMany(Solve, Columns, Ends, total=False):
    pass


class RateMany(Rules, Columns, Ends, total=False):
    common_rarity: RarityLimit | None
    givens: bool | None
    clues: bool | None


class Check(Rules, Ends, total=False):
    forbid_repeats: bool | None
    common_rarity: RarityLimit | None


class CheckMany(Check, Columns, total=False):
    words_column: str | None


class Distances(Rules, total=False):
    max_steps: int | None


class Filters(Rules, total=False):
    seed: int | None
    word_length: Range | None
    steps: Range | None
    difficulty: Range | Level | None
    detours: Range | None
    unique: bool | None
    ladder_count: Range | None
    common_ladder_count: Range | None
    rarity: Range | None
    split: Range | None
    common_rarity: RarityLimit | None
    endpoint_rarity: RarityLimit | None
    begin: Words | None
    end: Words | None
    exclude: Rows | None
    exclude_within: bool | None
    exclude_endpoints: Words | Frame | None
    distinct_endpoints: bool | None
    distinct_runs: bool | None
    related: bool | None
    shard: tuple[int, int] | None
    positions: Range | None


class Generate(Filters, total=False):
    skip: int | None
    balance: Literal["steps", "level", "word-length"] | None
    clues: bool | None


class Schedule(Filters, Columns, total=False):
    pattern: Iterable[Level] | str | None
    rest: int | None
    keep: Rows | None
    frozen_before: date | str | None
    clues: bool | None
