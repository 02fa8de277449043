"""Times Python's grpcio with columns and with rows, from a list of pairs to a list of answers.

The group `columns` of the Rust benchmark runs it, with a server's address and a file of pairs.
"""

import json
import sys
from collections.abc import Callable, Iterable, Sized
from pathlib import Path

import grpc
from rows import medians, seconds
from rungs.v1.ladder_pb2 import Query
from rungs.v1.solver_pb2 import (
    OUTPUT_ALL_LADDERS,
    OUTPUT_LENGTH,
    Output,
    PackedQueries,
    SolveRequest,
    SolveResponse,
)
from rungs.v1.solver_pb2_grpc import SolverServiceStub

BATCH_SIZE = 5_000
LADDER_PAIRS = 20_000

Pairs = list[tuple[str, str]]
Writer = Callable[[Pairs, Output.ValueType], SolveRequest]
Reader = Callable[[Iterable[SolveResponse]], Sized]


def as_columns(batch: Pairs, output: Output.ValueType) -> SolveRequest:
    begins = "\n".join([begin for begin, _ in batch])
    ends = "\n".join([end for _, end in batch])
    queries = PackedQueries(begins=begins, ends=ends)
    return SolveRequest(dictionary="english", output=output, packed_queries=queries)


def as_rows(batch: Pairs, output: Output.ValueType) -> SolveRequest:
    queries = [Query(begin=begin, end=end) for begin, end in batch]
    return SolveRequest(dictionary="english", output=output, queries=queries)


def lengths_of_columns(responses: Iterable[SolveResponse]) -> list[int]:
    lengths: list[int] = []
    for response in responses:
        lengths += response.packed_answers.lengths
    return lengths


def lengths_of_rows(responses: Iterable[SolveResponse]) -> list[int]:
    return [answer.length for response in responses for answer in response.answers]


def ladders_of_columns(responses: Iterable[SolveResponse]) -> list[list[str]]:
    answers: list[list[str]] = []
    unfinished: list[str] = []
    for response in responses:
        columns = response.packed_answers
        lines, end, first = columns.text.split("\n"), 0, len(answers)
        answers += [lines[end : (end := end + count)] for count in columns.line_counts]
        answers[first][:0] = unfinished
        unfinished = answers.pop() if columns.continues else []
    return answers


def ladders_of_rows(responses: Iterable[SolveResponse]) -> list[list[str]]:
    answers: list[list[str]] = [[]]
    for response in responses:
        for answer in response.answers:
            answers[-1] += [" ".join(ladder.words) for ladder in answer.ladders]
            if not answer.continues:
                answers.append([])
    return answers[:-1]


def compare(
    channel: grpc.Channel, pairs: Pairs, output: Output.ValueType, columns: Reader, rows: Reader
) -> tuple[float, float]:
    """The time for one query with columns, and with rows."""

    def solve(write: Writer, read: Reader) -> Sized:
        starts = range(0, len(pairs), BATCH_SIZE)
        batches = (write(pairs[start : start + BATCH_SIZE], output) for start in starts)
        return read(SolverServiceStub(channel).Solve(batches))

    answers = solve(as_columns, columns)
    if len(answers) != len(pairs) or answers != solve(as_rows, rows):
        raise SystemExit("columns and rows give different answers")
    return medians(
        lambda: seconds(lambda: solve(as_columns, columns)) / len(pairs),
        lambda: seconds(lambda: solve(as_rows, rows)) / len(pairs),
    )


def main(address: str, file: str) -> None:
    lines = Path(file).read_text(encoding="utf-8").splitlines()
    pairs = [(begin, end) for begin, end in map(str.split, lines)]
    with grpc.insecure_channel(address) as channel:
        lengths = compare(channel, pairs, OUTPUT_LENGTH, lengths_of_columns, lengths_of_rows)
        few = pairs[:LADDER_PAIRS]
        ladders = compare(channel, few, OUTPUT_ALL_LADDERS, ladders_of_columns, ladders_of_rows)
    print(json.dumps({"lengths": lengths, "ladders": ladders}))


if __name__ == "__main__":
    main(*sys.argv[1:])
