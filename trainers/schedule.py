"""Which examples each training step sees. A batch has one language, and one of a few lengths."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stream_app.pieces import Reader, normalise
from trainers.batches import MARKERS
from trainers.examples import Example
from trainers.recipe import Recipe

LENGTHS = (16, 24, 32, 48, 64, 96, 128, 160, 256)
_EVEN_SIZE = 12_000  # a corpus of this size comes round once in an epoch
_SYNTHETIC_SHARE = 0.15  # of the posts in an epoch


class Batch(NamedTuple):
    lang: str
    length: int
    indices: list[int]


def lengths_of(reader: Reader, examples: Sequence[Example]) -> np.ndarray:
    encodings = reader.tokenizer.encode_batch_fast([normalise(example.text)[0] for example in examples])
    return np.array([len(encoding) for encoding in encodings], int).clip(MARKERS, LENGTHS[-1])


def repeats_of(examples: Sequence[Example], recipe: Recipe) -> dict[str, float]:
    """Passes over each corpus in an epoch: small corpora come round more often than large ones."""
    sizes = Counter(example.corpus for example in examples)
    usual = {corpus: min((_EVEN_SIZE / size) ** 0.5, 2.2) for corpus, size in sizes.items()}
    repeats = {corpus: recipe.repeats.get(corpus, recipe.repeats.get("", usual[corpus])) for corpus in sizes}
    if made := sizes.pop("synthetic", 0):
        repeats["synthetic"] = _SYNTHETIC_SHARE * sum(size * repeats[name] for name, size in sizes.items()) / made
    return repeats


def group(order: np.ndarray, lengths: np.ndarray, batch_pieces: int) -> list[tuple[int, list[int]]]:
    """Split indices into batches of at most `batch_pieces` positions, each with the length that holds its rows."""
    tiers = np.searchsorted(LENGTHS, lengths[order])
    batches = []
    for tier, length in enumerate(LENGTHS):
        members, rows = order[tiers == tier].tolist(), rows_of(length, batch_pieces)
        batches += [(length, members[at : at + rows]) for at in range(0, len(members), rows)]
    return batches


def rows_of(length: int, batch_pieces: int) -> int:
    return max(1, batch_pieces // length)


def schedule(
    examples: Sequence[Example], lengths: np.ndarray, repeats: dict[str, float], recipe: Recipe
) -> list[Batch]:
    expected = np.array([repeats[example.corpus] for example in examples])
    langs = np.array([example.lang for example in examples])
    rng = np.random.default_rng(recipe.seed)
    batches: list[Batch] = []
    while len(batches) < recipe.steps:
        counts = (expected + rng.random(len(expected))).astype(int)
        order = rng.permutation(np.repeat(np.arange(len(expected)), counts))
        epoch = [
            Batch(lang, *batch)
            for lang in recipe.languages
            for batch in group(order[langs[order] == lang], lengths, recipe.batch_pieces)
        ]
        batches += [epoch[index] for index in rng.permutation(len(epoch))]
    return batches
