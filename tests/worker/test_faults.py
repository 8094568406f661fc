"""Faults on real Kafka and real Triton. After each, the counts are those of an undisturbed embedded run."""

import os
import random
import signal
import threading
import time
from contextlib import contextmanager

import pytest
from kafka import KafkaAdminClient
from kafka.admin import ConfigResource

from stream_app.enrich import Model
from stream_app.kafka.clients import blocking_options
from stream_app.triton.repository import write_repository
from tests.embedded.runs import post, storm
from tests.services.kafka import Broker
from tests.services.process import http_get, wait_until
from tests.services.triton import Triton
from tests.services.webhook import running_webhook
from tests.worker.deployment import Deployment, Embedded, other_weights, samples, write_rows
from tests.worker.webhook import webhook

pytestmark = [pytest.mark.services, pytest.mark.timeout(1800)]

QUICK = {"session_timeout_s": 4}
POISON = "quarantine"
ENDINGS = pytest.mark.parametrize(
    "orderly", [True, pytest.param(False, marks=pytest.mark.faults)], ids=["term", "kill"]
)


class Trickle:
    """Sends the rows a part at a time, each spread over some seconds, so that a fault finds work in hand."""

    def __init__(self, deployment, rows, parts):
        self._deployment, self._rows, self._size = deployment, list(rows), len(rows) // (parts + 1)

    @contextmanager
    def flowing(self, seconds):
        part, self._rows = self._rows[: self._size], self._rows[self._size :]

        def paced():
            for row in part:
                time.sleep(seconds / len(part))
                yield row

        sending = threading.Thread(target=self._deployment.send, args=(paced(),))
        sending.start()
        try:
            yield
        finally:
            sending.join()

    def rest(self):
        self._deployment.send(self._rows)


def end(process, orderly):
    if orderly:
        process.stop()
    else:
        process.kill()


def compact_eagerly(deployment):
    eager = {"segment.ms": "3000", "min.cleanable.dirty.ratio": "0.01", "delete.retention.ms": "30000"}
    with KafkaAdminClient(**blocking_options(deployment.settings.kafka)) as admin:
        answer = admin.alter_configs([ConfigResource("topic", deployment.topics.changelog, eager)])
    assert answer == {"topic": {deployment.topics.changelog: "OK"}}


def owned(worker):
    return {target for target, _ in samples(worker, "stancewatch_window_posts")}


@pytest.mark.parametrize("kills", [3, pytest.param(50, marks=pytest.mark.faults)])
def test_kill_9_at_random_moments(deploy, rows, embedded, kills):
    rng = random.Random(kills)
    with webhook() as (notify, notified):
        deployment = deploy(kafka=QUICK, notify=notify)
        compact_eagerly(deployment)
        worker, trickle = deployment.worker(wait=False), Trickle(deployment, rows, kills)
        for _ in range(kills):
            if rng.random() < 0.8:  # else it is killed while it starts or recovers
                worker.wait_ready()
            seconds = rng.uniform(0.1, 6)
            with trickle.flowing(seconds + 0.3):
                time.sleep(seconds)
                assert worker.process.poll() is None, worker.log.read_text()
                worker.kill()
            worker.start(wait=False)
        trickle.rest()
        deployment.wait_for_counts(embedded)
        alerts = {alert["id"] for alert in embedded.alerts}
        wait_until(lambda: {alert["id"] for alert in deployment.values("alerts")} == alerts, "the same alerts", 20)
        wait_until(lambda: set(notified) == alerts, "every notification", 20)


@ENDINGS
def test_the_next_worker_sends_what_a_receiver_had_refused(deploy, orderly):
    with running_webhook() as receiver:
        refused = threading.Event()
        receiver.status = lambda request: refused.set() or 503
        deployment = deploy(kafka=QUICK, notify={"receivers": {"desk": {"url": receiver.url}}})
        worker = deployment.worker()
        deployment.send([*storm(0), post(100, minutes=2)])
        assert refused.wait(60)
        end(worker, orderly)
        receiver.status = lambda request: 200
        deployment.worker()
        assert receiver.next(timeout=60).body in deployment.values("alerts")


@ENDINGS
def test_a_second_worker_joins_and_one_leaves(deploy, rows, embedded, orderly):
    deployment = deploy(kafka={"partitions": 6, "checkpoint_interval_s": 30})
    first, trickle = deployment.worker(), Trickle(deployment, rows, 2)
    with trickle.flowing(12):
        wait_until(lambda: len(owned(first)) == 3, "the gauges")
        second = deployment.worker()
    wait_until(lambda: len(owned(first) | owned(second)) == 3, "the gauges")
    assert not owned(first) & owned(second)
    with trickle.flowing(5):
        wait_until(lambda: samples(second, "stancewatch_posts_total"), "the second worker to take its share")
        end(first, orderly)
    trickle.rest()
    deployment.wait_for_counts(embedded)
    assert not orderly or len(deployment.values("enriched")) == len(embedded.posts)  # a handover repeats nothing
    assert len(owned(second)) == 3


