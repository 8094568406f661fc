"""Whether new predictions are better than the old, beyond what luck would give."""

from dataclasses import dataclass
from typing import Self

import numpy as np

RESAMPLES = 400
BEATS_OLD = 0.8  # share of bootstrap resamples; a tie costs little, so this need not be strict
BEATS_CHANCE = 0.99  # share of shuffles of the labels


@dataclass(frozen=True)
class Quality:
    accuracy: float
    macro_f1: float

    @classmethod
    def of(cls, truth: np.ndarray, choices: np.ndarray) -> Self:
        return cls(float((truth == choices).mean()), macro_f1(truth, choices))


def macro_f1(truth: np.ndarray, choices: np.ndarray) -> float:
    """The mean F1 of the classes that occur in `truth`."""
    counts = np.bincount(3 * truth + choices, minlength=9).reshape(3, 3)
    present = counts.sum(1) > 0
    return float((2 * counts.diagonal()[present] / (counts.sum(0) + counts.sum(1))[present]).mean())


def is_better(truth: np.ndarray, old: np.ndarray, new: np.ndarray) -> bool:
    """Beating the old choices is not enough: on meaningless labels, learning how common each is would do that."""
    rng, score = np.random.default_rng(0), macro_f1(truth, new)
    resamples = (rng.integers(len(truth), size=len(truth)) for _ in range(RESAMPLES))
    beats_old = np.mean([macro_f1(truth[i], new[i]) > macro_f1(truth[i], old[i]) for i in resamples])
    beats_chance = np.mean([score > macro_f1(rng.permutation(truth), new) for _ in range(RESAMPLES)])
    return bool(score > macro_f1(truth, old) and beats_old >= BEATS_OLD and beats_chance >= BEATS_CHANCE)
