"""Measures a head's errors on labelled posts, in the form that `shares.Correction` reads."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from stream_app.aggregate.shares import NET_VARIANCE, doubt, moments

_MIN_PER_SIDE = 10  # labels that a target needs on each side to be measured alone
# Until enough targets are measured alone, the spread stays near that of stance on whole targets left out of training.
_USUAL_SPREAD, _USUAL_SPREAD_TARGETS = 0.15, 2


def fit_error_rates(probabilities: ArrayLike, labels: ArrayLike, target_names: Sequence[str]) -> dict[str, Any]:
    """From predictions [post, class] for posts that the model was not trained on, and their true classes.

    Each target counts alike; those with few labels count together as one. The result holds:
    confusion  the mean predicted probabilities [true class, predicted class]
    labels     the number of posts of each true class
    doubt      see `shares.doubt`
    spread     how far one target's predicted net lies from what `confusion` expects, as a standard deviation
    """
    predicted, truth = np.reshape(probabilities, (-1, 3)).astype(float), np.eye(3)[np.asarray(labels, int)]
    names, target = np.unique(target_names, return_inverse=True)
    per_target = np.zeros((len(names), 3))
    np.add.at(per_target, target, truth)
    group = np.where(per_target[:, :2].min(axis=1) >= _MIN_PER_SIDE, np.arange(len(names)), -1)[target]
    numbers = np.unique(group) if len(group) else np.array([-1])
    groups = [group == number for number in numbers]

    counts = np.stack([truth[rows].sum(axis=0) for rows in groups])[:, :, None]
    means = np.stack([truth[rows].T @ predicted[rows] for rows in groups]) / np.maximum(counts, 1)
    weights = np.minimum(counts / _MIN_PER_SIDE, 1)
    confusion = ((weights * means).sum(axis=0) + 1e-9 * np.eye(3)) / (weights.sum(axis=0) + 1e-9)

    alone = means[numbers >= 0]  # the biases of pooled targets cancel, so the pool says nothing of their spread
    pro_error, con_error = ((alone - confusion)[:, :2] @ [1, -1, 0]).T  # in the net of each true side
    bias, slope_error = (pro_error + con_error) / 2, (pro_error - con_error) / 2
    squares = np.sum(bias**2 + NET_VARIANCE * slope_error**2) + _USUAL_SPREAD_TARGETS * _USUAL_SPREAD**2
    variance = squares / (len(alone) + _USUAL_SPREAD_TARGETS)
    return {
        "confusion": confusion.round(4).tolist(),
        "labels": truth.sum(axis=0).astype(int).tolist(),
        "doubt": round(float(np.mean([doubt(moments(predicted[rows, :2]).sum(axis=0)) for rows in groups])), 4),
        "spread": round(float(np.sqrt(variance)), 4),
    }
