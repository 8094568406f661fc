"""A teacher fills in the labels that a text's own data set does not give, and labels unlabelled posts."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import rjieba

from stream_app.pieces import Pieces
from trainers.batches import Collator
from trainers.examples import AspectLabel, Example, Label, TargetLabel
from trainers.networks.network import Network
from trainers.predict import classify, tag

UNLABELLED_POSTS = {"en": 30_000, "zh": 55_000}
_WEIGHT = 0.5  # of a teacher's label, against a person's
_EXTRACTION_WEIGHT = 0.08  # these outnumber the reviews ten to one, and follow no annotation guide
_COMMON_TARGET_LABELS = 250
_WORDS_SHARE = 0.35
_VAGUE = re.compile(
    r"(?i)(\w*day|tomorrow|tonight|night|morning|week|weekend|year|time|thing|people|person|man|guy|girl|one|way|love"
    r"|thank|life|world)s?|[\d\W]+|时候|时间|事情|东西|结果|感觉|日子|人生|世界|生活"
)


def label(teacher: Network, collator: Collator, examples: Sequence[Example], seed: int) -> list[Example]:
    rng = random.Random(seed)
    common = common_targets(examples)
    tagged = tag(teacher, collator, examples)
    questions = [_question(example, tags, common, rng) for example, tags in zip(examples, tagged, strict=True)]
    answers = classify(teacher, collator, questions, _WEIGHT)
    merged = (_merge(*three, common, rng) for three in zip(examples, tagged, answers, strict=True))
    return [_tidy(example, collator, common) for example in merged]


def common_targets(examples: Sequence[Example]) -> list[str]:
    counts = Counter(t.name for example in examples for t in example.targets if t.stance and t.stance.weight == 1)
    return [name for name, count in counts.items() if count >= _COMMON_TARGET_LABELS]


def _runs(tags: Example, pos: str) -> list[tuple[int, int]]:
    runs = (list(words) for found, words in groupby(tags.words, lambda word: word.pos) if found == pos)
    spans = [(run[0].start, run[-1].end) for run in runs if len(run) <= 3]
    return [(start, end) for start, end in spans if end - start > 1 and tags.text[start].isalpha()]


def _question(example: Example, tags: Example, common: list[str], rng: random.Random) -> Example:
    """Ask about the example's own targets, the common ones, and a name and a noun from its text."""
    names, nouns = _runs(tags, "PROPN"), _runs(tags, "NOUN")
    targets = {name: TargetLabel(name) for name in common} | {target.name: target for target in example.targets}
    for spans in (names, nouns * (rng.random() < 0.5)) if not example.targets else ():
        for start, end in rng.sample(spans, min(1, len(spans))):
            targets.setdefault(example.text[start:end], TargetLabel(example.text[start:end]))
    aspects = tags.aspects or [AspectLabel(*span) for span in nouns]
    return replace(example, targets=list(targets.values()), aspects=aspects[:8])


def _polarity(label: Label | None) -> float:
    return max(label.shares[:2]) if label else 0


def _merge(example: Example, tags: Example, answer: Example, common: list[str], rng: random.Random) -> Example:
    """People's labels stand; the teacher's go where there are none."""
    own = {target.name: target for target in example.targets}
    targets = []
    for guess in answer.targets:
        if known := own.get(guess.name):
            stance = known.stance or (None if known.sentiment else guess.stance)
            targets.append(replace(known, stance=stance, sentiment=known.sentiment or guess.sentiment))
        elif guess.name not in common or _polarity(guess.stance) > 0.5:
            targets.append(guess)
    merged = replace(example, targets=targets, sentiment=example.sentiment or answer.sentiment)
    if answer.vad:
        given = example.vad or (None, None, None)
        merged.vad = tuple(a if g is None else g for g, a in zip(given, answer.vad, strict=True))  # type: ignore[assignment]
    if not example.aspects and not example.all_aspects:
        merged.aspects, merged.all_aspects, merged.extraction_weight = answer.aspects, True, _EXTRACTION_WEIGHT
        if not tags.aspects:  # reviews teach extraction little about politics: take the noun that is judged most
            judged = sorted(answer.aspects, key=lambda aspect: _polarity(aspect.sentiment))[-1:]
            merged.aspects = [aspect for aspect in judged if _polarity(aspect.sentiment) > 0.85]
    if not example.words and rng.random() < _WORDS_SHARE:
        merged.words = tags.words
    return merged


def _tidy(example: Example, collator: Collator, common: list[str]) -> Example:
    """Drop the teacher's usual mistakes: a stance toward a common target far from its topic, and stray aspects."""
    pieces = collator.read(example)
    example.targets = [
        target
        for target in example.targets
        if not (_is_guess(target.stance) and target.name in common) or _is_named(target.name, pieces)
    ]
    example.aspects = [
        aspect
        for aspect in example.aspects
        if not _is_guess(aspect.sentiment) or (_polarity(aspect.sentiment) >= 0.5 and _is_noun(example, aspect))
    ]
    return example


def _is_guess(label: Label | None) -> bool:
    return label is not None and label.weight == _WEIGHT


def _is_named(name: str, pieces: Pieces) -> bool:
    spans = (pieces.span(found.start, found.stop - 1) for found in pieces.mentions(name))
    return sum(end - start for start, end in spans) >= len(name) / 3


def _is_noun(example: Example, aspect: AspectLabel) -> bool:
    term = example.text[aspect.start : aspect.end]
    if _VAGUE.fullmatch(term):
        return False
    if example.lang == "en":
        return term[0].isalnum() and example.text[aspect.start - 1 : aspect.start] not in ("@", "#")
    edges = {edge for _, *span in rjieba.tokenize(example.text) for edge in span}
    return len(term) > 1 and {aspect.start, aspect.end} <= edges and rjieba.tag(term)[-1][1] in ("n", "nz", "vn", "eng")
