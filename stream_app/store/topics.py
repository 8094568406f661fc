"""What a target's posts are about: aspects, rising phrases and much-copied texts.

A sample names the candidates and the index counts them, so the cost hardly grows with the store.
"""

import math
import sqlite3
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from stream_app.aggregate.aspects import Categories, aspect_term
from stream_app.detect.phrases import OwnNames, phrases
from stream_app.enriched import SENTIMENTS, EnrichedPost
from stream_app.store import posts
from stream_app.store.index import aspect_expression
from stream_app.store.period import ALL_TIME, Period
from stream_app.store.posts import PostFilter

_SAMPLE = 600
_ASPECTS = 12
_PHRASES = 8
_TEXTS = 5
_MIN_BASELINE = 30  # texts
_MIN_PHRASE_TEXTS = 4
_MIN_RISE_Z = 2.5
_PHRASE_CHARACTERS = 300


def aspects(
    db: sqlite3.Connection, target: str, period: Period, categories: Mapping[str, Sequence[str]]
) -> list[dict[str, Any]]:
    """The aspects that most distinct texts name, with how many of those are of each sentiment."""
    drawn, grouping = posts.sample(db, target, period, _SAMPLE), Categories(categories)
    named = Counter(grouping.name(aspect_term(aspect["term"])) for post in drawn for aspect in post["aspects"])
    own = OwnNames([target, *matched_terms(target, drawn)])
    found = []
    for name in islice((name for name, _ in named.most_common() if name not in own), _ASPECTS):
        expressions = {label: aspect_expression(target, name, categories.get(name), label) for label in SENTIMENTS}
        counts = {label: posts.count(db, expression, period) for label, expression in expressions.items()}
        if texts := sum(counts.values()):
            net = round((counts["positive"] - counts["negative"]) / texts, 2)
            found.append({"name": name, "texts": texts, "net": net, **counts})
    return sorted(found, key=lambda aspect: -aspect["texts"])


def rising(db: sqlite3.Connection, target: str, period: Period) -> tuple[int, list[dict[str, Any]]]:
    """Since when, and the phrases whose share of texts has risen most since then.

    The period is compared with three times its length before it. If little is stored from before, its last quarter
    is compared with the rest.
    """
    length = period.until - period.since
    since = period.since
    earlier = posts.sample(db, target, Period(max(since - 3 * length, ALL_TIME.since), since), _SAMPLE)
    if len(earlier) < _MIN_BASELINE:
        since = period.until - length // 4
        earlier = posts.sample(db, target, Period(period.since, since), _SAMPLE)
    if len(earlier) < _MIN_BASELINE:
        return since, []
    later = posts.sample(db, target, Period(since, period.until), _SAMPLE)
    before, after = _phrase_counts(earlier), _phrase_counts(later)
    own = OwnNames([target, *matched_terms(target, later)])
    scores = {
        phrase: _rise(before[phrase], len(earlier), texts, len(later))
        for phrase, texts in after.items()
        if texts >= _MIN_PHRASE_TEXTS
    }
    chosen: list[str] = []
    for phrase in sorted(scores, key=lambda phrase: (-scores[phrase], -len(phrase), phrase)):
        if scores[phrase] < _MIN_RISE_Z or len(chosen) == _PHRASES:
            break
        if phrase not in own and not any(phrase in other or other in phrase for other in chosen):
            chosen.append(phrase)
    return since, [
        {"name": name, "before": round(before[name] / len(earlier), 3), "after": round(after[name] / len(later), 3)}
        for name in chosen
    ]


def amplified(db: sqlite3.Connection, target: str, period: Period) -> list[dict[str, Any]]:
    """The texts with most copies in the period, out of those with most copies overall."""
    candidates = db.execute(
        "SELECT fingerprint, copies, first, last FROM texts"
        " WHERE target = ? AND copies > 1 AND last >= ? AND first < ? ORDER BY copies DESC LIMIT ?",
        (target, *period, 4 * _TEXTS),
    )
    counted = []
    for text_hash, copies, first, last in candidates.fetchall():
        wanted = PostFilter(period, target, text=str(text_hash))
        inside = period.since <= first and last < period.until
        counted.append((copies if inside else posts.count(db, wanted.expression(), period), wanted))
    return [
        {"text": wanted.text, "copies": copies, "post": post}
        for copies, wanted in sorted(counted, key=lambda entry: -entry[0])[:_TEXTS]
        if copies > 1
        for post in posts.newest(db, wanted, 1).values()
    ]


def matched_terms(target: str, drawn: Iterable[EnrichedPost]) -> set[str]:
    scores = (score for post in drawn for score in post["targets"] if score["target"] == target)
    return {term for score in scores for term in score["matched"]}


def _phrase_counts(drawn: Iterable[EnrichedPost]) -> Counter[str]:
    return Counter(phrase for post in drawn for phrase in phrases(post["text"][:_PHRASE_CHARACTERS]))


def _rise(before: int, of_before: int, after: int, of_after: int) -> float:
    """The two-proportion z score."""
    pooled = (before + after) / (of_before + of_after)
    variance = pooled * (1 - pooled) * (1 / of_before + 1 / of_after)
    return (after / of_after - before / of_before) / math.sqrt(variance) if variance else 0.0
