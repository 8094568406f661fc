"""Plain input: a flat record with a text, which is kept exactly as it is."""

from datetime import UTC, datetime, tzinfo
from typing import Any

from stream_app.config.query import MAX_TERM_CHARS
from stream_app.parse.columns import fields_of, find_columns, missing_column
from stream_app.parse.fields import BadRecord, Reading, Record, at, is_blank, label, make_post, shown
from stream_app.parse.limits import MAX_ASPECTS
from stream_app.parse.markup import RETWEET
from stream_app.parse.origin import Origin
from stream_app.parse.times import BEIJING, parse_time
from stream_app.records import Span

SOURCE = "plain"

_AUTHOR_KEYS = ("screen_name", "username", "handle", "nick_name", "name", "id", "_id")
_ENVELOPE_KEYS = ("statuses", "posts", "tweets", "data", "results", "items", "records", "rows", "comments", "tweet")


def read(record: Record, origin: Origin) -> Reading:
    fields = fields_of(record, origin.settings.columns)
    if isinstance(fields.get("text", {}), dict):  # absent, or `{"tweet": {...}}`
        for key in _ENVELOPE_KEYS:
            if isinstance(inside := record.get(key), list | dict) and (inside or "id" not in fields):
                return inside if isinstance(inside, list) else [inside]
    text = text_of(fields, record, origin)
    if not text or text.isspace():
        raise BadRecord("the text is empty")
    has_chinese_header = not find_columns(tuple(record), origin.settings.columns)["text"].isascii()
    return make_post(
        origin,
        SOURCE,
        id=fields.get("id"),
        text=text,
        created_at=time_of(fields, origin, BEIJING if has_chinese_header else UTC),
        author=author_of(fields.get("author")),
        lang=fields.get("lang"),
        repost=str(fields.get("repost")).strip().lower() in ("true", "1", "yes") or RETWEET.match(text) is not None,
        target=target_of(fields),
        aspects=aspects_of(fields, len(text)),
    )


def text_of(fields: dict[str, Any], record: Record, origin: Origin) -> str:
    # Left to a default, these would change the counts with no sign of it.
    if missing := missing_column(fields, origin.settings.columns, ("text", "id", "created_at")):
        raise BadRecord(f"the record has {missing}")
    if "text" not in fields:
        raise BadRecord(f"no text among the keys {shown(list(record))}: name its key with --text-column")
    text = fields["text"]
    if not isinstance(text, str):
        raise BadRecord(f"the text should be a string, not {shown(text)}")
    return text


def time_of(fields: dict[str, Any], origin: Origin, zone: tzinfo) -> datetime | None:
    value, clock = fields.get("created_at"), fields.get("clock")
    if clock and ":" in str(clock) and not is_blank(value) and ":" not in str(value):
        value = clock if str(value) in str(clock) else f"{value} {clock}"
    return parse_time(value, origin, zone)


def author_of(author: Any) -> Any:
    return next(filter(None, (at(author, key) for key in _AUTHOR_KEYS)), None) if isinstance(author, dict) else author


def target_of(fields: dict[str, Any]) -> str | None:
    target = label(fields.get("target"), "target")
    if target and len(target) > MAX_TERM_CHARS:
        raise BadRecord(f"the target is over the limit of {MAX_TERM_CHARS} characters")
    return target


def aspects_of(fields: dict[str, Any], text_length: int) -> list[Span] | None:
    given = fields.get("aspects")
    if given is None or isinstance(given, str):  # a table's column of that name holds no offsets
        return None
    if not isinstance(given, list) or len(given) > MAX_ASPECTS:
        raise BadRecord(f'aspects should be a list of at most {MAX_ASPECTS:,} {{"start", "end"}} objects')
    spans = [(at(aspect, "start"), at(aspect, "end")) for aspect in given]
    for index, (start, end) in enumerate(spans):
        if not (type(start) is int and type(end) is int and 0 <= start < end <= text_length):
            raise BadRecord(f"aspects[{index}] should have whole numbers 0 <= start < end <= {text_length}")
    return [Span(start=start, end=end) for start, end in spans]
