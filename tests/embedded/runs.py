"""Input files, the command in this process or its own, and its output read back."""

import json
import subprocess
import sys
from bisect import bisect_left
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from stream_app.cli import main

START = datetime(2026, 3, 1, 10, tzinfo=UTC)
COMMAND = [sys.executable, "-m", "stream_app"]


def post(number, minutes=None, **fields):
    time = START + timedelta(minutes=number if minutes is None else minutes)
    text = f"Norvik phone number {number} is {('great', 'awful', 'on the table')[number % 3]}"
    return {"id": str(number), "created_at": time.isoformat(), "author": f"a{number}", "text": text, **fields}


def lines(rows):
    return "".join(f"{row if isinstance(row, str) else json.dumps(row)}\n" for row in rows)


def write(path, rows):
    path.write_text(lines(rows))
    return path


def read(path):
    """Strictly: every line must be a record."""
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def count_lines(path):
    return path.read_bytes().count(b"\n") if path.exists() else 0


def ids(folder):
    return [record["id"] for record in read(folder / "posts.jsonl")]


def stancewatch(*arguments):
    return main([str(argument) for argument in arguments])


@contextmanager
def started(*arguments, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, *map(str, arguments)], text=True, **pipes, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def send(process, rows):
    process.stdin.write(lines(rows))
    process.stdin.flush()


def final_aggregates(folder):
    return {(a["target"], a["window"], a["end"]): a for a in read(folder / "aggregates.jsonl")}


def assert_exact(folder, rows, target="Norvik"):
    """Every window counts just the posts that fall in it, and each length has a window with the newest."""
    times = sorted(datetime.fromisoformat(row["created_at"]) for row in rows)
    with_newest = set()
    for (name, window, _), record in final_aggregates(folder).items():
        if name == target:
            start, end = (datetime.fromisoformat(record[key]) for key in ("start", "end"))
            assert record["posts"] == bisect_left(times, end) - bisect_left(times, start), record
            with_newest |= {window} if start <= times[-1] < end else set()
    assert with_newest >= {"5m", "1h", "24h"}


def storm(first, count=80, minutes=0):
    """Copies of one text, which raise an amplification alert whatever the model makes of them."""
    return [post(first + n, minutes + n / 100, text="Norvik is a scam, pass it on") for n in range(count)]


def tweet(number, text, minutes=None):
    created_at = datetime.fromisoformat(post(number, minutes)["created_at"])
    user = {"id_str": str(number), "screen_name": f"user{number}"}
    return {"id_str": str(number), "created_at": f"{created_at:%a %b %d %H:%M:%S +0000 %Y}", "text": text, "user": user}


def deletion(number):
    return {"delete": {"status": {"id_str": str(number)}}}


def files_holding(folder, text):
    return [path.name for path in folder.iterdir() if text.encode() in path.read_bytes()]
