import orjson
import pytest
import yaml
from kafka import KafkaProducer

from stream_app.cli import main
from stream_app.config.kafka import KafkaSettings
from stream_app.kafka import wire
from stream_app.kafka.clients import blocking_options
from stream_app.kafka.topics import Topics, ensure_topics
from tests.page.command import Serving
from tests.services.kafka import kafka_config
from tests.services.process import wait_until
from tests.store.records import monitored, post, turning_stream


def wait_for_posts(client, total):
    wait_until(lambda: client.get("posts")["total"] == total, f"{total} posts", timeout=30)


def test_a_finished_run_is_opened_from_its_files(tmp_path):
    posts = turning_stream()
    for name, records in zip(("posts", "aggregates", "alerts"), (posts, *monitored(posts)), strict=True):
        (tmp_path / f"{name}.jsonl").write_bytes(b"".join(orjson.dumps(record) + b"\n" for record in records))
    with Serving(tmp_path, "serve", tmp_path) as serving:
        wait_for_posts(serving.client, len(posts))
        assert serving.client.get("overview")["targets"][0]["alerts"]
        assert serving.stop() == 0


def test_a_folder_that_is_no_run_is_a_usage_error(tmp_path, capsys):
    assert main(["serve", str(tmp_path)]) == 2
    assert "--out folder" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.services
def test_the_store_follows_the_output_topics_across_a_restart(bootstrap, tmp_path):
    config = {"kafka": kafka_config(bootstrap), "store": {"path": str(tmp_path / "store.sqlite")}}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    settings = KafkaSettings(**config["kafka"])
    topics, posts = Topics(settings), turning_stream()
    aggregates, alerts = monitored(posts)

    def send(*records):
        with KafkaProducer(**blocking_options(settings)) as producer:
            for record in records:
                producer.send(record.topic, record.value, record.key, wire.HEADERS)
            producer.flush()

    ensure_topics(settings)
    send(
        *(wire.enriched_record(topics, each) for each in posts),
        *(wire.aggregate_record(topics, each) for each in aggregates),
        *(wire.alert_record(topics, each) for each in alerts),
    )
    with Serving(tmp_path, "serve", "--config", tmp_path / "config.yaml") as serving:
        wait_for_posts(serving.client, len(posts))
        wait_until(lambda: len(serving.client.get("alerts")["alerts"]) == len(alerts), "the alerts", timeout=30)

    example = alerts[0]["examples"][0]
    send(
        wire.delete_record(topics, "plain", example["id"]),
        *(wire.enriched_record(topics, post(n)) for n in (7000, 7001)),
    )
    with Serving(tmp_path, "serve", "--config", tmp_path / "config.yaml") as serving:
        wait_for_posts(serving.client, len(posts) + 1)
        assert serving.client.get("alert", id=alerts[0]["id"])["examples"] == alerts[0]["examples"][1:]
        assert len(serving.client.request("GET", "/api/export/aggregates.jsonl").body.splitlines()) == len(aggregates)
        assert serving.stop() == 0
