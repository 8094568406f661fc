"""Prometheus metrics of both runtimes. Every method may be called from any thread."""

import threading
import time
from collections import Counter as Tally
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily

from stream_app.aggregate import Aggregate
from stream_app.config import Settings
from stream_app.config.targets import Targets
from stream_app.detect import Alert
from stream_app.metrics.labels import LabelBudget
from stream_app.metrics.windows import WindowGauges
from stream_app.records import Notice, Post, Rejected

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
OTHER = "(other)"  # stands for every label value past a cap

_MAX_SOURCES = 20
_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800)


class Metrics:
    """One process's metrics, in a registry of their own."""

    def __init__(self, settings: Settings) -> None:
        disable_created_metrics()  # they would double the series
        self._registry = CollectorRegistry()
        self._lock = threading.Lock()
        self._targets = LabelBudget(settings.metrics.max_unconfigured_targets)
        self.set_targets(settings.targets)
        self._sources = LabelBudget(_MAX_SOURCES)
        self._windows = WindowGauges(settings)
        self._lag: dict[tuple[str, int], int] = {}

        self._posts = self._counter("posts", "Posts read.", "source")
        self._notices = self._counter("notices", "Valid records that are not posts, such as deletes.", "kind")
        self._rejected = self._counter("rejected", "Records set aside.", "stage")
        self._unmatched = self._counter("unmatched_posts", "Posts that matched no target.")
        self._enriched = self._counter("enriched_posts", "Posts scored, by the model or from the cache.")
        self._late = self._counter("late_mentions", "Mentions too late to revise their window.")
        self._cache = self._counter("cache_lookups", "Look-ups in the cache of scored texts.", "result")
        self._retries = self._counter("retries", "Calls to a service that failed and are tried again.", "component")
        self._notifications = self._counter("notifications", "Outcomes of direct notifications.", "receiver", "result")
        self._unexported = self._counter("unexported_aggregates", "Aggregates of targets past the cap on labels.")
        self._alerts = self._counter("alerts", "Alerts raised.", "target", "kind")
        self._last_alert = self._gauge(
            "last_alert_timestamp_seconds", "When an alert was last raised.", "target", "kind", "direction", "severity"
        )
        self._ready = self._gauge("ready", "1 if the component works.", "component")
        self._model = self._gauge("model_info", "The model version in use.", "version")
        self._inference = self._histogram("inference_seconds", "Time to enrich one batch.")
        self._latency = self._histogram("latency_seconds", "Time from a batch's arrival to its results being written.")
        for stage in ("parse", "inference"):  # rate() sees the first increment only if it saw a zero before
            self._rejected.labels(stage)
        self._notices.labels("delete")
        self.count_cache(hits=0, misses=0)
        ProcessCollector(namespace="stancewatch", registry=self._registry)
        self._registry.register(self)

    def render(self) -> bytes:
        """The body of `/metrics`, of type CONTENT_TYPE."""
        return generate_latest(self._registry)

    def count_records(self, records: Iterable[Post | Notice | Rejected]) -> None:
        """Count a batch of parser output."""
        sources: Tally[str] = Tally()
        for record in records:
            if isinstance(record, Post):
                sources[record.source] += 1
            elif isinstance(record, Notice):
                self._notices.labels(record.kind).inc()
            else:
                self.count_rejected("parse")
        with self._lock:
            for source, posts in sources.items():
                self._posts.labels(source if self._sources.admits(source) else OTHER).inc(posts)

    def count_rejected(self, stage: Literal["parse", "inference"], records: int = 1) -> None:
        self._rejected.labels(stage).inc(records)

    def count_unmatched(self, posts: int) -> None:
        self._unmatched.inc(posts)

    def count_late(self, mentions: int) -> None:
        self._late.inc(mentions)

    def count_cache(self, *, hits: int, misses: int) -> None:
        self._cache.labels("hit").inc(hits)
        self._cache.labels("miss").inc(misses)

    def count_retry(self, component: str) -> None:
        self._retries.labels(component).inc()

    def count_notifications(self, receiver: str, result: str, alerts: int = 1) -> None:
        self._notifications.labels(receiver, result).inc(alerts)

    def observe_inference(self, seconds: float, posts: int) -> None:
        self._inference.observe(seconds)
        self._enriched.inc(posts)

    def observe_latency(self, seconds: float) -> None:
        self._latency.observe(seconds)

    def set_lag(self, lag: Mapping[tuple[str, int], int]) -> None:
        """Unfinished records per (topic, partition) that this process owns. Partitions left out are withdrawn."""
        self._lag = dict(lag)

    def set_ready(self, component: str, ready: bool) -> None:
        self._ready.labels(component).set(ready)
        self._retries.labels(component)  # starts it at zero

    def set_targets(self, targets: Targets) -> None:
        """The configured targets, which the cap never applies to. Those removed are exported until they are dropped."""
        self._targets.configured |= {target.name for target in targets}

    def set_model(self, version: str) -> None:
        self._model.clear()
        self._model.labels(version).set(1)

    def observe_aggregates(self, aggregates: Iterable[Aggregate]) -> None:
        with self._lock:
            for aggregate in aggregates:
                if self._targets.admits(aggregate["target"]):
                    self._windows.observe(aggregate)
                else:
                    self._unexported.inc()

    def observe_alerts(self, alerts: Iterable[Alert]) -> None:
        # Rules read the timestamp, since increase() misses a counter that is born at 1. It is the time of raising,
        # not event time, so that a shift found in a backlog is still announced.
        with self._lock:
            for alert in alerts:
                target = alert["target"] if self._targets.admits(alert["target"]) else OTHER
                self._alerts.labels(target, alert["kind"]).inc()
                self._last_alert.labels(target, alert["kind"], alert["direction"], alert["severity"]).set(time.time())

    def drop_target(self, name: str) -> None:
        """Stop exporting a target's windows. Its alerts stay, as the last one may not have been scraped yet."""
        with self._lock:
            self._windows.drop(name)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        """The series that come and go, built at each scrape so that none is ever stale. Called by the registry."""
        with self._lock:
            windows = self._windows.families()
        yield from windows
        lag = GaugeMetricFamily("stancewatch_lag_records", "Records not yet finished.", labels=("topic", "partition"))
        for (topic, partition), records in self._lag.items():
            lag.add_metric((topic, str(partition)), records)
        yield lag

    def _counter(self, name: str, text: str, *labels: str) -> Counter:
        return Counter(name, text, labels, namespace="stancewatch", registry=self._registry)

    def _gauge(self, name: str, text: str, *labels: str) -> Gauge:
        return Gauge(name, text, labels, namespace="stancewatch", registry=self._registry)

    def _histogram(self, name: str, text: str) -> Histogram:
        return Histogram(name, text, namespace="stancewatch", registry=self._registry, buckets=_SECONDS)
