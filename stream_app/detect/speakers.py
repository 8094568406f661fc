"""One author cannot outweigh the rest. Unlike a window, a detector must decide that as each post comes."""

from collections import Counter, deque
from typing import Any

_MEMORY_SECONDS = 86400
_AUTHOR_SECONDS = 3600
_MIN_AUTHORS = 1000  # a slow stream remembers this many voices for the whole day
_MAX_AUTHORS = 20_000


class Speakers:
    """Lets an author speak at most twice as often as the others have lately."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, int]] = deque()
        self._turns: Counter[int] = Counter()

    def admit(self, author: int, time: float) -> bool:
        recent, turns = self._recent, self._turns
        while recent and (
            len(recent) > _MAX_AUTHORS
            or time - recent[0][0] > (_AUTHOR_SECONDS if len(recent) > _MIN_AUTHORS else _MEMORY_SECONDS)
        ):
            _, oldest = recent.popleft()
            if left := turns.pop(oldest) - 1:
                turns[oldest] = left
        own = turns.get(author, 0)
        if own and own >= 2 * (len(recent) - own + 1) / len(turns):
            return False
        recent.append((time, author))
        turns[author] = own + 1
        return True

    def state(self) -> list[Any]:
        return list(self._recent)

    def load(self, state: list[Any]) -> None:
        self._recent = deque(map(tuple, state))
        self._turns = Counter(author for _, author in state)
