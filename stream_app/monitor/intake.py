"""Takes mentions in any order, and lets each distinct one out in order of time as the watermark passes it."""

import heapq
import math
from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

from stream_app.aggregate.mention import Mention
from stream_app.monitor.seen import Seen

MAX_WAITING = 2_000_000
_MAX_DELETES = 1000  # remembered in case they overtook their posts


class Intake:
    def __init__(self) -> None:
        self.late = 0
        self.dropped = 0
        self._seen = Seen()
        self._queue: list[tuple[float, int]] = []  # a heap of time and key
        self._waiting: dict[int, bytes] = {}
        self._deleted: OrderedDict[int, None] = OrderedDict()

    def __len__(self) -> int:
        return len(self._queue)

    @property
    def oldest(self) -> float:
        return self._queue[0][0] if self._queue else math.inf

    @property
    def newest(self) -> float:
        return max(self._queue)[0]

    def add(self, mentions: Sequence[Mention], horizon: float) -> list[bytes]:
        """Queue the mentions that are new and not older than the horizon. Returns all that were no repeats."""
        taken = []
        recent = self._seen.recent
        for mention, is_older in zip(mentions, self._seen.among_older([m.key for m in mentions]), strict=True):
            key = mention.key
            if is_older or key in recent or key in self._waiting:
                continue
            taken.append((mention.without_text() if key in self._deleted else mention).dumps())
            if mention.time < horizon:
                self.late += 1
            else:
                self._waiting[key] = taken[-1]
                heapq.heappush(self._queue, (mention.time, key))
        if len(self._queue) > MAX_WAITING:
            self._drop_farthest()
        return taken

    def release(self, watermark: float, limit: int, horizon: float) -> list[Mention]:
        """Up to `limit` mentions older than the watermark, oldest first."""
        mentions: list[Mention] = []
        queue, recent = self._queue, self._seen.recent
        while queue and queue[0][0] < watermark and len(mentions) < limit:
            time, key = heapq.heappop(queue)
            recent[key] = time
            mentions.append(Mention.loads(self._waiting.pop(key)))
        self._seen.compact(horizon)
        return mentions

    def forget(self, key: int) -> bool:
        """Erase a post's text, now or when it comes. Says whether it was here."""
        if key in self._waiting:
            self._waiting[key] = Mention.loads(self._waiting[key]).without_text().dumps()
            return True
        self._deleted[key] = None
        if len(self._deleted) > _MAX_DELETES:
            self._deleted.popitem(last=False)
        return False

    def state(self) -> dict[str, Any]:
        return {
            "counts": (self.late, self.dropped),
            "seen": self._seen.state(),
            "waiting": b"\n".join(self._waiting.values()),
            "deleted": list(self._deleted),
        }

    def load(self, state: dict[str, Any]) -> None:
        self.late, self.dropped = state["counts"]
        self._seen.load(state["seen"])
        self._deleted = OrderedDict.fromkeys(state["deleted"])
        for data in state["waiting"].splitlines():
            mention = Mention.loads(data)
            self._waiting[mention.key] = data
            heapq.heappush(self._queue, (mention.time, mention.key))

    def _drop_farthest(self) -> None:
        self._queue.sort()  # a sorted list is a heap
        while len(self._queue) > MAX_WAITING * 9 // 10:
            del self._waiting[self._queue.pop()[1]]
            self.dropped += 1
