"""The watermark: the event time before which no more posts are expected. Times are epoch seconds."""

import math
import statistics
from collections import deque
from collections.abc import Iterable, Sequence

HOLD_BACK_SECONDS = 3  # a live source's posts are about this far out of order
_CLOCK_ERROR_SECONDS = 300  # a post dated further ahead than this says nothing about the time
_WITNESSES = 5


def watermark_after(times: Sequence[float], now: float, *, is_last: bool = False) -> float | None:
    """After a batch of sorted input. Posts dated in the future wait for the end of input."""
    past = [time for time in times if time <= now]
    if not past:
        return None
    # More posts of the newest time may follow, so those wait. But a file without times is all of one time.
    return past[-1] if past[0] < past[-1] and not is_last else math.nextafter(past[-1], math.inf)


class StreamClock:
    """A stream's event time: the reading time less the delay that its latest posts agree on.

    So it runs on while the stream is quiet, never passes the reading time, and a post dated far ahead of its
    neighbours, whether in the future or only in the future of a replay, does not move it.
    """

    def __init__(self, lateness_seconds: float) -> None:
        self._lead = lateness_seconds / 2  # a post may move it this far ahead of the rest, and make none of them late
        self._delays: deque[float] = deque(maxlen=_WITNESSES)

    def observe(self, times: Iterable[float], now: float) -> None:
        self._delays.extend(max(now - time, 0) for time in times if time <= now + _CLOCK_ERROR_SECONDS)

    def watermark(self, now: float) -> float | None:
        if not self._delays:
            return None
        usual = statistics.median_high(self._delays)
        return now - min(delay for delay in self._delays if delay >= usual - self._lead) - HOLD_BACK_SECONDS
