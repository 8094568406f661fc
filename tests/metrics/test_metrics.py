import re
import subprocess
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stream_app.config import Settings
from stream_app.metrics import OTHER, Metrics
from stream_app.records import Notice, Post, Rejected
from tests.metrics.records import aggregate, alert, samples, values
from tests.services.packages import program


def post(source):
    return Post(id="1", source=source, lang="en", created_at=datetime(2027, 1, 1, tzinfo=UTC), text="x")


def label_values(metrics, name, label):
    return {sample.labels[label] for sample in samples(metrics, name)}


@pytest.fixture
def metrics():
    return Metrics(Settings())


@pytest.fixture
def busy(metrics):
    metrics.count_records([post("twitter"), post("twitter"), Notice("delete", "twitter"), Rejected("f:1", "bad", "{")])
    metrics.count_rejected("inference", 2)
    metrics.count_unmatched(3)
    metrics.count_late(4)
    metrics.count_cache(hits=5, misses=6)
    metrics.count_retry("triton")
    metrics.count_notifications("chat", "delivered")
    metrics.observe_inference(0.2, 7)
    metrics.observe_latency(0.3)
    metrics.set_lag({("tweets", 0): 8})
    metrics.set_ready("triton", False)
    metrics.set_model("v1")
    metrics.observe_aggregates([aggregate(), aggregate(target='苹果 "x"\\\n')])
    metrics.observe_alerts([alert()])
    return metrics


@pytest.mark.parametrize(
    ("name", "labels", "value"),
    [
        ("posts_total", {"source": "twitter"}, 2),
        ("notices_total", {"kind": "delete"}, 1),
        ("rejected_total", {"stage": "parse"}, 1),
        ("rejected_total", {"stage": "inference"}, 2),
        ("unmatched_posts_total", {}, 3),
        ("late_mentions_total", {}, 4),
        ("cache_lookups_total", {"result": "hit"}, 5),
        ("enriched_posts_total", {}, 7),
        ("latency_seconds_sum", {}, 0.3),
        ("lag_records", {"topic": "tweets", "partition": "0"}, 8),
        ("ready", {"component": "triton"}, 0),
        ("stance_ratio", {"target": "Apple", "stance": "against"}, 0.62),
        ("stance_net_low", {"target": "Apple", "window": "1h"}, -0.6),
        ("sentiment_ratio", {"target": "Apple", "sentiment": "neutral"}, 0.3),
        ("vad", {"target": "Apple", "dimension": "arousal"}, 3.3),
        ("aspect_sentiment_net", {"target": "Apple", "aspect": "battery"}, -0.9),
        ("window_posts", {"target": '苹果 "x"\\\n'}, 412),
    ],
)
def test_what_is_reported_is_exported(busy, name, labels, value):
    assert values(busy, name, **labels) == [value]


@pytest.mark.services
def test_promtool_accepts_every_metric(busy):
    checked = subprocess.run([program("promtool"), "check", "metrics"], input=busy.render(), capture_output=True)
    assert (checked.returncode, checked.stderr) == (0, b"")


def test_rules_dashboards_and_docs_name_only_real_metrics(busy):
    root = Path(__file__).parents[2]
    exported = set(re.findall(r"stancewatch_\w+", busy.render().decode()))
    for path in [
        root / "deploy/prometheus/rules.yml",
        *root.glob("deploy/grafana/dashboards/*"),
        root / "docs/runbook.md",
    ]:
        assert set(re.findall(r"stancewatch_\w+", path.read_text())) <= exported, path


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 5), st.floats(-1, 1)), min_size=1, max_size=8))
def test_gauges_show_the_last_revision_of_the_newest_window(records):
    metrics = Metrics(Settings())
    for minute, net in records:
        metrics.observe_aggregates([aggregate(net, end=f"2027-01-01T10:0{minute}:00Z")])
    assert values(metrics, "stance_net") == [dict(records)[max(dict(records))]]


def test_too_few_voices_withdraw_the_estimates_and_keep_the_counts(metrics):
    metrics.observe_aggregates([aggregate(), aggregate(end="2027-01-01T10:10:00Z", enough=False, voices=3)])
    exported = set(re.findall(r"^stancewatch_(\w+)\{.*target=", metrics.render().decode(), re.MULTILINE))
    assert all(name.startswith("window_") for name in exported)
    assert values(metrics, "window_voices") == [3]
    assert values(metrics, "window_confident") == [0]


def test_targets_from_the_input_are_capped_and_configured_ones_never():
    metrics = Metrics(Settings(targets=[{"name": "Apple"}], metrics={"max_unconfigured_targets": 2}))
    names = ["x" * 5000, *(f"t{number}" for number in range(50)), "Apple"]
    metrics.observe_aggregates(aggregate(target=name) for name in names)
    metrics.observe_alerts(alert(target=name) for name in names)
    assert label_values(metrics, "stance_net", "target") == {"t0", "t1", "Apple"}
    assert label_values(metrics, "last_alert_timestamp_seconds", "target") == {"t0", "t1", "Apple", OTHER}
    assert values(metrics, "unexported_aggregates_total") == [49]


def test_a_target_configured_while_running_is_past_no_cap():
    metrics = Metrics(Settings(metrics={"max_unconfigured_targets": 0}))
    metrics.set_targets(Settings(targets=[{"name": "Apple"}]).targets)
    metrics.observe_aggregates([aggregate(), aggregate(target="Pear")])
    assert label_values(metrics, "stance_net", "target") == {"Apple"}


def test_sources_are_capped_without_losing_count(metrics):
    metrics.count_records(post(f"source{number}") for number in range(100))
    assert len(values(metrics, "posts_total")) == 21
    assert sum(values(metrics, "posts_total")) == 100


def test_aspect_names_are_capped_each_hour():
    metrics = Metrics(Settings(categories={"price": ["cost"]}, metrics={"max_aspects": 2}))

    def exported(time, **posts):
        aspects = [{"name": name, "posts": count, "net": 0} for name, count in posts.items()]
        metrics.observe_aggregates([aggregate(end=f"2027-01-01T{time}:00Z", aspects=aspects)])
        return label_values(metrics, "aspect_posts", "aspect")

    assert exported("10:05", rare=1, a=9, b=9, c=9) == {"a", "b"}
    assert exported("10:10", b=9, c=9, price=9) == {"b", "price"}
    assert exported("11:00", c=9) == {"c"}


def test_an_alert_from_a_backlog_carries_the_time_it_was_raised(metrics):
    before = time.time()
    metrics.observe_alerts([alert(detected_at="2021-01-01T09:55:00Z")])
    [raised] = values(metrics, "last_alert_timestamp_seconds", kind="stance_shift", direction="down")
    assert before <= raised <= time.time()


def test_what_a_worker_no_longer_owns_is_withdrawn_except_its_alerts(busy):
    busy.drop_target("Apple")
    busy.set_lag({("weibo", 1): 0})
    busy.set_model("v2")
    assert not samples(busy, "window_posts", target="Apple")
    assert samples(busy, "last_alert_timestamp_seconds", target="Apple")
    assert label_values(busy, "lag_records", "topic") == {"weibo"}
    assert label_values(busy, "model_info", "version") == {"v2"}
