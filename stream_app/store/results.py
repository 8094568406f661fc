"""Reading targets, aggregates and alerts."""

import sqlite3
from collections.abc import Iterator
from typing import Any

import orjson

from stream_app.aggregate import Aggregate
from stream_app.config.monitoring import seconds, step_seconds
from stream_app.detect import Alert
from stream_app.store.database import fetch_records
from stream_app.store.period import Period

_MAX_STRAYS = 1000
_PROBES = 24
_ENOUGH_SHARE = 0.75  # of the points


def targets(db: sqlite3.Connection) -> dict[str, int]:
    """The number of stored posts of each target, the busiest first."""
    return dict(db.execute("SELECT name, posts FROM targets ORDER BY posts DESC, name"))


def windows(db: sqlite3.Connection) -> list[str]:
    """The window lengths that there are aggregates for, the shortest first."""
    return [name for (name,) in db.execute("SELECT min(name) FROM windows GROUP BY length ORDER BY length")]


def revision(db: sqlite3.Connection) -> int:
    """Grows with every write of the pipeline."""
    return db.execute("SELECT number FROM revision").fetchone()[0]


def extent(db: sqlite3.Connection) -> Period | None:
    """The time that the aggregates cover, leaving out a few stray dates long before the rest."""
    first, last, rows = db.execute(
        """SELECT (SELECT min(end) FROM aggregates),
                  max((SELECT max(end) FROM aggregates a WHERE a.target = w.target AND a.length = w.length)),
                  (SELECT max(rowid) FROM aggregates) - (SELECT min(rowid) FROM aggregates)
           FROM windows w WHERE length = (SELECT min(length) FROM windows)"""
    ).fetchone()
    if last is None:
        return None
    past_strays = "SELECT coalesce((SELECT end FROM aggregates ORDER BY end LIMIT 1 OFFSET ?), ?)"
    (busy,) = db.execute(past_strays, (min(rows // 20, _MAX_STRAYS), first)).fetchone()
    start = busy if 0 < 4 * (last - busy) < last - first else first
    return Period(start - step_seconds(windows(db)[0]), last)


def fitting_window(db: sqlite3.Connection, target: str, period: Period) -> str | None:
    """The longest window that still shows change within the period, or a longer one if that has too few voices."""
    names = windows(db)
    short = [name for name in names if 6 * seconds(name) <= period.until - period.since] or names[:1]
    for name in names[len(short) - 1 :]:
        heard = [value["enough"] for value in series(db, target, name, period, _PROBES).values() if value["posts"]]
        if heard and sum(heard) >= _ENOUGH_SHARE * len(heard):
            return name
    return short[-1] if short else None


def series(db: sqlite3.Connection, target: str, window: str, period: Period, points: int) -> dict[int, Aggregate]:
    """The window's value at about `points` even times. A time with no record has the value of the one before."""
    length, step = seconds(window), step_seconds(window)
    (newest,) = db.execute(
        "SELECT max(end) FROM aggregates WHERE target = ? AND length = ?", (target, length)
    ).fetchone()
    if newest is None or newest <= period.since:
        return {}
    last = min(newest, _round_up(period.until, step))
    stride = _round_up(max(1, (period.until - period.since) // points), step)
    ends = [*range(_round_up(period.since + 1, stride), last, stride), last]
    values = fetch_records(
        db,
        """SELECT '[' || value || ',' || record || ']' AS record
           FROM json_each(?) JOIN aggregates ON aggregates.rowid = (
               SELECT rowid FROM aggregates WHERE target = ? AND length = ? AND end <= value ORDER BY end DESC LIMIT 1
           ) ORDER BY value""",
        (orjson.dumps(ends).decode(), target, length),
    )
    return dict(values)


def aggregates(db: sqlite3.Connection, target: str | None, window: str | None, period: Period) -> Iterator[Aggregate]:
    """Every record whose window ends in the period."""
    rows = db.execute(
        "SELECT record FROM aggregates WHERE end > :since AND end <= :until"
        " AND (:target IS NULL OR target = :target) AND (:length IS NULL OR length = :length)"
        " ORDER BY target, length, end",
        {**period._asdict(), "target": target, "length": window and seconds(window)},
    )
    return (orjson.loads(record) for (record,) in rows)


def alerts(
    db: sqlite3.Connection,
    target: str | None,
    period: Period,
    limit: int,
    *,
    kind: str | None = None,
    direction: str | None = None,
    examples: bool = True,
) -> list[Alert]:
    """The alerts that touch the period, the newest first."""
    rows = db.execute(
        "SELECT id, record FROM alerts WHERE detected >= :since AND started < :until"
        f" {'' if target is None else 'AND target = :target'}"  # left out if not needed, so that its index is used
        " AND (:kind IS NULL OR :kind IN (json_extract(record, '$.kind'), json_extract(record, '$.also[0].kind')))"
        " AND (:direction IS NULL OR json_extract(record, '$.direction') = :direction)"
        " ORDER BY detected DESC LIMIT :limit",
        {**period._asdict(), "target": target, "kind": kind, "direction": direction, "limit": limit},
    )
    return [_with_examples(db, *row) if examples else orjson.loads(row[1]) for row in rows.fetchall()]


def alert(db: sqlite3.Connection, alert_id: str) -> Alert | None:
    row = db.execute("SELECT id, record FROM alerts WHERE id = ?", (alert_id,)).fetchone()
    return row and _with_examples(db, *row)


def _with_examples(db: sqlite3.Connection, alert_id: str, record: str) -> Any:
    examples = db.execute("SELECT record FROM examples WHERE alert = ? ORDER BY rowid", (alert_id,))
    return {**orjson.loads(record), "examples": [orjson.loads(example) for (example,) in examples]}


def _round_up(time: int, step: int) -> int:
    return -(-time // step) * step
