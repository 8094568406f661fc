"""One worker's memory over a million posts, and its rate of aggregation for one hot target.

python -m tests.benchmarks.kafka_endurance DATA_FOLDER [POSTS [MENTIONS [DISTINCT]]]

DISTINCT limits the texts about the target, so that the cache of scores (48 MB when full) stops growing early.
"""

import random
import sys
import time
from pathlib import Path

from stream_app.kafka.sending import Sender
from stream_app.worker.parcels import pack
from tests.benchmarks.kafka_rig import cpu_seconds, distinct_tweets, megabytes, posts_read, rig, row
from tests.monitor.streams import AGAINST, FAVOR, NONE, mention
from tests.services.process import wait_until
from tests.worker.deployment import samples

DAYS = 5


def window_posts(worker, target):
    return samples(worker, "stancewatch_window_posts").get((target, "24h"))


def million(deployment, tweets, count, distinct):
    """Over five days, so that the windows are full after a fifth: 2% new posts on the target, 18% reposts of them."""
    rng, recent = random.Random(0), []

    def post(number):
        text, draw, repost = tweets[number % len(tweets)], rng.random(), False
        if draw < 0.02 or not recent:
            recent.append(text := f"{tweets[len(recent) % distinct]} Norvik")
        elif repost := draw < 0.2:
            text = rng.choice(recent[-500:])
        return row(number, text, DAYS * 86400 / count) | {"repost": repost}

    worker = deployment.worker()
    for tenth in range(10):
        end = count * (tenth + 1) // 10
        deployment.send(map(post, range(count * tenth // 10, end)))
        wait_until(lambda end=end: posts_read(worker) >= end, "the posts", timeout=1800)
        print(f"{end:,} posts: {megabytes(worker):.0f} MB, {window_posts(worker, 'Norvik')} in 24 hours", flush=True)
    late = samples(worker, "stancewatch_late_mentions_total")[()]
    print(f"peak {megabytes(worker, 'VmHWM'):.0f} MB, {cpu_seconds(worker):.0f} CPU seconds, {late:.0f} late")


def hot_target(deployment, tweets, count):
    """Distinct mentions, 2,000 to a second of event time, wait in the mentions topic as enrichment leaves them."""
    rng, kafka = random.Random(0), deployment.settings.kafka
    with Sender(kafka) as sender:
        for start in range(0, count, 2000):
            mentions = [
                mention(n, n / 2000, rng.choice((FAVOR, AGAINST, NONE)), text=f"{tweets[n % len(tweets)]} {n}")
                for n in range(start, min(start + 2000, count))
            ]
            progress = [(deployment.topics.tweets, 0, 0, [m.time for m in mentions[-5:]])]
            for record in pack(kafka, mentions, {"progress": progress}):
                sender.send(record)
    worker = deployment.worker()
    start, cpu = time.perf_counter(), cpu_seconds(worker)
    wait_until(lambda: window_posts(worker, "Apple") == count, "the mentions", timeout=1800)
    wall, cpu = time.perf_counter() - start, cpu_seconds(worker) - cpu
    print(
        f"one target, {count:,} mentions: {count / cpu:,.0f} a CPU second; {count / wall:,.0f} a second by the clock, "
        f"with the wait for the last window; peak {megabytes(worker, 'VmHWM'):.0f} MB"
    )


def main(data, posts=1_000_000, mentions=1_000_000, distinct=None):
    tweets = distinct_tweets(Path(data))
    with rig() as servers:
        if int(posts):
            with servers.deployment() as deployment:
                million(deployment, tweets, int(posts), int(distinct or len(tweets)))
        if int(mentions):
            with servers.deployment() as deployment:
                hot_target(deployment, tweets, int(mentions))


if __name__ == "__main__":
    main(*sys.argv[1:])
