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
from stream_app.detect.alerts import SHIFT_BUDGET, SHIFT_HEADS, Alerter
from stream_app.detect.copies import Copies
from stream_app.detect.shift import UNIT, VOICE, ShiftDetector
from stream_app.detect.speakers import Speakers
from stream_app.enrich import Model
from tests.monitor.streams import mention

RATES = (1, 30, 1000)  # posts a minute
SHIFTS = (5, 10, 20, 30)  # points moved from favor to against
MONTH = 30 * 86400
CALM = np.array([0.45, 0.3, 0.25])
BEFORE, AFTER = 5000, (15_000, 5000, 5000, 5000)  # posts around a shift of each size
TRIALS = 300  # for each rate and size
POSTS_PER_ALARM = 86_400  # every rule is tuned to this: half the default budget at one post a minute
NULL_POSTS = 100 * POSTS_PER_ALARM  # for each rate
POST = np.dtype([("time", float), ("text", int), ("author", int), ("probabilities", float, 2)])


class Simulator:
    def __init__(self, model):
        self.rng = np.random.default_rng(0)
        self.corrections = corrections_for("", model.error_rates)
        self.min_change = AlertSettings().min_shift * self.corrections["stance"].slope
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
        stream = np.concatenate(parts)
        return stream[np.argsort(stream["time"])], posts["time"][min(before, count - 1)]


def voices_of(posts):
    copies, speakers = Copies(AlertSettings().copy_share), Speakers()
    rows = zip(*(posts[field].tolist() for field in ("time", "text", "author")), strict=True)
    return posts[[not copies.see(text, time) and speakers.admit(author, time) for time, text, author in rows]]


def net(posts):
    return posts["probabilities"] @ [1, -1]


def as_voices(times, probabilities):
    voices = np.zeros(len(times), VOICE)
    voices["time"], voices["probabilities"] = times, np.rint(probabilities * UNIT)
    return voices


def ours(posts_per_alarm, posts, rate, min_change):
    """Like the rules below, yields the time of each alarm."""
    detector = ShiftDetector(posts_per_alarm * 60 / rate, {"stance_shift": min_change})
    for part in np.split(posts, range(6000, len(posts), 6000)):
        for shift in detector.update({"stance_shift": as_voices(part["time"], part["probabilities"])}):
            yield shift["stance_shift"].after["time"][-1]


def z_score(threshold, posts, _rate, recent=200, reference=2000):
    total, squares = (np.concatenate([[0], np.cumsum(values)]) for values in (net(posts), net(posts) ** 2))
    end = np.arange(recent + reference, len(posts))
    mean, square = ((sums[end - recent] - sums[end - recent - reference]) / reference for sums in (total, squares))
    z = ((total[end] - total[end - recent]) / recent - mean) / np.sqrt((square - mean**2) / recent)
    over = end[np.abs(z) > threshold]
    yield from posts["time"][over[np.diff(over, prepend=-reference) > recent] - 1]


def river_alarms(detector, posts):
    for index, value in enumerate(((net(posts) + 1) / 2).tolist()):
        detector.update(value)
        if detector.drift_detected:
            yield posts["time"][index]


def adwin(strictness, posts, _rate):
    return river_alarms(ADWIN(delta=math.exp(-strictness)), posts)


def page_hinkley(threshold, posts, _rate):
    return river_alarms(PageHinkley(threshold=threshold), posts)


def tuned(rule, low, high, nulls, part):
    """The rule at its most sensitive setting that keeps to the false alarms allowed in the first `part` of `nulls`."""
    allowed = round(len(nulls) * part * NULL_POSTS / POSTS_PER_ALARM)
    for _ in range(10):
        middle = math.sqrt(low * high)
        alarms = (time for rate, posts in nulls.items() for time in rule(middle, posts[: int(part * len(posts))], rate))
        too_many = any(count == allowed for count, _ in enumerate(alarms))
        low, high = (middle, high) if too_many else (low, middle)
    return partial(rule, high)


