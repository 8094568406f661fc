"""An analyst's labels."""

from collections.abc import Iterable
from typing import NamedTuple

MIN_SAMPLED = 20  # of a target's labels, to judge a new model by


class LabelRow(NamedTuple):
    text: str
    target: str
    stance: str  # one of STANCES
    sampled: bool = True  # drawn at random, so fit for measuring


def by_target(labels: Iterable[LabelRow]) -> dict[str, list[LabelRow]]:
    """Each target's labels, under its case-folded name. A text keeps its last label, and stays in the random sample."""
    targets: dict[str, dict[str, LabelRow]] = {}
    for label in labels:
        known = targets.setdefault(label.target.casefold(), {})
        was_sampled = label.text in known and known[label.text].sampled
        known[label.text] = label._replace(sampled=label.sampled or was_sampled)
    return {name: list(known.values()) for name, known in targets.items()}
