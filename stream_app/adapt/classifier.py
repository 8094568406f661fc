"""One target's own stance classifier: a linear correction to the base model's log-probabilities."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from stream_app.scripts import simplify

_TOKEN = re.compile(r"[a-z0-9']{1,30}|\S")  # an English word, or any other single character
_LEAST_PROBABILITY = 0.01  # keeps one overconfident answer from outweighing everything learnt


def grams_of(text: str) -> list[str]:
    """The distinct tokens and pairs of tokens."""
    tokens = _TOKEN.findall(simplify(text.casefold()))
    return list(dict.fromkeys([*tokens, *map(" ".join, pairwise(tokens))]))


def log_stance(stance: np.ndarray) -> np.ndarray:
    return np.log(stance + _LEAST_PROBABILITY)


@dataclass(frozen=True)
class Classifier:
    trust: np.ndarray  # [], the weight of the base model's answer
    bias: np.ndarray  # [3]
    feature_weights: np.ndarray  # [width, 3], or [0, 3] once the weights that gave those features are gone
    grams: np.ndarray  # [gram], text
    gram_weights: np.ndarray  # [gram, 3]
    # The posts it learnt from, and their out-of-fold probabilities: a successor must not be judged against its memory.
    taught: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))  # [post], fingerprints
    held_out: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))  # [post, 3]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {gram: row for row, gram in enumerate(self.grams.tolist())}

    def predict(self, features: np.ndarray, stance: np.ndarray, texts: Sequence[str]) -> np.ndarray:
        on_features = features @ self.feature_weights if len(self.feature_weights) else 0
        logits = self.trust * log_stance(stance) + on_features + self.bias
        for row, grams in zip(logits, map(grams_of, texts), strict=True):
            known = [self._rows[gram] for gram in grams if gram in self._rows]
            row += self.gram_weights[known].sum(0) / max(len(grams), 1) ** 0.5
        odds = np.exp(logits - logits.max(1, keepdims=True))
        return odds / odds.sum(1, keepdims=True)
