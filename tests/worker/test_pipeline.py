"""Posts through real Kafka, the worker and real Triton."""

import asyncio
import json
import random
import time
from datetime import UTC, datetime, timedelta

import pytest
import yaml
from aiokafka import AIOKafkaProducer

from stream_app.kafka.outputs import read_outputs
from stream_app.kafka.sending import Sender
from stream_app.kafka.wire import Record
from tests.services.process import http_get, wait_until
from tests.worker.deployment import DEMO_TARGETS, counts, latest, samples, write_rows
from tests.worker.webhook import webhook

pytestmark = pytest.mark.services


def test_an_unsorted_file_gives_the_embedded_numbers_and_a_restart_notifies_nobody_twice(deploy, rows, embedded):
    with webhook() as (notify, notified):
        deployment = deploy(notify=notify)
        worker = deployment.worker()
        shuffled = random.Random(0).sample(rows, len(rows))
        file = write_rows(deployment.folder / "rows.jsonl", shuffled)
        file.write_text(file.read_text() + "{broken\n")
        assert "Rejected 1 records" in deployment.command("produce", file).stderr
        deployment.wait_for_counts(embedded)

        expected = latest(embedded.aggregates)
        for key, record in latest(deployment.values("aggregates")).items():
            for measure, share in (("stance", "favor"), ("stance", "against"), ("sentiment", "negative")):
                assert record[measure][share] == pytest.approx(expected[key][measure][share], abs=0.01)
        assert [(letter["position"], letter["original"]) for letter in deployment.values("rejected")] == [
            (f"{file}:{len(rows) + 1}", "{broken")
        ]
        assert len(deployment.values("enriched")) == len(embedded.posts)  # undisturbed, nothing is written twice
        alerts = sorted(alert["id"] for alert in embedded.alerts)
        assert alerts
        wait_until(lambda: sorted(notified) == alerts, "the notifications")
        gauges = samples(worker, "stancewatch_window_posts")
        assert gauges["Norvik", "24h"] == sum(row["about"] == "Norvik" for row in rows)
        assert "1 workers" in deployment.command("doctor").stdout
        assert worker.stop() == 0
        assert all(json.loads(line)["level"] == "info" for line in worker.log.read_text().splitlines())

        deployment.send(rows[-500:])  # redelivered
        worker.start()
        wait_until(lambda: samples(worker, "stancewatch_posts_total") == {("plain",): 500}, "the repeats")
        wait_until(lambda: samples(worker, "stancewatch_window_posts") == gauges, "the gauges")
        time.sleep(5)  # for anything wrong to come out
        deployment.wait_for_counts(embedded)
        assert sorted(notified) == sorted(alert["id"] for alert in deployment.values("alerts")) == alerts


def test_a_backlog_with_partitions_hours_apart_and_wrong_dates_loses_nothing(deploy, rows, embedded):
    deployment = deploy()
    half = len(rows) // 2
    filler = [{"text": "about nothing", "created_at": rows[0]["created_at"]}] * 20_000  # keeps the older half waiting
    wrong = [{"text": "about nothing", "created_at": when} for when in ("2999-01-01T00:00Z", "2026-06-01T00:00Z")]
    deployment.send(rows[half:], partition=0)
    deployment.send([*filler, *rows[:100], *wrong, *rows[100:half]], partition=1)
    worker = deployment.worker()
    expected = counts(embedded.aggregates).items()
    wait_until(lambda: expected <= counts(deployment.values("aggregates")).items(), "the counts")
    assert samples(worker, "stancewatch_late_mentions_total") == {(): 0}
    assert samples(worker, "stancewatch_unmatched_posts_total")[()] >= len(filler) + len(wrong)


