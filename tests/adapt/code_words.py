"""Posts whose stance follows a code word, which no base model could know."""

from datetime import UTC, datetime
from random import Random

from stream_app.adapt import LabelRow
from stream_app.records import Match, Post

CODE = {"favor": "walrus", "against": "teapot", "none": "cactus"}


def labels_for(target, count=45, seed=0):
    rng = Random(seed)
    stances = list(CODE) * (count // 3)
    return [LabelRow(f"{target} {CODE[stance]} {rng.randrange(10**4)}", target, stance) for stance in stances]


def items_for(target, called=None):
    """Nine posts that are not among the labelled ones, in the order of CODE."""
    match = Match(called or target, spans=((0, len(target)),))
    return [
        (Post(id="1", source="plain", lang="en", created_at=datetime.now(UTC), text=label.text), [match])
        for label in labels_for(target, 9, seed=1)
    ]
