"""Every target's monitor under one watermark."""

from collections.abc import Container, Iterable, Iterator, Mapping

from stream_app.config.monitoring import MonitorSettings
from stream_app.enrich import Model
from stream_app.monitor import Emitted, Mention, TargetMonitor


class Monitors(dict[str, TargetMonitor]):
    """By target. A monitor is made when its target is first named."""

    def __init__(self, settings: MonitorSettings, model: Model) -> None:
        self._settings, self._model = settings, model
        self.evicted: dict[str, float] = {}  # the watermark at which each went; save it with the monitors' rows

    def __missing__(self, target: str) -> TargetMonitor:
        monitor = self[target] = TargetMonitor(target, self._settings, self._model)
        if target in self.evicted:  # or an old post would replace its window's record with a count of one
            monitor.advance(self.evicted[target])
        return monitor

    @property
    def late(self) -> int:
        return sum(monitor.late for monitor in self.values())

    def restore(self, target: str, rows: Mapping[str, bytes]) -> None:
        self[target] = TargetMonitor(target, self._settings, self._model)
        self[target].restore(rows)

    def add(self, mentions: Iterable[Mention]) -> int:
        """Returns how many will be in no window."""
        by_target: dict[str, list[Mention]] = {}
        for mention in mentions:
            by_target.setdefault(mention.target, []).append(mention)
        missed = 0
        for target, group in by_target.items():
            monitor = self[target]
            missed -= monitor.late + monitor.dropped
            monitor.add(group)
            missed += monitor.late + monitor.dropped
        return missed

    def evict(self, kept: Container[str], watermark: float) -> list[str]:
        """Drop the monitors that have run empty, but for the `kept` targets'. Returns their targets."""
        gone = [target for target, monitor in self.items() if target not in kept and monitor.empty]
        for target in gone:
            del self[target]
            self.evicted[target] = watermark
        return gone

    def advance(self, watermark: float) -> Iterator[Emitted]:
        """Target by target, so that the records of thousands need not be held at once."""
        return (self[target].advance(watermark) for target in sorted(self))

    def finish(self) -> Iterator[Emitted]:
        return (self[target].finish() for target in sorted(self))
