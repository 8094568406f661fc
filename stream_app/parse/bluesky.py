"""Bluesky Jetstream events, v1 and v2."""

from stream_app.parse.fields import BadRecord, Reading, Record, at, deletion, make_post, text_at
from stream_app.parse.origin import Origin
from stream_app.parse.times import parse_time
from stream_app.records import Notice

SOURCE = "bluesky"
POSTS = "app.bsky.feed.post"


def recognises(record: Record) -> bool:
    return ("did" in record and ("time_us" in record or "seq" in record)) or record.get("$type") in ("message", "error")


def read(record: Record, origin: Origin) -> Reading:
    event = record.get("payload", record)
    commit = at(event, "commit") or event
    operation = at(commit, "operation")
    # An update is an edit, which must not count twice; a repost event carries no text.
    if at(commit, "collection") != POSTS or operation not in ("create", "delete"):
        return Notice("other", SOURCE)
    author, key = text_at(event, "did"), text_at(commit, "rkey")
    if not author or not key:
        raise BadRecord("the bluesky post has no did or no rkey")
    uri = f"at://{author}/{POSTS}/{key}"
    if operation == "delete":
        return deletion(SOURCE, uri)
    return make_post(
        origin,
        SOURCE,
        id=uri,
        text=text_at(commit, "record", "text"),
        # The server's time: `createdAt` is whatever the client claims.
        created_at=parse_time(at(event, "time_us") or at(event, "time"), origin),
        author=author,
        lang=at(commit, "record", "langs"),
    )
