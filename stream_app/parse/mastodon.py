"""Mastodon statuses and streaming frames."""

import re
from typing import Any

from stream_app.parse.fields import Reading, Record, at, deletion, make_post, text_at
from stream_app.parse.json_text import load_json
from stream_app.parse.markup import html_to_text
from stream_app.parse.origin import Origin
from stream_app.parse.times import parse_time
from stream_app.records import Notice

SOURCE = "mastodon"

_QUOTE_LINK = re.compile(r'<p class="quote-inline">.{0,1000}?</p>')  # for clients that cannot show the quoted post


def recognises(record: Record) -> bool:
    if "event" in record and ("payload" in record or "stream" in record) and "text" not in record:
        return True
    return "content" in record and isinstance(record.get("account"), dict)


def read(record: Record, origin: Origin) -> Reading:
    if "content" not in record:
        return _read_frame(record)
    original = record["reblog"] if isinstance(record.get("reblog"), dict) else record
    return make_post(
        origin,
        SOURCE,
        id=record.get("id"),
        text=_text(original),
        created_at=parse_time(record.get("created_at"), origin),
        author=at(record, "account", "acct") or at(record, "account", "username"),
        lang=original.get("language"),
        repost=original is not record,
        quoted=_text(at(original, "quote", "quoted_status")),
    )


def _read_frame(frame: Record) -> Reading:
    event, payload = frame.get("event"), frame.get("payload")
    if event == "delete":
        return deletion(SOURCE, payload)
    if event in ("update", "status.update"):  # an edit keeps its id and its time
        return [load_json(payload) if isinstance(payload, str) else payload]
    return Notice("other", SOURCE)


def _text(status: Any) -> str | None:
    content = text_at(status, "content")
    if content is None:
        return None
    text, warning = html_to_text(_QUOTE_LINK.sub("", content)), text_at(status, "spoiler_text")
    return f"{warning}\n\n{text}" if warning else text
