"""Topics of a test's own on running servers, with the commands that feed them and a reader of what comes out."""

import json
import shutil
import subprocess
import sys
from collections import defaultdict
from contextlib import ExitStack
from datetime import datetime

import yaml
from prometheus_client.parser import text_string_to_metric_families

from stream_app.config import load_settings
from stream_app.demo import TARGETS
from stream_app.enrich.graphs import SHIPPED
from stream_app.kafka.outputs import assign_all, open_consumer
from stream_app.kafka.sending import Sender
from stream_app.kafka.topics import Topics, ensure_topics
from stream_app.kafka.wire import Record
from tests.services.kafka import kafka_config
from tests.services.process import wait_until
from tests.services.worker import Worker

DEMO_TARGETS = [{"name": target.name, "match": list(target.match)} for target in TARGETS]


def stancewatch(*arguments, check=True, **options):
    command = [sys.executable, "-m", "stream_app", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert not check or done.returncode == 0, done.stderr
    return done


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row, default=datetime.isoformat) + "\n" for row in rows))
    return path


def other_weights(folder, version):
    """The shipped model under another version."""
    card = shutil.copytree(SHIPPED, folder) / "model.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | {"version": version}))
    return folder


def latest(aggregates):
    return {(record["target"], record["window"], record["end"]): record for record in aggregates}


def counts(aggregates):
    return {key: (record["posts"], record["voices"]) for key, record in latest(aggregates).items()}


def samples(worker, name):
    """A metric's values, by their label values."""
    families = text_string_to_metric_families(worker.metrics())
    return {tuple(s.labels.values()): s.value for family in families for s in family.samples if s.name == name}


class Embedded:
    """What an undisturbed `stancewatch run` makes of a file."""

    def __init__(self, file, folder, **config):
        (folder / "embedded.yaml").write_text(yaml.safe_dump({"targets": DEMO_TARGETS} | config))
        stancewatch("run", file, "--config", folder / "embedded.yaml", "--out", folder / "out")
        self.posts, self.aggregates, self.alerts = (
            [json.loads(line) for line in (folder / f"out/{name}.jsonl").read_bytes().splitlines()]
            for name in ("posts", "aggregates", "alerts")
        )


class Deployment(ExitStack):
    def __init__(self, folder, bootstrap, triton_url, kafka=(), **config):
        super().__init__()
        self.folder, self.file = folder, folder / "config.yaml"
        kafka = kafka_config(bootstrap, **{"checkpoint_interval_s": 1, **dict(kafka)})
        self.config = {"targets": DEMO_TARGETS, "kafka": kafka, "triton": {"url": triton_url}} | config
        self.file.write_text(yaml.safe_dump(self.config))
        self.settings = load_settings(self.file)
        self.topics = Topics(self.settings.kafka)
        ensure_topics(self.settings.kafka)
        self._consumer = self.enter_context(open_consumer(self.settings.kafka))
        topics = self.topics
        assign_all(self._consumer, topics.enriched, topics.aggregates, topics.alerts, topics.rejected)
        self._records = defaultdict(list)

    def worker(self, wait=True):
        worker = Worker(self.config, self.folder)
        worker.start(wait=False)
        self.callback(worker.kill)
        if wait:
            worker.wait_ready()
        return worker

    def command(self, name, *arguments, **options):
        return stancewatch(name, *arguments, "--config", self.file, **options)

    def send(self, values, topic=None, partition=None):
        """Write straight into an input topic, as another producer would."""
        with Sender(self.settings.kafka) as sender:
            for value in values:
                data = value if isinstance(value, bytes) else json.dumps(value, default=datetime.isoformat).encode()
                sender.send(Record(topic or self.topics.tweets, None, data, partition))

    def records(self, name):
        while fetched := self._consumer.poll(timeout_ms=100, max_records=10_000):
            for (topic, _), records in fetched.items():
                self._records[topic] += [(record.key, record.value and json.loads(record.value)) for record in records]
        return self._records[getattr(self.topics, name)]

    def values(self, name):
        return [value for _, value in self.records(name) if value]

    def ids(self):
        return {post["id"] for post in self.values("enriched")}

    def wait_for_counts(self, embedded, timeout=90):
        """Wait until every window's counts are those of the embedded run."""
        expected = counts(embedded.aggregates)
        try:
            wait_until(lambda: counts(self.values("aggregates")) == expected, "the final counts", timeout)
        finally:
            found = counts(self.values("aggregates"))
            wrong = {key: (found.get(key), expected.get(key)) for key in found.keys() | expected.keys()}
            wrong = sorted((key, pair) for key, pair in wrong.items() if pair[0] != pair[1])
            assert not wrong, f"{len(wrong)} of {len(expected)} windows differ (found, expected): {wrong[:5]}"
        assert self.ids() == {post["id"] for post in embedded.posts}
