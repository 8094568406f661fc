"""Prometheus metrics of both runtimes. Every method may be called from any thread."""

import threading
import time
from collections import Counter as Tally
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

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
from stream_app.enriched import DIMENSIONS, SENTIMENTS, STANCES
from stream_app.records import Notice, Post, Rejected

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
OTHER = "(other)"  # stands for every label value past a cap

_MAX_LABEL_CHARS = 200
_MAX_SOURCES = 20
_MIN_ASPECT_POSTS = 5  # rarer aspects are noise, and would use up the cap
_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800)

_WINDOW_GAUGES = {  # name: (help, labels beside target and window)
    "window_end_timestamp_seconds": ("End of the newest window, in event time.", ()),
    "window_posts": ("Distinct posts in the window.", ()),
    "window_voices": ("Voices in the window: copies and loud authors count once.", ()),
    "window_confident": ("1 if the window has enough voices for its estimates to be exported.", ()),
    "window_amplification_ratio": ("Share of the window's posts that added no voice.", ()),
    "stance_ratio": ("Estimated share of voices with each stance.", ("stance",)),
    "stance_net": ("Favor minus against.", ()),
    "stance_net_low": ("Lower bound of the 95% interval of net stance.", ()),
    "stance_net_high": ("Upper bound of the 95% interval of net stance.", ()),
    "sentiment_ratio": ("Estimated share of voices with each sentiment toward the target.", ("sentiment",)),
    "sentiment_net": ("Positive minus negative.", ()),
    "sentiment_net_low": ("Lower bound of the 95% interval of net sentiment.", ()),
    "sentiment_net_high": ("Upper bound of the 95% interval of net sentiment.", ()),
    "vad": ("Mean valence, arousal or dominance, from 1 to 5.", ("dimension",)),
    "aspect_posts": ("Posts in the window that name the aspect.", ("aspect",)),
    "aspect_sentiment_net": ("Positive minus negative toward the aspect.", ("aspect",)),
}


class Metrics:
    """One process's metrics, in a registry of their own."""

    def __init__(self, settings: Settings) -> None:
        disable_created_metrics()  # they would double the series
        self._registry = CollectorRegistry()
        self._lock = threading.Lock()
        self._limits = settings.metrics
        self._categories = frozenset(settings.categories)
        self._targets = _LabelBudget(self._limits.max_unconfigured_targets)
        self.set_targets(settings.targets)
        self._sources = _LabelBudget(_MAX_SOURCES)
        self._aspects: dict[str, tuple[int, _LabelBudget]] = {}  # target: (hour of event time, that hour's names)
        self._windows: dict[str, dict[str, _Window]] = {}  # target: window length: newest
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
        """The configured targets, which the cap never applies to. Those removed are exported until a restart."""
        self._targets.configured |= {target.name for target in targets}

    def set_model(self, version: str) -> None:
        self._model.clear()
        self._model.labels(version).set(1)

    def observe_aggregates(self, aggregates: Iterable[Aggregate]) -> None:
        """Keep the newest window of each target and length. A revision of an older one changes nothing."""
        with self._lock:
            for aggregate in aggregates:
                if not self._targets.admits(aggregate["target"]):
                    self._unexported.inc()
                    continue
                end = datetime.fromisoformat(aggregate["end"]).timestamp()
                windows = self._windows.setdefault(aggregate["target"], {})
                shown = windows.get(aggregate["window"])
                if shown is None or end >= shown.end:
                    windows[aggregate["window"]] = _Window(end, aggregate)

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
            self._windows.pop(name, None)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        """The series that come and go, built at each scrape so that none is ever stale. Called by the registry."""
        families = {
            name: GaugeMetricFamily(f"stancewatch_{name}", text, labels=("target", "window", *labels))
            for name, (text, labels) in _WINDOW_GAUGES.items()
        }
        with self._lock:
            for target, windows in self._windows.items():
                aspects = self._aspect_budget(target, max(window.end for window in windows.values()))
                for length, window in windows.items():
                    for name, labels, value in window.samples(aspects):
                        families[name].add_metric((target, length, *labels), value)
        yield from families.values()
        lag = GaugeMetricFamily("stancewatch_lag_records", "Records not yet finished.", labels=("topic", "partition"))
        for (topic, partition), records in self._lag.items():
            lag.add_metric((topic, str(partition)), records)
        yield lag

    def _aspect_budget(self, target: str, now: float) -> "_LabelBudget":
        """Renewed hourly: what people talk about changes, and old words must not keep new ones out."""
        hour = int(now // 3600)
        if target not in self._aspects or self._aspects[target][0] < hour:
            self._aspects[target] = hour, _LabelBudget(self._limits.max_aspects, self._categories)
        return self._aspects[target][1]

    def _counter(self, name: str, text: str, *labels: str) -> Counter:
        return Counter(name, text, labels, namespace="stancewatch", registry=self._registry)

    def _gauge(self, name: str, text: str, *labels: str) -> Gauge:
        return Gauge(name, text, labels, namespace="stancewatch", registry=self._registry)

    def _histogram(self, name: str, text: str) -> Histogram:
        return Histogram(name, text, namespace="stancewatch", registry=self._registry, buckets=_SECONDS)


@dataclass(slots=True)
class _LabelBudget:
    """Admits the configured label values, and the first `limit` others."""

    limit: int
    configured: frozenset[str] = frozenset()
    others: set[str] = field(default_factory=set)

    def admits(self, value: str) -> bool:
        if value in self.configured:
            return True
        if len(self.others) < self.limit and len(value) <= _MAX_LABEL_CHARS:
            self.others.add(value)
        return value in self.others


@dataclass(frozen=True, slots=True)
class _Window:
    end: float
    aggregate: Mapping[str, Any]

    def samples(self, aspects: _LabelBudget) -> Iterator[tuple[str, tuple[str, ...], float]]:
        """(gauge, extra label values, value)"""
        confident = self.aggregate["enough"]
        yield "window_end_timestamp_seconds", (), self.end
        yield "window_posts", (), self.aggregate["posts"]
        yield "window_voices", (), self.aggregate["voices"]
        yield "window_amplification_ratio", (), self.aggregate["amplification"]
        yield "window_confident", (), confident
        if not confident:
            return
        for measure, classes in (("stance", STANCES), ("sentiment", SENTIMENTS)):
            for label in classes:
                yield f"{measure}_ratio", (label,), self.aggregate[measure][label]
            for key in ("net", "net_low", "net_high"):
                yield f"{measure}_{key}", (), self.aggregate[measure][key]
        for dimension in DIMENSIONS:
            yield "vad", (dimension,), self.aggregate["vad"][dimension]
        for aspect in self.aggregate["aspects"]:
            if aspect["posts"] >= _MIN_ASPECT_POSTS and aspects.admits(aspect["name"]):
                yield "aspect_posts", (aspect["name"],), aspect["posts"]
                yield "aspect_sentiment_net", (aspect["name"],), aspect["net"]
