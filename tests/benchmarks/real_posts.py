"""Shares and alerts on the test splits of real labelled posts.

python -m tests.benchmarks.real_posts DATA_FOLDER HOLDOUT_MODEL CACHE_FOLDER

HOLDOUT_MODEL must have been trained without `labelled.HELD_OUT`, and calibrated. Targets seen in training are scored
by the shipped model. Empty the cache after calibrating again.
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from stream_app.aggregate.error_rates import fit_error_rates
from stream_app.aggregate.mention import digest
from stream_app.aggregate.shares import Correction, moments
from stream_app.enrich import Model
from tests.benchmarks.labelled import scored, stance_rows
from tests.monitor.streams import T0, epoch, monitor, run

SIGNS = np.array([1, -1, 0])
GAP = 12  # seconds: five posts a minute
TRIALS = 20


def probabilities(mentions):
    sides = np.array([mention.scores[:2] for mention in mentions])
    return np.column_stack([sides, np.maximum(1 - sides.sum(axis=1), 1e-6)])


def draw(rng, labels, favor, count):
    """Posts with this share in favor, and 15% of no stance where the data has that class."""
    none = 0.15 * (labels == 2).any()
    weights = np.array([favor, 1 - favor - none, none])[labels] / np.bincount(labels)[labels]
    return rng.choice(len(labels), count, p=weights)


def quapy_nets(predicted, rates):
    from quapy.method.aggregative import ACC, EMQ

    adjusted = ACC.solve_adjustment(np.transpose(rates["confusion"]), predicted.mean(axis=0), "inversion", "minimize")
    return {"QuaPy PACC": adjusted @ SIGNS, "QuaPy EM": EMQ.EM(np.full(3, 1 / 3), predicted)[0] @ SIGNS}


def shares(dev, test, rates):
    rng, rows = np.random.default_rng(0), {}
    for target, (mentions, labels) in test.items():
        columns = defaultdict(list)
        corrections = {"ours": Correction(rates)}
        if target in dev:
            sample = rng.choice(len(dev[target][1]), 200, replace=False)
            own = fit_error_rates(probabilities(dev[target][0])[sample], dev[target][1][sample], [target] * 200)
            corrections["200 labels"] = Correction(rates, own)
        for favor in np.linspace(0.15, 0.7, 24):
            window = draw(rng, labels, favor, 300)
            predicted, truth = probabilities(mentions)[window], SIGNS[labels[window]].mean()
            nets = {"label counting": SIGNS[predicted.argmax(axis=1)].mean(), **quapy_nets(predicted, rates)}
            for name, correction in corrections.items():
                *_, nets[name], low, high = correction.estimate(moments(predicted[:, :2]).sum(axis=0)[None])[0]
                columns[f"{name}: held"].append(low <= truth <= high)
                columns[f"{name}: width"].append(high - low)
            for name, net in nets.items():
                columns[f"{name}: error"].append(abs(net - truth))
        rows[target] = {name: np.mean(values) for name, values in sorted(columns.items())}
    print("mean, then", *rows, sep=" | ")
    for name in next(iter(rows.values())):
        values = [row[name] for row in rows.values() if name in row]
        print(f"  {name:24}{np.mean(values):.3f}  ", *(f"{value:.2f}" for value in values))


def replayed(mentions, name, start=0.0, gap=GAP, **fields):
    """Each drawn post as a voice of its own: the data sets are too small to draw these streams without repeats."""
    keys = [digest(name, str(i)) for i in range(len(mentions))]
    return [
        mention._replace(**{"time": T0 + start + i * gap, "key": key, "fingerprint": key, "author": key} | fields)
        for i, (mention, key) in enumerate(zip(mentions, keys, strict=True))
    ]


def alerts(posts, model):
    def raised(stream):
        return run(stream, 5000, monitor(model, windows=["24h"]))[1]

    rng = np.random.default_rng(0)
    for target, (mentions, labels) in posts.items():
        if np.bincount(labels)[:2].min() < 30:  # too few to draw a stream from
            continue
        counts = Counter()
        hostile = sorted(mentions, key=lambda mention: mention.scores[0] - mention.scores[1])[:120]
        for _ in range(TRIALS):
            calm = replayed([mentions[i] for i in rng.permutation(len(mentions))], "calm")
            middle = len(calm) * GAP / 2
            copies = replayed(hostile[:1] * 1500, "copy", middle, 1, fingerprint=1)
            loud = replayed(hostile, "loud", middle, 5, author=1)
            for name, extra in (("shuffled", []), ("copies", copies), ("one author", loud)):
                counts.update(f"{name}: {alert['kind']}" for alert in raised(calm + extra))
            drawn = [*draw(rng, labels, 0.6, 600), *draw(rng, labels, 0.3, 600)]
            for alert in raised(replayed([mentions[i] for i in drawn], "fall")):
                delay = (epoch(alert["detected_at"]) - T0) / GAP - 600
                if (alert["kind"], alert["direction"]) == ("stance_shift", "down") and delay > 0:
                    counts.update(f"fall of 0.6 caught within {limit}" for limit in (150, 600) if delay <= limit)
        print(f"  {target}, {TRIALS} streams of each kind:", dict(sorted(counts.items())), flush=True)


if __name__ == "__main__":
    data, folder, cache = map(Path, sys.argv[1:])
    holdout, shipped = Model.load(folder), Model.load()
    dev_posts = scored(stance_rows(data, ["dev", "train"], unseen=True), holdout, cache / f"dev-{holdout.version}.json")
    test_posts = scored(stance_rows(data, ["test"], unseen=True), holdout, cache / f"test-{holdout.version}.json")
    seen_posts = scored(stance_rows(data, ["test"], unseen=False), shipped, cache / f"seen-{shipped.version}.json")
    print("Shares on unseen targets")
    shares(dev_posts, test_posts, holdout.error_rates["stance"])
    print("Alerts on unseen targets")
    alerts(test_posts, holdout)
    print("Alerts on targets seen in training")
    alerts(seen_posts, shipped)
