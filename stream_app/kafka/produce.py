"""Posts and deletes into the input topics, and rejects into the dead-letter topic."""

from collections import Counter
from collections.abc import Iterable

from stream_app.kafka.sending import Sender
from stream_app.kafka.topics import Topics
from stream_app.kafka.wire import Record, post_key, rejected_record
from stream_app.parse import Item, encode_notice, encode_post
from stream_app.records import Notice, Post, Rejected


def produce(items: Iterable[Item], sender: Sender, topics: Topics) -> Counter[str]:
    """Returns how many "posts", "deletes" and "rejects" were delivered. A delete follows its post, by their key."""
    sent = Counter[str]()
    for item in items:
        if isinstance(item, Post):
            record = Record(topics.input_for(item.source), post_key(item.source, item.id), encode_post(item))
            if record.fits:
                sender.send(record)
                sent["posts"] += 1
            else:
                item = Rejected(f"{item.source}:{item.id}", "the post is too large for a Kafka record", item.text)
        if isinstance(item, Rejected):
            sender.send(rejected_record(topics, item))
            sent["rejects"] += 1
        elif isinstance(item, Notice) and item.kind == "delete" and item.post_id:
            sender.send(Record(topics.input_for(item.source), post_key(item.source, item.post_id), encode_notice(item)))
            sent["deletes"] += 1
    sender.flush()
    return sent
