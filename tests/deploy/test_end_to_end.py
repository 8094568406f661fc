"""Kafka, the worker, Triton, Prometheus, Alertmanager and a webhook, all real, on the synthetic stream."""

import json
import math
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
import yaml

from deploy.grafana.generate import FOLDER
from stream_app.demo import SHIFTED_TARGET, synthetic_rows
from stream_app.enrich import Model
from stream_app.triton.repository import write_repository
from tests.services.kafka import kafka_bootstrap
from tests.services.process import http_get, wait_until
from tests.services.prometheus import DEPLOY, Alertmanager, Prometheus
from tests.services.triton import Triton
from tests.services.webhook import running_webhook
from tests.worker.deployment import Deployment, write_rows

pytestmark = pytest.mark.services

# What Grafana would fill in. One day's window holds the whole stream.
VARIABLES = {
    "${target:doublequote}": f'"{SHIFTED_TARGET}"',
    "$target": ".*",
    "$window": "24h",
    "$__rate_interval": "10m",
}


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stack")
    write_repository(Model.load(), folder / "models", instances=1)
    with ExitStack() as running:
        start = running.enter_context
        webhook = start(running_webhook())
        triton = start(Triton(folder / "models", folder / "triton.log"))
        notify = {"receivers": {"desk": {"url": f"{webhook.url}/direct"}}}
        deployment = start(Deployment(folder, start(kafka_bootstrap(folder / "kafka")), triton.url, notify=notify))
        worker = deployment.worker()
        alertmanager = start(Alertmanager(webhook.url, folder))
        prometheus = start(
            Prometheus({"stancewatch": worker.address, "triton": triton.metrics_address}, alertmanager, folder)
        )
        wait_until(lambda: prometheus.query("up") == [1, 1], "the first scrapes")  # rates need a sample from before

        rows = synthetic_rows(end=datetime.now(UTC))
        deployment.command("produce", write_rows(folder / "rows.jsonl", rows))
        yield SimpleNamespace(webhook=webhook, worker=worker, prometheus=prometheus, rows=rows)


def wait(stack, condition, what):
    def checked():
        assert stack.worker.process.poll() is None, stack.worker.log.read_text()[-4000:]
        return condition()

    return wait_until(checked, what)


def received(stack, path):
    return [request.body for request in list(stack.webhook.accepted.queue) if request.path == path]


def test_a_shift_reaches_a_webhook_through_prometheus_and_alertmanager(stack):
    def shifts():
        alerts = [alert for body in received(stack, "/analysts") for alert in body["alerts"]]
        return [alert for alert in alerts if alert["labels"]["alertname"] == "StancewatchStanceShift"]

    [shift] = wait(stack, shifts, "Alertmanager's notification")
    assert shift["status"] == "firing"
    assert shift["annotations"]["summary"] == f"Stance toward {SHIFTED_TARGET} shifted down."


def test_the_same_shift_is_sent_directly_with_its_evidence(stack):
    [shift] = wait(stack, lambda: [a for a in received(stack, "/direct") if a["kind"] == "stance_shift"], "the alert")
    assert (shift["target"], shift["direction"]) == (SHIFTED_TARGET, "down")
    assert shift["drivers"] and shift["examples"]


def test_prometheus_counts_every_post(stack):
    posts = sum(row["about"] == SHIFTED_TARGET for row in stack.rows)
    window = f'stancewatch_window_posts{{target="{SHIFTED_TARGET}", window="24h"}}'
    wait(stack, lambda: stack.prometheus.query(window) == [posts], f"{posts} posts in the window")
    assert stack.prometheus.query("sum(stancewatch_posts_total)") == [len(stack.rows)]


@pytest.mark.parametrize("path", sorted(FOLDER.iterdir()), ids=lambda path: path.stem)
def test_every_dashboard_query_returns_numbers(stack, path):
    board = json.loads(path.read_text("utf-8"))
    queries = [query["expr"] for panel in board["panels"] for query in panel["targets"]]
    queries += [annotation["expr"] for annotation in board["annotations"].get("list", ())]
    for variable in board["templating"]["list"]:
        if variable["type"] == "query":
            metric, label = variable["query"].removeprefix("label_values(").removesuffix(")").split(", ")
            queries.append(f'{metric}{{{label}!=""}}')
    for name, value in VARIABLES.items():
        queries = [query.replace(name, value) for query in queries]

    def empty():
        return [query for query in queries if not any(map(math.isfinite, stack.prometheus.query(query)))]

    with suppress(TimeoutError):
        wait(stack, lambda: not empty(), "data")
    assert queries and empty() == []


def test_the_worker_answers_the_kubernetes_probes(stack):
    deployment = next(yaml.safe_load_all((DEPLOY / "kubernetes/worker.yaml").read_text()))
    [container] = deployment["spec"]["template"]["spec"]["containers"]
    for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
        assert http_get(f"http://{stack.worker.address}{container[probe]['httpGet']['path']}")
