"""What each training step sees: a seeded draw of examples, varied so that the model reads posts and not names."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from torch.utils.data import Dataset

from stream_app.pieces import Pieces, Reader
from trainers import synthetic
from trainers.batches import MARKERS, Arrays, Collator, Shape, encoder_inputs
from trainers.distil import PREFIX
from trainers.examples import NEITHER, AspectLabel, Example, Label, TargetLabel
from trainers.recipe import Recipe
from trainers.remix import ask_more, remix
from trainers.schedule import lengths_of, repeats_of, rows_of, schedule

_MOST_TARGETS = 10
_MOST_ASPECTS = 6
_NAME_LENGTH = {"en": 12, "zh": 16}  # every name in a batch is padded to this, so long claims are left out
_NAME_CHARACTERS = {"en": 44, "zh": 14}
_PIECES_PER_NAME = 20
_OPEN_TARGET_CORPORA = ("vast", "cstance")
_ABSENT = Label(NEITHER, weight=0.15)  # any heavier, and a stance that is only implied is read as none
_UNMIXED_PASSES = 0.4  # with a teacher, an example's further passes in an epoch are remixed


class Lessons(Dataset[Arrays]):
    """Batch n depends only on the seed and n, so a run can resume anywhere."""

    filled = False  # pad every batch to its limits, so that there are few shapes

    def __init__(
        self,
        examples: Sequence[Example],
        collator: Collator,
        recipe: Recipe,
        teachers: Mapping[str, Reader] | None = None,
    ) -> None:
        self.collator, self.recipe, self.teachers = collator, recipe, teachers or {}
        self.examples = [
            example
            for example in (*examples, *_synthetic_posts(examples, recipe))
            if example.lang in recipe.languages and not any(t.name in recipe.left_out for t in example.targets)
        ]
        self.kin: dict[tuple[str, str], list[Example]] = {}  # by language and corpus
        self.names: dict[str, dict[str, list[str]]] = {lang: {} for lang in recipe.languages}  # likewise
        for example in self.examples:
            self.kin.setdefault((example.lang, example.corpus), []).append(example)
            if example.corpus != "synthetic" and (names := [t.name for t in example.targets if t.stance]):
                self.names[example.lang].setdefault(example.corpus, []).extend(names)
        self.strangers = {lang: [e for e in self.examples if e.lang == lang] for lang in self.teachers}
        lengths = lengths_of(collator.reader, self.examples)
        for lang, reader in self.teachers.items():
            rows = [example.lang == lang for example in self.examples]
            lengths[rows] = np.maximum(lengths[rows], lengths_of(reader, self.strangers[lang]))
        self.repeats = repeats_of(self.examples, recipe)
        self.batches = schedule(self.examples, lengths, self.repeats, recipe)

    def __getitem__(self, step: int) -> Arrays:
        rng = random.Random(f"{self.recipe.seed} {step}")
        lang, length, indices = self.batches[step]
        most_names = max(self.recipe.batch_pieces // _PIECES_PER_NAME, 2 * _MOST_TARGETS)
        shape = Shape(length, _NAME_LENGTH[lang], _MOST_TARGETS, _MOST_ASPECTS, most_names, self.filled)
        examples = [self._draw(self.examples[index], rng) for index in indices]
        if self.filled:
            examples += [Example("", lang, "")] * (rows_of(length, self.recipe.batch_pieces) - len(examples))
        passages = [self.collator.read(example, shape) for example in examples]
        examples = [self._vary(*pair, rng) for pair in zip(examples, passages, strict=True)]
        _ration_names(examples, most_names - 1)
        batch = self.collator(examples, passages, shape)
        if reader := self.teachers.get(lang):
            passages = [reader.read(example.text).passages(length - MARKERS)[0] for example in examples]
            inputs = encoder_inputs(reader, passages, self.collator.names(examples), shape)
            batch |= {PREFIX + name: array for name, array in inputs.items()}
        return batch

    def _draw(self, example: Example, rng: random.Random) -> Example:
        if example.corpus != "synthetic" and example.targets and rng.random() < 0.5:
            example = synthetic.swap_names(example, rng) or example
        if example.lang in self.teachers and rng.random() * self.repeats[example.corpus] > _UNMIXED_PASSES:
            kin = self.kin[example.lang, example.corpus]
            return remix(example, rng.choice(kin), rng.choice(rng.choice((kin, self.strangers[example.lang]))), rng)
        return example

    def _vary(self, example: Example, pieces: Pieces, rng: random.Random) -> Example:
        """Let targets and aspects teach each other's heads, and add a target that the post says nothing about."""
        if not example.text:
            return example
        targets, aspects = rng.sample(example.targets, len(example.targets)), list(example.aspects)
        if example.corpus == "mams":  # it calls neutral much that the other sets call positive
            aspects = [
                replace(a, sentiment=Label(NEITHER, weight=0.1)) if a.sentiment == Label(NEITHER) else a
                for a in aspects
            ]
        for aspect in rng.sample(aspects, min(len(aspects), rng.choice((0, 0, 1)))):
            span = (aspect.start, aspect.end)
            targets.append(TargetLabel(example.text[slice(*span)], None, aspect.sentiment, [span]))
        for target in () if example.all_aspects else example.targets:
            if target.sentiment and not aspects and (found := pieces.mentions(target.name, target.spans)):
                aspects.append(AspectLabel(*pieces.span(found[0].start, found[0].stop - 1), target.sentiment))
        for _ in range(max(1, len(example.targets))):
            if rng.random() < self.recipe.absent_share and (name := self._absent_target(example, pieces, rng)):
                targets.insert(rng.randint(0, len(targets)), TargetLabel(name, _ABSENT, _ABSENT))
        example = replace(example, targets=targets, aspects=aspects)
        if example.lang in self.teachers:
            example = ask_more(example, rng.choice(self.kin[example.lang, example.corpus]), rng)

        taught = [target for target in example.targets if self._is_taught(target.name, example.lang)]
        example.targets = [_recased(_with_stance(target), rng) for target in taught[:_MOST_TARGETS]]
        example.all_aspects &= len(example.aspects) <= _MOST_ASPECTS
        example.aspects = example.aspects[:_MOST_ASPECTS]
        return example

    def _absent_target(self, example: Example, pieces: Pieces, rng: random.Random) -> str | None:
        """Where a corpus has few targets, its posts speak of them without naming them, so none counts as absent."""
        by_corpus, is_open = self.names[example.lang], example.corpus in _OPEN_TARGET_CORPORA
        corpora = [corpus for corpus in by_corpus if (corpus == example.corpus) == is_open]
        if not corpora:
            return None
        name = rng.choice(by_corpus[rng.choice(corpora)])
        return None if any(target.name == name for target in example.targets) or pieces.mentions(name) else name

    def _is_taught(self, name: str, lang: str) -> bool:
        left_out = (word for target in self.recipe.left_out for word in target.lower().split())
        return 0 < len(name) <= _NAME_CHARACTERS[lang] and not any(word in name.lower() for word in left_out)


