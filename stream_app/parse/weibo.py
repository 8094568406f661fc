"""Weibo statuses, from the open API, m.weibo.cn and weibo.com."""

import re
from typing import Any

from stream_app.parse.fields import BadRecord, Reading, Record, at, deletion, list_at, make_post, text_at
from stream_app.parse.markup import html_to_text
from stream_app.parse.origin import Origin
from stream_app.parse.times import BEIJING, parse_time
from stream_app.parse.weibo_text import is_withdrawn, split_words
from stream_app.records import Notice

SOURCE = "weibo"

_STATUS_KEYS = frozenset(("mid", "idstr", "mblogid", "bid"))
_CARD_KEYS = frozenset(("card_type", "card_group", "mblog", "cards"))
_HTML = re.compile(r"<(?:a |span|img |br ?/?>)")


def recognises(record: Record) -> bool:
    if "text" in record or "text_raw" in record:
        has_status_shape = isinstance(record.get("user"), dict) or "retweeted_status" in record or "idstr" in record
        is_status = has_status_shape or ("user" in record and record["user"] is None) or "text_raw" in record
        return is_status and not _STATUS_KEYS.isdisjoint(record)
    data = record.get("data")
    return not _CARD_KEYS.isdisjoint(record) or (isinstance(data, dict) and ("cards" in data or "list" in data))


def read(record: Record, origin: Origin) -> Reading:
    if "text" not in record and "text_raw" not in record:
        return _inside(record) or Notice("other", SOURCE)
    post_id, body = record.get("idstr") or record.get("id") or record.get("mid"), _text(record)
    if body is None:
        raise BadRecord("the weibo post has no text")
    if _is_gone(record):
        return deletion(SOURCE, post_id)
    original = record.get("retweeted_status")
    words = split_words(body, None if _is_gone(original) else _text(original))
    return make_post(
        origin,
        SOURCE,
        id=post_id,
        text=words.text,
        created_at=parse_time(record.get("created_at"), origin, BEIJING),
        author=at(record, "user", "screen_name") or at(record, "user", "idstr") or at(record, "user", "id"),
        repost=words.repost,
        quoted=words.quoted,
    )


def _inside(record: Record) -> list[Any]:
    own = [record["mblog"]] if record.get("mblog") else []
    page = record.get("data", record)
    return own + list_at(record, "card_group") + list_at(page, "cards") + list_at(page, "list")


def _is_gone(status: Any) -> bool:
    return not at(status, "user") and (bool(at(status, "deleted")) or is_withdrawn(_text(status)))


def _text(status: Any) -> str | None:
    long_text = text_at(status, "longText", "longTextContent")
    if not long_text and (raw := text_at(status, "text_raw")):
        return raw
    text = long_text or text_at(status, "text")
    # The open API's text is plain, and may hold a "<"; the web sites' is HTML.
    is_html = text and (_HTML.search(text) or (not long_text and ("bid" in status or "mblogid" in status)))
    return html_to_text(text) if text and is_html else text
