"""A MinIO server with one bucket."""

import signal
from contextlib import contextmanager

from .process import Process, free_port, http_get
from .server import Server

USER, PASSWORD = "rungs", "loopback-only"


class Minio(Process):
    def __init__(self, folder):
        self.folder = folder
        self.address = f"127.0.0.1:{free_port()}"
        # The bucket is made as deploy/compose.yaml makes it.
        (folder / "minio/rungs").mkdir(parents=True)
        command = ["minio", "server", "--address", self.address, folder / "minio"]
        env = {
            "MINIO_ROOT_USER": USER,
            "MINIO_ROOT_PASSWORD": PASSWORD,
            "MINIO_BROWSER": "off",
            "MINIO_UPDATE": "off",
            "HOME": str(folder),
        }
        super().__init__(command, folder / "minio.log", env)

    def is_ready(self):
        return http_get(self.address, "/minio/health/cluster") is not None

    def replica(self, *flags):
        # Without static keys, the S3 client would ask a cloud's metadata address for some.
        env = {
            "AWS_ACCESS_KEY_ID": USER,
            "AWS_SECRET_ACCESS_KEY": PASSWORD,
            "AWS_ENDPOINT": f"http://{self.address}",
            "AWS_REGION": "us-east-1",
            "AWS_ALLOW_HTTP": "true",
        }
        return Server(self.folder, *flags, store="s3://rungs/dictionaries", env=env)

    @contextmanager
    def paused(self):
        """Accepts connections and answers nothing, which is worse than refusing them."""
        self.child.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.child.send_signal(signal.SIGCONT)
