"""Which windows are due: those that the watermark reaches, and those that a late post revises."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from stream_app.aggregate.aspects import Categories
from stream_app.aggregate.mention import Mention
from stream_app.aggregate.record import Aggregate
from stream_app.aggregate.rows import ROW, SAMPLE, Names, Sample, run_starts, to_rows
from stream_app.aggregate.shares import Correction
from stream_app.aggregate.summary import Summariser
from stream_app.config.monitoring import MonitorSettings, seconds, step_seconds

_ROWS_AT_ONCE = 50 * SAMPLE  # summed over the windows summarised together; bounds their working memory
_NEVER = -(2**62)
_NO_ROWS = np.empty(0, ROW)


class Series:
    """The windows of one length. Ends are counted in steps, and one has a record only if a post enters or leaves."""

    def __init__(self, window: str, summariser: Summariser) -> None:
        self._window = window
        self._summariser = summariser
        self._step = step_seconds(window)
        self._steps = seconds(window) // self._step
        self.sample = Sample()
        self._open_end = _NEVER
        self._next_end = math.inf  # the first after the open one that will have a record
        self.current: Aggregate | None = None  # the record with the greatest end
        self.with_newest_post: Aggregate | None = None

    def is_due(self, watermark: float) -> bool:
        return self._end_at(watermark) >= self._next_end

    def advance(self, rows: np.ndarray, times: np.ndarray, watermark: float) -> list[Aggregate]:
        """Take in rows older than the watermark, and return every record that is new or changed."""
        if len(rows):
            rows["bucket"] = times // self._step
            self.sample.add(rows)
        elif not self.is_due(watermark):
            return []
        buckets = np.ascontiguousarray(self.sample.rows["bucket"])
        entering = buckets[run_starts(buckets)] + 1
        changes = np.union1d(entering, entering + self._steps)
        earlier_end, self._open_end = self._open_end, self._end_at(watermark)
        reached = changes[changes <= self._open_end]
        self._next_end = int(changes[len(reached)]) if len(reached) < len(changes) else math.inf

        touched = np.sort(rows["bucket"])
        revised = np.searchsorted(touched, reached) > np.searchsorted(touched, reached - self._steps - 1)
        ends = reached[(reached > earlier_end) | revised]
        if not len(ends):
            return []
        sizes = np.searchsorted(buckets, ends) - np.searchsorted(buckets, ends - self._steps)
        groups = np.split(ends, np.flatnonzero(np.diff(np.cumsum(sizes) // _ROWS_AT_ONCE)) + 1)
        records = [r for group in groups for r in self._summariser.aggregates(self._window, self.sample.rows, group)]
        if ends[-1] == reached[-1]:
            self.current = records[-1]
        for index in np.flatnonzero(ends == entering[-1]):
            self.with_newest_post = records[index]
        return records

    def expire(self, horizon: float) -> None:
        """Drop what no post at or after `horizon` shares a window with."""
        self.sample.drop_before(int(horizon // self._step) - self._steps)

    def state(self) -> dict[str, Any]:
        return {
            "rows": self.sample.rows,
            "ends": (self._open_end, None if math.isinf(self._next_end) else self._next_end),
            "records": (self.current, self.with_newest_post),
        }

    def load(self, state: dict[str, Any]) -> None:
        self.sample = Sample(np.frombuffer(state["rows"], ROW).copy())
        self._open_end, next_end = state["ends"]
        self._next_end = math.inf if next_end is None else next_end
        self.current, self.with_newest_post = state["records"]

    def _end_at(self, watermark: float) -> int:
        return int(-(-watermark // self._step))


class Windows:
    """Every window length of one target."""

    def __init__(self, target: str, settings: MonitorSettings, corrections: Mapping[str, Correction]) -> None:
        self._categories = Categories(settings.categories)
        self._names = Names()
        self._names_in_use = 0
        summariser = Summariser(target, corrections, settings.min_voices, self._names)
        self.series = {window: Series(window, summariser) for window in settings.windows}

    def is_due(self, watermark: float) -> bool:
        return any(series.is_due(watermark) for series in self.series.values())

    def advance(self, mentions: Sequence[Mention], watermark: float, horizon: float) -> list[Aggregate]:
        """Count distinct mentions older than the watermark. None older than `horizon` may follow."""
        rows = to_rows(mentions, self._names, self._categories) if mentions else _NO_ROWS
        times = np.array([mention.time for mention in mentions])
        records = []
        for series in self.series.values():
            records += series.advance(rows, times, watermark)
            series.expire(horizon)
        if len(self._names) > 2 * self._names_in_use + 1000:
            self._names.keep_only([series.sample.rows for series in self.series.values()])
            self._names_in_use = len(self._names)
        return records

    def state(self) -> dict[str, Any]:
        return {
            "names": list(self._names.items()),
            "series": {window: series.state() for window, series in self.series.items()},
        }

    def load(self, state: dict[str, Any]) -> None:
        self._names.update(state["names"])
        for window in self.series.keys() & state["series"].keys():
            self.series[window].load(state["series"][window])
