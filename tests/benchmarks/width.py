"""`run` on small and large inputs: python -m tests.benchmarks.width DATA"""

import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.embedded import measured
from tests.benchmarks.posts import english
from tests.embedded.runs import lines, post


def cases(tweets):
    """A name, the texts and the number of targets."""
    rng = random.Random(0)
    yield "100 tweets", (f"Brand0 {text}" for text in tweets[:100]), 1
    yield "5,000 posts of 10 characters", (f"Brand0 {n:03x}" for n in range(5000)), 1
    yield "300 posts of 2,000 characters", (f"Brand0 {' '.join(rng.sample(tweets, 40))}"[:2000] for _ in range(300)), 1
    yield "5,000 tweets, one target", (f"Brand0 {text}" for text in tweets[:5000]), 1
    yield "5,000 tweets, 1,000 targets", (f"Brand{n % 1000} {text}" for n, text in enumerate(tweets[:5000])), 1000
    million = (f"{'Brand0 ' * (n % 100 == 0)}{tweets[n // 100]}" for n in range(1_000_000))
    yield "a million tweets, 1% matched", million, 1


def main(data):
    for name, texts, targets in cases(sorted(set(english(data)))):
        with TemporaryDirectory() as folder:
            path = Path(folder, "posts.jsonl")
            with path.open("w") as file:
                file.writelines(lines([post(n, n / 60, text=text)]) for n, text in enumerate(texts))
            flags = [f"--target=Brand{n}" for n in range(targets)]
            seconds, _, megabytes = measured("run", path, *flags, "--out", Path(folder, "out"))
        print(f"{name:32}{seconds:6.1f} s{megabytes:6.0f} MB", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
