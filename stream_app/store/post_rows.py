"""Writing and removing posts, with the index and counts that go with them. The caller holds a transaction."""

import sqlite3
from collections import Counter
from collections.abc import Iterable

import orjson

from stream_app.aggregate.mention import fingerprint
from stream_app.enriched import EnrichedPost
from stream_app.store.index import entry, facet, first_key
from stream_app.store.period import epoch


def insert(db: sqlite3.Connection, posts: Iterable[EnrichedPost], now: int) -> int:
    """Returns how many were written. A stored post is replaced only by a different record: an edit or a new score."""
    fresh = [post for post in _last_of_each(posts) if _make_room(db, post)]
    rows, entries = [], []
    next_keys: dict[int, int] = {}
    for post in fresh:
        time, text_hash = epoch(post["created_at"]), fingerprint(post["text"])
        key = next_keys.get(time) or _free_key(db, time)
        next_keys[time] = key + 1
        copies = [_count_copy(db, text_hash, score["target"], time) for score in post["targets"]]
        rows.append((key, post["source"], post["id"], now, text_hash, orjson.dumps(post).decode()))
        entries.append((key, entry(post, text_hash, first_copy=1 in copies)))
    db.executemany("INSERT INTO posts VALUES (?, ?, ?, ?, ?, ?)", rows)
    # In key order: FTS5 writes out a segment whenever a row id is lower than the one before.
    db.executemany("INSERT INTO search (rowid, terms) VALUES (?, ?)", sorted(entries))
    db.executemany(
        "INSERT INTO targets VALUES (?, ?) ON CONFLICT DO UPDATE SET posts = posts + excluded.posts",
        Counter(score["target"] for post in fresh for score in post["targets"]).items(),
    )
    return len(fresh)


def remove(db: sqlite3.Connection, keys: Iterable[int]) -> None:
    for key in sorted(keys):
        text_hash, record = db.execute("SELECT fingerprint, record FROM posts WHERE key = ?", (key,)).fetchone()
        db.execute("DELETE FROM posts WHERE key = ?", (key,))
        db.execute("DELETE FROM search WHERE rowid = ?", (key,))
        for score in orjson.loads(record)["targets"]:
            text = text_hash, score["target"]
            db.execute("UPDATE texts SET copies = copies - 1 WHERE fingerprint = ? AND target = ?", text)
            db.execute("DELETE FROM texts WHERE fingerprint = ? AND target = ? AND copies = 0", text)
            db.execute("UPDATE targets SET posts = posts - 1 WHERE name = ?", (score["target"],))


def with_reposts(db: sqlite3.Connection, source: str, post_id: str) -> dict[str, int]:
    """The keys, by id, of a post and of the reposts that carry its text."""
    row = db.execute("SELECT key, fingerprint, record FROM posts WHERE source = ? AND id = ?", (source, post_id))
    if (found := row.fetchone()) is None:
        return {}
    key, text_hash, record = found
    original = orjson.loads(record)
    keys = {post_id: key}
    if not original["repost"]:
        copies = "SELECT key, record FROM search JOIN posts ON key = search.rowid WHERE search MATCH ?"
        for key, record in db.execute(copies, (f"{facet('text', str(text_hash))} {facet('source', source)}",)):
            copy = orjson.loads(record)
            if copy["repost"] and copy["text"] == original["text"]:
                keys[copy["id"]] = key
    return keys


def is_deleted(db: sqlite3.Connection, source: str, post_id: str) -> bool:
    return bool(db.execute("SELECT 1 FROM deleted WHERE source = ? AND id = ?", (source, post_id)).fetchone())


def _last_of_each(posts: Iterable[EnrichedPost]) -> Iterable[EnrichedPost]:
    latest: dict[tuple[str, str], EnrichedPost] = {}
    for post in posts:
        name = post["source"], post["id"]
        latest[name] = _merged(latest[name], post) if name in latest else post.copy()
    return latest.values()


def _make_room(db: sqlite3.Connection, post: EnrichedPost) -> bool:
    """Whether the post is to be written. If it replaces an earlier record, that is folded into it and removed."""
    name = post["source"], post["id"]
    found = db.execute("SELECT key, record FROM posts WHERE source = ? AND id = ?", name).fetchone()
    if found is None:
        return not is_deleted(db, *name)
    key, record = found
    post.update(_merged(orjson.loads(record), post))
    if orjson.dumps(post).decode() == record:
        return False
    remove(db, [key])
    return True


def _merged(earlier: EnrichedPost, later: EnrichedPost) -> EnrichedPost:
    """A backfill scores a post toward the new target only: the scores toward the others still hold."""
    kept = earlier["targets"] if earlier["text"] == later["text"] else []
    scores = {score["target"]: score for score in (*kept, *later["targets"])}
    return {**later, "targets": list(scores.values())}


def _free_key(db: sqlite3.Connection, time: int) -> int:
    low, high = first_key(time), first_key(time + 1)
    (last,) = db.execute("SELECT max(key) FROM posts WHERE key >= ? AND key < ?", (low, high)).fetchone()
    return low if last is None else last + 1


def _count_copy(db: sqlite3.Connection, text_hash: int, target: str, time: int) -> int:
    return db.execute(
        "INSERT INTO texts VALUES (?, ?, 1, ?, ?) ON CONFLICT DO UPDATE SET copies = copies + 1,"
        " first = min(first, excluded.first), last = max(last, excluded.last) RETURNING copies",
        (text_hash, target, time, time),
    ).fetchone()[0]
