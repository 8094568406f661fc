"""Reading the fields of a record whose shape cannot be trusted, and making a post of them."""

import re
import reprlib
from datetime import datetime
from typing import Any

import xxhash

from stream_app.parse.language import language_of
from stream_app.parse.limits import MAX_LABEL_CHARS, MAX_TEXT_CHARS
from stream_app.parse.origin import Origin
from stream_app.records import Notice, Post, Span

Record = dict[str, Any]
Reading = Post | Notice | list[Any]  # a list holds the records inside an envelope, each to be read alone

_SURROGATE = re.compile(r"[\ud800-\udfff]")
_ROUNDED_ID = re.compile(r"\d(?:[.,]\d+[Ee]\+?|[Ee]\+)\d\d")  # 1.47E+18
_NO_VALUE = frozenset(("", "NA", "N/A", "#N/A", "n/a", "NaN", "nan", "NaT", "NULL", "null", "None", "\\N", "-"))


class BadRecord(ValueError):
    """The message is the reason for the rejection."""


def at(record: Any, *path: str) -> Any:
    """The value at a path of keys, or None."""
    for key in path:
        record = record.get(key) if isinstance(record, dict) else None
    return record


def list_at(record: Any, *path: str) -> list[Any]:
    value = at(record, *path)
    return value if isinstance(value, list) else []


def text_at(record: Any, *path: str) -> str | None:
    value = at(record, *path)
    return value if isinstance(value, str) else None


def is_blank(value: Any) -> bool:
    """Whether it is one of the ways in which exports write a missing value."""
    return value.strip() in _NO_VALUE if isinstance(value, str) else value is None or value != value


def label(value: Any, what: str) -> str | None:
    """An id or a name as text."""
    if is_blank(value):
        return None
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise BadRecord(f"the {what} should be text or a number, not {shown(value)}")
    text = number_text(value) if isinstance(value, float) else str(value).strip()
    if text.endswith(".0") and text[:-2].isdecimal():  # pandas turns a column of numbers with a gap into floats
        text = text[:-2]
    if len(text) > MAX_LABEL_CHARS:
        raise BadRecord(f"the {what} is over the limit of {MAX_LABEL_CHARS:,} characters")
    return whole_characters(text)


def number_text(number: float) -> str:
    """A number of more than 15 digits has lost its last ones, and is written so that it shows."""
    if abs(number) >= 1e15:
        return f"{number:.14E}"
    return str(int(number) if number.is_integer() else number)


def shown(value: Any) -> str:
    """A value for a message: short, with control characters escaped."""
    return repr(value[:60]) if isinstance(value, str) else reprlib.repr(value)


def whole_characters(text: str) -> str:
    """Replace the lone surrogates that a cut emoji leaves. Offsets hold."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def deletion(source: str, post_id: Any) -> Notice:
    if (deleted := label(post_id, "id")) is None:
        raise BadRecord("a delete notice names no post")
    return Notice("delete", source, deleted)


def make_post(
    origin: Origin,
    source: str,
    *,
    id: Any,
    text: str | None,
    created_at: datetime | None,
    author: Any = None,
    lang: Any = None,
    repost: bool = False,
    quoted: str | None = None,
    target: str | None = None,
    aspects: list[Span] | None = None,
) -> Post:
    if text is None:
        raise BadRecord(f"the {source} post has no text")
    if len(text) > MAX_TEXT_CHARS or (quoted and len(quoted) > MAX_TEXT_CHARS):
        raise BadRecord(f"the text is over the limit of {MAX_TEXT_CHARS:,} characters")
    text, post_id, name = whole_characters(text), label(id, "id"), label(author, "author")
    if post_id is None or _ROUNDED_ID.fullmatch(post_id):
        post_id = fingerprint(origin.position, created_at, name, target, text)
    return Post(
        id=post_id,
        source=source,
        lang=language_of(text, lang),
        created_at=created_at or origin.received_at,
        author=name,
        repost=repost,
        text=text,
        quoted=whole_characters(quoted) if quoted else None,
        target=target,
        aspects=aspects,
    )


def fingerprint(*parts: object) -> str:
    return xxhash.xxh3_128_hexdigest("\0".join(map(str, parts)).encode(errors="surrogatepass"))[:20]
