"""A seeded synthetic stream in English and Chinese. Every person, brand and event in it is invented.

Opinion of three targets holds steady until a software update ruins the batteries of Norvik's phones.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from typing import Any

import yaml

from stream_app.config.targets import Target
from stream_app.enriched import STANCES

TARGETS = (
    Target(name="Norvik", match=("诺维克",)),
    Target(name="Mara Quillon", match=("Quillon", "奎伦")),
    Target(name="青禾茶", match=("Qinghe Tea",)),
)
SHIFTED_TARGET = "Norvik"
END = datetime(2026, 3, 14, 20, tzinfo=UTC)
DURATION = timedelta(hours=12)
SHIFT_BEFORE_END = timedelta(hours=3)

_INCIDENT_SHARE = 0.6  # of the shifted target's posts, once the update is out
_REPOST_SHARE = 0.08
_AUTHORS = 20_000


@dataclass(frozen=True)
class _Audience:
    posts_per_minute: float
    chinese_share: float
    stance_mix: tuple[float, float, float]  # in STANCES order


_AUDIENCES = {
    "Norvik": _Audience(2.5, 0.4, (0.6, 0.15, 0.25)),
    "Mara Quillon": _Audience(1.2, 0.2, (0.35, 0.42, 0.23)),
    "青禾茶": _Audience(1.0, 0.8, (0.52, 0.23, 0.25)),
}


def synthetic_rows(seed: int = 0, end: datetime = END) -> list[dict[str, Any]]:
    """About 3,400 rows of plain input in time order. `about` and `intended` say what each was written to express."""
    wording = yaml.safe_load((files(__name__) / "wording.yaml").read_bytes())
    rng = random.Random(seed)
    rows = [row for target in _AUDIENCES for row in _rows_about(target, end, wording, rng)]
    rows.sort(key=lambda row: row["created_at"])
    return [{"id": f"synthetic-{number}", **row} for number, row in enumerate(rows, 1)]


def _rows_about(target: str, end: datetime, wording: dict[str, Any], rng: random.Random) -> Iterator[dict[str, Any]]:
    audience = _AUDIENCES[target]
    originals: list[dict[str, Any]] = []
    time = end - DURATION
    while (time := time + timedelta(minutes=rng.expovariate(audience.posts_per_minute))) < end:
        posted = {"created_at": f"{time:%Y-%m-%dT%H:%M:%SZ}", "author": f"synthetic_{rng.randrange(_AUTHORS)}"}
        if originals and rng.random() < _REPOST_SHARE:
            yield {**rng.choice(originals[-20:]), **posted, "repost": True}
            continue
        lang = "zh" if rng.random() < audience.chinese_share else "en"
        incident = target == SHIFTED_TARGET and time >= end - SHIFT_BEFORE_END and rng.random() < _INCIDENT_SHARE
        stance = "against" if incident else rng.choices(STANCES, audience.stance_mix)[0]
        topic = wording["topics"][target][lang]
        statements = [
            statement.format(name=rng.choice(topic["names"]))
            for statement in rng.sample(topic["incident" if incident else stance], rng.choice((1, 2)))
        ]
        opener = rng.choice(wording["openers"][lang]) if rng.random() < 0.8 else ""
        closer = rng.choice(wording["closers"][lang][stance]) if rng.random() < 0.8 else ""
        text = _compose(lang, opener, statements, closer)
        originals.append({**posted, "lang": lang, "text": text, "about": target, "intended": stance})
        yield originals[-1]


def _compose(lang: str, opener: str, statements: list[str], closer: str) -> str:
    if lang == "zh":
        return f"{opener}{'，'.join(statements)}。{closer}"
    sentences = [f"{opener} {statements[0]}".strip(), *statements[1:]]
    return " ".join([*(f"{sentence[0].upper()}{sentence[1:]}." for sentence in sentences), closer]).strip()
