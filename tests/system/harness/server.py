"""A `rungs serve` process, and a stock grpcio client of it."""

import re

import grpc
from rungs.v1 import dictionary_pb2, dictionary_pb2_grpc, ladder_pb2, solver_pb2, solver_pb2_grpc

from . import BINARY
from .process import Process, free_port, http_get

CALL_SECONDS = 120


class Server(Process):
    """Keeps its addresses and its store when it is started again."""

    def __init__(self, folder, *flags, store=None, env=None, binary=BINARY):
        port, self.metrics_port = free_port(), free_port()
        self.address = f"127.0.0.1:{port}"
        self.url = f"http://{self.address}"
        self.metrics_address = f"127.0.0.1:{self.metrics_port}"
        self.http_address = f"127.0.0.1:{free_port()}"
        env = {"RUNGS_HTTP_LISTEN": self.http_address} | (env or {})
        command = [binary, "serve", "--store", store or folder / "store", *flags]
        command += ["--listen", self.address, "--metrics-listen", self.metrics_address]
        super().__init__(command, folder / f"rungs-{port}.log", env, cwd=folder)

    def start(self):
        super().start()
        # A connection of its own, free of the back-off that the last process's death began.
        self.channel = grpc.insecure_channel(self.address, [("grpc.use_local_subchannel_pool", 1)])
        self.dictionaries = dictionary_pb2_grpc.DictionaryServiceStub(self.channel)
        self.solver = solver_pb2_grpc.SolverServiceStub(self.channel)

    def is_ready(self):
        return "listening" in self.log()

    def metrics(self):
        return http_get(self.metrics_address, "/metrics")

    def metric(self, prefix):
        """The sum of the series that start so."""
        values = re.findall(rf"^{re.escape(prefix)}\S* (\S+)$", self.metrics(), re.MULTILINE)
        return sum(map(float, values))

    def register(self, words, name="", replace=False):
        parts = upload(words, name, replace)
        return self.dictionaries.RegisterDictionary(parts, timeout=CALL_SECONDS).dictionary

    def describe(self, dictionary):
        request = dictionary_pb2.GetDictionaryRequest(dictionary=dictionary)
        return self.dictionaries.GetDictionary(request, timeout=CALL_SECONDS)

    def export(self, dictionary):
        request = dictionary_pb2.ExportDictionaryRequest(dictionary=dictionary)
        parts = self.dictionaries.ExportDictionary(request, timeout=CALL_SECONDS)
        return [word for part in parts for word in part.words]

    def delete(self, dictionary):
        request = dictionary_pb2.DeleteDictionaryRequest(dictionary=dictionary)
        self.dictionaries.DeleteDictionary(request, timeout=CALL_SECONDS)

    def solve(self, dictionary, pairs, **fields):
        return self.solver.SolveOnce(batch(dictionary, pairs, **fields), timeout=CALL_SECONDS)


def upload(words, name="", replace=False, part_size=10_000):
    for start in range(0, len(words), part_size):
        yield dictionary_pb2.RegisterDictionaryRequest(
            name=name,
            replace=replace,
            words=words[start : start + part_size],
            last=start + part_size >= len(words),
        )


def batch(dictionary, pairs, **fields):
    queries = [ladder_pb2.Query(begin=begin, end=end) for begin, end in pairs]
    return solver_pb2.SolveRequest(dictionary=dictionary, queries=queries, **fields)


def status_of(call, *arguments):
    try:
        call(*arguments)
    except grpc.RpcError as error:
        return error.code()
    return grpc.StatusCode.OK
