"""New texts and new questions for a teacher to answer, so that a student never sees the same lesson twice."""

import re
from dataclasses import replace
from random import Random

import rjieba

from trainers.examples import AspectLabel, Example, TargetLabel

_WORD = re.compile(r"[#@]?\w+(?:['’]\w+)?\s*|\W\s*")
_REPLACED_SHARE = 0.25  # of the content words
_GLUE = re.compile(
    "about|after|again|also|been|before|being|could|does|even|from|have|here|https?|into|just|more|much|only|other|over"
    "|should|some|such|than|that|their|them|then|there|these|they|this|those|very|were|what|when|where|which|while|will"
    "|with|would|your",
    re.IGNORECASE,
)


def remix(example: Example, kin: Example, stranger: Example, rng: Random) -> Example:
    """The example spliced with `kin`, or with some words of `stranger`, or both. It keeps its questions, unlabelled."""
    words, chance = _words(example), rng.random()
    if chance < 0.6:
        other, kept = _words(kin), rng.uniform(0.3, 0.9)
        own, taken = round(len(words) * kept), round(min(len(words), len(other)) * (1 - kept))
        gap = [" "] * (example.lang == "en")
        if rng.random() < 0.5:
            words = words[:own] + gap + other[len(other) - taken :]
        else:
            words = other[:taken] + gap + words[len(words) - own :]
    if chance > 0.35 and (spare := [word.strip() for word in _words(stranger) if _is_content(word)]):
        words = [
            word.replace(word.strip(), rng.choice(spare))
            if rng.random() < _REPLACED_SHARE and _is_content(word)
            else word
            for word in words
        ]
    text = " ".join("".join(words).split())
    terms = [example.text[aspect.start : aspect.end] for aspect in example.aspects]
    aspects = [AspectLabel(start, start + len(term)) for term in terms if (start := text.find(term)) >= 0]
    return Example(
        text, example.lang, example.corpus, targets=[TargetLabel(t.name) for t in example.targets], aspects=aspects
    )


def ask_more(example: Example, kin: Example, rng: Random) -> Example:
    """Also ask about words of the text, as a target and as an aspect, and about a target of `kin`."""
    spans, start = [], 0
    for word in _words(example):
        if _is_content(word):
            spans.append((start, start + len(word.rstrip())))
        start += len(word)
    targets, aspects = list(example.targets), list(example.aspects)
    if spans and rng.random() < (0.3 if targets else 0.8):
        span = rng.choice([span for span in spans if example.text[span[0]].isupper()] * (rng.random() < 0.6) or spans)
        targets.append(TargetLabel(example.text[slice(*span)].lstrip("#@"), spans=[span]))
    if kin.targets and rng.random() < 0.3:
        targets.append(TargetLabel(rng.choice(kin.targets).name))
    if spans and not example.all_aspects:
        aspects.append(AspectLabel(*rng.choice(spans)))
    return replace(example, targets=targets, aspects=aspects)


def _words(example: Example) -> list[str]:
    """They join up to the text."""
    return rjieba.cut(example.text) if example.lang == "zh" else _WORD.findall(example.text)


def _is_content(word: str) -> bool:
    bare = word.strip()
    return len(bare) > 3 and not _GLUE.fullmatch(bare) if bare.isascii() else len(bare) > 1 and bare.isalpha()
