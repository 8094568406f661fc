"""What each training step sees: a seeded draw of examples, varied so that the model reads posts and not names."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from torch import Tensor
from torch.utils.data import Dataset

from stream_app.pieces import TARGET_PIECES, Pieces
from trainers import synthetic
from trainers.batches import Collator, by_length, estimate_lengths
from trainers.examples import NEITHER, AspectLabel, Example, Label, TargetLabel
from trainers.recipe import Recipe

_MOST_TARGETS = 6
_MOST_ASPECTS = 8
_OPEN_TARGET_CORPORA = ("vast", "cstance")
_ABSENT = Label(NEITHER, weight=0.15)  # any heavier, and a stance that is only implied is read as none
_SYNTHETIC_SHARE = 0.2  # of the posts in an epoch


class Lessons(Dataset[dict[str, Tensor]]):
    """Batch n depends only on the seed and n, so a run can resume anywhere."""

    def __init__(self, examples: Sequence[Example], collator: Collator, recipe: Recipe) -> None:
        made = synthetic.generate(recipe.synthetic_posts, recipe.seed) if recipe.synthetic_posts else []
        for example in made:
            example.extraction_weight = 0.3
            example.targets = [t if t.spans else TargetLabel(t.name, _ABSENT, _ABSENT) for t in example.targets]
            if any(map(str.isalpha, example.text)):  # a template's valence is a rough guess; an emoji's is all there is
                example.vad = None
        self.collator, self.recipe = collator, recipe
        made += _buried(made[: len(made) // 25], examples, random.Random(recipe.seed))
        self.examples = [
            example
            for example in (*examples, *made)
            if example.lang in recipe.languages
            and not any(t.stance and t.stance.weight == 1 and self._is_left_out(t.name) for t in example.targets)
        ]
        self.names: dict[str, dict[str, list[str]]] = {lang: {} for lang in ("en", "zh")}  # by language and corpus
        for example in examples:
            if names := [t.name for t in example.targets if t.stance and t.stance.weight == 1]:
                self.names[example.lang].setdefault(example.corpus, []).extend(names)
        self.batches = self._schedule()

    def _schedule(self) -> list[np.ndarray]:
        """Small corpora come round more often than large ones."""
        sizes = Counter(example.corpus for example in self.examples)
        repeats = {corpus: float(np.clip((12_000 / size) ** 0.5, 0.6, 2.2)) for corpus, size in sizes.items()}
        chosen = self.recipe.repeats
        repeats = {corpus: chosen.get(corpus, chosen.get("", usual)) for corpus, usual in repeats.items()}
        if made := sizes.pop("synthetic", 0):
            repeats["synthetic"] = _SYNTHETIC_SHARE * sum(size * repeats[name] for name, size in sizes.items()) / made
        expected = np.array([repeats[example.corpus] for example in self.examples])
        lengths = estimate_lengths(self.collator.reader, self.examples)
        rng = np.random.default_rng(self.recipe.seed)
        batches: list[np.ndarray] = []
        while len(batches) < self.recipe.steps:
            counts = (expected + rng.random(len(expected))).astype(int)
            order = rng.permutation(np.repeat(np.arange(len(expected)), counts))
            epoch = by_length(order, lengths, self.recipe.batch_pieces)
            batches += [epoch[index] for index in rng.permutation(len(epoch))]
        return batches

    def __getitem__(self, step: int) -> dict[str, Tensor]:
        rng = random.Random(f"{self.recipe.seed} {step}")
        examples, passages = [], []
        for index in self.batches[step].tolist():
            example = self.examples[index]
            if example.corpus != "synthetic" and example.targets and rng.random() < 0.5:
                example = synthetic.swap_names(example, rng) or example
            passages.append(self.collator.read(example))
            examples.append(self._vary(example, passages[-1], rng))
        return self.collator(examples, passages)

    def _vary(self, example: Example, pieces: Pieces, rng: random.Random) -> Example:
        """Let targets and aspects teach each other's heads, and add a target that the post says nothing about."""
        targets, aspects = list(example.targets), list(example.aspects)
        if example.corpus == "mams":  # it calls neutral much that the other sets call positive
            aspects = [
                replace(a, sentiment=Label(NEITHER, weight=0.1)) if a.sentiment == Label(NEITHER) else a
                for a in aspects
            ]
        for aspect in rng.sample(aspects, min(len(aspects), rng.choice((0, 1, 2)))):
            if aspect.sentiment and aspect.sentiment.weight == 1:
                span = (aspect.start, aspect.end)
                targets.append(TargetLabel(example.text[slice(*span)], None, aspect.sentiment, [span]))
        for target in () if example.all_aspects else example.targets:
            if target.sentiment and not aspects and (found := pieces.mentions(target.name, target.spans)):
                aspects.append(AspectLabel(*pieces.span(found[0].start, found[0].stop - 1), target.sentiment))
        targets = rng.sample(targets, min(len(targets), _MOST_TARGETS))

        for _ in range(max(1, len(targets))):
            if rng.random() < 0.2 and (name := self._absent_target(example, pieces, rng)):
                targets.append(TargetLabel(name, _ABSENT, _ABSENT))
        targets = [_with_stance(target) for target in targets if self._is_taught(target.name, example.lang)]
        for slot, target in enumerate(targets):
            if rng.random() < 0.1:
                targets[slot] = replace(target, name=rng.choice((str.lower, str.title))(target.name))
        complete = example.all_aspects and len(aspects) <= _MOST_ASPECTS
        return replace(example, targets=targets, aspects=aspects[:_MOST_ASPECTS], all_aspects=complete)

    def _absent_target(self, example: Example, pieces: Pieces, rng: random.Random) -> str | None:
        """Where a corpus has few targets, its posts speak of them without naming them, so none counts as absent."""
        by_corpus, is_open = self.names[example.lang], example.corpus in _OPEN_TARGET_CORPORA
        corpora = [corpus for corpus in by_corpus if (corpus == example.corpus) == is_open]
        if not corpora:
            return None
        name = rng.choice(by_corpus[rng.choice(corpora)])
        return None if any(target.name == name for target in example.targets) or pieces.mentions(name) else name

    def _is_taught(self, name: str, lang: str) -> bool:
        """Long claims would set the length that every target in the batch is padded to."""
        return len(name) <= TARGET_PIECES * (1 if lang == "zh" else 3) and not self._is_left_out(name)

    def _is_left_out(self, name: str) -> bool:
        return any(word in name.lower() for target in self.recipe.left_out for word in target.lower().split())


def _buried(made: Sequence[Example], examples: Sequence[Example], rng: random.Random) -> list[Example]:
    """Synthetic posts amid other talk, so that a target is judged by what is said near it."""
    talk = {lang: [e.text for e in examples if e.lang == lang and not e.targets] for lang in ("en", "zh")}
    buried = []
    for example in made:
        if talk[example.lang] and (targets := [target for target in example.targets if target.spans]):
            before, after = (" ".join(rng.choices(talk[example.lang], k=rng.choice(n))) for n in ((1, 2, 3), (0, 0, 1)))
            before = before[:250] + (". " if example.lang == "en" else "。")
            shifted = [replace(t, spans=[(a + len(before), b + len(before)) for a, b in t.spans]) for t in targets]
            buried.append(Example(f"{before}{example.text} {after}", example.lang, "synthetic", targets=shifted))
    return buried


def _with_stance(target: TargetLabel) -> TargetLabel:
    """Sentiment toward a name is weaker evidence of stance toward it."""
    if target.stance or not target.sentiment:
        return target
    return replace(target, stance=replace(target.sentiment, weight=target.sentiment.weight / 2))
