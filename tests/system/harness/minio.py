"""A MinIO server with one bucket."""

import json
import re
import signal
from contextlib import contextmanager
from urllib.parse import urlencode

from .process import Process, free_port, http_get, run
from .server import Server

USER, PASSWORD = "rungs", "loopback-only"
STORE = "s3://rungs/dictionaries"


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

    def settings(self):
        # Without static keys, the S3 client would ask a cloud's metadata address for some.
        return {
            "AWS_ACCESS_KEY_ID": USER,
            "AWS_SECRET_ACCESS_KEY": PASSWORD,
            "AWS_ENDPOINT": f"http://{self.address}",
            "AWS_REGION": "us-east-1",
            "AWS_ALLOW_HTTP": "true",
        }

    def replica(self, *flags, settings=None):
        return Server(self.folder, *flags, store=STORE, env=self.settings() | (settings or {}))

    def request(self, path, *options, service="s3"):
        """The body of the reply to a request that the root user signs."""
        signing = ["--aws-sigv4", f"aws:amz:us-east-1:{service}", "--user", f"{USER}:{PASSWORD}"]
        url = f"http://{self.address}{path}"
        return run("curl", "-sS", "--noproxy", "*", "--fail-with-body", *signing, *options, url)

    def keys_limited_to(self, policy):
        """Settings with temporary keys that may do only what an IAM policy allows."""
        form = {"Action": "AssumeRole", "Version": "2011-06-15", "Policy": json.dumps(policy)}
        reply = self.request("/", "--data", urlencode(form), service="sts")
        tags = {
            "AWS_ACCESS_KEY_ID": "AccessKeyId",
            "AWS_SECRET_ACCESS_KEY": "SecretAccessKey",
            "AWS_SESSION_TOKEN": "SessionToken",
        }
        return {name: re.search(f"<{tag}>(.*?)<", reply)[1] for name, tag in tags.items()}

    @contextmanager
    def paused(self):
        """Accepts connections and answers nothing, which is worse than refusing them."""
        self.child.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.child.send_signal(signal.SIGCONT)
