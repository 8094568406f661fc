"""Dead letters back into the pipeline."""

import orjson
from kafka.structs import OffsetAndMetadata

from stream_app.config.kafka import KafkaSettings
from stream_app.kafka.clients import explained_errors
from stream_app.kafka.outputs import assign_all, open_consumer
from stream_app.kafka.sending import Sender
from stream_app.kafka.topics import Topics, ensure_topics
from stream_app.kafka.wire import Record, check_format


def replay(settings: KafkaSettings) -> int:
    """Send each dead letter's original to the input, once. Those that fail again become new dead letters."""
    ensure_topics(settings)
    topics, sent = Topics(settings), 0
    with (
        explained_errors(settings),
        open_consumer(settings, group=f"{settings.prefix}.replay") as consumer,
        Sender(settings) as sender,
    ):
        ends = consumer.end_offsets(assign_all(consumer, topics.rejected))
        while any(consumer.position(partition) < end for partition, end in ends.items()):
            for partition, letters in consumer.poll(timeout_ms=1000).items():
                for letter in letters:
                    if letter.offset < ends[partition]:
                        check_format(letter.headers, letter.topic)
                        sender.send(Record(topics.tweets, None, orjson.loads(letter.value)["original"].encode()))
                        sent += 1
        sender.flush()
        consumer.commit({partition: OffsetAndMetadata(end, "", -1) for partition, end in ends.items()})
    return sent
