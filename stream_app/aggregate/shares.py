"""Class shares from predicted probabilities, corrected for the classifier's errors.

This is the probabilistic adjusted count (Bella et al. 2010) with the confusion matrix treated as uncertain. On a new
target the model has a bias of unknown sign, which a plain inversion would multiply; so the inversion is a Gaussian
posterior mean, and the error that it leaves goes into the interval. A target's own labels remove most of that
uncertainty, and the estimate then tends to the plain adjusted count.

Shares are worked in two coordinates: net (pro minus con) and polar (pro plus con).
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from stream_app.aggregate.mention import HEADS

NET_VARIANCE = 0.25  # the prior's: a true net may lie almost anywhere
_USUAL_VARIANCE = np.array([0.12, 0.06])  # the interval's: that of mixes from 15% to 70% in favor
_MAX_BORROWED_GAIN = 1.8  # more, on the word of other targets' rates, would saturate an easy target
_PRIOR_MEAN = np.array([0.0, 0.7])
_PRIOR_COVARIANCE = np.diag([NET_VARIANCE, 0.06])
_COORDINATES = np.array([[1, 1], [-1, 1], [0, 0]])  # of each class
_CLASS_SHARES = np.array([[0.5, -0.5, 0], [0.5, 0.5, -1]])  # change with each coordinate
_SIDES_SWAPPED = [1, 0, 2]
_SCORE_VARIANCE = 0.25  # of a post's net within its true class
_DRIFT = 0.02  # assumed bias that labels cannot remove; docs/aggregates.md has a rough measurement
_MIN_DOUBT_RATIO = 0.3  # a model that is sure can still be wrong
_Z = 1.96

_UNMEASURED: Mapping[str, Any] = {"confusion": np.eye(3), "spread": 0.2, "doubt": 0.0}


def moments(probabilities: np.ndarray) -> np.ndarray:
    """What `Correction` needs summed over voices, from their first two class probabilities."""
    pro, con = probabilities.T
    return np.stack([np.ones_like(pro), pro - con, pro + con, (pro - con) ** 2]).T


def doubt(sums: np.ndarray) -> np.ndarray:
    """From summed `moments`: 0 if every post that leans is sure of its side, 1 if none is."""
    return 1 - sums[..., 3] / np.maximum(sums[..., 2], 1e-9)


def _evened(confusion: np.ndarray, bias_variance: float) -> np.ndarray:
    """Other targets' lean toward one side carries over only as far as it stands out from their spread."""
    lean = np.mean(confusion @ _COORDINATES[:, 0])
    even = (confusion + confusion[np.ix_(_SIDES_SWAPPED, _SIDES_SWAPPED)]) / 2
    return even + lean**2 / (lean**2 + bias_variance) * (confusion - even)


class Correction:
    """`rates` were measured on other targets and `own_rates` on this one, both by `fit_error_rates`."""

    def __init__(self, rates: Mapping[str, Any] | None, own_rates: Mapping[str, Any] | None = None) -> None:
        rates = rates or _UNMEASURED
        self._usual_doubt = max(rates["doubt"], 1e-3)
        bias_variance = rates["spread"] ** 2
        confusion = _evened(np.array(rates["confusion"]), bias_variance)
        self._own = 0.0  # how much of the bias the target's own labels account for
        if own_rates:
            labels = np.array(own_rates["labels"])
            trust = labels / (labels + _SCORE_VARIANCE / bias_variance / 3)
            confusion += trust[:, None] * (own_rates["confusion"] - confusion)
            self._own = float(trust[:2].mean())
            bias_variance += self._own * (_DRIFT**2 - bias_variance)

        seen = confusion @ _COORDINATES  # [true class, predicted coordinate]
        response = (_CLASS_SHARES @ seen).T  # [predicted coordinate, true coordinate]
        covariance = response @ _PRIOR_COVARIANCE @ response.T + bias_variance * np.eye(2)
        self._gain = _PRIOR_COVARIANCE @ response.T @ np.linalg.inv(covariance)
        if self._gain[0, 0] < 1:  # too weak a model to correct; shrinking its net further would hide real extremes
            self._gain = np.eye(2)
        self._gain /= max(self._gain[0, 0] * (1 - self._own) / _MAX_BORROWED_GAIN, 1)
        missed = (np.eye(2) - self._gain @ response)[0]
        self._model_variance = missed**2 @ _USUAL_VARIANCE + bias_variance * self._gain[0] @ self._gain[0]
        self._offset = _PRIOR_MEAN - self._gain @ (seen[2] + response @ _PRIOR_MEAN)
        # With this many voices, the sampling noise that the gain multiplies is as large as the signal.
        self._voices_for_half = self._gain[0, 0] ** 2 * _SCORE_VARIANCE / NET_VARIANCE
        self.slope = max(float(response[0, 0]), 0.1)  # how far the predicted net moves with the true one

    def net(self, sums: np.ndarray, among: np.ndarray | None = None) -> np.ndarray:
        """Per row of summed `moments`. Rows are corrected alike, and so keep their order, given their total `among`."""
        return self._corrected(sums, sums if among is None else among)[0]

    def estimate(self, sums: np.ndarray) -> np.ndarray:
        """Per row of summed `moments`: three shares, their net, and the bounds of its 95% interval."""
        net, polar, strength = self._corrected(sums, sums)
        voices = np.maximum(sums[:, 0], 1e-9)
        # Three imagined voices of the widest spread keep a few that agree from looking certain.
        variance = (sums[:, 3] - sums[:, 1] ** 2 / voices + 3) / (voices + 3)
        gain = 1 + strength * (self._gain[0, 0] - 1)
        model_variance = self._model_variance * np.maximum(self._relevance(sums), _MIN_DOUBT_RATIO) ** 2
        margin = _Z * np.sqrt(gain**2 * variance / voices + model_variance)
        low, high = np.maximum(net - margin, -1), np.minimum(net + margin, 1)
        return np.stack([(polar + net) / 2, (polar - net) / 2, 1 - polar, net, low, high]).T

    def _relevance(self, sums: np.ndarray) -> np.ndarray:
        """How far the rates apply: posts that the model finds plainer than those measured have fewer errors."""
        return self._own + (1 - self._own) * np.minimum(doubt(sums) / self._usual_doubt, 1)

    def _corrected(self, sums: np.ndarray, among: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        voices = np.maximum(sums[:, 0], 1e-9)
        net, polar = sums[:, 1] / voices, sums[:, 2] / voices
        full_net, full_polar = (a * net + b * polar + c for (a, b), c in zip(self._gain, self._offset, strict=True))
        enough = among[..., 0] / (among[..., 0] + self._voices_for_half)
        # The net of posts that the model is less sure of is more bias and less signal, so it is stretched less.
        signal = np.minimum((1 - doubt(among)) / max(1 - self._usual_doubt, 1e-3), 1) ** 2
        strength = enough * self._relevance(among) * (self._own + (1 - self._own) * signal)
        net = np.clip(net + strength * (full_net - net), -1, 1)
        # How many posts take a side differs too much among targets for the rates of others to correct it.
        polar = np.clip(polar + enough * self._own * (full_polar - polar), np.abs(net), 1)
        return net, polar, strength


def corrections_for(target: str, error_rates: Mapping[str, Any]) -> dict[str, Correction]:
    """Each head's correction, from a model's `error_rates`."""
    own = error_rates.get("targets", {}).get(target, {})
    return {head: Correction(error_rates.get(head), own.get(head)) for head in HEADS}
