from hypothesis import given, settings
from hypothesis import strategies as st

from stream_app.embedded.watermark import StreamClock, watermark_after
from stream_app.watermark import HOLD_SECONDS

NOW = 1_800_000_000
LAST_YEAR = NOW - 365 * 86400


def clock_after(*times):
    clock = StreamClock(lateness_seconds=3600)
    clock.observe(times, NOW)
    return clock


def test_the_clock_stands_at_the_newest_post_and_runs_on_while_nothing_comes():
    clock = clock_after(LAST_YEAR, LAST_YEAR + 60, LAST_YEAR + 600)
    assert clock.watermark(NOW) == LAST_YEAR + 600 - HOLD_SECONDS
    assert clock.watermark(NOW + 100) == LAST_YEAR + 700 - HOLD_SECONDS


def test_a_post_far_ahead_of_the_others_does_not_move_it():
    assert clock_after(NOW + 86400).watermark(NOW) is None
    for stray in (NOW + 86400, NOW, LAST_YEAR + 86400):
        assert clock_after(LAST_YEAR, stray).watermark(NOW) == LAST_YEAR - HOLD_SECONDS


def test_it_follows_when_the_whole_stream_jumps():
    assert clock_after(*[LAST_YEAR] * 10, NOW, NOW, NOW).watermark(NOW) == NOW - HOLD_SECONDS


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.integers(NOW - 1000, NOW + 1000), min_size=1))
def test_no_watermark_passes_the_reading_time(times):
    assert (clock_after(*times).watermark(NOW) or 0) < NOW
    assert (watermark_after(sorted(times), NOW) or 0) < NOW + 0.001
