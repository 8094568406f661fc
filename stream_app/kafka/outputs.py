"""Reading what the workers wrote."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import orjson
from kafka import KafkaConsumer, TopicPartition

from stream_app.config.kafka import KafkaSettings
from stream_app.enriched import EnrichedPost
from stream_app.kafka.clients import blocking_options, explained_errors
from stream_app.kafka.topics import Topics, ensure_topics
from stream_app.kafka.wire import check_format, split_post_key

if TYPE_CHECKING:
    from stream_app.aggregate import Aggregate
    from stream_app.detect import Alert


@dataclass
class Outputs:
    """Apply `deletes` after `posts`. Any record may come again after a worker's crash."""

    posts: list[EnrichedPost] = field(default_factory=list)
    deletes: list[tuple[str, str]] = field(default_factory=list)  # (source, id)
    aggregates: list["Aggregate"] = field(default_factory=list)
    alerts: list["Alert"] = field(default_factory=list)
    offsets: dict[str, int] = field(default_factory=dict)  # "topic:partition": where to resume, for those that moved


def read_outputs(settings: KafkaSettings, offsets: Mapping[str, int] | None = None) -> Iterator[Outputs]:
    """Follow the output topics for ever, from `offsets` or their start. Each idle second gives an empty batch."""
    ensure_topics(settings)
    topics = Topics(settings)
    with explained_errors(settings), open_consumer(settings) as consumer:
        for partition in assign_all(consumer, topics.enriched, topics.aggregates, topics.alerts):
            if offset := (offsets or {}).get(f"{partition.topic}:{partition.partition}"):
                consumer.seek(partition, offset)
        while True:
            batch = Outputs()
            lists: dict[str, list] = {
                topics.enriched: batch.posts,
                topics.aggregates: batch.aggregates,
                topics.alerts: batch.alerts,
            }
            for (topic, index), records in consumer.poll(timeout_ms=1000, max_records=2000).items():
                for record in records:
                    check_format(record.headers, topic)
                    if record.value is not None:
                        lists[topic].append(orjson.loads(record.value))
                    elif topic == topics.enriched:
                        batch.deletes.append(split_post_key(record.key))
                    batch.offsets[f"{topic}:{index}"] = record.offset + 1
            yield batch


def open_consumer(settings: KafkaSettings, group: str | None = None) -> KafkaConsumer:
    return KafkaConsumer(
        **blocking_options(settings),
        group_id=group,
        enable_auto_commit=False,
        auto_offset_reset="earliest",
        check_crcs=False,  # the broker has checked them, and in pure Python they cost more than all the rest
    )


def assign_all(consumer: KafkaConsumer, *names: str) -> list[TopicPartition]:
    partitions = [TopicPartition(name, index) for name in names for index in consumer.partitions_for_topic(name)]
    consumer.assign(partitions)
    return partitions
