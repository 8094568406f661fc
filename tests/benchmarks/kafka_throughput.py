"""Kafka, a worker and Triton on one machine: throughput against `run`, latency at half load, and a 1% stream.

python -m tests.benchmarks.kafka_throughput DATA_FOLDER [POSTS]
"""

import sys
import threading
import time
from pathlib import Path

import numpy as np

from stream_app.kafka.outputs import assign_all, open_consumer
from tests.benchmarks.embedded import measured
from tests.benchmarks.kafka_rig import cpu_seconds, distinct_tweets, posts_read, rig, row
from tests.services.process import wait_until
from tests.worker.deployment import write_rows

LATENCY_SECONDS = 15


def embedded(folder, rows):
    """Wall and CPU seconds, less those of starting and closing."""
    files = write_rows(folder / "one.jsonl", rows[:1]), write_rows(folder / "many.jsonl", rows)
    one, many = (measured("run", file, "--target", "Norvik", "--out", file.with_suffix("")) for file in files)
    return many[0] - one[0], many[1] - one[1]


def backlog(servers, deployment, rows):
    """The wall and CPU seconds that a worker, Triton and the broker need for posts that wait in Kafka."""
    deployment.send(rows)
    worker = deployment.worker(wait=False)
    wait_until(lambda: worker.log.exists() and "took over" in worker.log.read_text(), "the worker", pause=0.01)
    parts = {"worker": worker, "Triton": servers.triton, "broker": servers.broker}
    start, before = time.perf_counter(), {name: cpu_seconds(part) for name, part in parts.items()}
    wait_until(lambda: posts_read(worker) >= len(rows), "the backlog", timeout=1800)
    return time.perf_counter() - start, {name: cpu_seconds(part) - before[name] for name, part in parts.items()}


def latencies(deployment, rows, rate):
    """Seconds from handing each post to the producer to reading its enriched post."""
    sent, seconds = {}, {}

    def paced():
        start = time.perf_counter()
        for number, post in enumerate(rows):
            sent[f"plain:{post['id']}".encode()] = due = start + number / rate  # a late sender counts against us
            if (early := due - time.perf_counter()) > 0:
                time.sleep(early + 0.005)
            yield post

    with open_consumer(deployment.settings.kafka) as consumer:
        for partition, end in consumer.end_offsets(assign_all(consumer, deployment.topics.enriched)).items():
            consumer.seek(partition, end)
        threading.Thread(target=deployment.send, args=(paced(),), daemon=True).start()
        while len(seconds) < len(rows):
            for records in consumer.poll(timeout_ms=1000).values():
                seconds |= {record.key: time.perf_counter() - sent[record.key] for record in records}
    return list(seconds.values())


def report(name, posts, wall, cpu):
    parts = ", ".join(f"{part} {seconds / posts * 1e6:,.0f}" for part, seconds in cpu.items())
    print(f"{name}: {posts / wall:,.0f} posts a second; CPU microseconds a post: {parts}", flush=True)


def main(data, count):
    tweets = distinct_tweets(data)
    matching = [row(number, f"{text} Norvik") for number, text in enumerate(tweets)]
    with rig() as servers:
        run_wall, run_cpu = embedded(servers.folder, matching[:count])
        report("run", count, run_wall, {"all": run_cpu})
        with servers.deployment() as deployment:
            wall, cpu = backlog(servers, deployment, matching[:count])
            report("Kafka and Triton", count, wall, cpu)
            print(f"  {run_wall / wall:.0%} of run by the clock, {run_cpu / sum(cpu.values()):.0%} by CPU time")
            rate = count / wall / 2
            seconds = latencies(deployment, matching[count:][: int(rate * LATENCY_SECONDS)], rate)
            median, p99 = np.percentile(seconds, [50, 99]) * 1000
            print(f"  at {rate:,.0f} a second, over {len(seconds):,} posts: median {median:.0f} ms, p99 {p99:.0f} ms")
        with servers.deployment() as deployment:
            texts = (tweets[number % len(tweets)] for number in range(10 * count))
            rows = [row(n, text if n % 100 else f"{text} Norvik {n}", 0.01) for n, text in enumerate(texts)]
            report("1% of posts match", len(rows), *backlog(servers, deployment, rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 15_000)
