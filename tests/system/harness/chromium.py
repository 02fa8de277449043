"""Headless Chromium, and a site on loopback for it to visit."""

import os
import queue
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

QUIET = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
QUIET += ["--disable-background-networking", "--disable-component-update"]


def chromium(profile):
    """The command, up to its own flags and its URL."""
    # Chromium will not start as root with its sandbox on.
    sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
    return ["chromium", *QUIET, *sandbox, f"--user-data-dir={profile}"]


class Site(ThreadingHTTPServer):
    """Serves one page while its `with` block lasts, and keeps what the page posts back."""

    def __init__(self, page):
        super().__init__(("127.0.0.1", 0), Handler)
        self.page, self.posts = page, queue.Queue()
        self.origin = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("content-type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(self.server.page.read_bytes())

    def do_POST(self):
        self.server.posts.put(self.rfile.read(int(self.headers["content-length"])))
        self.send_response(204)
        self.end_headers()