def test_raw_platform_records_from_a_compressing_transactional_producer(deploy):
    deployment = deploy()
    worker, topics = deployment.worker(), deployment.topics
    start = datetime.now(UTC) - timedelta(hours=2)

    def status(number, text, **more):
        created_at = f"{start + timedelta(minutes=number):%a %b %d %H:%M:%S +0000 %Y}"
        return {"id": number, "created_at": created_at, "text": text, "user": {"id": number}, **more}

    messages = [
        *((topics.tweets, status(n, f"Norvik, take {n}", id_str=str(n), lang="en")) for n in (1, 2, 3)),
        (topics.weibo, status(4, "诺维克的电池太差了", idstr="4", mid="4", reposts_count=0)),
        (topics.tweets, {"id": "5", "text": "Norvik in the future", "created_at": "2999-01-01T00:00Z"}),
        (topics.tweets, {"delete": {"status": {"id": 2, "id_str": "2", "user_id": 2}}}),
    ]

    async def send():
        options = {"bootstrap_servers": deployment.settings.kafka.bootstrap, "compression_type": "lz4"}
        async with AIOKafkaProducer(**options, transactional_id=topics.tweets) as producer:
            await producer.begin_transaction()
            await producer.send_and_wait(topics.tweets, b'{"id": "aborted", "text": "Norvik"}', partition=0)
            await producer.abort_transaction()
            async with producer.transaction():  # its marker ends each partition, and is no record
                await producer.send(topics.tweets, b"\xff not JSON", partition=0)
                for topic, message in messages:
                    await producer.send(topic, json.dumps(message).encode(), partition=0)

    asyncio.run(send())
    wait_until(lambda: samples(worker, "stancewatch_window_posts").get(("Norvik", "24h")) == 4, "the windows")
    assert max(record["end"] for record in deployment.values("aggregates")) < "2999"
    sources = {post["id"]: post["source"] for post in deployment.values("enriched")}
    assert sources == {"1": "twitter", "2": "twitter", "3": "twitter", "4": "weibo", "5": "plain"}
    assert [letter["position"] for letter in deployment.values("rejected")] == [f"{topics.tweets}:0:2"]

    offsets, deletes = {}, []
    for batch in read_outputs(deployment.settings.kafka):
        offsets, deletes = offsets | batch.offsets, deletes + batch.deletes
        if deletes and not batch.offsets:
            break
    assert deletes == [("twitter", "2")]
    assert next(read_outputs(deployment.settings.kafka, offsets)).posts == []

    assert "Replayed 1 dead" in deployment.command("replay").stdout
    wait_until(lambda: len(deployment.values("rejected")) == 2, "the letter to fail again")

    with Sender(deployment.settings.kafka) as sender:
        sender.send(Record(topics.mentions, None, b'{}\n[99, "a mention of a later version"]', 0))
    assert worker.process.wait(30) == 1
    assert "upgrade" in worker.log.read_text()


def test_a_target_added_while_running_is_backfilled(deploy, rows, embedded):
    with webhook() as (notify, notified):
        deployment = deploy(targets=DEMO_TARGETS[1:], notify=notify)
        worker = deployment.worker()
        deployment.send(rows[:-200])
        wait_until(lambda: sum(samples(worker, "stancewatch_posts_total").values()) == len(rows) - 200, "the input")

        worker.config_file.write_text("targets: [oops")
        wait_until(lambda: "keeping the targets in use" in worker.log.read_text(), "the bad edit")
        for file in (worker.config_file, deployment.file):
            file.write_text(yaml.safe_dump(deployment.config | {"targets": DEMO_TARGETS}))
        wait_until(lambda: "now matching 3 targets" in worker.log.read_text(), "the edit")
        deployment.send(rows[-200:])
        wait_until(lambda: ("Norvik", "24h") in samples(worker, "stancewatch_window_posts"), "the new target")

        deployment.command("backfill", "Norvik")
        deployment.wait_for_counts(embedded)
        history = {alert["id"] for alert in embedded.alerts if alert["target"] == "Norvik"}
        assert history <= {alert["id"] for alert in deployment.values("alerts")}
        assert not history & set(notified)
        assert http_get(f"http://{worker.address}/live")
