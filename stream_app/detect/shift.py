"""A change in the mean of a stream of bounded scores, when neither mean is known.

At every fourth voice, each of about thirty lags splits the history in two, and the split's log likelihood ratio is
compared with a threshold: the window-limited generalised likelihood ratio of Lai and Shan (1999), with the reference
estimated too.
"""

from typing import NamedTuple

import numpy as np

HISTORY = 30_000  # voices
UNIT = 1000  # probabilities are kept as integers, so that sums do not depend on how voices are batched
VOICE = np.dtype([("number", "<i8"), ("time", "<f8"), ("probabilities", "<i2", 2)])

_CHECK_EVERY = 4
_LAGS = np.geomspace(20, HISTORY // 2, 31).round().astype(int)
_MIN_REFERENCE = 24
_MIN_VARIANCE = (0.15 * UNIT) ** 2
_LONG_SPLIT_CREDIT = 0.8  # at 1, every scale of lag would spend an equal part of the budget
_RATE_VOICES = 256
_MIN_VOICES_PER_ALARM = 20_000  # a slow stream would otherwise spend its whole budget on a few posts
# Without a change, evidence passes h about _CROSSINGS * h**1.5 * exp(-h) times a voice, by simulation.
_CROSSINGS = 0.032


class Shift(NamedTuple):
    before: np.ndarray  # of VOICE
    after: np.ndarray  # ends with the voice that raised it


class ShiftDetector:
    def __init__(self, false_alarm_seconds: float, min_change: float) -> None:
        self._false_alarm_seconds = false_alarm_seconds
        self._min_change = min_change * UNIT
        self.history = np.empty(0, VOICE)  # since the last shift

    def update(self, voices: np.ndarray) -> list[Shift]:
        shifts = []
        known = len(self.history)
        history = np.concatenate([self.history, voices])
        while (end := self._first_alarm(history, known)) is not None:
            shifts.append(_locate(history[max(end - HISTORY, 0) : end]))
            history, known = history[end:], 0
        surplus = max(len(history) - HISTORY, 0) // _CHECK_EVERY * _CHECK_EVERY
        self.history = history[surplus:]
        return shifts

    def _first_alarm(self, history: np.ndarray, known: int) -> int | None:
        ends = np.arange(known // _CHECK_EVERY + 1, len(history) // _CHECK_EVERY + 1) * _CHECK_EVERY
        ends = ends[ends >= _MIN_REFERENCE + _LAGS[0]]
        if not len(ends):
            return None
        lags = _LAGS[len(history) > _LAGS]
        evidence, change = _evidence(history, ends[:, None], lags)
        # A long split changes slowly and has fewer chances to pass by luck, so it is held to a lower bar.
        reference = np.maximum(np.minimum(ends, HISTORY)[:, None] - lags, 1)
        evidence += _LONG_SPLIT_CREDIT * np.log(lags * reference / (lags + reference) / _LAGS[0])
        strongest = np.where(np.abs(change) >= self._min_change, evidence, 0).max(axis=1)
        alarms = ends[strongest > self._threshold(history["time"], ends)]
        return int(alarms[0]) if len(alarms) else None

    def _threshold(self, times: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """The busier the stream, the more chances of a false alarm within the budget, and the higher the bar."""
        recent = np.minimum(ends, _RATE_VOICES)
        rate = recent / np.maximum(times[ends - 1] - times[ends - recent], 0.01)
        bar = np.log(_CROSSINGS * np.maximum(rate * self._false_alarm_seconds, _MIN_VOICES_PER_ALARM))
        return bar + 1.5 * np.log(bar + 1)


def _evidence(history: np.ndarray, end: np.ndarray, lag: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The log likelihood ratio and size of a change `lag` voices before `end`.

    Bernstein's bound stands in for the normal tail, which understates chance runs of a rare class.
    """
    net = np.zeros(len(history) + 1, np.int64)
    net[1:] = history["probabilities"][:, 0] - history["probabilities"][:, 1]
    total, squares, cubes = np.cumsum(net), np.cumsum(net * net), np.cumsum(net * net * net)
    start = np.maximum(end - HISTORY, 0)
    count = end - start
    mean, second, third = ((sums[end] - sums[start]) / count for sums in (total, squares, cubes))
    variance = np.maximum(second - mean**2, _MIN_VARIANCE)
    skew = (third - 3 * mean * second + 2 * mean**3) / variance

    possible = count - lag >= _MIN_REFERENCE
    reference = np.maximum(count - lag, 1)
    change = ((total[end] - total[np.maximum(end - lag, 0)]) / lag - mean) * count / reference
    heavy_tail = np.maximum(skew * change * (1 / lag - 1 / reference), 0) / 3
    return possible * change**2 / (2 * (variance * (1 / lag + 1 / reference) + heavy_tail)), change


def _locate(history: np.ndarray) -> Shift:
    """Split at the median of the change point's posterior."""
    lags = np.arange(_LAGS[0], len(history) - _MIN_REFERENCE + 1)
    evidence, _ = _evidence(history, np.array(len(history)), lags)
    posterior = np.cumsum(np.exp(evidence - evidence.max()))
    lag = lags[np.searchsorted(posterior, posterior[-1] / 2)]
    return Shift(history[:-lag], history[-lag:])
