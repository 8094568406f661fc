"""Mentions and a watermark in; aggregates, alerts and state rows out."""

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from stream_app.aggregate import Aggregate
from stream_app.aggregate.mention import Mention, digest
from stream_app.aggregate.shares import corrections_for
from stream_app.aggregate.windows import Windows
from stream_app.config.monitoring import MonitorSettings, seconds
from stream_app.detect import Alert
from stream_app.detect.alerts import Alerter
from stream_app.monitor.intake import Intake
from stream_app.monitor.journal import Journal, decode, encode

if TYPE_CHECKING:
    from stream_app.enrich import Model

_MENTIONS_AT_ONCE = 20_000
_IDLE_SECONDS = 60  # with nothing due, a smaller move of the watermark is not worth a row of state
_FORGOTTEN_SECONDS = 7 * 86400
_BEGINNING, _END = -1e12, 1e12  # epoch seconds beyond any date


class Emitted(NamedTuple):
    aggregates: list[Aggregate]
    alerts: list[Alert]


class TargetMonitor:
    """The watermark is the runtime's word that nothing older is expected.

    A mention ahead of it waits, one behind it by up to `lateness` revises its windows, and an older one is late.
    """

    def __init__(self, target: str, settings: MonitorSettings, model: "Model") -> None:
        self.target = target
        self._settings, self._model = settings, model
        self._lateness = seconds(settings.lateness)
        self._watermark = self._horizon = _BEGINNING
        corrections = corrections_for(target, model.error_rates)
        self._intake = Intake()
        self._windows = Windows(target, settings, corrections)
        self._alerter = Alerter(target, settings, corrections)
        self._journal = Journal()
        self._to_repeat: list[Aggregate] = []

    @property
    def late(self) -> int:
        return self._intake.late

    @property
    def waiting(self) -> int:
        return len(self._intake)

    @property
    def dropped(self) -> int:
        """Mentions given up because too many were waiting; those dated farthest ahead go first."""
        return self._intake.dropped

    @property
    def empty(self) -> bool:
        """Nothing waits, every window has emptied, and the detectors have heard nothing for a week."""
        silent = self._watermark - self._alerter.clock > _FORGOTTEN_SECONDS
        return silent and not self.waiting and not any(len(s.sample.rows) for s in self._windows.series.values())

    def add(self, mentions: Iterable[Mention]) -> None:
        """Queue mentions, in any order. A repeated source and id counts once."""
        if taken := self._intake.add(list(mentions), self._horizon):
            self._journal.record(add=b"\n".join(taken))

    def advance(self, watermark: float) -> Emitted:
        """Take in the mentions older than the watermark, which never moves back."""
        emitted = Emitted(self._to_repeat, [])
        self._to_repeat = []
        watermark = min(max(float(watermark), self._watermark), _END)
        if (
            self._intake.oldest >= watermark
            and watermark < self._watermark + _IDLE_SECONDS
            and not self._windows.is_due(watermark)
        ):
            return emitted
        self._journal.record(advance=watermark)
        while True:
            mentions = self._intake.release(watermark, _MENTIONS_AT_ONCE, self._horizon)
            unfinished = self._intake.oldest < watermark
            self._watermark = max(self._watermark, _just_after(mentions[-1].time)) if unfinished else watermark
            self._horizon = max(self._horizon, min(self._watermark - self._lateness, self._intake.oldest))
            emitted.aggregates.extend(self._windows.advance(mentions, self._watermark, self._horizon))
            emitted.alerts.extend(self._alerter.hear(mentions))
            if not unfinished:
                return emitted

    def finish(self) -> Emitted:
        """What the end of input adds: all that still waits, then each length's record with the newest post.

        The monitor itself does not change, so it can be resumed when more input comes.
        """
        final, emitted = self, Emitted([], [])
        if self.waiting:
            final = TargetMonitor(self.target, self._settings, self._model)
            final._load(decode(encode(self._state())))
            emitted = final.advance(_just_after(self._intake.newest))
        last = [series.with_newest_post for series in final._windows.series.values() if series.with_newest_post]
        return Emitted([record for record in emitted.aggregates if record not in last] + last, emitted.alerts)

    def forget(self, source: str, post_id: str) -> None:
        """A post was deleted: it still counts, but its text is erased and is no example."""
        key = digest(source, post_id)
        self._journal.record(forget=(source, post_id))
        if self._alerter.trail.forget(key) or self._intake.forget(key):
            self._journal.hasten_snapshot()

    def compact(self) -> None:
        """Make the next `changed_rows` replace every row, so that no forgotten text lingers in an old one."""
        self._journal.force_snapshot()

    def changed_rows(self) -> dict[str, bytes | None]:
        """State changed since the last call; None deletes a row. Write them in this order."""
        return self._journal.changed_rows(self._state)

    def restore(self, rows: Mapping[str, bytes]) -> None:
        """Continue from saved rows, on a new monitor. The next `advance` repeats each length's current record."""
        journal = Journal()
        for frame in journal.resume(rows):
            match frame:
                case {"add": mentions}:
                    self.add(map(Mention.loads, mentions.splitlines()))
                case {"advance": watermark}:
                    self.advance(watermark)
                case {"forget": (source, post_id)}:
                    self.forget(source, post_id)
                case snapshot:
                    self._load(snapshot)
        self._journal = journal
        self._to_repeat = [series.current for series in self._windows.series.values() if series.current]

    def _state(self) -> dict[str, Any]:
        return {
            "times": (self._watermark, self._horizon),
            "intake": self._intake.state(),
            "windows": self._windows.state(),
            "alerts": self._alerter.state(),
        }

    def _load(self, state: dict[str, Any]) -> None:
        self._watermark, self._horizon = state["times"]
        self._intake.load(state["intake"])
        self._windows.load(state["windows"])
        self._alerter.load(state["alerts"])


def _just_after(time: float) -> float:
    return math.nextafter(time, math.inf)
