"""From scored posts to everything that a run puts out: files, the page's store, metrics and notifications."""

import time
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass

from stream_app.config import Settings
from stream_app.config.monitoring import MonitorSettings
from stream_app.detect import Alert
from stream_app.embedded.checkpoint import Checkpoint
from stream_app.embedded.ledger import Ledger
from stream_app.embedded.watermark import watermark_after
from stream_app.enrich import Model
from stream_app.enriched import EnrichedPost
from stream_app.metrics import Metrics
from stream_app.monitor import Emitted
from stream_app.notify import Notifier
from stream_app.notify.backlog import Backlog
from stream_app.store import Store
from stream_app.store.run_files import load_run
from stream_app.target_monitors import Monitors

_RECOUNT_BATCH = 5000
_TIE_SECONDS = 0.001
_SCHEMA = """
CREATE TABLE IF NOT EXISTS monitors (target TEXT, key TEXT, row BLOB, UNIQUE (target, key));
CREATE TABLE IF NOT EXISTS evicted (target TEXT PRIMARY KEY, watermark REAL);
CREATE TABLE IF NOT EXISTS notifications (alert TEXT PRIMARY KEY, row BLOB);
"""


@dataclass(frozen=True)
class Audience:
    """Who is told of results. The store may run ahead of a commit, since a resumed run fills it from the files."""

    metrics: Metrics
    store: Store | None
    notifier: Notifier
    show: Callable[[Alert], None]


class Results:
    def __init__(self, checkpoint: Checkpoint, settings: Settings, model: Model, audience: Audience) -> None:
        self._checkpoint, self._state, self._db = checkpoint, checkpoint.state, checkpoint.db
        self._audience = audience
        self._db.executescript(_SCHEMA)
        self.ledger = Ledger(checkpoint)
        self.monitors = Monitors(settings, model)
        self._unannounced: list[Alert] = []
        self._backlog = Backlog(audience.notifier, dict(self._db.execute("SELECT * FROM notifications")))

        built_with = self._state.monitoring
        self._state.monitoring = settings.model_dump_json(include=set(MonitorSettings.model_fields))
        if built_with and built_with != self._state.monitoring:
            self.recount()
        else:
            self._restore_monitors()
            self._fill_store()

    def add(self, posts: Iterable[EnrichedPost]) -> int:
        """Returns how many mentions were new."""
        written, mentions = self.ledger.add_posts(posts)
        if self._audience.store:
            self._audience.store.add_posts(written)
        self._state.holds_work = True
        if (watermark := self._state.watermark) is not None:
            self._state.disordered |= any(mention.time < watermark - _TIE_SECONDS for mention in mentions)
        self._audience.metrics.count_late(self.monitors.add(mentions))
        return len(mentions)

    def delete(self, source: str, post_id: str) -> None:
        erased = self.ledger.delete(source, post_id)
        for mention in erased:
            self._backlog.forget(source, mention.id)
            if monitor := self.monitors.get(mention.target):
                monitor.forget(source, mention.id)
        if store := self._audience.store:
            for erased_id in {post_id, *(mention.id for mention in erased)}:
                store.delete_post(source, erased_id)

    def advance(self, watermark: float | None) -> None:
        if watermark is not None:
            earlier = self._state.watermark
            self._state.watermark = watermark if earlier is None else max(earlier, watermark)
            self._emit(self.monitors.advance(self._state.watermark))

    def evict(self, configured: Container[str]) -> None:
        if (watermark := self._state.watermark) is not None:
            for target in self.monitors.evict(configured, watermark):
                self._db.execute("DELETE FROM monitors WHERE target = ?", (target,))
                self._db.execute("REPLACE INTO evicted VALUES (?, ?)", (target, watermark))
                self._audience.metrics.drop_target(target)

    def commit(self) -> None:
        """An alert reaches its file in the same commit as the record that its notifications are owed."""
        alerts, self._unannounced = self._unannounced, []
        self._backlog.add(alerts)
        self._save_backlog()
        self._save_monitors()
        self.ledger.commit()
        self._backlog.send()
        self._audience.metrics.observe_alerts(alerts)
        for alert in alerts:
            self._audience.show(alert)

    def recount(self) -> None:
        """Replace the aggregates and alerts, in one commit, by those of the same posts in time order.

        Nobody is notified: the same episodes may have been announced under other ids.
        """
        self.monitors.clear()
        self.monitors.evicted.clear()
        self._db.execute("DELETE FROM monitors")
        self._db.execute("DELETE FROM evicted")
        self.ledger.clear_results()
        self._state.watermark, self._state.disordered = None, False
        for mentions in self.ledger.mentions_by_time(_RECOUNT_BATCH):
            self.monitors.add(mentions)
            self.advance(watermark_after([mention.time for mention in mentions], time.time()))
        self._unannounced.clear()
        self.commit()
        self._fill_store()

    def finish(self) -> None:
        """Write each window length's last record. The monitors do not change, so the run can still be resumed."""
        self._emit(self.monitors.finish())
        self.ledger.trim_posts()
        for monitor in self.monitors.values():
            monitor.compact()  # older rows of a large state may still hold a deleted post's text
        self.commit()

    def _emit(self, parts: Iterable[Emitted]) -> None:
        store, alerts = self._audience.store, []
        for part in parts:
            alerts += part.alerts
            if part.aggregates:
                self.ledger.add_aggregates(part.aggregates)
                self._audience.metrics.observe_aggregates(part.aggregates)
                if store:
                    store.add_aggregates(part.aggregates)
        new = self.ledger.add_alerts(sorted(alerts, key=lambda alert: alert["detected_at"]))
        self._unannounced += new
        if store and new:
            store.add_alerts(new)

    def _fill_store(self) -> None:
        if self._audience.store:
            load_run(self._audience.store, self._checkpoint.folder)

    def _save_monitors(self) -> None:
        for target, monitor in self.monitors.items():
            for key, row in monitor.changed_rows().items():
                if row is None:
                    self._db.execute("DELETE FROM monitors WHERE target = ? AND key = ?", (target, key))
                else:
                    self._db.execute("REPLACE INTO monitors VALUES (?, ?, ?)", (target, key, row))

    def _save_backlog(self) -> None:
        for alert_id, row in self._backlog.changed_rows().items():
            if row is None:
                self._db.execute("DELETE FROM notifications WHERE alert = ?", (alert_id,))
            else:
                self._db.execute("REPLACE INTO notifications VALUES (?, ?)", (alert_id, row))

    def _restore_monitors(self) -> None:
        for (target,) in self._db.execute("SELECT DISTINCT target FROM monitors"):
            rows = self._db.execute("SELECT key, row FROM monitors WHERE target = ?", (target,))
            self.monitors.restore(target, dict(rows))
        self.monitors.evicted.update(self._db.execute("SELECT * FROM evicted"))
        if self._state.watermark is not None:  # a restored monitor repeats its current records, which are on file
            for part in self.monitors.advance(self._state.watermark):
                self._audience.metrics.observe_aggregates(part.aggregates)
