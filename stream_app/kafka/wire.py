"""The records of the public topics. Values are JSON, and a header carries the version of the format."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import orjson

from stream_app.enriched import EnrichedPost
from stream_app.errors import StancewatchError
from stream_app.kafka.topics import Topics
from stream_app.records import Rejected

if TYPE_CHECKING:
    from stream_app.aggregate import Aggregate
    from stream_app.detect import Alert

FORMAT = 1
HEADERS = [("stancewatch-format", str(FORMAT).encode())]
MAX_RECORD_BYTES = 1_000_000  # under the broker's default limit


class Record(NamedTuple):
    topic: str
    key: bytes | None
    value: bytes | None
    partition: int | None = None  # by key

    @property
    def fits(self) -> bool:
        return len(self.key or b"") + len(self.value or b"") <= MAX_RECORD_BYTES


def check_format(headers: Sequence[tuple[str, bytes]], topic: str) -> None:
    found = dict(headers).get(HEADERS[0][0]) or b""
    if found.isdigit() and int(found) > FORMAT:
        raise StancewatchError(f"topic {topic} holds format {int(found)} and this version reads {FORMAT}: upgrade")


def post_key(source: str, post_id: str) -> bytes:
    return f"{source}:{post_id}".encode()


def split_post_key(key: bytes) -> tuple[str, str]:
    source, _, post_id = key.decode().partition(":")
    return source, post_id


def enriched_record(topics: Topics, post: EnrichedPost) -> Record:
    return Record(topics.enriched, post_key(post["source"], post["id"]), orjson.dumps(post))


def delete_record(topics: Topics, source: str, post_id: str) -> Record:
    return Record(topics.enriched, post_key(source, post_id), None)


def aggregate_record(topics: Topics, aggregate: "Aggregate") -> Record:
    key = orjson.dumps([aggregate["target"], aggregate["window"], aggregate["end"]])
    return Record(topics.aggregates, key, orjson.dumps(aggregate))


def alert_record(topics: Topics, alert: "Alert") -> Record:
    return Record(topics.alerts, alert["id"].encode(), orjson.dumps(alert))


def rejected_record(topics: Topics, rejected: Rejected) -> Record:
    record = Record(topics.rejected, None, orjson.dumps(rejected))
    if record.fits:
        return record
    kept = MAX_RECORD_BYTES // 10  # an escaped character takes up to six bytes
    cut = replace(rejected, reason=f"{rejected.reason[:1000]} (original cut short)", original=rejected.original[:kept])
    return record._replace(value=orjson.dumps(cut))
