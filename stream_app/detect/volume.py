"""Volume spikes: many more voices than both the last hours and this time of day on earlier days would suggest."""

import math
from itertools import takewhile
from statistics import median_high
from typing import Any, NamedTuple

_SLOT_SECONDS = 300
_HOUR, _DAY = 12, 288  # in slots
_DAYS = 7
_WARM_UP = 6  # slots with voices: a stray old post does not show that the stream was being read
_MIN_VOICES = 20


class Spike(NamedTuple):
    started: float
    usual: float  # voices a minute
    now: float


class VolumeDetector:
    """Compares the current five minutes and the current hour with the busiest such spans of the reference."""

    def __init__(self, false_alarm_seconds: float, ratio: float) -> None:
        self._bar = math.log(max(2 * false_alarm_seconds / _SLOT_SECONDS, 1))
        self._ratio = ratio
        self._counts: dict[int, int] = {}  # voices by slot, oldest first
        self._slots_seen = 0
        self._slot = self._warm_slot = 0
        self._earlier_in_hour = 0
        self._peaks: dict[int, int] = {}  # of the reference, by span, for the current slot

    def count(self, time: float) -> Spike | None:
        """Count a voice, and say whether volume is now in a spike."""
        slot = int(time // _SLOT_SECONDS)
        if slot > self._slot or not self._slots_seen:
            self._slots_seen += 1
            if self._slots_seen <= _WARM_UP:
                self._warm_slot = slot
            self._open(slot)
        elif slot < self._slot:  # late: it belongs to the reference, but raises nothing
            if slot in self._counts:
                self._counts[slot] += 1
                self._open(self._slot)
            return None
        voices = self._counts[slot] = self._counts[slot] + 1
        age = slot - self._warm_slot
        return (self._spike(1, voices, age) if age else None) or (
            self._spike(_HOUR, voices + self._earlier_in_hour, age) if age >= _DAY + _HOUR else None
        )

    def state(self) -> dict[str, Any]:
        return {"counts": list(self._counts.items()), "warm_up": (self._slots_seen, self._warm_slot)}

    def load(self, state: dict[str, Any]) -> None:
        self._counts = dict(state["counts"])
        self._slots_seen, self._warm_slot = state["warm_up"]
        if self._counts:
            self._open(max(self._counts))

    def _open(self, slot: int) -> None:
        for old in list(takewhile(lambda old: old < slot - _DAYS * _DAY - 2 * _HOUR, self._counts)):
            del self._counts[old]
        self._counts.setdefault(slot, 0)
        self._slot = slot
        self._earlier_in_hour = self._total(slot - 1, _HOUR - 1)
        self._peaks = {}

    def _spike(self, span: int, voices: int, age: int) -> Spike | None:
        if voices < _MIN_VOICES:
            return None
        if span not in self._peaks:
            self._peaks[span] = self._usual_peak(span, age)
        peak = self._peaks[span]
        if voices < self._ratio * peak or voices * math.log(voices / peak) - voices + peak < self._bar:  # Poisson
            return None
        slots = range(self._slot - span, self._slot + 1)
        first = max(slots, key=lambda slot: self._excess(slot, peak / span))
        minutes = span * _SLOT_SECONDS / 60
        return Spike(first * _SLOT_SECONDS, peak / minutes, voices / minutes)

    def _excess(self, first: int, usual: float) -> float:
        """Voices from a slot on, beyond half way from the usual to a spike."""
        span = self._slot - first + 1
        return self._total(self._slot, span) - span * usual * (1 + self._ratio) / 2

    def _usual_peak(self, span: int, age: int) -> int:
        latest = self._slot - span - 1  # a slot apart, since a spike seldom begins on a slot's edge
        days = range(self._slot - _DAY, self._slot - min(age, _DAYS * _DAY) - 1, -_DAY)
        recent = self._peak(latest - (2 * _HOUR if days else _DAY), latest, span)
        return max(recent, median_high([self._peak(day - _HOUR, day + _HOUR, span) for day in days] or [0]), 1)

    def _peak(self, first: int, last: int, span: int) -> int:
        return max(self._total(slot, span) for slot in range(first, last + 1, span))

    def _total(self, last: int, span: int) -> int:
        return sum(self._counts.get(slot, 0) for slot in range(last - span + 1, last + 1))
