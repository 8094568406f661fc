"""A change in the mean of bounded scores, when neither mean is known.

At every fourth voice, each of about thirty lags splits the history in two. The splits' likelihood ratios are weighted
and summed, as in the Shiryaev-Roberts rule with an unknown baseline (Pollak and Siegmund 1991). Several measures of the
same voices share one sum, so those that move together spend the false-alarm budget once and are found as one shift.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from stream_app.detect.record import Kind

HISTORY = 30_000  # voices
UNIT = 1000  # probabilities are kept as integers, so that sums do not depend on how voices are batched
VOICE = np.dtype([("number", "<i8"), ("time", "<f8"), ("probabilities", "<i2", 2)])

_CHECK_EVERY = 4
_LAGS = np.geomspace(20, HISTORY // 2, 31).round().astype(int)
_MIN_REFERENCE = 24
_MIN_VARIANCE = (0.15 * UNIT) ** 2
# The budget is spread over the sizes of splits as a log-normal. Most goes to the long ones that find small shifts:
# a higher bar costs those hundreds of voices, and a large shift only a few.
_USUAL_SIZE, _SIZE_SPREAD = 1000, 1.2
_MIN_VOICES_PER_ALARM = 20_000  # a slow stream would otherwise spend its whole budget on a few posts
_MIN_GAP_SECONDS = 4e-5  # posts may all bear one time
# Without a change, the sum passes _CROSSINGS * n * log(n) about 0.75 times in n voices, by simulation.
_CROSSINGS = 0.19
_JOINING_EVIDENCE = 2.0  # two standard errors: enough at a split that another measure has found


class Split(NamedTuple):
    before: np.ndarray  # of VOICE
    after: np.ndarray  # ends with the voice that raised it


Shift = dict[Kind, Split]  # the measures that moved, all the same way and at the same voice


class ShiftDetector:
    def __init__(self, false_alarm_seconds: float, min_changes: Mapping[Kind, float]) -> None:
        self._false_alarm_seconds = false_alarm_seconds
        self._min_changes = {kind: change * UNIT for kind, change in min_changes.items()}
        # Each since its own last shift. All end with the same voice, and are cut only where a check falls.
        self.histories = {kind: np.empty(0, VOICE) for kind in min_changes}

    def update(self, voices: Mapping[Kind, np.ndarray]) -> list[Shift]:
        """Take the next voices, as each measure scores them."""
        shifts = []
        unchecked = max(map(len, voices.values()))
        histories = {kind: np.concatenate([history, voices[kind]]) for kind, history in self.histories.items()}
        while alarm := self._first_alarm(histories, unchecked):
            leader, unchecked = alarm
            heard = {kind: history[: len(history) - unchecked][-HISTORY:] for kind, history in histories.items()}
            shifts.append(self._locate(heard, leader))
            histories |= {kind: histories[kind][len(histories[kind]) - unchecked :] for kind in shifts[-1]}
        for kind, history in histories.items():
            self.histories[kind] = history[max(len(history) - HISTORY, 0) // _CHECK_EVERY * _CHECK_EVERY :]
        return shifts

    def _first_alarm(self, histories: Mapping[Kind, np.ndarray], unchecked: int) -> tuple[Kind, int] | None:
        """The measure that adds most to the first sum to pass the bar, and how many voices came after."""
        later = np.arange(max(map(len, histories.values())) % _CHECK_EVERY, unchecked, _CHECK_EVERY)[::-1]
        if not len(later):
            return None
        sums = np.stack([self._sum(kind, history, len(history) - later) for kind, history in histories.items()])
        alarms = np.flatnonzero(sums.mean(axis=0) > 1)
        return (list(histories)[sums[:, alarms[0]].argmax()], int(later[alarms[0]])) if len(alarms) else None

    def _sum(self, kind: Kind, history: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """At each end, the weighted likelihood ratios as a multiple of the bar."""
        end, lags = ends[:, None], _LAGS[len(history) >= _LAGS + _MIN_REFERENCE]
        evidence, change = _evidence(history, end, lags)
        # The busier the stream, the more chances of a false alarm within the budget, and the higher the bar.
        gap = (history["time"][end - 1] - history["time"][np.maximum(end - 1 - lags, 0)]) / lags
        chances = np.maximum(self._false_alarm_seconds / np.maximum(gap, _MIN_GAP_SECONDS), _MIN_VOICES_PER_ALARM)
        ratios = np.exp(np.minimum(evidence, 500)) * (np.abs(change) >= self._min_changes[kind])
        weights = _weights(np.minimum(end, HISTORY), lags)
        return (weights * ratios / (_CROSSINGS * chances * np.log(chances))).sum(axis=1)

    def _locate(self, histories: Mapping[Kind, np.ndarray], leader: Kind) -> Shift:
        """Split at the median of the posterior of the leader's change point."""
        lags = np.arange(_LAGS[0], len(histories[leader]) - _MIN_REFERENCE + 1)
        evidence, changes = _evidence(histories[leader], np.array(len(histories[leader])), lags)
        posterior = np.cumsum(np.exp(evidence - evidence.max()))
        median = np.searchsorted(posterior, posterior[-1] / 2)
        lag, sign = lags[median], np.sign(changes[median])
        shift = {}
        for kind, history in histories.items():
            evidence, change = _evidence(history, np.array(len(history)), lag)
            if kind == leader or (evidence >= _JOINING_EVIDENCE and sign * change >= self._min_changes[kind]):
                shift[kind] = Split(history[:-lag], history[-lag:])
        return shift


def _weights(count: np.ndarray, lags: np.ndarray) -> np.ndarray:
    """As [count, lag]. The splits that a history allows share the whole budget, however short it is."""
    reference = np.maximum(count - lags, 1)
    size = lags * reference / count
    share = (reference >= _MIN_REFERENCE) * np.exp(-((np.log(size / _USUAL_SIZE) / _SIZE_SPREAD) ** 2) / 2)
    # A split changes the more slowly, and so passes by luck the less often, the larger it is and the less it leaves.
    spent = (share * (reference / count) ** 2).sum(axis=1, keepdims=True)
    return size * share / np.maximum(spent, 1e-12)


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
