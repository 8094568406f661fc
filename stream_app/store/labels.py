"""The analyst's labels, and the two queues that ask for them.

Only labels from the random queue can measure the model: the others are on posts picked for being hard or wrong.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from stream_app.adapt.labels import LabelRow
from stream_app.aggregate.mention import fingerprint
from stream_app.enriched import STANCES, EnrichedPost
from stream_app.store import label_copies, posts
from stream_app.store.database import transaction
from stream_app.store.period import ALL_TIME

Queue = Literal["random", "uncertain"]
Origin = Literal[Queue, "correction"]

_UNCERTAIN_POOL = 1500


def put(db: sqlite3.Connection, source: str, post_id: str, target: str, stance: str, origin: Origin) -> bool:
    """False if no such post is about the target. A label that was drawn at random stays so when it is corrected."""
    return bool(
        db.execute(
            """INSERT INTO labels
               SELECT source, id, :target, fingerprint, json_extract(record, '$.text'), :stance, :origin FROM posts
               WHERE source = :source AND id = :id AND :target IN
                   (SELECT json_extract(value, '$.target') FROM json_each(record, '$.targets'))
               ON CONFLICT DO UPDATE SET fingerprint = excluded.fingerprint, text = excluded.text,
                   stance = excluded.stance, origin = iif(origin = 'random', origin, excluded.origin)""",
            {"source": source, "id": post_id, "target": target, "stance": stance, "origin": origin},
        ).rowcount
    )


def withdraw(db: sqlite3.Connection, source: str, post_id: str, target: str) -> None:
    with transaction(db):
        _remove(db, "source = ? AND id = ? AND target = ?", [(source, post_id, target)])


def remove_of_posts(db: sqlite3.Connection, names: Iterable[tuple[str, str]]) -> None:
    """Posts are (source, id)."""
    _remove(db, "source = ? AND id = ?", names)


def of_post(db: sqlite3.Connection, post: EnrichedPost) -> dict[str, str]:
    """The stance given, by target."""
    return dict(
        db.execute("SELECT target, stance FROM labels WHERE source = ? AND id = ?", (post["source"], post["id"]))
    )


def counts(db: sqlite3.Connection, target: str) -> dict[str, int]:
    """By origin."""
    found = db.execute("SELECT origin, count(*) FROM labels WHERE target = ? GROUP BY origin", (target,))
    return {"random": 0, "uncertain": 0, "correction": 0, **dict(found)}


def every(db: sqlite3.Connection) -> Iterator[dict[str, Any]]:
    """Rows as `stancewatch adapt` reads them."""
    rows = db.execute("SELECT source, id, text, target, stance, origin FROM labels ORDER BY rowid")
    for source, post_id, text, target, stance, origin in rows:
        sampled = origin == "random"
        yield {"source": source, "id": post_id, "text": text, "target": target, "stance": stance, "sampled": sampled}


def for_learning(db: sqlite3.Connection) -> list[LabelRow]:
    return [LabelRow(*(label[field] for field in LabelRow._fields)) for label in every(db)]


def queue(db: sqlite3.Connection, target: str, kind: Queue, size: int) -> list[EnrichedPost]:
    """The next posts to label.

    The random queue passes over only its own labels. Passing over the others too would leave the hard posts out of
    the sample, and the model would look better than it is.
    """
    rows = db.execute(
        "SELECT fingerprint FROM labels WHERE target = ? AND (origin = 'random' OR ?)", (target, kind != "random")
    )
    done = {text_hash for (text_hash,) in rows}
    drawn = posts.sample(db, target, ALL_TIME, len(done) + (size if kind == "random" else _UNCERTAIN_POOL))
    if kind == "uncertain":
        drawn.sort(key=lambda post: _margin(post, target))
    return [post for post in drawn[: len(done) + size] if fingerprint(post["text"]) not in done][:size]


def _remove(db: sqlite3.Connection, condition: str, keys: Iterable[tuple[str, ...]]) -> None:
    query = f"DELETE FROM labels WHERE {condition} RETURNING text, target"
    label_copies.erase(db, {label for key in keys for label in db.execute(query, key)})


def _margin(post: EnrichedPost, target: str) -> float:
    stance: Any = next(score["stance"] for score in post["targets"] if score["target"] == target)
    _, second, best = sorted(stance[label] for label in STANCES)
    return best - second
