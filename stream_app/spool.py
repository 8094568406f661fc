"""Posts sorted by time on disk, so that input of any size and row order is handled oldest first in bounded memory."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing

from xxhash import xxh3_64_digest

from stream_app.errors import StancewatchError
from stream_app.records import Notice, Post, Rejected

# Ties are settled by the posts themselves, never by their arrival. Shorter ids first puts "9" before "10".
# Only posts that state no time, and so bear their reading time, keep their `place` in the input.
_ORDER = "time, place, length(id), id, digest"
_BATCH_BYTES = 1 << 19


class Spool:
    """A queue of posts, oldest first, in one table of a database whose owner commits."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db, self._opened_at = db, time.time()
        db.execute("CREATE TABLE IF NOT EXISTS spool (time REAL, place INTEGER, id TEXT, digest BLOB, post BLOB)")
        db.execute(f"CREATE UNIQUE INDEX IF NOT EXISTS spool_order ON spool ({_ORDER})")
        self._size: int = db.execute("SELECT count(*) FROM spool").fetchone()[0]

    def __len__(self) -> int:
        return self._size

    def add(self, post: Post) -> None:
        """Queue a post, unless its exact copy is waiting."""
        body = post.model_dump_json(exclude_defaults=True).encode()
        created_at = post.created_at.timestamp()
        place = self._size if self._opened_at <= created_at <= time.time() else 0
        row = (created_at, place, post.id, xxh3_64_digest(body), body)
        self._size += self._db.execute("INSERT OR IGNORE INTO spool VALUES (?, ?, ?, ?, ?)", row).rowcount

    def oldest(self, count: int, skip: Iterable[int] = ()) -> dict[int, Post]:
        """The first posts (fewer if long) by their keys, but for those in `skip`. They stay queued until removed."""
        skipped = ",".join(map(str, skip))
        query = f"SELECT rowid, post FROM spool WHERE rowid NOT IN ({skipped}) ORDER BY {_ORDER} LIMIT ?"
        posts, size = {}, 0
        for key, body in self._db.execute(query, (count,)):
            posts[key] = Post.model_validate_json(body)
            if (size := size + len(body)) >= _BATCH_BYTES:
                break
        return posts

    def oldest_time(self) -> float | None:
        return self._db.execute("SELECT min(time) FROM spool").fetchone()[0]

    def remove(self, keys: Iterable[int]) -> None:
        self._size -= self._db.executemany("DELETE FROM spool WHERE rowid = ?", ((key,) for key in keys)).rowcount


def in_time_order(items: Iterable[Post | Notice | Rejected]) -> Iterator[Post | Notice | Rejected]:
    """Reorder finite input: rejects and other notices as they come, then the posts by time, then the deletes."""
    try:
        with closing(sqlite3.connect("")) as db:  # a temporary file that SQLite removes itself
            spool = Spool(db)
            db.execute("CREATE TABLE deletes (source TEXT, id TEXT)")
            for item in items:
                if isinstance(item, Post):
                    spool.add(item)
                elif isinstance(item, Notice) and item.kind == "delete":
                    db.execute("INSERT INTO deletes VALUES (?, ?)", (item.source, item.post_id))
                else:
                    yield item
            while posts := spool.oldest(1000):
                yield from posts.values()
                spool.remove(posts)
            for source, post_id in db.execute("SELECT source, id FROM deletes"):
                yield Notice("delete", source, post_id)
    except sqlite3.OperationalError as error:
        raise StancewatchError(f"cannot sort the input by time ({error}): set TMPDIR to a folder with room") from None
