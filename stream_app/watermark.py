"""What both runtimes' watermarks take as evidence of event time. Times are epoch seconds."""

import statistics
from collections.abc import Iterable, Iterator, Sequence

NEVER = -1e12  # before any date; JSON has no infinity
HOLD_SECONDS = 3  # posts this much out of order are still ahead of the watermark
WITNESSES = 5  # the latest posts, which must agree
_CLOCK_ERROR_SECONDS = 300


def credible_times(posts: Iterable[tuple[float, float]]) -> Iterator[float]:
    """From each post's (created, received). One dated well after its own arrival says nothing about the time."""
    return (min(created, received) for created, received in posts if created <= received + _CLOCK_ERROR_SECONDS)


def longest_step(lateness: float) -> float:
    """How far the watermark may move on thin evidence, and still make no post late."""
    return lateness / 2


def agreed(times: Sequence[float], lateness: float) -> float:
    """The newest time that is not far ahead of most, so that one wrong date closes nothing."""
    return max((time for time in times if time <= statistics.median_low(times) + longest_step(lateness)), default=NEVER)
