"""A local HTTP receiver that records what it is sent."""

import json
import queue
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    path: str
    headers: dict
    body: dict


@dataclass
class Webhook:
    url: str = ""
    status: object = lambda request: 200  # may block
    reply: bytes = b"ok"
    accepted: queue.Queue = field(default_factory=queue.Queue)

    def next(self, timeout=10):
        """The next request that was answered with 200."""
        return self.accepted.get(timeout=timeout)


@contextmanager
def running_webhook():
    webhook = Webhook()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = Request(
                self.path, dict(self.headers), json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            )
            status = webhook.status(request)
            if status == 200:
                webhook.accepted.put(request)
            with suppress(ConnectionError):  # the sender need not wait for the reply
                self.send_response(status)
                self.send_header("Location", "/moved")
                self.end_headers()
                self.wfile.write(webhook.reply)

        def do_GET(self):  # where a followed redirect would seem to succeed
            self.send_response(200)
            self.end_headers()

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        webhook.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield webhook
        finally:
            server.shutdown()
