"""Synthetic mentions, and ways to run them through a monitor."""

from datetime import datetime
from types import SimpleNamespace

import numpy as np
import orjson

from stream_app.aggregate.mention import Mention, digest, fingerprint
from stream_app.config.monitoring import MonitorSettings
from stream_app.monitor import TargetMonitor

T0 = 1_767_225_600.0  # 2026-01-01T00:00:00Z
FAVOR, AGAINST, NONE = (0.9, 0.05), (0.05, 0.9), (0.1, 0.1)
MODEL = SimpleNamespace(error_rates={})


def mention(number, time, stance=NONE, *, text=None, author=None, sentiment=NONE, **fields):
    text = text or f"post number {number}"
    return Mention(
        target="Apple",
        time=T0 + time,
        key=digest("plain", str(number)),
        source="plain",
        id=str(number),
        lang="en",
        supported=True,
        repost=False,
        fingerprint=fingerprint(text),
        author=digest(author or f"author {number}"),
        model="v1",
        scores=[*stance, *sentiment, *sentiment, 2.5, 3.5, 3.0],
        aspects={},
        matched=[],
        text=text,
    )._replace(**fields)


def crowd(count, favor, against, *, start=0.0, gap=12.0, seed=0, name="p", **fields):
    """Distinct posts by distinct authors at an even pace, with stances drawn from the given shares."""
    labels = np.random.default_rng(seed).choice(3, count, p=[favor, against, 1 - favor - against])
    stances = (FAVOR, AGAINST, NONE)
    return [mention(f"{name}{i}", start + i * gap, stances[label], **fields) for i, label in enumerate(labels)]


def monitor(model=MODEL, **settings):
    return TargetMonitor("Apple", MonitorSettings(**settings), model)


def run(mentions, batch=500, subject=None):
    """Feed mentions in order of time, as a runtime reads a file. Returns all aggregates and alerts."""
    subject = subject or monitor()
    mentions = sorted(mentions, key=lambda m: m.time)
    emitted = []
    for start in range(0, len(mentions), batch):
        subject.add(mentions[start : start + batch])
        emitted.append(subject.advance(mentions[start : start + batch][-1].time))
    emitted.append(subject.finish())
    records = [r for e in emitted for r in e.aggregates], [a for e in emitted for a in e.alerts]
    return orjson.loads(orjson.dumps(records))  # as a reader of the output sees them


def standing(aggregates):
    return {(record["window"], record["end"]): record for record in aggregates}


def last(aggregates, window):
    return max((r for r in standing(aggregates).values() if r["window"] == window), key=lambda r: r["end"])


def epoch(text):
    return datetime.fromisoformat(text).timestamp()


def save(store, rows):
    for name, data in rows.items():
        if data is None:
            store.pop(name, None)
        else:
            store[name] = data
