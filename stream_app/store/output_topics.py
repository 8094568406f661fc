"""Filling the store from the workers' output topics."""

from stream_app.config.kafka import KafkaSettings
from stream_app.kafka.outputs import read_outputs
from stream_app.store.writer import Store


def follow_outputs(store: Store, settings: KafkaSettings) -> None:
    """Runs for ever. The offsets are kept in the store, after the records: a crash repeats some, and loses none."""
    offsets = store.recall("offsets") or {}
    for batch in read_outputs(settings, offsets):
        if not batch.offsets:
            continue
        store.add_posts(batch.posts)
        store.add_aggregates(batch.aggregates)
        store.add_alerts(batch.alerts)
        for source, post_id in batch.deletes:
            store.delete_post(source, post_id)
        offsets |= batch.offsets
        store.remember("offsets", offsets)
