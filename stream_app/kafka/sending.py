"""Sending records from a command, with bounded memory and no silent loss."""

from types import TracebackType
from typing import Self

from kafka import KafkaProducer

from stream_app.config.kafka import KafkaSettings
from stream_app.kafka.clients import blocking_options
from stream_app.kafka.wire import HEADERS, Record

_UNCONFIRMED_BYTES = 2_000_000  # kafka-python's own buffer has no limit


class Sender:
    """Leaving the `with` block waits for delivery. A record that Kafka has not taken in two minutes raises."""

    def __init__(self, settings: KafkaSettings) -> None:
        self._producer = KafkaProducer(
            **blocking_options(settings), linger_ms=5, batch_size=128_000, metrics_enabled=False
        )
        self._unconfirmed_bytes = 0
        self._errors: list[Exception] = []

    def send(self, record: Record) -> None:
        future = self._producer.send(record.topic, record.value, record.key, HEADERS, record.partition)
        future.add_errback(self._errors.append)
        self._unconfirmed_bytes += len(record.value or b"")
        if self._errors or self._unconfirmed_bytes > _UNCONFIRMED_BYTES:
            self.flush()

    def flush(self) -> None:
        self._producer.flush()
        self._unconfirmed_bytes = 0
        if self._errors:
            raise self._errors[0]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        try:
            if not self._errors:
                self.flush()
        finally:
            self._producer.close(timeout=1)
