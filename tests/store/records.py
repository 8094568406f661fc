"""Enriched posts with chosen scores, and what the real monitor makes of them."""

from collections import defaultdict
from types import SimpleNamespace

from stream_app.aggregate.record import rfc3339
from stream_app.config.monitoring import MonitorSettings
from stream_app.enriched import SENTIMENTS, STANCES
from stream_app.monitor import TargetMonitor, mentions_of

T0 = 1_424_131_200  # 2015-02-17T00:00:00Z
MOODS = dict(zip(STANCES, SENTIMENTS, strict=True))


def scores(classes, label, sure=0.9):
    return {"label": label, **{name: sure if name == label else round((1 - sure) / 2, 4) for name in classes}}


def toward(target, text, stance, sure=0.9):
    start = text.find(target)
    return {
        "target": target,
        "matched": [target],
        "matched_in": "text",
        "spans": [[start, start + len(target)]] if start >= 0 else [],
        "stance": scores(STANCES, stance, sure),
        "sentiment": scores(SENTIMENTS, MOODS[stance]),
    }


def post(number, text=None, *, time=None, target="Apple", stance="favor", sure=0.9, aspects=(), **fields):
    """Post `number` is written that many seconds after T0. Each of `aspects` is a part of its text."""
    text = text or f"{target} post number {number}"
    mood = scores(SENTIMENTS, MOODS[stance])
    return {
        "id": str(number),
        "source": "plain",
        "lang": "en",
        "created_at": rfc3339([T0 + (number if time is None else time)])[0],
        "author": f"writer{number}",
        "repost": False,
        "text": text,
        "model": "v1",
        "supported": True,
        "sentiment": mood,
        "vad": {"valence": 3 + mood["positive"] - mood["negative"], "arousal": 3.2, "dominance": 3.0},
        "targets": [toward(target, text, stance, sure)],
        "aspects": [
            {"term": t, "start": text.index(t), "end": text.index(t) + len(t), "sentiment": mood, "evidence": []}
            for t in aspects
        ],
        **fields,
    }


def turning_stream(target="Apple", posts=1200, first=0):
    """Four posts a minute: two thirds of them in favor, and then the rest against, over the battery."""
    turn = 2 * posts // 3
    return [
        post(first + n, f"{target} has a fine screen {n}", time=15 * n, target=target, aspects=["screen"])
        if n < turn
        else post(
            first + n, f"{target} battery drains {n}", time=15 * n, target=target, stance="against", aspects=["battery"]
        )
        for n in range(posts)
    ]


def monitored(posts):
    """(aggregates, alerts)"""
    by_target = defaultdict(list)
    for mention in (mention for each in posts for mention in mentions_of(each)):
        by_target[mention.target].append(mention)
    aggregates, alerts = [], []
    for target, mentions in by_target.items():
        monitor = TargetMonitor(target, MonitorSettings(), SimpleNamespace(error_rates={}))
        monitor.add(mentions)
        emitted = monitor.finish()
        aggregates += emitted.aggregates
        alerts += emitted.alerts
    return aggregates, alerts


def fill(store, posts):
    aggregates, alerts = monitored(posts)
    store.add_posts(posts)
    store.add_aggregates(aggregates)
    store.add_alerts(alerts)
