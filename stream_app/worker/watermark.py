"""When a window may close.

The watermark is the newest event time that every busy input partition has passed. A partition is busy while its posts
get newer, or while Kafka holds records of it that no worker has finished: so a backlog, a slow worker or a dead one
holds the watermark, and a partition with nothing to read does not.
"""

import heapq
import math
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from stream_app.watermark import HOLD_SECONDS, NEVER, WITNESSES, agreed, credible_times, longest_step

Partition = tuple[str, int]


class Progress(NamedTuple):
    """Of one input partition: all before `offset` is finished, and `times` are those of its latest posts."""

    offset: int = 0
    times: Sequence[float] = ()


def witnesses(posts: Iterable[tuple[float, float]]) -> list[float]:
    """The newest few times of (created, received), oldest first."""
    return heapq.nlargest(WITNESSES, credible_times(posts))[::-1]


class Watermark:
    def __init__(self, lateness: float) -> None:
        self.progress: dict[Partition, Progress] = {}
        self.quiet_seconds = 0.0  # for how long no partition has been busy
        self._lateness = lateness
        self._ticks: deque[tuple[dict[Partition, Progress], Mapping[Partition, int]]] = deque(maxlen=3)
        self._quiet_since = math.inf

    def report(self, partition: Partition, offset: int, times: Sequence[float]) -> None:
        earlier = self.progress.get(partition, Progress()).times
        self.progress[partition] = Progress(offset, [*earlier, *times][-WITNESSES:])

    def tick(self, ends: Mapping[Partition, int], now: float) -> float:
        """The watermark, given the input's end offsets. Call it about once a second."""
        self._ticks.append((dict(self.progress), ends))
        if len(self._ticks) < 3:
            return NEVER
        # A post speaks for other partitions only by end offsets read a tick after it, because a producer's batches
        # land at slightly different times. Workers then get a tick to reach those offsets.
        (earlier, _), (_, ends), _ = self._ticks
        latest = heapq.nlargest(WITNESSES, chain.from_iterable(old.times for old in earlier.values()))
        newest = agreed(latest, self._lateness)
        busy = []
        for partition, end in ends.items():
            old, new = earlier.get(partition, Progress()), self.progress.get(partition, Progress())
            if new.offset < end or new.times != old.times:
                busy.append(partition)
        self._quiet_since = math.inf if busy else min(self._quiet_since, now)
        self.quiet_seconds = max(0, now - self._quiet_since)
        # A live stream's silence is time passing, for as long as a stalled producer's posts would still count.
        limit = now if now - newest < longest_step(self._lateness) else math.nextafter(newest, math.inf)
        reached = min(newest, self.passed_by(busy)) if busy else newest + self.quiet_seconds
        return min(limit, reached - HOLD_SECONDS)

    def passed_by(self, partitions: Iterable[Partition]) -> float:
        """The time that all these partitions have reached."""
        return min(agreed(self.progress.get(partition, Progress()).times, self._lateness) for partition in partitions)
