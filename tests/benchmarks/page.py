"""How fast the store takes posts, and how fast each view answers while it goes on taking them.

    python -m tests.benchmarks.page FOLDER [--posts 1000000]

The posts are synthetic: 30 days, English and Chinese, half of them about one of 12 targets, a fifth of them copies.
The writer is a thread of the server's process, as in `run --serve` and `serve`. A store left in FOLDER is reused.
"""

import argparse
import random
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, count, islice
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

from stream_app.aggregate.record import rfc3339
from stream_app.config import Settings
from stream_app.config.monitoring import seconds, step_seconds
from stream_app.enriched import STANCES
from stream_app.page import serve_page
from stream_app.store import STORE_FILE, Store, results
from tests.store.records import T0, monitored, post, turning_stream

SPAN_S = 30 * 86400
TARGETS = ["Hot"] * 11 + [f"Other{number}" for number in range(11)]
WORDS = {"en": [f"word{rank}" for rank in range(30_000)], "zh": [chr(0x4E00 + rank) for rank in range(3000)]}
ZIPF = {lang: list(accumulate(1 / rank for rank in range(1, len(words) + 1))) for lang, words in WORDS.items()}
LIVE_RATE = 1000  # posts a second while the views are timed
ROUNDS = 9

DAY = dict(zip(("since", "until"), rfc3339([T0 + 9 * 86400, T0 + 10 * 86400]), strict=True))
HOT = {"target": "Hot"}
VIEWS = {  # the requests that the page makes side by side, after one for the status
    "overview, all time": [("overview", {}), ("alerts", {})],
    "overview, three weeks": [("overview", {"since": DAY["since"]}), ("alerts", {"since": DAY["since"]})],
    "target, all time": [("series", HOT), ("topics", HOT)],
    "target, one day": [("series", HOT | DAY), ("topics", HOT | DAY)],
    "alert": [("alert", {"id": "Hot 3"}), ("series", HOT | DAY)],
    "posts": [("posts", {})],
    "posts of an aspect and stance": [("posts", HOT | {"aspect": "word5", "stance": "against"})],
    "search, a rare word": [("posts", HOT | {"q": "word29000"})],
    "search, a phrase of the commonest words": [("posts", {"q": '"word0 word1 word2"'})],
    "search, Chinese": [("posts", HOT | {"q": "".join(WORDS["zh"][:3])})],
    "random queue": [("queue", HOT)],
    "uncertain queue": [("queue", HOT | {"kind": "uncertain"})],
}


def stream(first, total):
    rng, earlier = random.Random(first), []
    for number in count(first):
        if earlier and rng.random() < 0.2:
            text, target, lang, aspects = earlier[int(len(earlier) * rng.random() ** 4)]
        else:
            target, lang = rng.choice(TARGETS), rng.choice(("en", "en", "zh"))
            words = rng.choices(WORDS[lang], cum_weights=ZIPF[lang], k=20 if lang == "en" else 45)
            text, aspects = f"{target} " + (" " if lang == "en" else "").join(words), words[:2]
            earlier = [*earlier[:50], *earlier[50:][-200:], (text, target, lang, aspects)]
        scores = {"stance": rng.choice(STANCES), "sure": round(rng.uniform(0.34, 1), 4), "aspects": aspects}
        name = str(rng.getrandbits(60))
        yield post(number, text, time=number * SPAN_S // total, target=target, lang=lang, id=name, **scores)


def build(store, total):
    posts, spent = islice(stream(0, total), total), 0.0
    while batch := list(islice(posts, 1000)):
        started = time.thread_time()
        store.add_posts(batch)
        spent += time.thread_time() - started
    print(f"stored {total:,} posts at {total / spent:,.0f} a CPU second")
    aggregates, (alert, *_) = monitored(turning_stream())
    for target in set(TARGETS):
        for window in ("5m", "1h", "24h"):
            ends = range(T0 + step_seconds(window), T0 + SPAN_S + 1, step_seconds(window))
            times = zip(rfc3339([end - seconds(window) for end in ends]), rfc3339(ends), strict=True)
            record = aggregates[-1] | {"target": target, "window": window}
            store.add_aggregates([record | {"start": start, "end": end} for start, end in times])
        for day, at in enumerate(rfc3339(range(T0, T0 + SPAN_S, 86400))):
            store.add_alerts([alert | {"id": f"{target} {day}", "target": target, "started_at": at, "detected_at": at}])


def keep_writing(store, posts, stop):
    written, started = 0, time.monotonic()
    while not stop.wait(max(0, started + written / LIVE_RATE - time.monotonic())):
        store.add_posts(list(islice(posts, LIVE_RATE // 2)))
        written += LIVE_RATE // 2
    return written / (time.monotonic() - started)


def time_views(url, pool):
    def fetch(request):
        with urlopen(f"{url}/api/{request[0]}?{urlencode(request[1])}") as response:
            response.read()

    print(f"{'view':42}{'median ms':>10}{'worst ms':>10}{'CPU ms':>8}  (CPU: the whole process, writer included)")
    for name, requests in VIEWS.items():
        walls, cpus = [], []
        for _ in range(1 + ROUNDS):
            wall, cpu = time.perf_counter(), time.process_time()
            fetch(("status", {}))
            list(pool.map(fetch, requests))
            walls.append(1000 * (time.perf_counter() - wall))
            cpus.append(1000 * (time.process_time() - cpu))
        walls, cpus = walls[1:], cpus[1:]  # the first round loads the Chinese dictionary
        print(f"{name:42}{statistics.median(walls):10.0f}{max(walls):10.0f}{statistics.median(cpus):8.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--posts", type=int, default=1_000_000)
    args = parser.parse_args()
    path, settings, stop = args.folder / STORE_FILE, Settings(page={"port": 0}), threading.Event()
    with Store(path, settings.store) as store, serve_page(path, settings) as page, ThreadPoolExecutor(3) as pool:
        if not results.targets(store.db):
            build(store, args.posts)
        stored = sum(results.targets(store.db).values())
        print(f"{stored:,} posts in {path.stat().st_size / 1e9:.1f} GB")
        writer = pool.submit(keep_writing, store, stream(stored, args.posts), stop)
        try:
            time_views(page.url, pool)
        finally:
            stop.set()
        print(f"meanwhile the store took {writer.result():,.0f} posts a second")


if __name__ == "__main__":
    main()
