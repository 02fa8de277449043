"""Small requests whose searches need much memory or time, and the word lists that make them so."""

import itertools

from rungs.v1 import ladder_pb2, puzzle_pb2, solver_pb2

from .server import batch

# Letters that have no case and do not compose.
LETTERS = [chr(code) for code in (*range(0x4E00, 0x9FA0), *range(0x20000, 0x2A6D0))]
# Words that are all one move apart.
BUCKET = [f"{letter}a" for letter in LETTERS[:60_000]]


def diamonds(count):
    """A row of squares, three steps from each to the next, with two ways round each."""
    corners = [(0, 0), (1, 0), (0, 1), (1, 1)]
    return [
        LETTERS[at + a] + LETTERS[at + b] + LETTERS[at] for at in range(count) for a, b in corners
    ]


def cube(letters):
    """Every word of `a` and `b`. All are on a shortest ladder from the first to the last."""
    return ["".join(word) for word in itertools.product("ab", repeat=letters)]


def long_range(dictionary, queries=1, **fields):
    """One ladder of 64 steps through `BUCKET`, where each step has 60,000 choices."""
    output, pairs = solver_pb2.OUTPUT_LADDERS_IN_RANGE, [BUCKET[:2]] * queries
    steps = {"min_steps": 64, "max_steps": 64}
    return batch(dictionary, pairs, output=output, max_ladders=1, **steps, **fields)


def fruitless_range():
    """Looks for a ladder of more steps than its list has words, and so never ends."""
    return long_range("", word_list=solver_pb2.WordList(words=BUCKET[:30]))


def givens(dictionary, begin, end):
    queries = [ladder_pb2.Query(begin=begin, end=end)]
    return puzzle_pb2.RateRequest(dictionary=dictionary, queries=queries, givens=True)
