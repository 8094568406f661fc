"""A page served on a free loopback port, and plain requests to it."""

from contextlib import closing, contextmanager
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlencode

import orjson

from stream_app.config import Settings
from stream_app.page import serve_page
from stream_app.store import STORE_FILE, Store
from tests.store.records import fill


class Client:
    def __init__(self, url, store=None):
        self.url, self.store = url, store

    def request(self, method, path, body=None, headers=()):
        sent = {"Content-Type": "application/json"} if body is not None else {}
        with closing(HTTPConnection(self.url.removeprefix("http://"), timeout=60)) as connection:
            connection.request(method, path, None if body is None else orjson.dumps(body), sent | dict(headers))
            response = connection.getresponse()
            return SimpleNamespace(status=response.status, headers=response.headers, body=response.read())

    def get(self, name, **parameters):
        response = self.request("GET", f"/api/{name}?{urlencode(parameters)}")
        assert response.status == 200, response.body
        return orjson.loads(response.body)


@contextmanager
def served(folder, posts=(), metrics=None, **page):
    settings = Settings(page={"port": 0, **page})
    with Store(folder / STORE_FILE, settings.store) as store:
        fill(store, posts)
        with serve_page(folder / STORE_FILE, settings, metrics=metrics) as server:
            yield Client(server.url, store)
