"""CPU time and memory of `TargetMonitor` on synthetic mentions: python -m tests.benchmarks.aggregation [POSTS]"""

import resource
import sys
import time

import numpy as np

from tests.monitor.streams import AGAINST, FAVOR, NONE, T0, mention, monitor

TEXT = "waited two hours at the gate and nobody could tell us anything about the flight, post {}"


def mentions(first, times):
    """Distinct posts with two aspects each, a third of them in Chinese."""
    rng = np.random.default_rng(first)
    draws = np.column_stack([rng.integers(0, 3, len(times)), rng.zipf(1.5, (len(times), 2)) % 50_000]).tolist()
    return [
        mention(
            number,
            moment,
            (FAVOR, AGAINST, NONE)[label],
            text=TEXT.format(number),
            lang="en" if number % 3 else "zh",
            aspects={f"aspect {a}": -0.5, f"aspect {b}": 0.25},
        )
        for number, (moment, (label, a, b)) in enumerate(zip(times.tolist(), draws, strict=True), first)
    ]


def hot_target(posts, per_second, disorder=0, batch=1000):
    subject, cpu, written, largest, peaks = monitor(), 0.0, 0, 0, []
    rng = np.random.default_rng(0)
    for first in range(0, posts, batch):
        times = np.arange(first, first + batch) / per_second
        arrivals = mentions(first, times - rng.random(batch) * disorder * (rng.random(batch) < 0.05))
        start = time.process_time()
        subject.add(arrivals)
        subject.advance(T0 + times[-1])
        sizes = [len(row) for row in subject.changed_rows().values() if row]
        cpu += time.process_time() - start
        written, largest = written + sum(sizes), max(largest, *sizes)
        if (first + batch) % (posts // 5) == 0:
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
    print(
        f"one target, {per_second:,} posts a second of event time, 5% of them up to {disorder} s late:"
        f" {posts / cpu:,.0f} mentions a CPU second; {written / posts:.0f} B of state written a mention,"
        f" largest row {largest // 1024} KB; peak MB after each fifth {peaks}"
    )


def sparse_file(posts=14_000, targets=6, days=8, batch=2000):
    rng = np.random.default_rng(0)
    stream = mentions(0, np.sort(rng.random(posts)) * days * 86400)
    subjects, records = [monitor() for _ in range(targets)], 0
    start = time.process_time()
    for first in range(0, posts, batch):
        arrivals = stream[first : first + batch]
        for index, subject in enumerate(subjects):
            subject.add(arrivals[index::targets])
            records += len(subject.advance(arrivals[-1].time).aggregates)
    records += sum(len(subject.finish().aggregates) for subject in subjects)
    cpu = time.process_time() - start
    print(f"{posts:,} posts, {targets} targets, {days} days: {cpu / posts * 1e3:.3f} ms a post, {records:,} records")


def quiet_targets(targets=1000, seconds=50):
    subjects = [monitor() for _ in range(targets)]
    start = time.process_time()
    for number, subject in enumerate(subjects):
        subject.add([mention(number, 0)])
        subject.advance(T0 + 1)
        subject.changed_rows()
    middle = time.process_time()
    for second in range(seconds):
        for subject in subjects:
            subject.advance(T0 + 2 + second)
            subject.changed_rows()
    idle = (time.process_time() - middle) / seconds
    print(f"{targets:,} targets: {middle - start:.2f} s for a post each, {idle * 1e3:.1f} ms for an idle round")


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    hot_target(count, per_second=5)
    hot_target(count, per_second=100)
    hot_target(count, per_second=20_000)
    hot_target(count // 5, per_second=100, disorder=1800)
    sparse_file()
    quiet_targets()
