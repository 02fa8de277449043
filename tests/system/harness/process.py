"""Child processes, and waiting for them."""

import os
import random
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import urlopen

# A developer's own server or cloud account must never receive a check's calls.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("RUNGS_", "AWS_", "MINIO_", "KUBE"))
}

# Below the range that the kernel hands out, so that no connection takes a port while its
# server is being restarted.
_ports = iter(random.sample(range(20_000, 32_000), 12_000))


def free_port():
    for port in _ports:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise AssertionError("no port is free")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def http_get(address, path):
    """The body of a successful response, or None."""
    try:
        with urlopen(f"http://{address}{path}", timeout=30) as response:
            return response.read().decode()
    except OSError:
        return None


def wait_until(condition, seconds=120):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"{condition} was not met in {seconds} s"
        time.sleep(0.01)
    return value


def run(*command, env=None, **options):
    """Returns the output of a command that must succeed."""
    result = attempt(*command, env=env, **options)
    assert result.returncode == 0, f"{command} exited {result.returncode}:\n{result.stderr}"
    return result.stdout


def attempt(*command, env=None, **options):
    return subprocess.run(
        [str(part) for part in command],
        env=ENVIRONMENT | (env or {}),
        capture_output=True,
        encoding="utf-8",
        check=False,
        **options,
    )


class Process:
    """A background program that logs to a file, and is killed when its `with` block ends."""

    def __init__(self, command, log_path: Path, env=None, **options):
        self.command = [str(part) for part in command]
        self.log_path = log_path
        self.options = {"env": ENVIRONMENT | (env or {}), "stdin": subprocess.DEVNULL} | options

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        # pytest shows this only when the check has failed.
        print(f"--- {self.log_path}\n{self.log()[-3000:]}")

    def start(self):
        with self.log_path.open("w") as log:
            self.child = subprocess.Popen(
                self.command, **{"stdout": log, "stderr": log} | self.options
            )
        try:
            wait_until(lambda: self.is_ready() or self.child.poll() is not None)
            assert self.is_ready(), f"{self.command} exited:\n{self.log()}"
        except BaseException:
            self.kill()
            raise

    def is_ready(self):
        return True

    def kill(self):
        self.child.kill()
        self.child.wait()

    def log(self):
        return self.log_path.read_text(errors="replace")
