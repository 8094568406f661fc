"""Finding, counting and sampling posts."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import orjson

from stream_app.enriched import EnrichedPost
from stream_app.store.database import fetch_records
from stream_app.store.index import TIERS, aspect_expression, facet, first_key, search_expression
from stream_app.store.period import ALL_TIME, Period

_MATCHES = "SELECT rowid FROM search WHERE search MATCH ? AND rowid >= ? AND rowid < ?"
_PAGE = 1000


@dataclass(frozen=True)
class PostFilter:
    """`stance`, `sentiment` and `aspect` are toward `target`."""

    period: Period = ALL_TIME
    target: str | None = None
    stance: str | None = None
    sentiment: str | None = None
    aspect: str | None = None
    lang: str | None = None
    source: str | None = None
    text: str | None = None  # a fingerprint: the copies of one text
    distinct: bool = False  # one post of each text
    q: str | None = None
    categories: Mapping[str, Sequence[str]] | None = None

    def expression(self) -> str:
        parts = [facet(name, value) for name in ("target", "lang", "source", "text") if (value := getattr(self, name))]
        if self.target:
            parts += [
                facet(name, self.target, label) for name in ("stance", "sentiment") if (label := getattr(self, name))
            ]
            if self.aspect:
                parts.append(aspect_expression(self.target, self.aspect, (self.categories or {}).get(self.aspect)))
        if self.distinct:
            parts.append(facet("distinct"))
        if self.q and not self.q.isspace():
            parts.append(search_expression(self.q))
        return " AND ".join(parts) or facet("post")


def newest(
    db: sqlite3.Connection, wanted: PostFilter, limit: int, before: int | None = None
) -> dict[int, EnrichedPost]:
    """By key, the newest first. For the next page, pass the last key as `before`."""
    low, high = map(first_key, wanted.period)
    rows = db.execute(
        f"SELECT key, record FROM posts WHERE key IN ({_MATCHES} ORDER BY rowid DESC LIMIT ?) ORDER BY key DESC",
        (wanted.expression(), low, high if before is None else min(high, before), limit),
    )
    return {key: orjson.loads(record) for key, record in rows}


def every(db: sqlite3.Connection, wanted: PostFilter) -> Iterator[EnrichedPost]:
    """A page at a time, so that a slow reader holds neither memory nor a snapshot of the store."""
    before = None
    while page := newest(db, wanted, _PAGE, before):
        yield from page.values()
        before = min(page)


def count(db: sqlite3.Connection, expression: str, period: Period, at_most: int = -1) -> int:
    bounds = map(first_key, period)
    return db.execute(f"SELECT count(*) FROM ({_MATCHES} LIMIT ?)", (expression, *bounds, at_most)).fetchone()[0]


def sample(db: sqlite3.Connection, target: str, period: Period, size: int) -> list[EnrichedPost]:
    """A fair draw of the distinct texts in a supported language. A larger draw begins with the smaller one."""
    bounds = list(map(first_key, period))
    keys: list[int] = []
    for tier in range(TIERS, -1, -1):
        found = db.execute(
            f"SELECT json_group_array(rowid) FROM ({_MATCHES})", (facet("tier", target, str(tier)), *bounds)
        )
        keys += orjson.loads(found.fetchone()[0])
        if len(keys) >= size:
            break
    return fetch_records(
        db,
        "SELECT record FROM posts WHERE key IN (SELECT value FROM json_each(?)) ORDER BY fingerprint % ? LIMIT ?",
        (orjson.dumps(keys).decode(), 1 << TIERS, size),
    )
