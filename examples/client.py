"""Registers a word list, then prints every shortest ladder for each pair of words on stdin.

    pip install grpcio grpcio-tools
    python -m grpc_tools.protoc -I proto --python_out=examples --grpc_python_out=examples \\
        proto/rungs/v1/*.proto
    echo cold warm | python examples/client.py 127.0.0.1:50051 words.txt
"""

import argparse
import sys
import time
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import grpc
from rungs.v1.dictionary_pb2 import RegisterDictionaryRequest
from rungs.v1.dictionary_pb2_grpc import DictionaryServiceStub
from rungs.v1.ladder_pb2 import Outcome
from rungs.v1.solver_pb2 import OUTPUT_ALL_LADDERS, PackedQueries, SolveRequest, SolveResponse
from rungs.v1.solver_pb2_grpc import SolverServiceStub

# Keeps a request well under 4 MiB, however long its words are.
BATCH_SIZE = 5_000
MAX_LADDERS = 100_000
JOB_SECONDS = 600
PAUSE_SECONDS = 0.5

Pair = tuple[str, str]


class Answer(NamedTuple):
    outcome: str
    ladder_count: int
    # Each ladder has a space between its words.
    ladders: list[str]


def register(channel: grpc.Channel, words: list[str], deadline: float) -> str:
    """Returns the dictionary's id, which means the same words on every replica."""
    parts = (
        RegisterDictionaryRequest(
            words=words[start : start + BATCH_SIZE], last=start + BATCH_SIZE >= len(words)
        )
        for start in range(0, len(words), BATCH_SIZE)
    )
    stub = DictionaryServiceStub(channel)
    return stub.RegisterDictionary(parts, timeout=deadline - time.monotonic()).dictionary.id


def columns_of(pairs: list[Pair]) -> PackedQueries:
    begins, ends = zip(*pairs, strict=True)
    return PackedQueries(begins="\n".join(begins), ends="\n".join(ends))


def rows_of(responses: Iterable[SolveResponse]) -> Iterator[Answer]:
    """Turns columns into one answer for each query, and joins an answer that continues."""
    ladders: list[str] = []
    for response in responses:
        columns = response.packed_answers
        lines = iter(columns.text.split("\n"))
        for at, line_count in enumerate(columns.line_counts):
            ladders += islice(lines, line_count)
            if not (columns.continues and at == len(columns.line_counts) - 1):
                yield Answer(Outcome.Name(columns.outcomes[at]), columns.ladder_counts[at], ladders)
                ladders = []


def solve(
    channel: grpc.Channel, dictionary: str, queries: list[Pair], deadline: float
) -> Iterator[Answer]:
    """Yields one whole answer for each query, in order."""
    batches = (
        SolveRequest(
            dictionary=dictionary,
            packed_queries=columns_of(queries[start : start + BATCH_SIZE]),
            output=OUTPUT_ALL_LADDERS,
            max_ladders=MAX_LADDERS,
        )
        for start in range(0, len(queries), BATCH_SIZE)
    )
    # grpcio sends the batches from a thread of its own, while this one reads.
    return rows_of(SolverServiceStub(channel).Solve(batches, timeout=deadline - time.monotonic()))


def can_resume(error: grpc.RpcError) -> bool:
    """A cut stream gets one of several codes, but never the details that rungs gives an error."""
    has_details = any(item.key == "grpc-status-details-bin" for item in error.trailing_metadata())
    is_cut = error.code().name in {"CANCELLED", "INTERNAL", "UNKNOWN"} and not has_details
    return is_cut or error.code() == grpc.StatusCode.UNAVAILABLE


def run_job(channel: grpc.Channel, words: list[str], queries: list[Pair]) -> None:
    deadline = time.monotonic() + JOB_SECONDS
    dictionary = ""
    answered = 0
    while answered < len(queries):
        try:
            dictionary = dictionary or register(channel, words, deadline)
            # An answer depends only on the id and the query, so a new call can carry on.
            for outcome, count, ladders in solve(channel, dictionary, queries[answered:], deadline):
                print(*queries[answered], outcome, count, *ladders, sep="\t")
                answered += 1
        except grpc.RpcError as error:
            if not can_resume(error) or time.monotonic() > deadline:
                sys.exit(f"{error.code().name}: {error.details()}")
            print(f"resuming after {answered} answers: {error.details()}", file=sys.stderr)
            time.sleep(PAUSE_SECONDS)


def main() -> None:
    parser = argparse.ArgumentParser(description="Solves the pairs of words on standard input.")
    parser.add_argument("address", help="the server's HOST:PORT")
    parser.add_argument("words", type=Path, help="a file with one word on each line")
    arguments = parser.parse_args()
    words = arguments.words.read_text(encoding="utf-8").split()
    queries = [(begin, end) for begin, end in map(str.split, sys.stdin)]
    with grpc.insecure_channel(arguments.address) as channel:
        run_job(channel, words, queries)


if __name__ == "__main__":
    main()
