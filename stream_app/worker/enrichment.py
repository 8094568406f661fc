"""The agent that turns input records into enriched posts, dead letters and mentions. It keeps no state."""

import time

from stream_app.config import Settings
from stream_app.config.targets import Targets
from stream_app.kafka.topics import Topics
from stream_app.kafka.wire import delete_record, rejected_record
from stream_app.match import Matcher
from stream_app.metrics import Metrics
from stream_app.worker.broker import Broker
from stream_app.worker.inbox import Batch
from stream_app.worker.parcels import pack
from stream_app.worker.reading import read
from stream_app.worker.scoring import Scorer


class Enrichment:
    def __init__(self, settings: Settings, scorer: Scorer, broker: Broker, metrics: Metrics) -> None:
        self._settings, self._scorer, self._broker, self._metrics = settings, scorer, broker, metrics
        self._topics = Topics(settings.kafka)
        self.watch(settings.targets)

    def watch(self, targets: Targets) -> None:
        self._matcher = Matcher(targets)
        self._metrics.set_targets(targets)

    async def handle(self, batch: Batch) -> None:
        """Batches may be scored side by side, but are written and committed in order."""
        if not batch.positions:
            return
        reading = read(batch.records, self._matcher, self._settings.input, time.time())
        scored = await self._scorer.score(reading.matched)
        await batch.turn.wait()
        deletes = reading.deletes
        progress = [(*tp, offset, reading.witnesses(tp)) for tp, offset in batch.positions.items()]
        await self._broker.publish(
            [
                *scored.records,
                *(delete_record(self._topics, *delete) for delete in deletes),
                *(rejected_record(self._topics, rejected) for rejected in reading.rejected),
                *pack(self._settings.kafka, scored.mentions, {"deletes": deletes, "progress": progress}),
            ]
        )
        self._metrics.count_records(reading.items)
        self._metrics.count_unmatched(reading.unmatched)
        if batch.records:
            self._metrics.observe_latency(time.monotonic() - batch.since)
        await batch.tenure.commit(batch.positions)
