"""Every target's monitor under one watermark."""

from collections.abc import Iterable, Iterator

from stream_app.config.monitoring import MonitorSettings
from stream_app.enrich import Model
from stream_app.monitor import Emitted, Mention, TargetMonitor


class Monitors(dict[str, TargetMonitor]):
    """By target. A monitor is made when its target is first named."""

    def __init__(self, settings: MonitorSettings, model: Model) -> None:
        self._settings, self._model = settings, model

    def __missing__(self, target: str) -> TargetMonitor:
        return self.setdefault(target, TargetMonitor(target, self._settings, self._model))

    @property
    def late(self) -> int:
        return sum(monitor.late for monitor in self.values())

    def add(self, mentions: Iterable[Mention]) -> None:
        by_target: dict[str, list[Mention]] = {}
        for mention in mentions:
            by_target.setdefault(mention.target, []).append(mention)
        for target, group in by_target.items():
            self[target].add(group)

    def advance(self, watermark: float) -> Iterator[Emitted]:
        """Target by target, so that the records of thousands need not be held at once."""
        return (self[target].advance(watermark) for target in sorted(self))

    def finish(self) -> Iterator[Emitted]:
        return (self[target].finish() for target in sorted(self))
