"""What 200 labels gain on targets that the model was not trained on, and how long `adapt` takes on 800.

python -m tests.benchmarks.adaptation DATA --model DIR [--split dev]

DIR is a model trained without TARGETS. Labels come from each target's train split.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from stream_app.adapt import LabelRow
from stream_app.adapt.judge import macro_f1
from stream_app.adapt.label_files import dump_labels
from stream_app.adapt.learn import learn, read_lessons
from stream_app.enrich import Enricher, Model
from stream_app.enrich.local import LocalBackend
from stream_app.enriched import STANCES
from stream_app.match import Matcher
from trainers.corpora import BENCHMARKS

TARGETS = {
    "Atheism": "semeval2016_a",
    "Feminist Movement": "semeval2016_a",
    "Bernie Sanders": "pstance",
    "深圳禁摩限电": "nlpcc_a",
    "春节放鞭炮": "nlpcc_a",
}
LABELS = 200
TIMED_LABELS = 800
DRAWS = 5


def labels_of(data, target, split):
    return [
        LabelRow(example.text, target, STANCES[np.argmax(example.targets[0].stance.shares)])
        for example in BENCHMARKS[TARGETS[target]](data, split)
        if example.targets[0].name == target
    ]


def train_labels(data, target):
    labels = labels_of(data, target, "train")
    return [labels[index] for index in np.random.default_rng(0).permutation(len(labels))[:TIMED_LABELS]]


def measure(labels, lessons, unseen):
    """Means over the draws: macro-F1 before and after, the share of draws adapted, and the gain that was reported."""
    draws = []
    for seed in range(DRAWS):
        chosen = np.random.default_rng(seed).permutation(len(labels))[:LABELS]
        adapter, report = learn([labels[index] for index in chosen], lessons[chosen])
        after = adapter.apply(unseen.features, unseen.stance, unseen.texts)
        scores = [100 * macro_f1(unseen.truth, stance.argmax(1)) for stance in (unseen.stance, after)]
        draws.append([*scores, report.outcome == "adapted", 100 * (report.after.macro_f1 - report.before.macro_f1)])
    return np.mean(draws, 0)


def time_command(labels, model):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "labels.jsonl")
        path.write_bytes(dump_labels(labels))
        started = time.perf_counter()
        command = [sys.executable, "-m", "stream_app", "adapt", path, "--model", model, "--out", Path(folder, "out")]
        subprocess.run(command, check=True)
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        print(
            f"{len(labels)} labels: {time.perf_counter() - started:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} CPU s"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    args = parser.parse_args()
    model = Model.load(args.model)
    readers = Matcher(()), Enricher(model), LocalBackend(model)
    gains = []
    for target in TARGETS:
        labels, unseen = train_labels(args.data, target), labels_of(args.data, target, args.split)
        before, after, adapted, reported = measure(
            labels, read_lessons(labels, *readers), read_lessons(unseen, *readers)
        )
        gains.append(after - before)
        print(
            f"{target}: macro-F1 {before:.1f} -> {after:.1f} on {len(unseen)} posts; "
            f"adapted in {adapted:.0%} of draws; cross-validation reported {reported:+.1f}"
        )
    print(f"mean gain from {LABELS} labels: {np.mean(gains):+.1f}")
    time_command(train_labels(args.data, "Bernie Sanders"), args.model)


if __name__ == "__main__":
    main()
