"""Shares and alerts on real labelled posts.

HOLDOUT_MODEL must have been trained without `labelled.HELD_OUT`, and calibrated. Empty CACHE after calibrating again.
"""

import argparse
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


def drift(posts):
    """How far the bias of the predicted net moves between the halves of a target's rows, beyond sampling error."""
    excess = []
    for mentions, labels in sizeable(posts).values():
        nets = probabilities(mentions) @ SIGNS
        sides = [np.array_split(nets[labels == side], 2) for side in (0, 1)]
        moved = np.mean([second.mean() - first.mean() for first, second in sides])
        excess.append(moved**2 - sum(half.var(ddof=1) / len(half) for halves in sides for half in halves) / 4)
    print(f"  {np.sqrt(max(np.mean(excess), 0)):.3f} over {len(excess)} targets")


def sizeable(posts):
    return {target: rows for target, rows in posts.items() if np.bincount(rows[1])[:2].min() >= 30}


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

    rng, total = np.random.default_rng(0), Counter()
    for target, (mentions, labels) in sizeable(posts).items():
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
            found = raised(replayed([mentions[i] for i in drawn], "fall"))
            falls = [alert for alert in found if (alert["kind"], alert["direction"]) == ("stance_shift", "down")]
            delays = [(epoch(alert["detected_at"]) - T0) / GAP - 600 for alert in falls]
            counts.update(f"fall caught within {limit}" for limit in (150, 600) if any(0 < d <= limit for d in delays))
            counts.update({"fall: more than one alert": len(found) > 1, "streams of each kind": 1})
        nets = probabilities(mentions) @ SIGNS
        moved = 0.3 * (nets[labels == 0].mean() - nets[labels == 1].mean()) / nets[drawn].std()
        print(f"  {target}: the fall is {moved:.2f} standard deviations of a post's net;", dict(+counts), flush=True)
        total += counts
    print("  all:", dict(total))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "holdout_model", "cache"):
        parser.add_argument(name, type=Path, metavar=name.upper())
    parser.add_argument("--model", type=Path, help="scores the targets seen in training; by default the shipped one")
    parser.add_argument("--dev", action="store_true", help="read no test split: for choosing methods and constants")
    args = parser.parse_args()
    holdout, shipped = Model.load(args.holdout_model), Model.load(args.model)

    def posts(model, *splits):
        unseen = model is holdout
        cache = args.cache / f"{'unseen' if unseen else 'seen'}-{splits[0]}-{model.version}.json"
        return scored(stance_rows(args.data, splits, unseen=unseen), model, cache)

    dev = posts(holdout, "dev", "train")
    unseen, seen = (dev, posts(shipped, "dev")) if args.dev else (posts(holdout, "test"), posts(shipped, "test"))
    print("Drift on dev rows")
    drift(dev | posts(shipped, "dev"))
    print("Shares on unseen targets")
    shares({} if args.dev else dev, unseen, holdout.error_rates["stance"])
    print("Alerts on unseen targets")
    alerts(unseen, holdout)
    print("Alerts on targets seen in training")
    alerts(seen, shipped)


if __name__ == "__main__":
    main()
