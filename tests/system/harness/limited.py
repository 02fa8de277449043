"""A server with stated limits on memory, and what the kernel says that it uses."""

import os
import re
from contextlib import suppress
from pathlib import Path

import grpc

from .process import wait_until
from .server import Server

MIB = 1 << 20
BESIDE_THE_FLAGS = 200
# By the allocator, and as scratch, for the worker and its part of the threads that move bytes.
KEPT_FOR_A_WORKER = 4
DEFAULTS = (2048, 1024, 256)
# Its windows do not grow to hide an unread stream.
OWN_CONNECTION = [("grpc.use_local_subchannel_pool", 1), ("grpc.http2.bdp_probe", 0)]


class LimitedServer(Server):
    """Its limits are in MiB: for dictionaries, for indexes, and in flight."""

    def __init__(self, folder, limits, *flags, workers=2, **options):
        names = ["--dictionary-memory", "--index-memory", "--max-bytes-in-flight"]
        sizes = [f"{name}={size}MiB" for name, size in zip(names, limits, strict=True)]
        super().__init__(folder, f"--workers={workers}", *sizes, *flags, **options)
        self.workers = workers
        self.bound = sum(limits) + BESIDE_THE_FLAGS

    def set_workers(self, workers):
        """For its next start."""
        flags = [flag for flag in self.command if not flag.startswith("--workers")]
        self.command, self.workers = [*flags, f"--workers={workers}"], workers

    def resident(self, field="VmRSS"):
        status = Path(f"/proc/{self.child.pid}/status").read_text()
        return int(re.search(rf"{field}:\s*(\d+)", status)[1]) // 1024

    def cpu_seconds(self):
        fields = Path(f"/proc/{self.child.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def kept(self):
        """What it has a right to keep with no caller."""
        return (self.metric("rungs_dictionary_bytes") + self.metric("rungs_index_bytes")) / MIB

    def is_released(self):
        threads = KEPT_FOR_A_WORKER * (self.workers - 2)
        return self.resident() < self.kept() + BESIDE_THE_FLAGS / 2 + threads

    def connect(self):
        return grpc.insecure_channel(self.address, OWN_CONNECTION)

    def assert_bounded_and_released(self, title):
        wait_until(lambda: self.metric("rungs_calls_in_progress") == 0)
        wait_until(lambda: self.metric("rungs_in_flight_bytes") == 0)
        is_released = False
        # The figures are printed even if it fails.
        with suppress(AssertionError):
            is_released = wait_until(self.is_released, 20)
        peak = self.resident("VmHWM")
        print(f"\n{title}: peak {peak} of {self.bound} MiB, then {self.resident()}", end=" ")
        print(f"with {self.kept():.0f} in dictionaries and indexes")
        assert peak <= self.bound
        assert is_released
