"""Pooling the data sets: one example per text, and no held-out text among those trained on."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from statistics import fmean

from trainers.corpora.text import leak_keys
from trainers.examples import AspectLabel, Example, Label, TargetLabel

Benchmarks = dict[str, list[Example]]


@dataclass(slots=True)
class Pool:
    train: list[Example]
    dev: Benchmarks
    test: Benchmarks
    unlabelled: list[Example]


def make_pool(
    train: list[Example], dev: Benchmarks, test: Benchmarks, unlabelled: list[Example], reserved: Iterable[str] = ()
) -> Pool:
    """Test sets stay whole; dev gives way to them, and training to both. `reserved` texts count as test texts."""
    tested = keys_of(test) | {key for text in reserved for key in leak_keys(text)}
    held_out = tested | keys_of(dev)
    return Pool(
        train=merge(without(train, held_out)),
        dev={name: without(examples, tested) for name, examples in dev.items()},
        test=test,
        unlabelled=merge(without(unlabelled, held_out)),
    )


def leaks(pool: Pool) -> list[str]:
    """The texts to be trained on that a dev or test set also holds."""
    held_out = keys_of(pool.dev) | keys_of(pool.test)
    return [example.text for example in pool.train + pool.unlabelled if leak_keys(example.text) & held_out]


def keys_of(benchmarks: Benchmarks) -> set[str]:
    texts = {example.text for examples in benchmarks.values() for example in examples}
    return {key for text in texts for key in leak_keys(text)}


def without(examples: list[Example], keys: set[str]) -> list[Example]:
    return [example for example in examples if example.text and not leak_keys(example.text) & keys]


def merge(examples: list[Example]) -> list[Example]:
    """One example per text, named after the first set that has it."""
    by_text: dict[str, list[Example]] = {}
    for example in examples:
        by_text.setdefault(example.text, []).append(example)
    return [same[0] if len(same) == 1 and not same[0].aspects else _combine(same) for same in by_text.values()]


def _combine(same: list[Example]) -> Example:
    return replace(
        same[0],
        sentiment=_mean(example.sentiment for example in same),
        vad=next((example.vad for example in same if example.vad), None),
        targets=_combine_targets(same),
        aspects=_combine_aspects(same),
        all_aspects=any(example.all_aspects for example in same),
        words=next((example.words for example in same if example.words), []),
    )


def _mean(labels: Iterable[Label | None]) -> Label | None:
    given = [label for label in labels if label]
    if not given:
        return None
    pro, con, neither = (fmean(shares) for shares in zip(*(label.shares for label in given), strict=True))
    return Label((pro, con, neither), all(label.polar for label in given), max(label.weight for label in given))


def _combine_targets(same: list[Example]) -> list[TargetLabel]:
    by_name: dict[str, list[TargetLabel]] = {}
    for example in same:
        for target in example.targets:
            by_name.setdefault(target.name.casefold(), []).append(target)
    return [
        replace(found[0], stance=_mean(one.stance for one in found), sentiment=_mean(one.sentiment for one in found))
        for found in by_name.values()
    ]


def _combine_aspects(same: list[Example]) -> list[AspectLabel]:
    """Overlapping spans are one aspect, and the first set to mark it decides. A complete annotation gains no spans."""
    complete = any(example.all_aspects for example in same)
    kept: list[AspectLabel] = []
    for example in sorted(same, key=lambda example: not example.all_aspects):
        for aspect in example.aspects:
            known = next((other for other in kept if other.start < aspect.end and aspect.start < other.end), None)
            if known:
                known.opinions = sorted({*known.opinions, *aspect.opinions})
            elif example.all_aspects or not complete:
                kept.append(replace(aspect))
    return sorted(kept, key=lambda aspect: aspect.start)
