"""What drove an alert: the aspects and phrases that carry the change, and posts that show it."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from stream_app.aggregate.aspects import Categories
from stream_app.aggregate.mention import Mention
from stream_app.detect.phrases import OwnNames, phrases
from stream_app.detect.record import Driver, Example

_DRIVERS_PER_KIND = 4
_MIN_SHARE = 0.1
_MIN_VOICES = 3
_MIN_STANDARD_ERRORS = {"aspect": 1.5, "phrase": 1.9}  # phrases are many, so more of them stand out by luck
_EXAMPLES = 5


def example(mention: Mention) -> Example:
    return {"id": mention.id, "source": mention.source, "text": mention.text}


def explain(
    before: Sequence[Mention],
    after: Sequence[Mention],
    push: Callable[[Mention], float],
    categories: Categories,
    before_weight: float = 1.0,
) -> tuple[list[Driver], list[Example]]:
    """Split the rise in the mean `push` of a voice among the aspects and phrases of the voices."""
    rise = 0.0
    rises: dict[tuple, float] = defaultdict(float)
    variances: dict[tuple, float] = defaultdict(float)
    named_by: dict[tuple, set[int]] = defaultdict(set)
    named_before: Counter[tuple] = Counter()
    for voices, weight in ((before, -before_weight), (after, 1.0)):
        for voice in voices:
            part = weight * push(voice) / len(voices)
            rise += part
            for topic in _topics(voice, categories):
                rises[topic] += part
                variances[topic] += part**2
                if voices is after:
                    named_by[topic].add(voice.key)
                else:
                    named_before[topic] += 1

    def stands_out(topic: tuple) -> bool:
        """A word that is merely common carries its usual part of any change; an aspect tells even so."""
        usual = rise * named_before[topic] / max(len(before), 1) if topic[0] == "phrase" else 0
        beyond_chance = rises[topic] - usual > _MIN_STANDARD_ERRORS[topic[0]] * math.sqrt(variances[topic])
        return beyond_chance and rises[topic] > _MIN_SHARE * rise > 0

    drivers: list[Driver] = []
    own_names = OwnNames(name for voice in after for name in (voice.target, *voice.matched))
    candidates = [
        topic
        for topic, keys in named_by.items()
        if len(keys) >= _MIN_VOICES and stands_out(topic) and topic[1] not in own_names
    ]
    for kind, name in sorted(candidates, key=lambda t: (t[0], -round(rises[t], 6), -len(t[1]), t[1])):
        repeats = any(name in driver["name"] or driver["name"] in name for driver in drivers)
        if not repeats and sum(driver["kind"] == kind for driver in drivers) < _DRIVERS_PER_KIND:
            drivers.append({"name": name, "kind": kind, "share": round(min(rises[kind, name] / rise, 1.0), 2)})
    drivers.sort(key=lambda driver: -driver["share"])

    def telling(voice: Mention) -> float:
        return push(voice) * (1 + sum(d["share"] for d in drivers if voice.key in named_by[d["kind"], d["name"]]))

    shown = sorted((voice for voice in after if voice.text), key=telling, reverse=True)
    return drivers, [example(voice) for voice in shown[:_EXAMPLES]]


def _topics(voice: Mention, categories: Categories) -> list[tuple[str, str]]:
    return [
        *(("aspect", name) for name in categories.group(voice.aspects)),
        *(("phrase", phrase) for phrase in phrases(voice.text)),
    ]
