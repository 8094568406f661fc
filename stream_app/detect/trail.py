"""The voices kept to explain an alert: all the latest, and a thin sample of older ones."""

from typing import Any

from stream_app.aggregate.mention import Mention
from stream_app.detect.shift import HISTORY

_LATEST = 400
_THINNING = 64


def _is_kept(number: int, newest: int) -> bool:
    return 0 <= newest - number < (HISTORY if number % _THINNING == 0 else _LATEST)


class Trail:
    def __init__(self) -> None:
        self.count = 0
        self._new: list[Mention] = []
        self._kept: dict[int, tuple[int, bytes]] = {}  # by key: the voice's number and its mention

    def append(self, voice: Mention) -> int:
        """Add a voice and return its number."""
        self._new.append(voice)
        self.count += 1
        return self.count - 1

    def up_to(self, newest: int) -> list[tuple[int, Mention]]:
        """The numbered voices that were on the trail when `newest` came, however the stream was batched."""
        older = [(number, Mention.loads(data)) for number, data in self._kept.values() if _is_kept(number, newest)]
        return older + self._new_ones(newest)

    def prune(self) -> None:
        newest = self.count - 1
        self._kept = {key: entry for key, entry in self._kept.items() if _is_kept(entry[0], newest)}
        self._kept.update((voice.key, (number, voice.dumps())) for number, voice in self._new_ones(newest))
        self._new = []

    def forget(self, key: int) -> bool:
        if key not in self._kept:
            return False
        number, data = self._kept[key]
        self._kept[key] = number, Mention.loads(data).without_text().dumps()
        return True

    def state(self) -> dict[str, Any]:
        return {"count": self.count, "kept": [(key, n, data.decode()) for key, (n, data) in self._kept.items()]}

    def load(self, state: dict[str, Any]) -> None:
        self.count = state["count"]
        self._kept = {key: (number, data.encode()) for key, number, data in state["kept"]}

    def _new_ones(self, newest: int) -> list[tuple[int, Mention]]:
        return [entry for entry in enumerate(self._new, self.count - len(self._new)) if _is_kept(entry[0], newest)]
