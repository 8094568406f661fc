from datetime import UTC, datetime
from functools import cache

from stream_app.config.targets import Target
from stream_app.enrich import Enricher, Model
from stream_app.enrich.local import LocalBackend
from stream_app.match import Matcher
from stream_app.records import Post


@cache
def shipped_backend():
    return LocalBackend(Model.load())


def item(text, *names, **fields):
    fields = {"id": "1", "source": "plain", "lang": "und", "created_at": datetime(2026, 1, 1, tzinfo=UTC), **fields}
    post = Post(text=text, **fields)
    return post, Matcher([Target(name=name) for name in names]).match(post)


def enrich(*items, **options):
    return Enricher(Model.load()).enrich(items, shipped_backend(), **options)


def stances(text, *names):
    return {target["target"]: target["stance"]["label"] for target in enrich(item(text, *names))[0]["targets"]}
