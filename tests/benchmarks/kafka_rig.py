"""The servers, posts and measures that the Kafka benchmarks share."""

import os
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from stream_app.enrich import Model
from stream_app.triton.repository import write_repository
from tests.services.kafka import Broker
from tests.services.triton import Triton
from tests.worker.deployment import Deployment, samples

TARGETS = [{"name": "Norvik"}]
START = datetime(2026, 1, 1, tzinfo=UTC)


class Rig:
    def __init__(self, folder, broker, triton):
        self.folder, self.broker, self.triton = folder, broker, triton

    def deployment(self):
        """With the default partitions and checkpoint interval."""
        kafka = {"partitions": 6, "checkpoint_interval_s": 30, "session_timeout_s": 15}
        return Deployment(self.folder, self.broker.bootstrap, self.triton.url, kafka, targets=TARGETS)


@contextmanager
def rig():
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_repository(Model.load(), folder / "repository", instances=len(os.sched_getaffinity(0)))
        with Broker(folder / "kafka") as broker, Triton(folder / "repository", folder / "triton.log") as triton:
            yield Rig(folder, broker, triton)


def distinct_tweets(data):
    files = sorted((data / "unlabelled" / "tweeteval_emoji").glob("*.txt"))
    return list(dict.fromkeys(line for file in files for line in file.read_text().splitlines()))


def row(number, text, seconds_apart=1.0):
    time = START + timedelta(seconds=number * seconds_apart)
    return {"id": str(number), "text": text, "created_at": time, "author": f"author {number % 50_000}", "lang": "en"}


def posts_read(worker):
    return sum(samples(worker, "stancewatch_posts_total").values())


def cpu_seconds(server):
    """Of a server and the processes that it started. Unlike the wall clock, it holds on a busy machine."""
    ticks = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields = stat.read_text().rpartition(")")[2].split()
        except OSError:
            continue
        if int(fields[3]) == server.process.pid:  # its session
            ticks += int(fields[11]) + int(fields[12])
    return ticks / os.sysconf("SC_CLK_TCK")


def megabytes(server, measure="VmRSS"):
    status = dict(line.split(":", 1) for line in Path(f"/proc/{server.process.pid}/status").read_text().splitlines())
    return int(status[measure].split()[0]) / 1024
