"""Faust, arranged so that it loses nothing. Everything that leans on its internals is here.

Faust's own way from the consumer to an agent acknowledges failed batches, skips records in a rebalance, and starts
several tasks for each record. So Faust keeps the group, the agents and the recovery of the table, and:

1. Fetched records go straight to an `Inbox`. A full inbox stops the fetching of its topics.
2. After each rebalance, fetching starts once the table has recovered, and from the committed offsets.
3. An agent commits a batch itself, after the batches before it, once its outputs are delivered.
4. An agent that raises ends the process. Faust would restart it past the batch.
5. Before a rebalance or an exit, the batches in hand get some time to finish. Later they can commit nothing.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable, Mapping, MutableMapping
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import faust
from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import CommitFailedError, IllegalStateError, KafkaError
from faust.tables import TableManager
from faust.transport.drivers import aiokafka as driver
from faust.types import TP

from stream_app.config.kafka import KafkaSettings
from stream_app.errors import StancewatchError
from stream_app.kafka.clients import sasl_password, tls_context
from stream_app.worker.inbox import FULL_RECORDS, Batch, Inbox, Tenure

_DRAIN_SECONDS = 15
_LEAVE_SECONDS = 5
_REPORT_SECONDS = 5  # between reports of where idle partitions stand
_SHORT_POLL_SECONDS = 0.05


class App(faust.App):
    tables: TableManager

    def __init__(self, settings: KafkaSettings) -> None:
        super().__init__(
            settings.prefix,
            broker=[f"kafka://{address}" for address in settings.bootstrap.split(",")],
            broker_client_id="stancewatch",
            broker_credentials=_credentials(settings),
            broker_session_timeout=settings.session_timeout_s,
            broker_heartbeat_interval=min(1, settings.session_timeout_s / 6),
            broker_request_timeout=settings.session_timeout_s + 75,
            broker_max_poll_records=FULL_RECORDS,
            store="memory://",
            stream_wait_empty=False,
            table_standby_replicas=0,
            topic_allow_declare=False,
            topic_disable_leader=True,
            web_enabled=False,
        )
        self.inboxes: dict[str, Inbox] = {}
        self.tenure: Tenure | None = None
        self.on_release: list[Callable[[], Coroutine]] = []  # the last work of a tenure
        self.failure: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._subscriptions: list[faust.TopicT] = []  # Faust holds them weakly

    def batch_agent(self, handle: Callable[[Batch], Awaitable[None]], topics: Iterable[str], concurrency: int) -> None:
        inbox = Inbox(self)
        self.on_release.append(lambda: inbox.finished.wait())
        for name in topics:
            self.inboxes[name] = inbox
            self._subscriptions.append(self.topic(name, acks=False))
            self.topics.add(self._subscriptions[-1])

        @self.agent(inbox, name=handle.__qualname__, concurrency=concurrency)
        async def agent(batches: faust.StreamT[Batch]) -> None:
            async for batch in batches:
                try:
                    await handle(batch)
                except Exception as error:
                    self._fail(error)
                    await asyncio.Future()  # later batches wait their turn for ever
                await batch.turn.wait()
                batch.tenure.finished |= batch.positions
                batch.done.set()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Be in the group until the block ends. Should Faust or an agent fail before that, `failure` is set."""

        async def live() -> None:
            try:
                await self.start()
                await self.wait_until_stopped()
                raise StancewatchError(f"Faust stopped: {self.crash_reason!r}")
            except Exception as error:
                self._fail(error)

        living = asyncio.create_task(live())
        try:
            yield
        finally:
            living.cancel()
            if not self.failure.done():
                await self.release()
            await asyncio.wait([asyncio.create_task(self.stop())], timeout=_LEAVE_SECONDS)

    def _fail(self, error: Exception) -> None:
        if not self.failure.done():
            self.failure.set_exception(error)

    def raw_table(self, changelog: str) -> MutableMapping[bytes, bytes]:
        """The rows that recovery has read. Write to the changelog itself: a table needs a current event."""
        topic = self.topic(changelog, key_serializer="raw", value_serializer="raw", allow_empty=True, acks=False)
        return self.Table("state", changelog_topic=topic).data

    async def release(self) -> None:
        """Stop taking records, and finish what can be finished in time."""
        tenure, self.tenure = self.tenure, None
        if tenure is None:
            return
        tenure.closing = True
        for inbox in self.inboxes.values():
            inbox.close()
        await asyncio.wait([asyncio.create_task(step()) for step in self.on_release], timeout=_DRAIN_SECONDS)
        tenure.over = True

    def on_rebalance_end(self) -> None:
        super().on_rebalance_end()
        # A recovery that a newer rebalance has overtaken can end up here too.
        if self.tenure and not self.tables.recovery.signal_recovery_start.is_set():
            self.tenure.recovered = True

    def _create_directories(self) -> None:
        """Nothing is kept on disk."""

    def _new_transport(self) -> driver.Transport:
        return _Transport(self.conf.broker_consumer, self)


