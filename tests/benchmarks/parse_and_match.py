"""Speed and memory of reading, parsing and matching with 1,000 targets, at one size and at ten times that size.

    python -m tests.benchmarks.parse_and_match [--posts N] [--texts FILE]

The posts are synthetic unless --texts names an input whose texts to use. Times are CPU time of one process.
"""

import argparse
import csv
import itertools
import json
import multiprocessing
import random
import re
import tempfile
import time
from pathlib import Path

from stream_app.config.inputs import InputSettings
from stream_app.config.targets import Target
from stream_app.match import Matcher
from stream_app.records import Post
from stream_app.sources import read_input

ENGLISH = "the new phone is really not what we hoped for and my flight was late again today but thanks to you all"
CHINESE = "今天发布的新手机电池真的不太好用但是屏幕很漂亮我们觉得这个价格有点贵了"
SYLLABLES = [consonant + vowel for consonant in "bdklmnprstvz" for vowel in "aeiou"]


def make_targets(rng):
    names = sorted({"".join(rng.choices(SYLLABLES, k=3)).title() for _ in range(1_200)})[:1_000]
    return [
        Target(
            name=name, match=(f"@{name}Help", f"{name} Pro", "".join(chr(rng.randrange(0x5000, 0x9000)) for _ in "ab"))
        )
        if index % 5
        else Target(name=name, query=f"({name} OR #{name}) AND NOT (pie OR recipe)")
        for index, name in enumerate(names)
    ]


def synthetic_texts(rng, targets):
    """A fifth are Chinese, and a half name a target."""
    while True:
        name = rng.choice(targets).name if rng.random() < 0.5 else "it"
        if rng.random() < 0.2:
            yield "".join(rng.choices(CHINESE, k=20)) + name + "".join(rng.choices(CHINESE, k=25))
        else:
            words = rng.choices(ENGLISH.split(), k=20)
            words.insert(rng.randrange(20), name)
            yield " ".join(words) + rng.choice(["", "", "!", " 😡", " https://t.co/a1B2c3"])


def write_posts(path, count, texts):
    rows = (
        {"id": str(n), "created_at": f"2027-01-01T10:{n % 60:02}:00Z", "author": f"user{n % 999}", "text": text}
        for n, text in enumerate(itertools.islice(texts, count))
    )
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            writer = csv.DictWriter(file, ("id", "created_at", "author", "text"))
            writer.writeheader()
            writer.writerows(rows)
        else:
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def measure(path, targets):
    matcher, started = Matcher(targets), time.process_time()
    matched = sum(bool(matcher.match(post)) for post in read_input(str(path), InputSettings()))
    peak_kb = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]  # getrusage includes the parent's
    return time.process_time() - started, matched, int(peak_kb) / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=20_000)
    parser.add_argument("--texts", metavar="FILE")
    parser.add_argument("--target", action="append", default=[], help="in place of one of the invented targets")
    args = parser.parse_args()
    rng = random.Random(0)
    targets = [Target(name=name) for name in args.target] + make_targets(rng)[len(args.target) :]
    texts = synthetic_texts(rng, targets)
    if args.texts:
        texts = itertools.cycle(post.text for post in read_input(args.texts, InputSettings()) if isinstance(post, Post))
    for suffix, count in itertools.product((".jsonl", ".csv"), (args.posts, 10 * args.posts)):
        with tempfile.TemporaryDirectory() as folder, multiprocessing.get_context("spawn").Pool(1) as fresh:
            path = Path(folder, "posts" + suffix)
            write_posts(path, count, texts)
            seconds, matched, megabytes = fresh.apply(measure, (path, targets))
        print(
            f"{suffix:6} {count:9,} posts  {matched / count:4.0%} matched  {seconds:6.2f} s  "
            f"{count / seconds:7,.0f} posts/s  peak {megabytes:.0f} MB"
        )


if __name__ == "__main__":
    main()
