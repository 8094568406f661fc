"""What `run` costs beside the model, its peak memory, and how soon `score` answers.

python -m tests.benchmarks.embedded DATA_FOLDER [POSTS]
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from stream_app import Scorer
from tests.embedded.runs import COMMAND, post, started, write


def measured(*arguments):
    """Seconds, CPU seconds and peak megabytes of the command."""
    start = time.perf_counter()
    process = subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(data, count):
    tweets = sorted((data / "unlabelled" / "tweeteval_emoji").glob("*.txt"))[0].read_text().splitlines()
    texts = list(dict.fromkeys(tweets))[:count]
    rows = [post(n, minutes=n / 60, text=f"{text} Norvik") for n, text in enumerate(texts)]
    with TemporaryDirectory() as name:
        folder = Path(name)
        many, one = write(folder / "many.jsonl", rows), write(folder / "one.jsonl", rows[:1])
        start_up = measured("run", one, "--target", "Norvik", "--out", folder / "one")
        whole = measured("run", many, "--target", "Norvik", "--out", folder / "many")

        start = time.perf_counter()
        with started("score", many, "--target", "Norvik") as process:
            process.stdout.readline()
            first_result = time.perf_counter() - start

    scorer = Scorer(["Norvik"])
    start, cpu_start = time.perf_counter(), time.process_time()
    scorer.score([row["text"] for row in rows])
    alone = time.perf_counter() - start, time.process_time() - cpu_start

    print(f"{len(rows):,} distinct tweets, one a second, all about the target")
    for index, clock in enumerate(("wall", "CPU")):
        run = whole[index] - start_up[index]
        print(
            f"{clock}: Scorer.score {alone[index]:.1f} s; run {run:.1f} s ({run / alone[index] - 1:+.0%})"
            f" after {start_up[index]:.1f} s to start and close"
        )
    print(f"run: {len(rows) / whole[0]:,.0f} posts a second in all, peak {whole[2]:.0f} MB")
    print(f"score: first result after {first_result:.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 10_000)