class _Consumer(driver.Consumer):
    app: App
    _thread: "_ConsumerThread"
    _opened: Tenure | None = None
    _report_at = 0.0

    def _new_consumer_thread(self) -> "_ConsumerThread":
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    def verify_event_path(self, now: float, tp: TP) -> None:
        """Faust's watchdog would report every partition as stuck, since the records pass it by."""

    async def on_partitions_revoked(self, revoked: set[TP]) -> None:
        await self.app.release()
        await super().on_partitions_revoked(revoked)

    async def on_partitions_assigned(self, assigned: set[TP], generation_id: int = 0) -> None:
        await super().on_partitions_assigned(assigned, generation_id)
        partitions = {tp for tp in assigned if tp.topic in self.app.inboxes}
        self.app.tenure = Tenure(partitions, generation_id, partial(self._thread.call_thread, self._thread.try_commit))

    async def _getmany(self, active_partitions: set[TP] | None, timeout: float) -> Mapping[TP, Any]:
        tenure = self.app.tenure
        if tenure and tenure.recovered and tenure.partitions:
            try:
                await (self._fetch(tenure) if tenure is self._opened else self._open(tenure))
                return {}
            except KafkaError as error:
                if not (error.retriable or tenure.closing or self.app.rebalancing):
                    raise
        elif changelogs := {tp for tp in active_partitions or () if self._is_changelog_tp(tp)}:
            return await super()._getmany(changelogs, _SHORT_POLL_SECONDS)
        await asyncio.sleep(_SHORT_POLL_SECONDS)
        return {}

    async def _open(self, tenure: Tenure) -> None:
        tenure.finished = await self._thread.call_thread(self._thread.rewind, tenure.partitions)
        if not tenure.closing:
            self._opened, self._report_at = tenure, 0.0
            for inbox in self.app.inboxes.values():
                inbox.open(tenure)

    async def _fetch(self, tenure: Tenure) -> None:
        wanted = {tp for tp in tenure.partitions if self.app.inboxes[tp.topic].has_room}
        if not wanted:  # aiokafka would take an empty set for all partitions
            await asyncio.sleep(_SHORT_POLL_SECONDS)
            return
        fetched = await super()._getmany(wanted, 0.5 if wanted == tenure.partitions else _SHORT_POLL_SECONDS)
        if not tenure.closing:
            for (topic, index), records in fetched.items():
                self.app.inboxes[topic].receive(TP(topic, index), records, records[-1].offset + 1)
        if not tenure.closing and time.monotonic() > self._report_at:
            # Positions also move past what is no record: transaction markers, and what retention has removed.
            positions = await self._thread.call_thread(self._thread.positions, tenure.partitions)
            self._report_at = time.monotonic() + _REPORT_SECONDS
            if not tenure.closing:
                for tp, position in positions.items():
                    self.app.inboxes[tp.topic].receive(tp, [], position)


class _Transport(driver.Transport):
    Consumer = _Consumer


class _ConsumerThread(driver.AIOKafkaConsumerThread):
    def _create_worker_consumer(self, transport: driver.Transport) -> AIOKafkaConsumer:
        consumer = super()._create_worker_consumer(transport)
        consumer._fetch_max_wait_ms = 100  # Faust's 1.5 s would hold up a busy partition behind an idle one
        consumer._isolation_level = "read_committed"
        return consumer

    async def rewind(self, partitions: set[TP]) -> dict[TP, int]:
        """Faust's own seek leaves a partition that has no committed offset wherever a dropped fetch left it."""
        consumer, tps = self._ensure_consumer(), [TopicPartition(*tp) for tp in partitions]
        await consumer.seek_to_beginning(*tps)
        await consumer.seek_to_committed(*tps)
        return await self.positions(partitions)

    async def try_commit(self, offsets: Mapping[TP, int]) -> bool:
        """Faust's own commit crashes the app when the partitions have been lost."""
        try:
            await self._ensure_consumer().commit({TopicPartition(*tp): offset for tp, offset in offsets.items()})
        except (CommitFailedError, IllegalStateError):
            return False
        return True

    async def positions(self, partitions: set[TP]) -> dict[TP, int]:
        return {tp: await self._ensure_consumer().position(TopicPartition(*tp)) for tp in partitions}


def _credentials(settings: KafkaSettings) -> faust.auth.Credentials | None:
    context = tls_context(settings.tls)
    if sasl := settings.sasl:
        return faust.SASLCredentials(
            username=sasl.username, password=sasl_password(sasl), mechanism=sasl.mechanism, ssl_context=context
        )
    return faust.SSLCredentials(context) if context else None
