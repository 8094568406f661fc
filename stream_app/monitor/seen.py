"""The posts already counted, at 16 bytes each, so that a redelivered one counts once."""

from typing import Any

import numpy as np

_ALWAYS_KEPT = 100_000  # the newest this many outlive the horizon: a repeated id may come with another time
_MIN_RECENT = 4096


class Seen:
    def __init__(self) -> None:
        self._keys = np.empty(0, "<i8")  # ascending
        self._times = np.empty(0, "<f8")
        self.recent: dict[int, float] = {}  # time by key, not yet in the arrays

    def among_older(self, keys: list[int]) -> list[bool]:
        if not len(self._keys):
            return [False] * len(keys)
        return (self._keys.take(np.searchsorted(self._keys, keys), mode="clip") == keys).tolist()

    def compact(self, horizon: float) -> None:
        """Once enough keys are recent, move them into the arrays and drop those older than the horizon."""
        if len(self.recent) < max(_MIN_RECENT, len(self._keys) // 16):
            return
        if len(self._keys) > _ALWAYS_KEPT:
            kept = self._times >= min(horizon, np.partition(self._times, -_ALWAYS_KEPT)[-_ALWAYS_KEPT])
            self._keys, self._times = self._keys[kept], self._times[kept]
        keys = sorted(self.recent)
        places = np.searchsorted(self._keys, keys)
        self._keys = np.insert(self._keys, places, keys)
        self._times = np.insert(self._times, places, [self.recent[key] for key in keys])
        self.recent = {}

    def state(self) -> dict[str, Any]:
        return {"keys": self._keys, "times": self._times, "recent": list(self.recent.items())}

    def load(self, state: dict[str, Any]) -> None:
        self._keys, self._times = np.frombuffer(state["keys"], "<i8"), np.frombuffer(state["times"], "<f8")
        self.recent = dict(state["recent"])
