"""What goes on the wire, into the log, and in the configuration."""

import asyncio
import json
import logging

import pytest
from aiohttp import ClientSession

from stream_app.config import load_settings
from stream_app.config.delivery import MetricsSettings
from stream_app.config.kafka import KafkaSettings
from stream_app.errors import StancewatchError, UsageError
from stream_app.kafka.clients import connection_options
from stream_app.kafka.topics import Topics
from stream_app.kafka.wire import HEADERS, check_format, post_key, rejected_record, split_post_key
from stream_app.metrics import Metrics
from stream_app.records import Rejected
from stream_app.worker.health import Health
from stream_app.worker.logs import JsonFormatter, Repeats
from stream_app.worker.parcels import owner_of, pack, unpack
from tests.services.process import free_port
from tests.worker.test_recovery import mention

SETTINGS = KafkaSettings(partitions=3)


def test_parcels_fit_and_bring_each_partition_its_mentions_before_the_progress():
    mentions = [mention(number, f"target {number % 4}")._replace(text="长\n" * 250) for number in range(4000)]
    deletes = [["plain", "字" * 1000]] * 500
    progress = [["tweets", 0, 7, [1.5]]]
    records = list(pack(SETTINGS, mentions, {"deletes": deletes, "progress": progress}))
    assert all(record.fits for record in records)
    for partition in range(SETTINGS.partitions):
        parcels = [unpack(record.value) for record in records if record.partition == partition]
        assert [m for some, _ in parcels for m in some] == [m for m in mentions if owner_of(m.target, 3) == partition]
        assert [delete for _, news in parcels for delete in news.get("deletes", ())] == deletes
        assert [news["progress"] for _, news in parcels if "progress" in news] == [progress]
        assert parcels[-1] == ([], {"progress": progress})


def test_an_oversized_dead_letter_is_cut_to_fit_and_says_so():
    record = rejected_record(Topics(SETTINGS), Rejected("tweets:0:1", "bad", "\0" * 900_000))
    assert record.fits
    assert json.loads(record.value)["reason"] == "bad (original cut short)"


def test_an_id_may_hold_a_colon():
    assert split_post_key(post_key("bluesky", "at://did:plc:1")) == ("bluesky", "at://did:plc:1")


def test_a_newer_format_is_refused():
    check_format(HEADERS, "alerts")
    with pytest.raises(StancewatchError, match="topic alerts holds format 2"):
        check_format([(HEADERS[0][0], b"2")], "alerts")


def test_log_lines_are_json_and_a_library_repeats_itself_slowly():
    def record(name, created):
        return logging.makeLogRecord({"name": name, "msg": "a\n\x1b[31mb", "created": created, "levelname": "ERROR"})

    assert json.loads(JsonFormatter().format(record("faust", 100)))["message"] == "a\n\x1b[31mb"
    repeats = Repeats()
    assert [repeats.filter(record("aiokafka", time)) for time in (100, 101, 131)] == [True, False, True]
    assert repeats.filter(record("stream_app.worker", 131))


def test_the_password_comes_from_the_environment_and_is_not_shown(monkeypatch):
    monkeypatch.setenv("STANCEWATCH_KAFKA__BOOTSTRAP", "a:1, b:2")
    monkeypatch.setenv("STANCEWATCH_KAFKA__SASL__USERNAME", "analyst")
    monkeypatch.setenv("STANCEWATCH_KAFKA__SASL__PASSWORD", "hunter2")
    settings = load_settings().kafka
    options = connection_options(settings)
    assert options["bootstrap_servers"] == ["a:1", "b:2"]
    assert (options["security_protocol"], options["sasl_plain_password"]) == ("SASL_PLAINTEXT", "hunter2")
    assert "hunter2" not in repr(settings)


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ("kafka: {bootstrap: localhost}", "kafka.bootstrap: should be host:port"),
        ("triton: {url: 'http://localhost:8001'}", "triton.url: should be host:port"),
        ("kafka: {prefix: a b}", "kafka.prefix: should be"),
        ("kafka: {sasl: {username: a}}", "password_file or password"),
        ("kafka: {tls: {cert_file: a}}", "go together"),
        ("kafka: {tls: {ca_file: absent.pem}}", "kafka.tls: cannot load"),
        ("kafka: {sasl: {username: a, password_file: absent}}", "password_file: cannot read"),
    ],
)
def test_bad_settings_name_their_key(tmp_path, block, message):
    (tmp_path / "config.yaml").write_text(block)
    with pytest.raises(UsageError, match=message):
        connection_options(load_settings(tmp_path / "config.yaml").kafka)


def test_a_second_worker_takes_the_next_port_unless_one_was_asked_for():
    async def serve_twice(settings):
        health = Health(Metrics(load_settings()))
        async with health.served(settings), health.served(settings), ClientSession() as session:
            return (await session.get(f"http://127.0.0.1:{settings.port + 1}/ready")).status

    class Default(MetricsSettings):
        port: int = free_port()

    assert asyncio.run(serve_twice(Default())) == 503
    with pytest.raises(StancewatchError, match="cannot serve metrics"):
        asyncio.run(serve_twice(MetricsSettings(port=free_port())))
