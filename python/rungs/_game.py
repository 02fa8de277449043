"""`Game`: the signatures and the docs of every call. The work is done in Rust."""

from __future__ import annotations

import os
import reprlib
from collections.abc import Generator, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from . import _keywords as kw
from ._native import DEFAULT_COUNT, Answer, Batches, NativeGame, Table
from ._results import Review

if TYPE_CHECKING:
    from datetime import date

    from typing_extensions import Unpack

BATCH_SIZE = 65_536


def _tables(batches: Batches) -> Generator[Table, None, None]:
    yield from iter(batches.next_table, None)


class Game:
    """A dictionary and rules, played in this process or on servers.

    Its graphs and indexes are built as calls need them, and equal games in one process share
    them. Threads may share a game, it pickles, and it works after a fork. Calls release the GIL
    and stop on Ctrl-C.

    Keywords are the flags of the `rungs` command, with the same defaults. A file is always a
    `pathlib.Path`. A range is `4`, `(4, 6)` with both included, or `(4, None)`.

    Args:
        dictionary: `english:games`, `french:games`, `spanish:games`, `english`, or a name or an id
            on the server. The default is `RUNGS_DICTIONARY`, or else `english:games`.
        words: In its place, your own: words, a dict of their rarities, or a word list's path.
            Several paths are tiers, the commonest first.
        server: `HOST:PORT` or a URL, or several with commas between. The default is
            `RUNGS_SERVER`. With none, or with `""`, the work is done in this process.

    Rules, which any call may also take in place of the game's:
        endpoints: Which ends must be listed: `end-listed`, `any` or `both-listed`.
        insert_delete, anagram: Allow these moves too.
        max_rarity, banned_words, skip_hidden: Remove words.

    Your own words:
        base: A dictionary to edit. `words` then adds to it or changes its rarities, and may be left
            out. All else stays: its settings, clues and related pairs too.
        remove, unhide: Words of the base to leave out, and hidden ones to show again.
        hidden: Words that a player may use, but no puzzle or hint offers.
        clues_from, related_from: A dict of clues, and pairs that belong together; or their paths.
            An empty clue takes a word's clue away.
        unrelate: Related pairs of the base to leave out, each in its own direction.
        rarities_from: A dictionary's name or a list's path, whose rarities, hidden marks and rarity
            settings they take.
        common_rarity, endpoint_rarity: Settings: the rarest word that puzzles and hints show, and
            the rarest end of a puzzle, unless a call says otherwise. `any` is no limit.
        language: A setting: a tag such as `fr`.
        column, numbers, ranked, keep_symbols, skip_capitalized: How to read a list's file.

    Reading:
        fold, keep_letters: Spellings that count as one: `accents`, `turkish` and replacements such
            as `ä=ae`; and letters that `accents` spares. Your own words keep these as a setting.
            A dictionary's own folding applies to every word given, and needs neither.
        delimiter, encoding: Those of files.

    Running:
        timeout: Seconds that a call may work before it raises `TimeoutError`. Where a call yields
            batches, each has that long.
        threads, index_memory: In this process: every core, and 1 GiB in bytes, by default. The
            most threads are 1,024.
        token, token_file, tls_ca, tls_cert, tls_key, gzip, retry_for: For servers. The token's
            default is `RUNGS_TOKEN`, and `retry_for` is 60 seconds.
    """

    def __init__(
        self,
        dictionary: str | None = None,
        *,
        words: kw.Words | Mapping[str, int] | None = None,
        server: str | None = None,
        **options: Unpack[kw.Setup],
    ) -> None:
        has_own_words = words is not None or options.get("base") is not None
        if dictionary is not None and has_own_words:
            raise ValueError("give a dictionary, or words= or base=, not both")
        if dictionary is None and not has_own_words:
            dictionary = os.environ.get("RUNGS_DICTIONARY") or None
        keywords: dict[str, object] = dict(options)
        keywords["server"] = os.environ.get("RUNGS_SERVER") if server is None else server
        listing = {name: keywords.pop(name, None) for name in kw.WordList.__annotations__}
        self._native = NativeGame.open(dictionary, listing | {"words": words}, dict(keywords))
        # A pickle holds these as they were read, since a file or an iterator may not be read again.
        keywords["banned_words"] = self._native.banned_words
        keywords["fold"], keywords["keep_letters"] = self._native.folding
        self._keywords = keywords

    @property
    def dictionary_id(self) -> str:
        """The digest of the words and their settings. The game keeps to it even if a name moves."""
        return self._native.dictionary_id

    def solve(
        self, begin: str, end: str, *, output: kw.Output = "commonest", **options: Unpack[kw.Solve]
    ) -> Answer:
        """Answers one query. Having no ladder is an `outcome`, not an exception.

        Args:
            output: What to find beside the length: `length`, `count`, `first`, `commonest`,
                `all`, `common`, `levels`, `range`, `least-rarity` or `least-letter-distance`.
            max_ladders: The most that `all`, `common` and `range` list: 1,000 by default.
            common_rarity: For `common`, the rarest inner word, or `any`. The default is the
                dictionary's. Those ladders may be above par, and there may be none.
            steps: For `range`, the steps that a ladder may have, up to 64.
            step_cost: For `least-rarity`, what each move costs beside the rarity.
        """
        return self._native.solve(begin, end, output, options)

    def solve_many(
        self, pairs: kw.Rows, *, output: kw.Output = "length", **options: Unpack[kw.SolveMany]
    ) -> Table:
        """Answers queries, a row for each and in order. It takes the keywords of `solve`.

        Args:
            pairs: `(begin, end)` tuples, dicts or a table with `begin` and `end`, or a path. A
                third item, or a `word_list` column, is that query's own dictionary.
            begin, end: One end of every query, so that a row is just the other word.
            begin_column, end_column: Where the ends are, if under other names.
            no_header, delimiter, encoding: How to read a file.
        """
        return self._native.solve_many(pairs, output, options)

    def solve_batches(
        self,
        pairs: kw.Rows,
        *,
        output: kw.Output = "length",
        batch_size: int = BATCH_SIZE,
        **options: Unpack[kw.SolveMany],
    ) -> Generator[Table, None, None]:
        """Yields the rows of `solve_many` as tables, in flat memory.

        `pairs` is read only as tables are taken, so it may be endless.

        Args:
            batch_size: The rows of each table but the last, which may have fewer.
        """
        return _tables(self._native.solve_batches(pairs, output, batch_size, options))

    def rate_many(self, pairs: kw.Rows, **options: Unpack[kw.RateMany]) -> Table:
        """Gives chosen pairs the figures that generated puzzles have, such as `difficulty`.

        `answer` is the ladder to print: the author's own, or else the commonest of the shortest
        that keep to common words. It is empty if there is none, or if the author's is not sound,
        which a warning tells.

        Args:
            pairs: As for `solve_many`, with the same keywords for reading them. But a third item,
                or a column such as `answer`, `solution` or `ladder`, is the author's answer.
            common_rarity: The highest rarity that counts as common, or `any`. The default is the
                dictionary's.
            givens: Adds `pattern`: the answer with `_` for each letter that need not be given.
            clues: Adds `clues`: the dictionary's clue for each word of the answer.
        """
        return self._native.rate_many(pairs, options)

    def check(self, words: Iterable[str] | str, **options: Unpack[kw.Check]) -> Review:
        """Judges a whole or partial ladder, and gives a hint.

        `hint_steps` is the moves along the hint's way, which may be more than `steps_left`. Where
        there is no hint, `undo_steps` is how many moves to take back for one, if any number will do.

        Args:
            words: The ladder from its begin word on, or a reply as text or as chat messages. A
                reply's ladder is its last `<answer>` element, or else all of it but `<think>`.
            begin, end: The puzzle's ends. The defaults are the first word and the last.
            forbid_repeats: A word may be used only once.
            common_rarity: Hints keep to words no rarer than this. The default is the dictionary's.
        """
        return Review(**self._native.check(words, options))

    def check_many(self, attempts: kw.Rows, **options: Unpack[kw.CheckMany]) -> Table:
        """Judges attempts, a row for each and in order. It takes the keywords of `check`.

        Args:
            attempts: `(begin, end, words_or_text)` tuples, dicts or a table with `begin`, `end`
                and `words`, or a path. With `begin=` or `end=`, an item is just its ladder.
            begin_column, end_column, words_column: Where those are, if under other names.
            no_header, delimiter, encoding: How to read a file.
        """
        return self._native.check_many(attempts, options)

    def generate(self, count: kw.Count = DEFAULT_COUNT, **options: Unpack[kw.Generate]) -> Table:
        """Makes `count` puzzles. If fewer exist, it gives those, with a `ShortfallWarning`.

        The same dictionary, seed and filters always give the same puzzles.

        Args:
            count: How many: ten by default. `"all"` or `None` makes every one.
            skip: Puzzles to pass over first.
            balance: `steps`, `level` or `word-length`: takes a puzzle of each in turn, until one
                runs dry.
            clues: Adds `clues`: the dictionary's clue for each word of the ladder.

        Filters, which `count` and `schedule` take too:
            seed: Chooses the order.
            word_length, steps, detours, ladder_count, common_ladder_count, rarity: Ranges. With no
                lower bound on `steps`, a puzzle has at least two.
            difficulty: A range of steps plus detours, or `easy`, `medium`, `hard` or `expert`.
            split: A range of the number from 0 to 99 that a pair's two words give it. Sets made
                with `(0, 9)` and `(10, 99)` never share a pair.
            unique: Only puzzles with exactly one ladder at par.
            common_rarity, endpoint_rarity: The rarest inner word and end to show, or `any`. The
                defaults are the dictionary's, but with `related` the ends have the common rarity.
            begin, end: A word, or some words, to choose that end from.
            exclude: Pairs to leave out, in any form that `solve_many` takes.
            exclude_within: Also leaves out a `ladder` that holds both words of an excluded pair.
            exclude_endpoints: Words, or a table of puzzles, whose ends are not to be used.
            distinct_endpoints: Uses no word as an end twice. It holds only within a shard.
            distinct_runs: Uses no three words in a row twice, likewise.
            related: Only pairs that the dictionary relates, such as cold and warm.
            shard: `(i, n)`: the `i`th of `n` shares of the sequence, from 0, to share out work.
            positions: A range of positions in the seeded order.
        """
        return self._native.generate(count, options)

    def generate_batches(
        self,
        count: kw.Count = DEFAULT_COUNT,
        *,
        batch_size: int = BATCH_SIZE,
        **options: Unpack[kw.Generate],
    ) -> Generator[Table, None, None]:
        """Yields the rows of `generate` as tables, in flat memory.

        The work goes on only a little ahead of the reader. Closing or dropping the generator
        stops it.

        Args:
            batch_size: As for `solve_batches`.
        """
        return _tables(self._native.generate_batches(count, batch_size, options))

    def count(self, **options: Unpack[kw.Filters]) -> Table:
        """Counts the puzzles that pass the filters of `generate`, by steps and by detours."""
        return self._native.count(options)

    def schedule(self, start: date | str, days: int, **options: Unpack[kw.Schedule]) -> Table:
        """Gives each date a puzzle that passes the filters of `generate`. No pair ever returns.

        A date for which none is left is named in a `ShortfallWarning`. It has no row, unless it has
        something to keep, such as `retired_pairs`: then its `begin` and `end` are `None`.

        Args:
            start: The first date, or text such as `2027-01-31`.
            days: How many dates to fill.
            pattern: The days' levels, in a cycle from `start`.
            rest: Days before a word may be an end again: 60 by default.
            keep: An earlier schedule: a table, dicts, `(date, begin, end)` tuples or a path. A
                date keeps its pair while the filters allow it, whatever its level, and its
                `ladder` while that is sound, at par and common. Each word keeps its clue. Warnings
                name the dates that changed. Dates outside the period count as published. Give
                every column back, since `retired_pairs` keeps replaced pairs from returning.
            frozen_before: Dates before this one come back exactly as they were kept, with their
                own `dictionary_id`. `"now"` freezes every date that has begun anywhere.
            clues: As for `generate`.
        """
        return self._native.schedule(start, days, options)

    def distances(self, end: str, **options: Unpack[kw.Distances]) -> Table:
        """Lists every word that can reach `end`: nearest first, then alphabetically.

        Args:
            max_steps: Leaves out the words that are farther than this.
        """
        return self._native.distances(end, options)

    def look_up(self, words: kw.Words) -> Table:
        """Gives each word's `rarity`, `hidden` and `clue`. An unlisted one has no rarity."""
        return self._native.look_up(words)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_native": self._native.save()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._native = NativeGame.restore(state["_native"], dict(self._keywords))

    def __repr__(self) -> str:
        given = {name: self._keywords.get(name) for name in kw.Rules.__annotations__}
        rules = ", ".join(
            f"{name}={reprlib.repr(value)}"
            for name, value in given.items()
            if value or (name == "max_rarity" and value is not None)
        )
        place = f" on {server}" if (server := self._keywords["server"]) else ""
        return f"<rungs.Game of {self.dictionary_id[:19]} with {rules or 'default rules'}{place}>"
