"""Gauges of each target's newest windows."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from prometheus_client.core import GaugeMetricFamily

from stream_app.aggregate import Aggregate
from stream_app.config import Settings
from stream_app.enriched import DIMENSIONS, SENTIMENTS, STANCES
from stream_app.metrics.labels import LabelBudget

_MIN_ASPECT_POSTS = 5  # rarer aspects are noise, and would use up the cap

_GAUGES = {  # name: (help, labels beside target and window)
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


class WindowGauges:
    def __init__(self, settings: Settings) -> None:
        self._max_aspects = settings.metrics.max_aspects
        self._categories = frozenset(settings.categories)
        self._newest: dict[str, dict[str, Aggregate]] = {}  # by target and window length
        self._aspects: dict[str, tuple[int, LabelBudget]] = {}  # target: (hour of event time, that hour's names)

    def observe(self, aggregate: Aggregate) -> None:
        """A late revision of an older window changes nothing."""
        windows = self._newest.setdefault(aggregate["target"], {})
        if _end(aggregate) >= _end(windows.get(aggregate["window"], aggregate)):
            windows[aggregate["window"]] = aggregate

    def drop(self, target: str) -> None:
        self._newest.pop(target, None)

    def families(self) -> list[GaugeMetricFamily]:
        families = {
            name: GaugeMetricFamily(f"stancewatch_{name}", text, labels=("target", "window", *labels))
            for name, (text, labels) in _GAUGES.items()
        }
        for target, windows in self._newest.items():
            aspects = self._aspect_budget(target, max(map(_end, windows.values())))
            for length, aggregate in windows.items():
                for name, labels, value in _samples(aggregate, aspects):
                    families[name].add_metric((target, length, *labels), value)
        return list(families.values())

    def _aspect_budget(self, target: str, now: float) -> LabelBudget:
        """Renewed hourly: what people talk about changes, and old words must not keep new ones out."""
        hour = int(now // 3600)
        if target not in self._aspects or self._aspects[target][0] < hour:
            self._aspects[target] = hour, LabelBudget(self._max_aspects, self._categories)
        return self._aspects[target][1]


def _end(aggregate: Mapping[str, Any]) -> float:
    return datetime.fromisoformat(aggregate["end"]).timestamp()


def _samples(aggregate: Mapping[str, Any], aspects: LabelBudget) -> Iterator[tuple[str, tuple[str, ...], float]]:
    """(gauge, extra label values, value)"""
    yield "window_end_timestamp_seconds", (), _end(aggregate)
    yield "window_posts", (), aggregate["posts"]
    yield "window_voices", (), aggregate["voices"]
    yield "window_amplification_ratio", (), aggregate["amplification"]
    yield "window_confident", (), aggregate["enough"]
    if not aggregate["enough"]:
        return
    for measure, classes in (("stance", STANCES), ("sentiment", SENTIMENTS)):
        for label in classes:
            yield f"{measure}_ratio", (label,), aggregate[measure][label]
        for key in ("net", "net_low", "net_high"):
            yield f"{measure}_{key}", (), aggregate[measure][key]
    for dimension in DIMENSIONS:
        yield "vad", (dimension,), aggregate["vad"][dimension]
    for aspect in aggregate["aspects"]:
        if aspect["posts"] >= _MIN_ASPECT_POSTS and aspects.admits(aspect["name"]):
            yield "aspect_posts", (aspect["name"],), aspect["posts"]
            yield "aspect_sentiment_net", (aspect["name"],), aspect["net"]
