"""Security, and what the commands say when a server is missing or wrong."""

import pytest
from kafka import KafkaAdminClient

from stream_app.config.kafka import KafkaSettings
from stream_app.enrich import Model
from stream_app.errors import StancewatchError
from stream_app.kafka.clients import blocking_options
from stream_app.kafka.topics import Topics, ensure_topics
from stream_app.triton.repository import write_repository
from tests.services.certificate import Certificate
from tests.services.kafka import PASSWORD, USERNAME, Broker, kafka_config
from tests.services.process import free_port, http_get, wait_until
from tests.services.triton import Triton
from tests.services.worker import Worker
from tests.worker.deployment import Deployment, other_weights, samples, write_rows

pytestmark = pytest.mark.services


def test_sasl_over_tls_to_kafka_and_tls_to_triton(tmp_path, rows, monkeypatch):
    certificate, stranger = Certificate(tmp_path / "ours"), Certificate(tmp_path / "theirs")
    (password := tmp_path / "password").write_text(f"{PASSWORD}\n")
    tls = {"ca_file": str(certificate.cert_file)}
    security = {"tls": tls, "sasl": {"username": USERNAME, "password_file": str(password)}}
    write_repository(Model.load(), tmp_path / "repository", instances=1)
    with (
        Broker(tmp_path / "kafka", certificate) as broker,
        Triton(tmp_path / "repository", tmp_path / "triton.log", certificate) as triton,
        Deployment(
            tmp_path, broker.secure_bootstrap, "", security, triton={"url": triton.url, "tls": tls}
        ) as deployment,
    ):
        worker = deployment.worker()
        deployment.command("produce", write_rows(tmp_path / "rows.jsonl", rows[:50]))
        wait_until(lambda: len(deployment.ids()) == 50 and deployment.values("aggregates"), "the results")
        assert worker.stop() == 0
        assert PASSWORD not in worker.log.read_text()

        password.write_text("a-wrong-one")
        monkeypatch.setenv("STANCEWATCH_TRITON__TLS__CA_FILE", str(stranger.cert_file))
        doctor = deployment.command("doctor", check=False)
        assert doctor.returncode == 1
        kafka_failure, triton_failure = (line for line in doctor.stdout.splitlines() if line.startswith("FAIL"))
        assert "kafka.sasl" in kafka_failure and "triton.tls" in triton_failure
        assert "a-wrong-one" not in doctor.stdout + doctor.stderr


def test_a_worker_refuses_a_triton_with_other_weights(deploy, tmp_path):
    other, version = other_weights(tmp_path / "other", "0123456789ab"), Model.load().weights_version
    refused = deploy(model=str(other)).worker(wait=False)
    assert refused.process.wait(60) == 1
    assert f"serves weights {version}, not 0123456789ab" in refused.log.read_text()


def test_a_worker_waits_for_a_missing_broker_and_still_stops(tmp_path, triton):
    nowhere = f"127.0.0.1:{free_port()}"
    worker = Worker({"kafka": {"bootstrap": nowhere}, "triton": {"url": triton.url}}, tmp_path)
    worker.start(wait=False)
    try:
        wait_until(lambda: samples(worker, "stancewatch_retries_total").get(("kafka",)), "a retry")
        assert http_get(f"http://{worker.address}/live") and not worker.is_ready()
        assert f"cannot reach Kafka at {nowhere}" in worker.log.read_text()
    finally:
        assert worker.stop() == 0


def test_topics_that_would_lose_state_are_refused(bootstrap):
    settings = KafkaSettings(**kafka_config(bootstrap))
    changelog = Topics(settings).changelog
    with KafkaAdminClient(**blocking_options(settings)) as admin:
        admin.create_topics({changelog: {"num_partitions": 3}}, wait_for_metadata=True)
    with pytest.raises(StancewatchError, match=rf"(?s){changelog} has 3 partitions.*cleanup.policy=delete"):
        ensure_topics(settings)


def test_backfill_refuses_a_target_that_the_workers_do_not_have(deploy):
    assert deploy().command("backfill", "Nobody", check=False).returncode == 2
