"""Forgetting old rows, a bounded number with each write.

Age counts from when a row was stored, so a file from years ago is kept as long as today's posts, and a store that is
only being read loses nothing. Labels never expire.
"""

import sqlite3

from stream_app.config.page import StoreSettings
from stream_app.store import post_rows

_ROWS_PER_WRITE = 2000


def expire_posts(db: sqlite3.Connection, settings: StoreSettings, now: int, added: int) -> None:
    limit = added + _ROWS_PER_WRITE
    expired = db.execute("SELECT key FROM posts WHERE stored < ? LIMIT ?", (_cutoff(settings, now), limit))
    post_rows.remove(db, [key for (key,) in expired])


def expire_results(db: sqlite3.Connection, settings: StoreSettings, now: int, added: int) -> None:
    changes = db.total_changes
    for table in ("aggregates", "alerts", "deleted"):
        db.execute(
            f"DELETE FROM {table} WHERE rowid IN (SELECT rowid FROM {table} WHERE stored < ? LIMIT ?)",
            (_cutoff(settings, now), added + _ROWS_PER_WRITE),
        )
    if db.total_changes > changes:
        db.execute(
            "DELETE FROM windows WHERE NOT EXISTS"
            " (SELECT 1 FROM aggregates WHERE target = windows.target AND length = windows.length)"
        )
        db.execute("DELETE FROM targets WHERE posts = 0 AND name NOT IN (SELECT target FROM windows)")


def _cutoff(settings: StoreSettings, now: int) -> float:
    return now - settings.retention_days * 86400
