"""The targets of one partition of the mentions topic. There is no I/O and no clock here."""

from collections.abc import Iterable, Mapping, Set
from datetime import datetime
from typing import Any

import orjson

from stream_app.aggregate import Aggregate
from stream_app.config.monitoring import MonitorSettings, seconds, step_seconds
from stream_app.detect import Alert
from stream_app.enrich import Model
from stream_app.kafka.wire import Record
from stream_app.monitor import Emitted, Mention
from stream_app.notify import Notifier
from stream_app.notify.backlog import Backlog
from stream_app.target_monitors import Monitors
from stream_app.watermark import HOLD_SECONDS, NEVER
from stream_app.worker.changelog import OWN, Changelog
from stream_app.worker.parcels import News
from stream_app.worker.watermark import Partition, Watermark

HOLD_LAPSES_SECONDS = 600  # a backfill this long silent has died
_ALERTS_REMEMBERED = 5000
_OWED, _EVICTED = "owed:", "evicted:"  # start the names of rows: one for each alert, one for each target


class Shard:
    def __init__(self, changelog: Changelog, settings: MonitorSettings, model: Model, notifier: Notifier) -> None:
        self._changelog = changelog
        self.monitors = Monitors(settings, model)
        for target in changelog.saved.keys() - {OWN}:
            self.monitors.restore(target, changelog.saved[target])
        own = {name: orjson.loads(row) for name, row in changelog.saved.get(OWN, {}).items()}
        self._watermark = Watermark(seconds(settings.lateness))
        self._report(own.get("progress", []))
        self._holds: dict[str, tuple[float, float]] = own.get("holds", {})  # target: (event time, when it lapses)
        self.backlog = Backlog(notifier, _under(_OWED, changelog.saved.get(OWN, {})))
        self._announced: list[str] = list(dict.fromkeys([*own.get("announced", []), *self.backlog.alerts]))
        self.monitors.evicted |= _under(_EVICTED, own)
        self._erasures: list[Record] = []
        self._time = NEVER
        self._unfinished = set(self.monitors)  # those with mentions that no quiet spell has followed yet

    @property
    def partitions(self) -> Iterable[Partition]:
        """The input partitions that it has heard from."""
        return self._watermark.progress.keys()

    def add(self, mentions: list[Mention]) -> int:
        """Returns how many came too late to count."""
        self._unfinished.update(mention.target for mention in mentions)
        return self.monitors.add(mentions)

    def hear(self, news: News, now: float) -> Emitted:
        """Returns what a backfill has rebuilt."""
        for source, post_id in news.get("deletes", ()):
            for monitor in self.monitors.values():
                monitor.forget(source, post_id)
            self.backlog.forget(source, post_id)
        self._report(news.get("progress", []))
        for restarted in news.get("restarts", ()):
            self.monitors.pop(restarted, None)
            self.monitors.evicted.pop(restarted, None)
            self._erasures += self._changelog.erase(restarted)
            self._erasures += self._changelog.write(OWN, {_EVICTED + restarted: None})
        rebuilt = Emitted([], [])
        for target, time in news.get("holds", {}).items():
            if time is None:
                self._holds.pop(target, None)
            else:
                self._holds[target] = time, now + HOLD_LAPSES_SECONDS
                self._advance(target, rebuilt)
        return rebuilt

    def tick(self, ends: Mapping[Partition, int], now: float) -> Emitted:
        self._time = max(self._time, self._watermark.tick(ends, now))
        self._holds = {target: hold for target, hold in self._holds.items() if hold[1] > now}
        emitted = Emitted([], [])
        for target in self.monitors:
            self._advance(target, emitted)
        if self._watermark.quiet_seconds > HOLD_SECONDS:
            emitted.aggregates.extend(self._last_records(now))
        return emitted

    def evict(self, configured: Set[str]) -> list[str]:
        """Returns the targets whose monitors are gone."""
        gone = self.monitors.evict(configured | self._holds.keys(), self._time) if self._time > NEVER else []
        for target in gone:
            self._erasures += self._changelog.write(OWN, {_EVICTED + target: orjson.dumps(self._time)})
            self._erasures += self._changelog.erase(target)
        return gone

    def is_backfilling(self, target: str) -> bool:
        return target in self._holds

    def announce(self, alerts: list[Alert]) -> tuple[list[Alert], list[Record]]:
        """The alerts that nobody has been told of, and the records to save before `backlog.send`."""
        new = [alert for alert in alerts if alert["id"] not in self._announced]
        self._announced = (self._announced + [alert["id"] for alert in new])[-_ALERTS_REMEMBERED:]
        self.backlog.add(new)
        return new, self.owed() + self._changelog.write(OWN, {"announced": orjson.dumps(self._announced)})

    def owed(self) -> list[Record]:
        """The changes in which notifications are owed."""
        return self._changelog.write(OWN, {_OWED + key: row for key, row in self.backlog.changed_rows().items()})

    def checkpoint(self) -> list[Record]:
        """The state's changes. Any first part of them, with the parcels since the last whole one, restores it."""
        records, self._erasures = self._erasures, []
        for target, monitor in self.monitors.items():
            records += self._changelog.write(target, monitor.changed_rows())
        # Last, since progress that ran ahead of the mentions would close their windows without them.
        progress = [(*partition, *progress) for partition, progress in self._watermark.progress.items()]
        own = {"holds": orjson.dumps(self._holds), "progress": orjson.dumps(progress)}
        return records + self.owed() + self._changelog.write(OWN, own)

    def _advance(self, target: str, emitted: Emitted) -> None:
        if monitor := self.monitors.get(target):
            aggregates, alerts = monitor.advance(min(self._time, self._holds.get(target, (self._time,))[0]))
            emitted.aggregates.extend(aggregates)
            emitted.alerts.extend(alerts)

    def _last_records(self, now: float) -> list[Aggregate]:
        """The input may have ended: show the posts that are still ahead of the watermark, but close nothing."""
        targets, self._unfinished = self._unfinished - self._holds.keys(), self._unfinished & self._holds.keys()
        return [
            record
            for target in targets & self.monitors.keys()
            if self.monitors[target].waiting
            for record in self.monitors[target].finish().aggregates
            if datetime.fromisoformat(record["end"]).timestamp() <= now + step_seconds(record["window"])
        ]

    def _report(self, progress: list[tuple[str, int, int, list[float]]]) -> None:
        for topic, index, offset, times in progress:
            self._watermark.report((topic, index), offset, times)


def _under(prefix: str, rows: Mapping[str, Any]) -> dict[str, Any]:
    return {name.removeprefix(prefix): row for name, row in rows.items() if name.startswith(prefix)}
