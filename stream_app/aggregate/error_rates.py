"""Measures a head's errors on labelled posts, in the form that `shares.Correction` reads."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def fit_error_rates(probabilities: ArrayLike, labels: ArrayLike, target_names: Sequence[str]) -> dict[str, Any]:
    """From predictions [post, class] for posts that the model was not trained on, and their true classes."""
    one_hot = np.eye(3)[np.asarray(labels, int)]
    counts = one_hot.sum(axis=0)
    confusion = (one_hot.T @ np.asarray(probabilities, float).reshape(-1, 3) + 1 / 3) / (counts[:, None] + 1)
    return {
        "confusion": confusion.round(4).tolist(),
        "labels": counts.astype(int).tolist(),
        "doubt": round(float(1 - (np.asarray(probabilities, float) ** 2).sum() / max(len(one_hot), 1)), 4),
    }
