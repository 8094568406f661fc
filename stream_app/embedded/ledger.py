"""What a run has written, and where: so that nothing is written twice, and a deleted post's text can be erased."""

from collections.abc import Iterable, Iterator

import orjson
from xxhash import xxh3_128_digest

from stream_app.aggregate import Aggregate
from stream_app.detect import Alert
from stream_app.embedded.checkpoint import AGGREGATES, ALERTS, LINE_FILES, POSTS, REJECTED, Checkpoint
from stream_app.embedded.journal import Journal, json_lines
from stream_app.enriched import EnrichedPost
from stream_app.monitor import Mention, mentions_of
from stream_app.records import Rejected

_SCHEMA = """
CREATE TABLE IF NOT EXISTS mentions (source TEXT, id TEXT, target TEXT, time REAL, repost_of INTEGER, mention BLOB);
CREATE INDEX IF NOT EXISTS reposts ON mentions (source, repost_of) WHERE repost_of IS NOT NULL;
CREATE UNIQUE INDEX IF NOT EXISTS mentions_by_post ON mentions (source, id, target);
CREATE TABLE IF NOT EXISTS texts (  -- the lines that hold a post's text
    source TEXT, id TEXT, file TEXT, offset INTEGER, length INTEGER, PRIMARY KEY (source, id, file, offset)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS deletes (source TEXT, id TEXT, PRIMARY KEY (source, id)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS deleted_originals (source TEXT, fingerprint INTEGER, PRIMARY KEY (source, fingerprint));
CREATE TABLE IF NOT EXISTS written (file TEXT, key, PRIMARY KEY (file, key)) WITHOUT ROWID;  -- alerts and rejects
CREATE TABLE IF NOT EXISTS last_aggregates (target TEXT, window TEXT, line BLOB, PRIMARY KEY (target, window));
"""


