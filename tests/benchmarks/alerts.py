"""False alarms and delays on simulated streams with a model's error rates, beside three usual detectors.

python -m tests.benchmarks.alerts [MODEL]
"""

import math
import sys
from functools import partial
from pathlib import Path

import numpy as np
from river.drift import ADWIN, PageHinkley

from stream_app.aggregate.shares import corrections_for, doubt, moments
from stream_app.config.monitoring import AlertSettings, MonitorSettings
from stream_app.detect.alerts import SHIFT_BUDGET, Alerter
from stream_app.detect.copies import Copies
from stream_app.detect.shift import UNIT, VOICE, ShiftDetector
from stream_app.detect.speakers import Speakers
from stream_app.enrich import Model
from tests.monitor.streams import mention

RATES = (1, 30, 1000)  # posts a minute
SHIFTS = (5, 10, 20, 30)  # points moved from favor to against
MONTH = 30 * 86400
CALM = np.array([0.45, 0.3, 0.25])
BEFORE, AFTER, TRIALS = 5000, 15_000, 25  # posts around each shift
NULL_POSTS, ALLOWED = 432_000, 5  # at one post a minute this is the stance detector's default budget
POST = np.dtype([("time", float), ("text", int), ("author", int), ("probabilities", float, 2)])


class Simulator:
    def __init__(self, model):
        self.rng = np.random.default_rng(0)
        self.corrections = corrections_for("", model.error_rates)
        rates = model.error_rates["stance"]
        # A Dirichlet for each class, with the model's mean probabilities and as near as can be to its doubt.
        pools = [
            np.stack([self.rng.dirichlet(np.multiply(row, weight), 50_000)[:, :2] for row in rates["confusion"]])
            for weight in np.geomspace(0.3, 30, 15)
        ]
        self.pool = min(pools, key=lambda pool: abs(doubt(moments(pool.reshape(-1, 2)).sum(axis=0)) - rates["doubt"]))

    def scores(self, shares, count):
        return self.pool[self.rng.choice(3, count, p=shares), self.rng.integers(0, 50_000, count)]

    def stream(self, rate, before, after=0, shift=0):
        """Posts with a daily cycle, and a repost storm and a loud author about every 5,000. Also the shift's time."""
        count = before + after
        posts = np.zeros(count, POST)
        steady = np.cumsum(self.rng.exponential(60 / rate, count)) + self.rng.random() * 86400
        posts["time"] = steady + 0.5 * 86400 / math.tau * np.sin(math.tau * steady / 86400)
        posts["text"] = posts["author"] = np.arange(count)
        moved = CALM + np.array([-shift, shift, 0]) / 100
        posts["probabilities"] = np.concatenate([self.scores(CALM, before), self.scores(moved, after)])
        parts = [posts]
        for number in range(1, self.rng.poisson(count / 2500) + 1):
            is_storm = number % 2
            burst = np.zeros(self.rng.integers(100, 1500) if is_storm else self.rng.integers(30, 150), POST)
            burst["time"] = self.rng.choice(posts["time"]) + self.rng.random(len(burst)) * 300 * 60 / rate
            distinct = count * (number + 1) + np.arange(len(burst))
            burst["text"], burst["author"] = (-number, distinct) if is_storm else (distinct, -number)
            burst["probabilities"] = self.scores(np.eye(3)[self.rng.integers(2)], 1 if is_storm else len(burst))
            parts.append(burst)
        return np.sort(np.concatenate(parts), order="time"), posts["time"][min(before, count - 1)]


def voices_of(posts):
    copies, speakers = Copies(AlertSettings().copy_share), Speakers()
    rows = posts[["time", "text", "author"]].tolist()
    return posts[[not copies.see(text, time) and speakers.admit(author, time) for time, text, author in rows]]


def net(posts):
    return posts["probabilities"] @ [1, -1]


def ours(false_alarm_seconds, posts, min_change):
    """Like the rules below, yields the index of each post that raises an alarm."""
    detector = ShiftDetector(false_alarm_seconds, min_change)
    for first in range(0, len(posts), 5000):
        part = posts[first : first + 5000]
        voices = np.zeros(len(part), VOICE)
        voices["number"], voices["time"] = first + np.arange(len(part)), part["time"]
        voices["probabilities"] = np.rint(part["probabilities"] * UNIT)
        yield from (shift.after["number"][-1] for shift in detector.update(voices))


def z_score(threshold, posts, recent=200, reference=2000):
    total, squares = (np.concatenate([[0], np.cumsum(values)]) for values in (net(posts), net(posts) ** 2))
    end = np.arange(recent + reference, len(posts))
    mean, square = ((sums[end - recent] - sums[end - recent - reference]) / reference for sums in (total, squares))
    z = ((total[end] - total[end - recent]) / recent - mean) / np.sqrt((square - mean**2) / recent)
    over = end[np.abs(z) > threshold]
    yield from over[np.diff(over, prepend=-reference) > recent]


def river_alarms(detector, posts):
    for index, value in enumerate(((net(posts) + 1) / 2).tolist()):
        detector.update(value)
        if detector.drift_detected:
            yield index


