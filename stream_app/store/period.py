"""Spans of event time."""

from datetime import datetime
from typing import NamedTuple

_EARLIEST = -62135596800  # the years 1 to 9999
_LATEST = 253402300799


class Period(NamedTuple):
    """Epoch seconds, `until` exclusive."""

    since: int = _EARLIEST
    until: int = _LATEST


ALL_TIME = Period()


def epoch(time: str) -> int:
    return int(datetime.fromisoformat(time).timestamp() // 1)