def tuned_rules(simulator):
    """By name and by what they are fed. Page-Hinkley, far behind and slow to run, is tuned on a tenth of the posts."""
    nulls = {"posts": {rate: simulator.stream(rate, NULL_POSTS)[0] for rate in RATES}}
    nulls["voices"] = {rate: voices_of(posts) for rate, posts in nulls["posts"].items()}
    detector = partial(ours, min_change=simulator.min_change)
    rules = {
        ("ours", "voices"): tuned(detector, POSTS_PER_ALARM / 10, POSTS_PER_ALARM * 3, nulls["voices"], 1),
        ("ours at the default budget", "voices"): lambda posts, rate: detector(MONTH * rate / 60, posts, rate),
    }
    others = {
        "z-score of 200": (z_score, 2, 200, 1),
        "z-score of 1,000": (partial(z_score, recent=1000, reference=4000), 2, 200, 1),
        "ADWIN": (adwin, 0.5, 700, 1),
        "Page-Hinkley": (page_hinkley, 2, 2000, 0.1),
    }
    for fed, streams in nulls.items():
        rules |= {
            (name, fed): tuned(rule, low, high, streams, part) for name, (rule, low, high, part) in others.items()
        }
    return rules


def compare(simulator):
    """Delays count posts at the mean rate, from the shift to the next alarm."""
    rules = tuned_rules(simulator)
    delays = np.zeros((len(rules), len(SHIFTS), len(RATES), TRIALS))
    for size, pace, trial in np.ndindex(delays.shape[1:]):
        posts, start = simulator.stream(RATES[pace], BEFORE, AFTER[size], SHIFTS[size])
        streams = {"posts": posts, "voices": voices_of(posts)}
        for number, ((_, fed), rule) in enumerate(rules.items()):
            alarm = next((time for time in rule(streams[fed], RATES[pace]) if time >= start), math.inf)
            delays[number, size, pace, trial] = min((alarm - start) * RATES[pace] / 60, AFTER[size])

    print(f"Median delay at {SHIFTS} points, counted up to {AFTER}: over all rates, then at each of {RATES}")
    for name, by_rate in zip(rules, delays, strict=True):
        print(f"  {', '.join(name):36}", np.median(by_rate, axis=(1, 2)).round(), *np.median(by_rate, axis=2).T.round())
    print("Ours as a multiple of each, with a 95% bootstrap interval")
    pooled = delays.reshape(len(rules), len(SHIFTS), -1)
    draws = simulator.rng.integers(pooled.shape[2], size=(400, pooled.shape[2]))
    for name, theirs in list(zip(rules, pooled, strict=True))[2:]:
        ratio = np.median(pooled[0], axis=1) / np.median(theirs, axis=1)
        ratios = np.median(pooled[0][:, draws], axis=2) / np.median(theirs[:, draws], axis=2)
        print(f"  {', '.join(name):36}", ratio.round(2), *np.percentile(ratios, [2.5, 97.5], axis=1).T.round(2))


def false_alarms(simulator):
    """Every detector end to end, then the shift detector alone for far longer. Sentiment is independent of stance."""
    template = mention(0, 0)
    for rate, days, months in zip(RATES, (1500, 30, 1), (500, 50, 3), strict=True):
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

        detector = ShiftDetector(MONTH / SHIFT_BUDGET, dict.fromkeys(SHIFT_HEADS, simulator.min_change))
        alarms, batch = 0, np.arange(10_800)
        for first in range(0, months * MONTH // 60 * rate, len(batch)):
            times = (first + batch) * 60 / rate
            alarms += len(
                detector.update({k: as_voices(times, simulator.scores(CALM, len(batch))) for k in SHIFT_HEADS})
            )
        print(
            f"  shifts alone, {months} months: false alarms {alarms}, allowed {months * SHIFT_BUDGET:.1f}", flush=True
        )


if __name__ == "__main__":
    simulation = Simulator(Model.load(Path(sys.argv[1]) if len(sys.argv) > 1 else None))
    false_alarms(simulation)
    compare(simulation)
