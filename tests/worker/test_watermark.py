import math

from hypothesis import given, settings
from hypothesis import strategies as st

from stream_app.watermark import HOLD_SECONDS, NEVER
from stream_app.worker.watermark import Watermark, witnesses

A, B = ("tweets", 0), ("tweets", 1)
HOUR, NOW = 3600, 1e9


def ticks(watermark, ends, count=3, now=NOW):
    return [watermark.tick(ends, now + second) for second in range(count)][-1]


def test_a_partition_with_unfinished_records_holds_it_however_long_its_worker_is_silent():
    watermark = Watermark(HOUR)
    watermark.report(A, 10, [5 * HOUR])
    assert ticks(watermark, {A: 10, B: 7}, count=1000) < NEVER
    watermark.report(B, 3, [HOUR])
    assert ticks(watermark, {A: 10, B: 7}, count=1000) == HOUR - HOLD_SECONDS


def test_an_idle_partition_holds_nothing():
    watermark = Watermark(HOUR)
    watermark.report(B, 1, [0])
    for step in range(1, 10):
        watermark.report(A, step, [5 * HOUR + step] * 5)
        time = watermark.tick({A: step + 1, B: 1, ("weibo", 0): 0}, NOW + step)
    assert time > 5 * HOUR


def test_a_partition_that_gets_records_but_no_posts_holds_nothing():
    watermark = Watermark(HOUR)
    watermark.report(A, 1, [HOUR])
    for step in range(1, 10):
        watermark.report(B, step, [])
        time = watermark.tick({A: 1, B: step + 1}, NOW + step)
    assert time > HOUR


def test_a_batch_that_lands_a_moment_after_its_siblings_is_waited_for():
    watermark = Watermark(HOUR)
    ticks(watermark, {A: 0, B: 0})
    watermark.report(A, 10, [5 * HOUR])
    assert watermark.tick({A: 10, B: 0}, NOW + 3) < 0
    assert ticks(watermark, {A: 10, B: 10}, now=NOW + 4) < 0


def test_after_a_replay_it_stops_just_past_the_newest_post():
    watermark = Watermark(HOUR)
    watermark.report(A, 10, [HOUR])
    assert ticks(watermark, {A: 10}, count=500) == math.nextafter(HOUR, math.inf)


def test_a_silent_live_stream_follows_the_clock_but_makes_no_stalled_post_late():
    watermark = Watermark(HOUR)
    watermark.report(A, 10, [NOW])
    times = [watermark.tick({A: 10}, NOW + second) for second in range(3 * HOUR)]
    assert NOW + 590 < times[600] < NOW + 600
    assert max(times) < NOW + HOUR


def test_a_wrong_date_closes_nothing():
    assert witnesses([(NOW + HOUR, NOW), (NOW + 2, NOW), (5, NOW)]) == [5, NOW]
    watermark = Watermark(HOUR)
    watermark.report(A, 10, [HOUR, HOUR + 1, HOUR + 2, NOW])  # such as a post with no time, in a replay
    assert ticks(watermark, {A: 10}, count=100) < HOUR + 3


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.lists(st.integers(0, 48 * HOUR), max_size=30).map(sorted), min_size=1, max_size=4), st.data())
def test_it_never_passes_an_unread_post_of_a_backlog(logs, data):
    watermark, offsets = Watermark(HOUR), [0] * len(logs)
    ends = {("tweets", index): len(log) for index, log in enumerate(logs)}
    for second in range(60):
        index, count = data.draw(st.integers(0, len(logs) - 1)), data.draw(st.integers(0, 8))
        batch = logs[index][offsets[index] : offsets[index] + count]
        offsets[index] += len(batch)
        watermark.report(("tweets", index), offsets[index], witnesses((time, NOW) for time in batch))
        unread = [time for log, offset in zip(logs, offsets, strict=True) for time in log[offset:]]
        assert watermark.tick(ends, NOW + second) <= min(unread, default=math.inf)
