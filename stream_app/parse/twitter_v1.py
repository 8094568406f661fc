"""Twitter API v1.1: tweets and the notices of its streams."""

from datetime import UTC, datetime, timedelta
from typing import Any

from stream_app.parse.fields import Reading, Record, at, deletion, label, make_post, text_at
from stream_app.parse.origin import Origin
from stream_app.parse.times import parse_time
from stream_app.records import Notice

SOURCE = "twitter"

_OTHER_NOTICES = ("scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning", "friends", "friends_str")
_NOTICES = frozenset(("delete", "limit", *_OTHER_NOTICES))
_ID_EPOCH = datetime(2010, 11, 4, 1, 42, 54, 657_000, UTC)  # an id's top bits count milliseconds from here
_LONGEST_EDIT_WINDOW = timedelta(days=1)


def recognises(record: Record) -> bool:
    if len(record) == 1:
        return any(key in _NOTICES and isinstance(value, dict | list) for key, value in record.items())
    is_tweet = "id_str" in record or "retweeted_status" in record or at(record.get("user"), "screen_name") is not None
    return is_tweet and ("text" in record or "full_text" in record)


def read(record: Record, origin: Origin) -> Reading:
    if len(record) == 1:
        if "delete" in record and (status := at(record, "delete", "status")):
            return deletion(SOURCE, _id(status))
        return Notice("limit" if "limit" in record else "other", SOURCE)
    original = record["retweeted_status"] if _text(record.get("retweeted_status")) is not None else record
    first_id = at(record, "edit_history", "initial_tweet_id")
    return make_post(
        origin,
        SOURCE,
        id=first_id or _id(record),
        text=_text(original),
        created_at=posting_time(record.get("created_at"), first_id or _id(record), bool(first_id), origin),
        author=at(record, "user", "screen_name") or _id(record.get("user")),
        lang=original.get("lang") or record.get("lang"),
        repost=original is not record,
        quoted=_text(original.get("quoted_status") or record.get("quoted_status")),
    )


def unescape(text: str | None) -> str | None:
    """Undo the API's escaping, which covers these three characters, once."""
    return text and text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def posting_time(stated: Any, post_id: Any, edited: bool, origin: Origin) -> datetime | None:
    """The stated time, else the one in the id. An edit takes the time of its first version, whose id it is given."""
    created_at, digits = parse_time(stated, origin), label(post_id, "id") or ""
    if (created_at and not edited) or not (digits.isdecimal() and 17 <= len(digits) <= 19):
        return created_at
    from_id = (_ID_EPOCH + timedelta(milliseconds=int(digits) >> 22)).replace(microsecond=0)
    if created_at is None:
        return min(from_id, origin.received_at)
    return from_id if timedelta() < created_at - from_id < _LONGEST_EDIT_WINDOW else created_at


def _id(record: Any) -> Any:
    return at(record, "id_str") or at(record, "id")


def _text(tweet: Any) -> str | None:
    return unescape(
        text_at(tweet, "extended_tweet", "full_text") or text_at(tweet, "full_text") or text_at(tweet, "text")
    )
