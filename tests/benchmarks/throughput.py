"""Stancewatch beside the usual stack, in one run on the same cores: python -m tests.benchmarks.throughput DATA"""

import random
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from stream_app import Scorer
from stream_app.enrich import Model
from tests.benchmarks import usual_stack
from tests.benchmarks.posts import LANGUAGES
from tests.benchmarks.usual_stack import BaseSize, passes_for, timed
from tests.embedded.runs import COMMAND, post, write

POSTS = 12_000
SLOW_POSTS = 200  # a random sample of them, for the base-size stacks


def command(folder, name, texts, targets):
    """Posts a second through the command, its start-up included."""
    rows = write(folder / "posts.jsonl", [post(n, minutes=n / 60, text=text) for n, text in enumerate(texts)])
    with TemporaryDirectory(dir=folder) as out:
        line = [*COMMAND, name, rows, *(f"--target={target}" for target in targets), *["--out", out] * (name == "run")]
        return len(texts) / timed(lambda: subprocess.run(line, check=True, capture_output=True))


def api(texts, targets):
    """Posts a second through the Python API, and the posts."""
    scorer, posts = Scorer(targets), []
    scorer.score([" ".join(targets)])
    return len(texts) / timed(lambda: posts.extend(scorer.score(texts))), posts


def compare(folder, unmatched, target, encoder):
    texts, model, base = [f"{target} {text}" for text in unmatched], Model.load(), BaseSize(encoder)
    api_rate, posts = api(texts, [target])
    sample = passes_for(posts[:SLOW_POSTS])
    print(f"{len(passes_for(posts)) / len(posts):.2f} passes a post in the usual stack")
    rates = {
        "A: PyTorch": SLOW_POSTS / base.pytorch(sample),
        "one pass of A": SLOW_POSTS / base.pytorch([(text, None) for text in texts[:SLOW_POSTS]]),
        "B: ONNX int8": SLOW_POSTS / base.onnx_int8(sample, folder),
        "C: our encoder, A's passes": 3_000 / usual_stack.own_encoder(model, passes_for(posts[:3_000])),
        "limit: bare matrix products": 3_000 / usual_stack.bare_products(model, texts[:3_000]),
        "Python API": api_rate,
        "score": command(folder, "score", texts, [target]),
        "run": command(folder, "run", texts, [target]),
    }
    for name, rate in rates.items():
        print(f"{name:30}{rate:8.1f} posts/s   run is {rates['run'] / rate:6.2f} times that")

    rng = random.Random(0)
    mix = [rng.choice(texts[:50]) if n % 10 < 3 else texts[n] if n % 10 < 5 else unmatched[n] for n in range(POSTS)]
    print(f"run, 30% reposts and 50% unmatched: {command(folder, 'run', mix, [target]):.0f} posts/s")
    names = [f"Name{letter}" for letter in "abcdefghij"]
    crowded = [f"{' '.join(names)} {text}" for text in unmatched[:2_000]]
    costs = [api(crowded, names[:1])[0] / api(crowded, names)[0] for _ in range(3)]
    print(f"ten targets in a post cost {median(costs):.2f} times one")


def main(data):
    for language, (load, target, encoder) in LANGUAGES.items():
        print(f"\n{language}, {POSTS:,} distinct posts, {usual_stack.CORES} cores")
        with TemporaryDirectory() as folder:
            compare(Path(folder), random.Random(0).sample(sorted(set(load(data))), POSTS), target, encoder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
