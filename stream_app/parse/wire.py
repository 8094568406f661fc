"""Parsed posts and notices as Kafka messages."""

from typing import Any, get_args, get_type_hints

import orjson

from stream_app.parse.fields import BadRecord, Reading, Record, at, deletion, label, make_post, shown, text_at
from stream_app.parse.origin import Origin
from stream_app.parse.plain import aspects_of, target_of
from stream_app.parse.times import parse_time
from stream_app.records import Notice, Post

VERSION = 1

_NOTICE_KINDS = get_args(get_type_hints(Notice)["kind"])


def encode_post(post: Post) -> bytes:
    return b'{"stancewatch":%d,"post":%b}' % (VERSION, post.model_dump_json(exclude_defaults=True).encode())


def encode_notice(notice: Notice) -> bytes:
    return orjson.dumps({"stancewatch": VERSION, "notice": notice})


def recognises(record: Record) -> bool:
    return "stancewatch" in record and ("post" in record or "notice" in record or "text" not in record)


def read(record: Record, origin: Origin) -> Reading:
    if record["stancewatch"] != VERSION:
        raise BadRecord(f"message version {shown(record['stancewatch'])} is not {VERSION}: upgrade Stancewatch")
    return _notice(record["notice"]) if "notice" in record else _post(record.get("post"), origin)


def _notice(fields: Any) -> Notice:
    kind, source = at(fields, "kind"), label(at(fields, "source"), "source")
    if kind not in _NOTICE_KINDS or source is None:
        raise BadRecord(f"not a notice: {shown(fields)}")
    return deletion(source, fields.get("post_id")) if kind == "delete" else Notice(kind, source)


def _post(fields: Any, origin: Origin) -> Post:
    # Anyone may write to a topic, so these posts pass the same checks as any other.
    text = text_at(fields, "text")
    source, lang = label(at(fields, "source"), "source"), label(at(fields, "lang"), "language")
    if text is None or source is None or lang is None:
        raise BadRecord("the message should hold a post with a source, a lang and a text")
    post = make_post(
        origin,
        source,
        id=fields.get("id"),
        text=text,
        created_at=parse_time(fields.get("created_at"), origin),
        author=fields.get("author"),
        lang="zxx",  # no guess: the language was settled when the post was first parsed
        repost=fields.get("repost") is True,
        quoted=text_at(fields, "quoted"),
        target=target_of(fields),
        aspects=aspects_of(fields, len(text)),
    )
    post.lang = lang
    return post