@pytest.mark.faults
def test_new_weights_are_rolled_out_on_a_second_triton(deploy, rows, embedded, tmp_path):
    deployment, model = deploy(), other_weights(tmp_path / "model", "0123456789ab")
    old, trickle = deployment.worker(), Trickle(deployment, rows, 1)
    write_repository(Model.load(model), tmp_path / "repository", instances=1)
    with Triton(tmp_path / "repository", tmp_path / "triton.log") as triton:
        deployment.config |= {"model": str(model), "triton": {"url": triton.url}}
        with trickle.flowing(10):
            deployment.worker()
            assert old.stop() == 0
        trickle.rest()
        deployment.wait_for_counts(embedded)
    assert {post["model"] for post in deployment.values("enriched")} == {Model.load().version, "0123456789ab"}


@pytest.mark.faults
def test_a_frozen_worker_wakes_up_after_it_was_replaced(deploy, rows, embedded):
    deployment = deploy(kafka=QUICK)
    frozen, trickle = deployment.worker(), Trickle(deployment, rows, 3)
    with trickle.flowing(6):
        time.sleep(5)
        os.kill(frozen.process.pid, signal.SIGSTOP)
    other = deployment.worker()
    with trickle.flowing(6):
        wait_until(lambda: len(owned(other)) == 3, "the other worker to take over")
    with trickle.flowing(6):
        os.kill(frozen.process.pid, signal.SIGCONT)
    other.kill()  # so that what both of them saved has to be read back
    trickle.rest()
    deployment.wait_for_counts(embedded)


@pytest.mark.faults
@pytest.mark.parametrize("seconds_down", [1, 100])  # the second outlasts every timeout of the clients
def test_the_broker_is_killed_and_restarted(tmp_path, triton, rows, embedded, seconds_down):
    with Broker(tmp_path / "kafka") as broker, Deployment(tmp_path, broker.bootstrap, triton.url) as deployment:
        worker = deployment.worker()
        deployment.send(rows[:2500])
        wait_until(lambda: samples(worker, "stancewatch_posts_total"), "work to begin")
        broker.kill()
        wait_until(lambda: samples(worker, "stancewatch_ready")["kafka",] == 0, "the outage to show")
        assert not worker.is_ready() and http_get(f"http://{worker.address}/live")
        time.sleep(seconds_down)
        broker.start()
        deployment.send(rows[2500:])
        worker.wait_ready()
        deployment.wait_for_counts(embedded)

        broker.kill()
        assert worker.stop() == 0


@ENDINGS
def test_triton_restarts_and_a_poison_record_is_replayed_after_a_fix(tmp_path, bootstrap, rows, orderly):
    model, repository = Model.load(), tmp_path / "repository"
    write_repository(model, repository, instances=1)
    runner = repository / "graph_model.py"
    sound = runner.read_text()
    broken = f"""
def _answer(self, request, answer=TritonPythonModel._answer):
    pieces = self._triton.get_input_tensor_by_name(request, "pieces")
    if pieces and {model.reader.row(model.reader.read(POISON).passages()[0].ids, 8)[1]} in pieces.as_numpy():
        raise ValueError("poisoned")
    return answer(self, request)
TritonPythonModel._answer = _answer
"""
    runner.write_text(sound + broken)
    rows = [*rows[:300], rows[300] | {"id": "poison", "text": f"{POISON} Norvik"}, *rows[300:600]]
    with (
        Triton(repository, tmp_path / "triton.log") as triton,
        Deployment(tmp_path, bootstrap, triton.url, lateness="6h") as deployment,
    ):
        worker = deployment.worker()
        deployment.send(rows[:400])
        wait_until(lambda: len(deployment.ids()) == 399, "the poisoned batch to go on")
        (letter,) = deployment.values("rejected")
        assert "poisoned" in letter["reason"] and POISON in letter["original"]

        deployment.send(rows[400:500])
        end(triton, orderly)  # with requests in flight
        deployment.send(rows[500:])
        wait_until(lambda: samples(worker, "stancewatch_ready")["triton",] == 0, "the outage to show")
        assert not worker.is_ready()
        wait_until(lambda: sum(samples(worker, "stancewatch_lag_records").values()) >= len(rows) - 500, "the lag")
        runner.write_text(sound)
        triton.start()
        worker.wait_ready()

        assert "Replayed 1 dead" in deployment.command("replay").stdout
        assert "Replayed 0 dead" in deployment.command("replay").stdout
        embedded = Embedded(write_rows(tmp_path / "rows.jsonl", rows), tmp_path)
        deployment.wait_for_counts(embedded)
        assert len(deployment.values("rejected")) == 1
