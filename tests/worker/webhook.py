"""A receiver of notifications on loopback."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def webhook():
    """Gives a `notify:` block, and the list that the notified alerts' ids are added to."""
    ids = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            ids.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["id"])
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {"receivers": {"test": {"url": f"http://127.0.0.1:{server.server_port}/"}}}, ids
        server.shutdown()
