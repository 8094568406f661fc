"""The agent that turns mentions into aggregates and alerts.

The order of its writes is what makes a crash harmless:

1. Aggregates and alerts. Those that come again replace themselves, by key.
2. That new alerts' notifications are owed, and only then the notifications. Each delivery is saved after it.
3. The state that has emitted them.
4. The offsets of the mentions in that state. Mentions that come again are counted once, by id.
"""

import asyncio
import logging
import time
from collections.abc import MutableMapping, Sequence
from contextlib import suppress

from faust.types import TP

from stream_app.config import Settings
from stream_app.config.targets import Targets
from stream_app.detect import Alert
from stream_app.enrich import Model
from stream_app.kafka.topics import Topics
from stream_app.kafka.wire import aggregate_record, alert_record, check_format
from stream_app.metrics import Metrics
from stream_app.monitor import Emitted
from stream_app.notify import Notifier
from stream_app.worker.broker import Broker
from stream_app.worker.changelog import Changelog
from stream_app.worker.inbox import Batch, Tenure
from stream_app.worker.parcels import unpack
from stream_app.worker.shard import Shard
from stream_app.worker.watermark import Partition

log = logging.getLogger(__name__)

_TICK_SECONDS = 1
_NOTIFY_SECONDS = 2  # before a handover, so that an alert on its way is not sent by the next owner too


class _Replaced(Exception):
    """The partitions may have another owner by now."""


class Aggregation:
    def __init__(
        self,
        settings: Settings,
        model: Model,
        table: MutableMapping[bytes, bytes],
        inputs: Sequence[Partition],
        broker: Broker,
        metrics: Metrics,
        notifier: Notifier,
    ) -> None:
        self._settings, self._model, self._table, self._inputs = settings, model, table, inputs
        self._broker, self._metrics, self._notifier = broker, metrics, notifier
        self._topics = Topics(settings.kafka)
        self._tenure: Tenure | None = None
        self._shards: dict[int, Shard] = {}
        self._saved: dict[TP, int] = {}  # offsets, as of the last checkpoint
        self._applied: dict[TP, int] = {}
        self._tick_at = self._checkpoint_at = 0.0
        self._busy = asyncio.Lock()
        self.watch(settings.targets)

    def watch(self, targets: Targets) -> None:
        self._configured = {target.name for target in targets}

    async def handle(self, batch: Batch) -> None:
        async with self._busy:
            if batch.tenure is not self._tenure and not batch.tenure.closing:
                await self._take_over(batch.tenure)
            if batch.tenure is self._tenure and self._shards:
                try:
                    await self._apply(batch)
                except _Replaced:
                    self._drop_shards()

    async def release(self) -> None:
        """Save the state for the next owner, and stop exporting it."""
        self._drop_gauges()  # at once, in case Kafka is down and the rest never ends
        async with self._busy:
            if self._tenure and self._shards and not self._tenure.over:
                await asyncio.to_thread(self._notifier.wait, _NOTIFY_SECONDS)
                with suppress(_Replaced):
                    await self._checkpoint(self._tenure)
            self._drop_shards()

    async def _take_over(self, tenure: Tenure) -> None:
        self._drop_shards()
        self._tenure = tenure
        self._saved = {tp: offset for tp, offset in tenure.finished.items() if tp.topic == self._topics.mentions}
        self._applied = dict(self._saved)
        changelogs = {
            index: Changelog(self._topics.changelog, index, self._table, tenure.generation) for _, index in self._saved
        }
        self._shards = {
            index: Shard(changelog, self._settings, self._model, self._notifier)
            for index, changelog in changelogs.items()
        }
        await self._broker.publish(record for changelog in changelogs.values() for record in changelog.take_over())
        if not tenure.over:  # the next recovery reads the whole new copy, so the table need not keep the old one
            for key in [key for changelog in changelogs.values() for key in changelog.found]:
                del self._table[key]
            for shard in self._shards.values():
                shard.backlog.send()
        targets = sum(len(shard.monitors) for shard in self._shards.values())
        log.info("took over partitions %s with %d targets", sorted(self._shards), targets)

    async def _apply(self, batch: Batch) -> None:
        for record in batch.records:
            check_format(record.headers, record.topic)
            shard, (mentions, news) = self._shards[record.partition], unpack(record.value)
            self._metrics.count_late(shard.add(mentions))
            await self._emit(batch.tenure, shard.hear(news, time.time()))  # history from a backfill: nobody is told
        self._applied |= batch.positions
        await self._broker.publish(record for shard in self._shards.values() for record in shard.owed())
        if time.monotonic() >= self._tick_at:
            await self._tick(batch.tenure)
        if time.monotonic() >= self._checkpoint_at:
            await self._checkpoint(batch.tenure)

    async def _tick(self, tenure: Tenure) -> None:
        heard = {tp for shard in self._shards.values() for tp in shard.partitions if tp[0] in self._topics.inputs}
        ends = await self._broker.end_offsets({*self._inputs, *heard})  # a topic may have grown since the start
        self._tick_at = time.monotonic() + _TICK_SECONDS
        if ends is None:
            return
        for shard in self._shards.values():
            emitted = shard.tick(ends, time.time())
            await self._emit(tenure, emitted)
            if alerts := [alert for alert in emitted.alerts if not shard.is_backfilling(alert["target"])]:
                await self._announce(shard, alerts)
            for target in shard.evict(self._configured):
                self._metrics.drop_target(target)

    async def _emit(self, tenure: Tenure, emitted: Emitted) -> None:
        if not (emitted.aggregates or emitted.alerts):
            return
        await self._commit(tenure)  # moves nothing, but keeps a replaced worker from overwriting its successor
        if not tenure.closing:
            self._metrics.observe_aggregates(emitted.aggregates)
        aggregates = [aggregate_record(self._topics, aggregate) for aggregate in emitted.aggregates]
        await self._broker.publish([*aggregates, *(alert_record(self._topics, alert) for alert in emitted.alerts)])

    async def _announce(self, shard: Shard, alerts: list[Alert]) -> None:
        new, records = shard.announce(alerts)
        await self._broker.publish(records)
        self._metrics.observe_alerts(new)
        shard.backlog.send()
        self._checkpoint_at = 0

    async def _checkpoint(self, tenure: Tenure) -> None:
        await self._broker.publish(record for shard in self._shards.values() for record in shard.checkpoint())
        self._saved = dict(self._applied)
        self._checkpoint_at = time.monotonic() + self._settings.kafka.checkpoint_interval_s
        await self._commit(tenure)

    async def _commit(self, tenure: Tenure) -> None:
        if not await tenure.commit(self._saved):
            raise _Replaced

    def _drop_shards(self) -> None:
        self._drop_gauges()
        for shard in self._shards.values():
            shard.backlog.hand_over()
        self._shards = {}

    def _drop_gauges(self) -> None:
        for shard in self._shards.values():
            for target in shard.monitors:
                self._metrics.drop_target(target)
