"""The ways in which Faust loses or holds up records, each against its cure in `stream_app.worker.app`."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from aiokafka import AIOKafkaConsumer, TopicPartition
from faust.transport.drivers import aiokafka as driver

from stream_app.config.kafka import KafkaSettings
from stream_app.kafka.clients import connection_options
from stream_app.kafka.topics import Topics, ensure_topics
from stream_app.kafka.wire import Record
from stream_app.worker.app import App
from stream_app.worker.broker import Broker
from stream_app.worker.inbox import FULL_RECORDS, Tenure
from tests.services.kafka import kafka_config

pytestmark = pytest.mark.services


class Bench:
    """One input partition holding the numbers from 0, and apps that read it."""

    def __init__(self, bootstrap):
        self.settings = KafkaSettings(**kafka_config(bootstrap, partitions=1))
        self.topics, self.sent, self.seen = Topics(self.settings), 0, []
        ensure_topics(self.settings)

    async def send(self, count, topic=None):
        broker = Broker(self.settings)
        await broker.start()
        await broker.publish(Record(topic or self.topics.tweets, b"%d" % n, b"%d" % n) for n in range(count))
        await broker.stop()
        self.sent = count

    async def handle(self, batch):
        await batch.turn.wait()
        self.seen += [int(record.value) for record in batch.records]
        if batch.positions:
            await batch.tenure.commit(batch.positions)

    async def committed(self):
        async with AIOKafkaConsumer(**connection_options(self.settings), group_id=self.settings.prefix) as consumer:
            return await consumer.committed(TopicPartition(self.topics.tweets, 0)) or 0

    @asynccontextmanager
    async def app(self, handle):
        app = App(self.settings)
        self.table = app.raw_table(self.topics.changelog)
        app.batch_agent(handle, [self.topics.tweets], concurrency=2)
        async with app.running():
            yield app


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.05)


def rebalance(app):
    thread = app.consumer._thread
    thread.thread_loop.call_soon_threadsafe(thread._consumer._coordinator.request_rejoin)


@pytest.fixture
def bench(bootstrap):
    return Bench(bootstrap)


def test_a_failed_batch_ends_the_app_and_nothing_after_it_is_committed(bench):
    async def handle(batch):
        if any(record.offset == 0 for record in batch.records):
            await asyncio.sleep(1)  # while the next batch is ready to commit
            raise ValueError("broken")
        await bench.handle(batch)

    async def scenario():
        await bench.send(5 * FULL_RECORDS)
        async with bench.app(handle) as app:
            with pytest.raises(ValueError, match="broken"):
                await asyncio.wait_for(app.failure, 60)
            await asyncio.sleep(2)  # Faust would have restarted the agent by now
        assert bench.seen == []
        assert await bench.committed() == 0

    asyncio.run(scenario())


def test_rebalances_with_a_slow_seek_skip_and_repeat_nothing(bench, monkeypatch):
    seek = driver.Consumer.perform_seek

    async def slow_seek(consumer):
        await asyncio.sleep(0.5)
        await seek(consumer)

    async def handle(batch):
        await asyncio.sleep(0.2 * bool(batch.records))
        await bench.handle(batch)

    async def scenario():
        await bench.send(30 * FULL_RECORDS)
        async with bench.app(handle) as app:
            for _ in range(2):
                count = len(bench.seen)
                await until(lambda count=count: len(bench.seen) > count)
                tenure = app.tenure
                rebalance(app)
                await until(lambda tenure=tenure: tenure.over)
                assert not await tenure.commit(tenure.finished)
            await until(lambda: bench.seen[-1] == bench.sent - 1)
        assert bench.seen == list(range(bench.sent))
        assert await bench.committed() == bench.sent

    monkeypatch.setattr(driver.Consumer, "perform_seek", slow_seek)
    asyncio.run(scenario())


def test_a_fetch_that_is_dropped_before_the_first_commit_is_read_again(bench, monkeypatch):
    seek = driver.Consumer.perform_seek

    async def seek_after_a_stray_fetch(consumer):
        assert await consumer._thread.call_thread(consumer._thread._consumer.getmany, timeout_ms=10_000)
        await seek(consumer)

    async def scenario():
        await bench.send(10)
        async with bench.app(bench.handle):
            await until(lambda: bench.seen)
        assert bench.seen == list(range(10))

    monkeypatch.setattr(driver.Consumer, "perform_seek", seek_after_a_stray_fetch)
    asyncio.run(scenario())


def test_no_batch_comes_before_the_table_has_recovered(bench):
    rows_at_each_batch = []

    async def handle(_):
        rows_at_each_batch.append(len(bench.table))

    async def scenario():
        await bench.send(3000, bench.topics.changelog)
        async with bench.app(handle):
            await until(lambda: rows_at_each_batch)
        assert rows_at_each_batch[0] == 3000

    asyncio.run(scenario())


def test_a_stuck_agent_holds_bounded_records_and_resumes_at_once(bench):
    unstuck, sizes = asyncio.Event(), []

    async def handle(batch):
        sizes.append(len(batch.records))
        if batch.records:
            await unstuck.wait()
        await bench.handle(batch)

    async def scenario():
        await bench.send(20 * FULL_RECORDS)
        async with bench.app(handle) as app:
            await until(lambda: any(sizes))
            await asyncio.sleep(2)
            unstuck.set()
            await until(lambda: len(bench.seen) == bench.sent)
            assert app.consumer._thread._consumer._fetcher._fetch_max_wait_ms <= 100
            assert not app.conf.web_enabled
        assert max(sizes) < 2 * FULL_RECORDS

    asyncio.run(scenario())


def test_an_overtaken_recovery_does_not_pass_for_the_new_one():
    async def scenario():
        app = App(KafkaSettings())
        app.tenure = Tenure(set(), 1, None)
        app.tables.recovery.signal_recovery_start.set()
        app.on_rebalance_end()
        assert not app.tenure.recovered
        app.tables.recovery.signal_recovery_start.clear()
        app.on_rebalance_end()
        assert app.tenure.recovered

    asyncio.run(scenario())
