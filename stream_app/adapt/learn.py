"""Learns one target, and keeps whichever of the old and the new model does better."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal

import numpy as np

from stream_app.adapt.adapters import Adapter
from stream_app.adapt.classifier import Classifier
from stream_app.adapt.fit import Lessons, fit, out_of_fold
from stream_app.adapt.judge import Quality, is_better
from stream_app.adapt.labels import MIN_SAMPLED, LabelRow
from stream_app.aggregate.error_rates import fit_error_rates
from stream_app.aggregate.mention import fingerprint
from stream_app.enrich import Enricher
from stream_app.enrich.backend import Backend
from stream_app.enriched import STANCES
from stream_app.match import Matcher
from stream_app.records import Post

_POSTS_A_CALL = 1000


@dataclass(frozen=True)
class Report:
    target: str
    labels: int
    sampled: int
    outcome: Literal["adapted", "no_better", "too_few"]
    before: Quality | None = None  # both on the sampled labels, out of fold
    after: Quality | None = None

    @property
    def summary(self) -> str:
        counted = f"{self.target!r}: {self.labels} labels, {self.sampled} drawn at random"
        if not (self.before and self.after):
            return f"{counted}; kept the old model, since judging a new one takes {MIN_SAMPLED} drawn at random"
        return (
            f"{counted}; cross-validated accuracy {self.before.accuracy:.1%} before, {self.after.accuracy:.1%} after; "
            f"macro-F1 {100 * self.before.macro_f1:.1f} before, {100 * self.after.macro_f1:.1f} after; "
            + ("adapted" if self.outcome == "adapted" else "kept the old model, since the new one is no better")
        )


def read_lessons(labels: Sequence[LabelRow], matcher: Matcher, enricher: Enricher, backend: Backend) -> Lessons:
    """Runs the base model on the posts, with the target's mentions found as the pipeline finds them."""
    features, stances = [], []
    for start in range(0, len(labels), _POSTS_A_CALL):
        posts = [_post(label) for label in labels[start : start + _POSTS_A_CALL]]
        items = [(post, matcher.match(post)[:1]) for post in posts]
        features.append(enricher.features(items, backend))
        stances += [post["targets"][0]["stance"] for post in enricher.enrich(items, backend)]
    return Lessons(
        np.array([label.text for label in labels], object),
        np.array([fingerprint(label.text) for label in labels]),
        np.concatenate(features),
        np.array([[stance["favor"], stance["against"], stance["none"]] for stance in stances]),
        np.array([STANCES.index(label.stance) for label in labels]),
    )


def learn(labels: Sequence[LabelRow], lessons: Lessons, old: Classifier | None = None) -> tuple[Adapter, Report]:
    """`old` is the target's classifier so far, if it has one."""
    target = labels[-1].target
    sampled = np.array([label.sampled for label in labels])
    held_out = out_of_fold(lessons)
    truth, after = lessons.truth[sampled], held_out[sampled]
    before = (_old_predictions(lessons, old) if old else lessons.stance)[sampled]
    better = is_better(truth, before.argmax(1), after.argmax(1))
    kept = replace(fit(lessons), taught=lessons.fingerprints, held_out=held_out) if better else old
    rates = fit_error_rates(after if better else before, truth, [target] * len(truth))
    qualities = Quality.of(truth, before.argmax(1)), Quality.of(truth, after.argmax(1))
    report = Report(target, len(labels), len(truth), "adapted" if better else "no_better", *qualities)
    return Adapter(kept, rates), report


def _old_predictions(lessons: Lessons, old: Classifier) -> np.ndarray:
    held_out = dict(zip(old.taught, old.held_out, strict=True))
    return np.array(list(map(held_out.get, lessons.fingerprints, lessons.predicted_by(old))))


def _post(label: LabelRow) -> Post:
    epoch = datetime.fromtimestamp(0, UTC)
    return Post(id="", source="plain", lang="und", created_at=epoch, text=label.text, target=label.target)