def adwin(strictness, posts):
    return river_alarms(ADWIN(delta=math.exp(-strictness)), posts)


def page_hinkley(threshold, posts, delta=0.005):
    return river_alarms(PageHinkley(delta=delta, threshold=threshold), posts)


def tuned(rule, low, high, null):
    """The rule at its most sensitive setting, to within 3%, that raises no more than the alarms allowed."""
    while high / low > 1.03:
        middle = math.sqrt(low * high)
        too_many = any(count == ALLOWED for count, _ in enumerate(rule(middle, null)))
        low, high = (middle, high) if too_many else (low, middle)
    return partial(rule, high)


def delay(rule, posts, start, rate):
    """From the shift to the next alarm, in posts at the mean rate. A miss counts as the length of the stream."""
    times = (posts["time"][index] for index in rule(posts))
    return next(((time - start) * rate / 60 for time in times if time >= start), AFTER)


def delays(rule, trials, rate):
    return [[delay(rule, posts, start, rate) for posts, start in row] for row in trials]


def report(name, medians):
    overall = np.exp(np.log(medians).mean())
    print(f"  {name:42}", *(f"{median:7.0f}" for median in (*medians, overall)), flush=True)


def compare(simulator):
    min_change = AlertSettings().min_shift * simulator.corrections["stance"].slope
    matched_delta = 0.15 * simulator.corrections["stance"].slope / 2  # half of what 15 points move its input by
    rules = {
        "z-score": (z_score, 2, 200),
        "ADWIN": (adwin, 0.01, 700),
        "Page-Hinkley": (page_hinkley, 2, 2000),
        "Page-Hinkley, delta for 15 points": (partial(page_hinkley, delta=matched_delta), 2, 2000),
    }
    overall = {}
    for rate in RATES:
        print(f"{rate} posts a minute: median delay in posts at {SHIFTS} points, and their geometric mean")
        null, _ = simulator.stream(rate, NULL_POSTS)
        trials = [[simulator.stream(rate, BEFORE, AFTER, shift) for _ in range(TRIALS)] for shift in SHIFTS]
        heard, heard_null = [[(voices_of(posts), start) for posts, start in row] for row in trials], voices_of(null)
        default = partial(ours, MONTH / SHIFT_BUDGET, min_change=min_change)
        report("ours, default budget", np.median(delays(default, heard, rate), axis=1))
        budget = NULL_POSTS * 60 / rate / ALLOWED
        runs = [("ours", tuned(partial(ours, min_change=min_change), budget / 30, budget * 30, heard_null), heard)]
        for name, (rule, low, high) in rules.items():
            runs.append((f"{name}, posts", tuned(rule, low, high, null), trials))
            runs.append((f"{name}, voices", tuned(rule, low, high, heard_null), heard))
        for name, rule, streams in runs:
            overall.setdefault(name, []).append(delays(rule, streams, rate))
            report(name, np.median(overall[name][-1], axis=1))
    print(f"all rates, each rule tuned to {ALLOWED} false alarms in {NULL_POSTS:,} posts")
    for name, by_rate in overall.items():
        report(name, np.median(by_rate, axis=(0, 2)))


def false_alarms(simulator):
    """Every detector end to end, then the stance detector alone for far longer."""
    min_change = AlertSettings().min_shift * simulator.corrections["stance"].slope
    template = mention(0, 0)
    for rate, days, months in zip(RATES, (600, 15, 0.5), (200, 20, 2), strict=True):
        posts, _ = simulator.stream(rate, int(days * 1440 * rate))
        scores = np.column_stack([posts["probabilities"], simulator.scores(CALM, len(posts))])
        alerter, kinds = Alerter("", MonitorSettings(), simulator.corrections), []
        for part in np.array_split(np.arange(len(posts)), len(posts) // 10_000):
            rows = zip(
                part.tolist(), posts[["time", "text", "author"]][part].tolist(), scores[part].tolist(), strict=True
            )
            mentions = [template._replace(key=k, time=t, fingerprint=f, author=a, scores=s) for k, (t, f, a), s in rows]
            kinds += [alert["kind"] for alert in alerter.hear(mentions)]
        false = [kind for kind in kinds if kind != "amplification"]
        print(f"{rate} posts a minute, {days} days: false alarms {len(false)}, allowed {days / 30:.2f}", *set(false))

        detector, alarms = ShiftDetector(MONTH / SHIFT_BUDGET, min_change), 0
        voices = np.zeros(10_800, VOICE)
        for part in range(months * rate * 4):
            voices["time"] = (part * len(voices) + np.arange(len(voices))) * 60 / rate
            voices["probabilities"] = np.rint(simulator.scores(CALM, len(voices)) * UNIT)
            alarms += len(detector.update(voices))
        print(
            f"  stance alone, {months} months: false alarms {alarms}, allowed {months * SHIFT_BUDGET:.1f}", flush=True
        )


if __name__ == "__main__":
    simulation = Simulator(Model.load(Path(sys.argv[1]) if len(sys.argv) > 1 else None))
    false_alarms(simulation)
    compare(simulation)
