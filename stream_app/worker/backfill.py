"""A target's windows, rebuilt from the retained input while the workers run.

Its owner is told to forget the target and to hold its watermark. Only then is the input read, up to its present end,
so each post comes either from here or from the workers. The hold follows the reading, and is lifted at the end.
"""

import time

from aiokafka import TopicPartition

from stream_app.config import Settings
from stream_app.config.monitoring import seconds
from stream_app.enrich import Enricher, Model
from stream_app.errors import StancewatchError
from stream_app.kafka.topics import Topics, ensure_topics
from stream_app.kafka.wire import delete_record
from stream_app.match import Matcher
from stream_app.metrics import Metrics
from stream_app.triton.backend import TritonBackend
from stream_app.watermark import NEVER
from stream_app.worker.broker import Broker
from stream_app.worker.health import Health
from stream_app.worker.inbox import FULL_RECORDS
from stream_app.worker.parcels import News, pack
from stream_app.worker.reading import read
from stream_app.worker.scoring import Scorer
from stream_app.worker.watermark import Watermark


async def backfill(settings: Settings, targets: set[str]) -> int:
    """Returns how many posts were about the targets."""
    model, metrics = Model.of(settings), Metrics(settings)
    partitions = [TopicPartition(*partition) for partition in ensure_topics(settings.kafka)]
    triton, broker = TritonBackend(settings.triton, model), Broker(settings.kafka)
    try:
        await triton.check()
        await broker.start()
        scorer = Scorer(Enricher(model), triton, Topics(settings.kafka), metrics, Health(metrics))
        return await _rebuild(settings, targets, partitions, broker, scorer)
    finally:
        await triton.close()
        await broker.stop()


async def _rebuild(
    settings: Settings, targets: set[str], partitions: list[TopicPartition], broker: Broker, scorer: Scorer
) -> int:
    restart: News = {"restarts": sorted(targets), "holds": dict.fromkeys(targets, NEVER)}
    await broker.publish(pack(settings.kafka, [], restart))
    reader, matcher, watermark = broker.reader, Matcher(settings.targets), Watermark(seconds(settings.lateness))
    reader.assign(partitions)
    if not (ends := await broker.end_offsets(partitions)):
        raise StancewatchError("Kafka stopped answering: run the backfill again")
    posts = 0
    while unread := [tp for tp in partitions if await reader.position(tp) < ends[tp]]:
        fetched = await reader.getmany(*unread, timeout_ms=1000, max_records=FULL_RECORDS)
        records = [record for tp, some in fetched.items() for record in some if record.offset < ends[tp]]
        reading = read(records, matcher, settings.input, time.time())
        wanted = [post for post in reading.matched if any(match.target in targets for match in post.matches)]
        scored, posts = await scorer.score(wanted), posts + len(wanted)
        for tp in fetched:
            watermark.report(tp, await reader.position(tp), reading.witnesses(tp))
        mentions = [mention for mention in scored.mentions if mention.target in targets]
        news: News = {"deletes": reading.deletes, "holds": dict.fromkeys(targets, watermark.passed_by(unread))}
        deletes = [delete_record(Topics(settings.kafka), *delete) for delete in reading.deletes]
        await broker.publish([*scored.records, *deletes, *pack(settings.kafka, mentions, news)])
    for hold in (time.time(), None):  # the first lets out the rest of history, of which nobody is notified
        await broker.publish(pack(settings.kafka, [], {"holds": dict.fromkeys(targets, hold)}))
    return posts
