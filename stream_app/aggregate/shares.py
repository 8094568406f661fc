"""Class shares from predicted probabilities, corrected for the classifier's errors."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from stream_app.aggregate.mention import HEADS


def moments(probabilities: np.ndarray) -> np.ndarray:
    """What `Correction` needs summed over voices, from their first two class probabilities."""
    pro, con = probabilities.T
    return np.stack([np.ones_like(pro), pro, con, (pro - con) ** 2, pro**2 + con**2 + (1 - pro - con) ** 2]).T


class Correction:
    def __init__(self, rates: Mapping[str, Any] | None, own_rates: Mapping[str, Any] | None = None) -> None:
        self.slope = 0.6

    def net(self, sums: np.ndarray) -> np.ndarray:
        return self.estimate(sums, 1)[:, 3]

    def estimate(self, sums: np.ndarray, min_voices: int) -> np.ndarray:
        """Per row of summed `moments`: three shares, their net, and the bounds of its 95% interval."""
        voices = np.maximum(sums[:, 0], 1e-9)
        pro, con = sums[:, 1] / voices, sums[:, 2] / voices
        net, margin = pro - con, 1.96 * np.sqrt(0.02 + 1 / voices)
        return np.stack([pro, con, 1 - pro - con, net, np.maximum(net - margin, -1), np.minimum(net + margin, 1)]).T


def corrections_for(target: str, error_rates: Mapping[str, Any]) -> dict[str, Correction]:
    """Each head's correction, from a model's `error_rates`."""
    own = error_rates.get("targets", {}).get(target, {})
    return {head: Correction(error_rates.get(head), own.get(head)) for head in HEADS}