def _synthetic_posts(examples: Sequence[Example], recipe: Recipe) -> list[Example]:
    made = synthetic.generate(recipe.synthetic_posts, recipe.seed)
    for example in made:
        example.extraction_weight = 0.3
        example.targets = [t if t.spans else TargetLabel(t.name, _ABSENT, _ABSENT) for t in example.targets]
        if any(map(str.isalpha, example.text)):  # a template's valence is a rough guess; an emoji's is all there is
            example.vad = None
    return made + _buried(made[: len(made) // 25], examples, random.Random(recipe.seed))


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


def _ration_names(examples: Sequence[Example], most: int) -> None:
    """Drop targets until the batch has at most `most` names: each post's last ones go first."""
    kept: set[str] = set()
    for slot in range(_MOST_TARGETS):
        for example in examples:
            if slot < len(example.targets) and len(kept) < most:
                kept.add(example.targets[slot].name)
    for example in examples:
        example.targets = [target for target in example.targets if target.name in kept]


def _recased(target: TargetLabel, rng: random.Random) -> TargetLabel:
    return replace(target, name=rng.choice((str.lower, str.title))(target.name)) if rng.random() < 0.1 else target


def _with_stance(target: TargetLabel) -> TargetLabel:
    """Sentiment toward a name is weaker evidence of stance toward it."""
    if target.stance or not target.sentiment:
        return target
    return replace(target, stance=replace(target.sentiment, weight=target.sentiment.weight / 2))
