"""Input records to matched posts. There is no I/O and no clock here."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from aiokafka import ConsumerRecord

from stream_app.config.inputs import InputSettings
from stream_app.match import Matcher
from stream_app.parse import Item, parse_record
from stream_app.records import Match, Notice, Post, Rejected
from stream_app.worker.watermark import Partition, witnesses


class Matched(NamedTuple):
    position: str
    post: Post
    matches: list[Match]


@dataclass
class Reading:
    items: list[Item] = field(default_factory=list)
    matched: list[Matched] = field(default_factory=list)
    unmatched: int = 0
    times: dict[Partition, list[tuple[float, float]]] = field(
        default_factory=dict
    )  # created and received, of all posts

    def witnesses(self, partition: Partition) -> list[float]:
        return witnesses(self.times.get(partition, ()))

    @property
    def rejected(self) -> list[Rejected]:
        return [item for item in self.items if isinstance(item, Rejected)]

    @property
    def deletes(self) -> list[tuple[str, str]]:
        notices = (item for item in self.items if isinstance(item, Notice) and item.kind == "delete")
        return [(notice.source, notice.post_id) for notice in notices if notice.post_id]


def read(records: Iterable[ConsumerRecord], matcher: Matcher, settings: InputSettings, now: float) -> Reading:
    reading = Reading()
    for record in records:
        partition, position = (record.topic, record.partition), f"{record.topic}:{record.partition}:{record.offset}"
        arrival = min(record.timestamp / 1000, now) if (record.timestamp or 0) > 0 else now
        received_at = datetime.fromtimestamp(arrival, UTC)
        for item in parse_record(record.value or b"", position=position, received_at=received_at, settings=settings):
            reading.items.append(item)
            if isinstance(item, Post):
                reading.times.setdefault(partition, []).append((item.created_at.timestamp(), arrival))
                if matches := matcher.match(item):
                    reading.matched.append(Matched(position, item, matches))
                else:
                    reading.unmatched += 1
    return reading
