"""Fetched records on their way to an agent, which takes all that have gathered as one batch."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

import faust
from aiokafka import ConsumerRecord
from faust.types import TP

FULL_RECORDS = 1000
_FULL_BYTES = 4_000_000
_IDLE_SECONDS = 0.5


@dataclass(eq=False)
class Tenure:
    """This worker's hold on its partitions, from one rebalance to the next."""

    partitions: set[TP]
    generation: int
    send_commit: Callable[[Mapping[TP, int]], Awaitable[bool]]
    recovered: bool = False  # the table has caught up with the changelog
    closing: bool = False  # no more records come
    over: bool = False  # and no more can be committed
    finished: dict[TP, int] = field(default_factory=dict)  # the offset after the last finished batch

    async def commit(self, offsets: Mapping[TP, int]) -> bool:
        """False if the partitions may have another owner by now."""
        return not self.over and await self.send_commit(offsets) and not self.over


@dataclass(eq=False)
class Batch:
    tenure: Tenure
    records: list[ConsumerRecord] = field(default_factory=list)
    positions: dict[TP, int] = field(default_factory=dict)  # all before these is in this batch or an earlier one
    size: int = 0  # bytes
    since: float = field(default_factory=time.monotonic)
    turn: asyncio.Event = field(default_factory=asyncio.Event)  # the batch before this one is finished
    done: asyncio.Event = field(default_factory=asyncio.Event)


class Inbox(faust.Channel):
    """Batches are large under load and prompt when idle. With nothing to read, an empty one comes twice a second."""

    def __init__(self, app: faust.App) -> None:
        super().__init__(app)
        self._batch: Batch | None = None
        self._filled = asyncio.Event()
        self.finished = asyncio.Event()  # every batch handed out so far
        self.finished.set()

    def open(self, tenure: Tenure) -> None:
        self._batch = Batch(tenure)
        self._filled.set()

    def close(self) -> None:
        """Drop what no agent has begun. It was not committed, so the next owner reads it."""
        self._batch = None

    @property
    def has_room(self) -> bool:
        return self._batch is not None and len(self._batch.records) < FULL_RECORDS and self._batch.size < _FULL_BYTES

    def receive(self, partition: TP, records: list[ConsumerRecord], position: int) -> None:
        assert self._batch is not None
        if not self._batch.records:
            self._batch.since = time.monotonic()
        self._batch.records += records
        self._batch.size += sum(record.serialized_value_size for record in records)
        self._batch.positions[partition] = position
        self._filled.set()

    def clone(self, **_: Any) -> Self:
        return self  # an agent's instances share the one queue

    async def __anext__(self) -> Any:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._filled.wait(), _IDLE_SECONDS)
            self._filled.clear()
            if batch := self._batch:
                self._batch = Batch(batch.tenure)
                batch.turn, self.finished = self.finished, batch.done
                return batch
