"""The Adam optimiser (Kingma and Ba, 2015), for the two small models that are fitted without torch."""

from collections.abc import Sequence

import numpy as np


class Adam:
    """Updates its arrays in place."""

    def __init__(self, parameters: Sequence[np.ndarray], rate: float) -> None:
        self._state = [(values, np.zeros_like(values), np.zeros_like(values)) for values in parameters]
        self._rate = rate
        self._steps = 0

    def step(self, gradients: Sequence[np.ndarray]) -> None:
        self._steps += 1
        rate = self._rate * (1 - 0.999**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        for (values, mean, square), gradient in zip(self._state, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            values -= rate * mean / (np.sqrt(square) + 1e-8)
