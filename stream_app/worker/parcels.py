"""The records of the mentions topic, which take mentions from any worker to the one that owns their target.

A parcel is a line of JSON with its news, then a line for each mention.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TypedDict

import orjson

from stream_app.aggregate.mention import Mention, digest
from stream_app.config.kafka import KafkaSettings
from stream_app.kafka.topics import Topics
from stream_app.kafka.wire import MAX_RECORD_BYTES, Record

_DELETES_AT_ONCE = 100  # an id may be 1,000 characters long


class News(TypedDict, total=False):
    """What holds once the mentions sent before it are counted."""

    progress: list[tuple[str, int, int, list[float]]]  # topic, partition, offset, times
    deletes: list[tuple[str, str]]  # source, id
    restarts: list[str]  # targets whose windows a backfill is about to rebuild
    holds: dict[str, float | None]  # target: the time that its backfill has reached, or None at its end


def owner_of(target: str, partitions: int) -> int:
    return digest(target) % partitions


def pack(settings: KafkaSettings, mentions: Iterable[Mention], news: News) -> Iterator[Record]:
    """Each mention goes to its target's partition, and then the news to every partition."""
    topic, deletes = Topics(settings).mentions, news.get("deletes", [])
    lines = defaultdict(list)
    for mention in mentions:
        lines[owner_of(mention.target, settings.partitions)].append(mention.dumps())
    heads: list[dict] = [
        {"deletes": deletes[start : start + _DELETES_AT_ONCE]} for start in range(0, len(deletes), _DELETES_AT_ONCE)
    ]
    heads.append({key: value for key, value in news.items() if key != "deletes"})
    for partition in range(settings.partitions):
        for group in _groups(lines[partition]):
            yield Record(topic, None, b"\n".join([b"{}", *group]), partition)
        for head in heads:
            yield Record(topic, None, orjson.dumps(head), partition)


def unpack(parcel: bytes) -> tuple[list[Mention], News]:
    head, *lines = parcel.split(b"\n")
    return [Mention.loads(line) for line in lines], orjson.loads(head)


def _groups(lines: list[bytes]) -> Iterator[list[bytes]]:
    start = size = 0
    for index, line in enumerate(lines):
        if size + len(line) > MAX_RECORD_BYTES // 2 and index > start:
            yield lines[start:index]
            start, size = index, 0
        size += len(line) + 1
    if lines:
        yield lines[start:]
