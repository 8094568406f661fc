"""The store as the pipeline sees it: it adds, deletes and, as time passes, forgets."""

import hmac
import secrets
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import orjson

from stream_app.aggregate import Aggregate
from stream_app.config.monitoring import seconds
from stream_app.config.page import StoreSettings
from stream_app.detect import Alert
from stream_app.enriched import EnrichedPost
from stream_app.store import labels, post_rows, retention
from stream_app.store.database import connect, explained, transaction
from stream_app.store.period import epoch

_CACHE_KIB = 65536


class Store:
    """Every method is idempotent, commits before it returns, and may be called from any thread."""

    def __init__(self, path: Path | None, settings: StoreSettings, clock: Callable[[], float] = time.time) -> None:
        self.db = connect(path)
        self.db.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
        self._path = path
        self._settings = settings
        self._clock = clock
        self._lock = threading.Lock()
        self._closed = False
        if settings.pseudonymise_authors and not self.recall("pseudonym_key"):
            self._start_pseudonyms()
        self._pseudonym_key = self.recall("pseudonym_key")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add_posts(self, posts: Iterable[EnrichedPost]) -> None:
        if key := self._pseudonym_key:
            posts = ({**post, "author": _pseudonym(key, post["source"], post["author"])} for post in posts)
        with self._writing() as now:
            if added := post_rows.insert(self.db, posts, now):
                retention.expire_posts(self.db, self._settings, now, added)

    def add_aggregates(self, aggregates: Sequence[Aggregate]) -> None:
        with self._writing() as now:
            windows = set()
            for aggregate in aggregates:
                target, length = aggregate["target"], seconds(aggregate["window"])
                windows.add((target, length, aggregate["window"]))
                self.db.execute(
                    "INSERT INTO aggregates VALUES (?, ?, ?, ?, ?)"
                    " ON CONFLICT DO UPDATE SET stored = excluded.stored, record = excluded.record",
                    (target, length, epoch(aggregate["end"]), now, orjson.dumps(aggregate).decode()),
                )
            self.db.executemany("INSERT OR IGNORE INTO windows VALUES (?, ?, ?)", windows)
            self.db.executemany("INSERT OR IGNORE INTO targets VALUES (?, 0)", (window[:1] for window in windows))
            if aggregates:
                retention.expire_results(self.db, self._settings, now, len(aggregates))

    def add_alerts(self, alerts: Iterable[Alert]) -> None:
        with self._writing() as now:
            for alert in alerts:
                times = epoch(alert["started_at"]), epoch(alert["detected_at"]), now
                record = orjson.dumps({**alert, "examples": []}).decode()
                self.db.execute("DELETE FROM alerts WHERE id = ?", (alert["id"],))
                self.db.execute(
                    "INSERT INTO alerts VALUES (?, ?, ?, ?, ?, ?)", (alert["id"], alert["target"], *times, record)
                )
                for example in alert["examples"]:
                    if not post_rows.is_deleted(self.db, example["source"], example["id"]):
                        row = alert["id"], example["source"], example["id"], orjson.dumps(example).decode()
                        self.db.execute("INSERT INTO examples VALUES (?, ?, ?, ?)", row)

    def delete_post(self, source: str, post_id: str) -> None:
        """Remove a post and its reposts from posts, alerts and labels, and keep them out from now on."""
        with self._writing() as now:
            keys = post_rows.with_reposts(self.db, source, post_id)
            post_rows.remove(self.db, keys.values())
            names = [(source, each) for each in {post_id, *keys}]
            self.db.executemany("DELETE FROM examples WHERE source = ? AND id = ?", names)
            labels.remove_of_posts(self.db, names)
            self.db.executemany("INSERT OR REPLACE INTO deleted VALUES (?, ?, ?)", [(*name, now) for name in names])
            if keys:
                self.db.execute("INSERT OR IGNORE INTO meta VALUES ('index_holds_deleted_words', 'true')")

    def clear(self) -> None:
        """Make way for a new run. Labels and deletes stay."""
        with self._writing():
            for table in ("posts", "search", "texts", "targets", "aggregates", "windows", "alerts"):
                self.db.execute(f"DELETE FROM {table}")
            self.db.execute("DELETE FROM meta WHERE name IN ('run_files', 'offsets')")

    def remember(self, name: str, value: Any) -> None:
        """Keep a small JSON value, such as how far the store has been filled."""
        with self._writing():
            self.db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (name, orjson.dumps(value)))

    def recall(self, name: str) -> Any:
        with self._lock, explained(self._path):
            row = self.db.execute("SELECT value FROM meta WHERE name = ?", (name,)).fetchone()
        return orjson.loads(row[0]) if row else None

    def close(self) -> None:
        if self._closed:
            return
        try:
            with self._writing():
                # FTS5 only marks a row as deleted: its words stay in the file until their segment is merged.
                if self.db.execute("DELETE FROM meta WHERE name = 'index_holds_deleted_words'").rowcount:
                    self.db.execute("INSERT INTO search (search) VALUES ('optimize')")
        finally:
            self._closed = True
            self.db.close()

    @contextmanager
    def _writing(self) -> Iterator[int]:
        with self._lock, explained(self._path), transaction(self.db):
            changes = self.db.total_changes
            yield int(self._clock())
            if self.db.total_changes > changes:
                self.db.execute("UPDATE revision SET number = number + 1")

    def _start_pseudonyms(self) -> None:
        """From now on this store holds no author's name, whatever the setting says later."""
        key = secrets.token_hex(16)
        self.db.create_function("pseudonym", 2, lambda source, author: _pseudonym(key, source, author))
        with self._writing():
            self.db.execute("INSERT INTO meta VALUES ('pseudonym_key', ?)", (orjson.dumps(key),))
            self.db.execute(
                "UPDATE posts SET record = json_set(record, '$.author',"
                " pseudonym(source, json_extract(record, '$.author')))"
            )


def _pseudonym(key: str, source: str, author: str | None) -> str | None:
    return author and "author-" + hmac.digest(key.encode(), f"{source}:{author}".encode(), "sha256")[:6].hex()
