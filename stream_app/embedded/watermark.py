"""The watermark: the event time before which no more posts are expected. Times are epoch seconds."""

import math
from collections import deque
from collections.abc import Iterable, Sequence

from stream_app.watermark import HOLD_SECONDS, WITNESSES, agreed, credible_times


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
        self._lateness = lateness_seconds
        self._offsets: deque[float] = deque(maxlen=WITNESSES)  # of event time from reading time

    def observe(self, times: Iterable[float], now: float) -> None:
        self._offsets.extend(time - now for time in credible_times((time, now) for time in times))

    def watermark(self, now: float) -> float | None:
        return now + agreed(self._offsets, self._lateness) - HOLD_SECONDS if self._offsets else None
