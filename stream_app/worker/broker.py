"""Writing to Kafka, and asking it where the topics end."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.errors import KafkaError, KafkaTimeoutError

from stream_app.config.kafka import KafkaSettings
from stream_app.errors import StancewatchError
from stream_app.kafka.clients import connection_options
from stream_app.kafka.wire import HEADERS, Record

_PATIENCE_SECONDS = 5


class Broker:
    def __init__(self, settings: KafkaSettings) -> None:
        options = connection_options(settings)
        # Idempotence keeps each partition's records in order, and retries through an outage of any length.
        self._producer = AIOKafkaProducer(**options, enable_idempotence=True, max_batch_size=256_000)
        self.reader = AIOKafkaConsumer(**options, isolation_level="read_committed", auto_offset_reset="earliest")

    async def start(self) -> None:
        try:
            await self._producer.start()
            await self.reader.start()
        except KafkaError as error:
            raise StancewatchError(f"cannot connect to Kafka: {error}") from None

    async def stop(self) -> None:
        await self.reader.stop()
        await self._producer.stop()

    async def publish(self, records: Iterable[Record]) -> None:
        """Return once all are delivered, however long that takes."""
        try:
            await asyncio.gather(*[await self._send(record) for record in records])
        except KafkaError as error:
            raise StancewatchError(f"Kafka refused a record ({error}): run `stancewatch doctor`") from None

    async def end_offsets(self, partitions: Iterable[tuple[str, int]]) -> dict[tuple[str, int], int] | None:
        """None while Kafka does not answer."""
        with suppress(KafkaError, TimeoutError):
            asking = self.reader.end_offsets([TopicPartition(*partition) for partition in partitions])
            return await asyncio.wait_for(asking, _PATIENCE_SECONDS)
        return None

    async def _send(self, record: Record) -> asyncio.Future:
        while True:
            with suppress(KafkaTimeoutError):  # the buffer stayed full: nothing was queued
                return await self._producer.send(
                    record.topic, record.value, record.key, record.partition, headers=HEADERS
                )
