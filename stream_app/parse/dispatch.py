"""Hand each record to the module of its platform, and set aside those that cannot be read."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from stream_app.config.inputs import InputSettings
from stream_app.parse import bluesky, mastodon, plain, twitter_v1, twitter_v2, weibo, weibo_crawlers, wire
from stream_app.parse.fields import BadRecord, Reading, shown, whole_characters
from stream_app.parse.json_text import load_json
from stream_app.parse.limits import KEPT_OF_OVERSIZED, MAX_NESTING, MAX_RECORD_CHARS, TOO_LARGE
from stream_app.parse.origin import Origin
from stream_app.records import Notice, Post, Rejected

Item = Post | Notice | Rejected

# Each has `recognises(record)` and `read(record, origin)`. The first to recognise a record reads it: Weibo's statuses
# also look like Twitter's. A record that none recognises is plain.
PLATFORMS = (wire, bluesky, mastodon, weibo, weibo_crawlers, twitter_v1, twitter_v2)
FLAT_PLATFORMS = (weibo_crawlers,)

UNDECODED = re.compile(r"[\udc80-\udcff]")  # a byte kept by errors="surrogateescape"


def parse_record(data: bytes, *, position: str, received_at: datetime, settings: InputSettings) -> list[Item]:
    """Read one message, which may hold many posts. Bad data is returned as `Rejected`, never raised."""
    text = data.decode(errors="surrogateescape").removeprefix("\ufeff")
    if not text or text.isspace():
        return [Notice("keep_alive", plain.SOURCE)]
    if rejected := unreadable(text, position, "the message is not UTF-8"):
        return [rejected]
    try:
        value = load_json(text)
    except BadRecord as error:
        return [reject(position, str(error), text)]
    return list(parse_value(value, text, Origin(position, received_at, settings)))


def parse_value(value: Any, original: str, origin: Origin, *, from_table: bool = False) -> Iterator[Item]:
    """Read a decoded record. The nth record inside an envelope has `#n` added to its position."""
    return _parse(value, original, origin, from_table, depth=0)


def unreadable(text: str, position: str, not_decoded: str) -> Rejected | None:
    """The rejection of a record that is too large, or holds bytes that are not of its encoding."""
    if len(text) > MAX_RECORD_CHARS:
        return reject(position, TOO_LARGE, text[:KEPT_OF_OVERSIZED])
    return reject(position, not_decoded, text) if not text.isascii() and UNDECODED.search(text) else None


def reject(position: str, reason: str, original: str) -> Rejected:
    original = UNDECODED.sub(lambda byte: f"\\x{ord(byte[0]) - 0xDC00:02x}", original.rstrip("\r\n"))
    return Rejected(whole_characters(position), whole_characters(reason), whole_characters(original))


def _parse(value: Any, original: str | None, origin: Origin, from_table: bool, depth: int) -> Iterator[Item]:
    try:
        if depth > MAX_NESTING:
            raise BadRecord(f"the record is nested over the limit of {MAX_NESTING} levels")
        reading = _read(value, origin, from_table)
    except BadRecord as error:
        yield reject(origin.position, str(error), original or json.dumps(value, ensure_ascii=False))
        return
    if not isinstance(reading, list):
        yield reading
    elif len(reading) == 1:
        yield from _parse(reading[0], original, origin, from_table, depth + 1)
    else:
        for number, inner in enumerate(reading, 1):
            yield from _parse(inner, None, origin.inside(number), from_table, depth + 1)


def _read(value: Any, origin: Origin, from_table: bool) -> Reading:
    if isinstance(value, list):
        return value
    if not isinstance(value, dict):
        raise BadRecord(f'a record should be an object such as {{"text": "..."}}, not {shown(value)}')
    is_flat = from_table or "target" in value or "aspects" in value  # no API has these keys
    for platform in FLAT_PLATFORMS if is_flat else PLATFORMS:
        if platform.recognises(value):
            return platform.read(value, origin)
    return plain.read(value, origin)