class Ledger:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint, self._db = checkpoint, checkpoint.db
        self._db.executescript(_SCHEMA)
        self._journal = Journal(self._db, checkpoint.folder, LINE_FILES)

    def commit(self) -> None:
        """Make all changes since the last commit at once, in the checkpoint and then in the files."""
        if self._db.in_transaction:
            self._checkpoint.save_state()
            self._journal.commit()

    def has_counted(self, source: str, post_id: str, target: str) -> bool:
        return self._exists("mentions WHERE source = ? AND id = ? AND target = ?", source, post_id, target)

    def add_posts(self, posts: Iterable[EnrichedPost]) -> tuple[list[EnrichedPost], list[Mention]]:
        """Returns the posts written and the mentions to count. A deleted post is counted, without its text."""
        written, counted = [], []
        for post in posts:
            key = post["source"], post["id"]
            post["targets"] = [score for score in post["targets"] if not self.has_counted(*key, score["target"])]
            if not (mentions := mentions_of(post)):
                continue
            if self._is_deleted(*key) or self._is_repost_of_deleted(mentions[0]):
                mentions = self._keep_without_text(mentions)
            else:
                self._keep(mentions)
                written.append(post)
            counted += mentions
        lines = [json_lines([post]) for post in written]
        offset = self._journal.append(POSTS, b"".join(lines))
        for post, line in zip(written, lines, strict=True):
            self._note_text(post["source"], post["id"], POSTS, offset, len(line))
            offset += len(line)
        return written, counted

    def add_aggregates(self, aggregates: Iterable[Aggregate]) -> None:
        """A record that only repeats the one before it, as after a restart, is left out."""
        lines = []
        for aggregate in aggregates:
            line = json_lines([aggregate])
            if self._db.execute(
                "INSERT INTO last_aggregates VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET line = ?3 WHERE line != ?3",
                (aggregate["target"], aggregate["window"], line),
            ).rowcount:
                lines.append(line)
        self._journal.append(AGGREGATES, b"".join(lines))

    def add_alerts(self, alerts: Iterable[Alert]) -> list[Alert]:
        """Returns those that are new."""
        new = [self._without_deleted(alert) for alert in alerts if self._is_first(ALERTS, alert["id"])]
        for alert in new:
            line = json_lines([alert])
            offset = self._journal.append(ALERTS, line)
            for example in alert["examples"]:
                self._note_text(example["source"], example["id"], ALERTS, offset, len(line))
        return new

    def add_rejected(self, records: Iterable[Rejected]) -> None:
        lines = (json_lines([record]) for record in records)
        self._journal.append(
            REJECTED, b"".join(line for line in lines if self._is_first(REJECTED, xxh3_128_digest(line)))
        )

    def delete(self, source: str, post_id: str) -> list[Mention]:
        """Erase the text of a post and of its reposts, now and should they come later. Returns their mentions."""
        self._db.execute("INSERT OR IGNORE INTO deletes VALUES (?, ?)", (source, post_id))
        mentions = self._mentions("source = ? AND id = ?", source, post_id)
        if mentions and not mentions[0].repost:
            mentions += self._mentions("source = ? AND repost_of = ?", source, mentions[0].fingerprint)
        mentions = self._keep_without_text(mentions)
        for erased in {mention.id for mention in mentions}:
            self._erase_lines(source, erased)
        return mentions

    def trim_posts(self) -> None:
        """Drop the padding of erased lines at the end of the file, where no later line absorbs it."""
        (end,) = self._db.execute("SELECT max(offset + length) FROM texts WHERE file = ?", (POSTS,)).fetchone()
        self._journal.cut(POSTS, end or 0)

    def clear_results(self) -> None:
        """Drop the aggregates and alerts, ahead of a recount."""
        self._db.execute("DELETE FROM last_aggregates")
        self._db.execute("DELETE FROM written WHERE file = ?", (ALERTS,))
        self._db.execute("DELETE FROM texts WHERE file = ?", (ALERTS,))
        self._journal.cut(AGGREGATES, 0)
        self._journal.cut(ALERTS, 0)

    def mentions_by_time(self, batch_size: int) -> Iterator[list[Mention]]:
        rows = self._db.execute("SELECT mention FROM mentions ORDER BY time, id")
        while batch := rows.fetchmany(batch_size):
            yield [Mention.loads(data) for (data,) in batch]

    def posts_by_target(self) -> dict[str, int]:
        return dict(self._db.execute("SELECT target, count(*) FROM mentions GROUP BY target"))

    def _mentions(self, condition: str, *values: object) -> list[Mention]:
        rows = self._db.execute(f"SELECT mention FROM mentions WHERE {condition}", values)
        return [Mention.loads(data) for (data,) in rows]

    def _keep(self, mentions: list[Mention]) -> None:
        rows = [(m.source, m.id, m.target, m.time, m.fingerprint if m.repost else None, m.dumps()) for m in mentions]
        self._db.executemany("REPLACE INTO mentions VALUES (?, ?, ?, ?, ?, ?)", rows)

    def _keep_without_text(self, mentions: list[Mention]) -> list[Mention]:
        mentions = [mention.without_text() for mention in mentions]
        self._keep(mentions)
        originals = [(mention.source, mention.fingerprint) for mention in mentions if not mention.repost]
        self._db.executemany("INSERT OR IGNORE INTO deleted_originals VALUES (?, ?)", originals)
        self._db.executemany("INSERT OR IGNORE INTO deletes VALUES (?, ?)", [(m.source, m.id) for m in mentions])
        return mentions

    def _erase_lines(self, *key: str) -> None:
        """Lines change in place, padded with spaces, which JSON allows. A post's line loses its line end too."""
        places = self._db.execute("SELECT file, offset, length FROM texts WHERE source = ? AND id = ?", key).fetchall()
        for file, offset, length in places:
            kept = (
                [self._without_deleted(orjson.loads(self._journal.read(file, offset, length)))]
                if file == ALERTS
                else []
            )
            self._journal.overwrite(file, offset, json_lines(kept).rjust(length))
        self._db.execute("DELETE FROM texts WHERE source = ? AND id = ?", key)

    def _note_text(self, source: str, post_id: str, file: str, offset: int, length: int) -> None:
        self._db.execute("REPLACE INTO texts VALUES (?, ?, ?, ?, ?)", (source, post_id, file, offset, length))

    def _is_first(self, file: str, key: str | bytes) -> bool:
        return bool(self._db.execute("INSERT OR IGNORE INTO written VALUES (?, ?)", (file, key)).rowcount)

    def _is_deleted(self, source: str, post_id: str) -> bool:
        return self._exists("deletes WHERE source = ? AND id = ?", source, post_id)

    def _is_repost_of_deleted(self, mention: Mention) -> bool:
        rows = "deleted_originals WHERE source = ? AND fingerprint = ?"
        return mention.repost and self._exists(rows, mention.source, mention.fingerprint)

    def _exists(self, rows: str, *values: object) -> bool:
        return self._db.execute(f"SELECT 1 FROM {rows}", values).fetchone() is not None

    def _without_deleted(self, alert: Alert) -> Alert:
        return alert | {"examples": [e for e in alert["examples"] if not self._is_deleted(e["source"], e["id"])]}
