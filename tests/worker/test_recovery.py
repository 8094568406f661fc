"""Shards on a changelog that is a dict, cut short at any record."""

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stream_app.config.delivery import NotifySettings
from stream_app.config.monitoring import MonitorSettings
from stream_app.errors import StancewatchError
from stream_app.notify import Notifier
from stream_app.worker.changelog import Changelog
from stream_app.worker.shard import HOLD_LAPSES_SECONDS, Shard
from tests.metrics.records import alert
from tests.monitor import streams
from tests.services.webhook import running_webhook
from tests.worker.deployment import counts

SETTINGS = MonitorSettings(windows=("1h",), lateness="30m")
START, NOW = streams.T0, streams.T0 + 30 * 86400
PARCELS, EACH = 6, 16
INPUT = ("tweets", 0)


def mention(number, target=None):
    return streams.mention(number, 400.0 * number, target=target or "ab"[number % 2])


class Owner:
    """Takes the partition over, and writes until its `budget` of records is spent."""

    def __init__(self, table, generation, budget=10**9, notifier=None):
        self.table, self.budget, self.aggregates = table, budget, []
        changelog = Changelog("changelog", 0, dict(table), generation)
        self.shard = Shard(changelog, SETTINGS, streams.MODEL, notifier or Notifier(NotifySettings()))
        self.alive = self.write(changelog.take_over())

    def write(self, records):
        for record in records[: max(self.budget, 0)]:
            self.table[record.key] = record.value
            if record.value is None:
                del self.table[record.key]
        self.budget -= len(records)
        return self.budget >= 0

    def apply(self, parcel):
        mentions = [mention(number) for number in range(parcel * EACH, (parcel + 1) * EACH)]
        self.shard.add(mentions)
        self.shard.hear({"progress": [(*INPUT, parcel + 1, [m.time for m in mentions[-5:]])]}, NOW)
        self.idle()
        return self.write(self.shard.checkpoint())

    def idle(self, now=NOW):
        for second in range(8):
            self.aggregates += self.shard.tick({INPUT: PARCELS}, now + second).aggregates


@pytest.fixture(scope="module")
def undisturbed():
    owner = Owner({}, 1)
    assert all(owner.apply(parcel) for parcel in range(PARCELS))
    assert max(posts for posts, _ in counts(owner.aggregates).values()) == 5
    return counts(owner.aggregates)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.integers(0, 45), max_size=5))
def test_crashes_between_any_two_rows_change_no_count(undisturbed, budgets):
    table, committed, aggregates = {}, 0, []
    for generation, budget in enumerate([*budgets, 10**9], 1):
        owner = Owner(table, generation, budget)
        if owner.alive:
            owner.idle()
            while committed < PARCELS and owner.apply(committed):
                committed += 1
        aggregates += owner.aggregates
    assert counts(aggregates) == undisturbed
    assert len({orjson.loads(key)[1] for key in table}) == 1  # nothing is left of earlier owners


def test_the_late_writes_of_a_replaced_owner_are_ignored(undisturbed):
    table = {}
    replaced = Owner(table, 1)
    replaced.apply(0)
    successor = Owner(table, 2)
    for parcel in (1, 2, 3):
        successor.apply(parcel)
    replaced.apply(1)
    last = Owner(table, 3)
    for parcel in (4, 5):
        last.apply(parcel)
    assert counts(successor.aggregates + last.aggregates).items() <= undisturbed.items()
    assert counts(replaced.aggregates + successor.aggregates + last.aggregates) == undisturbed


def test_an_alert_is_announced_once_though_the_state_that_raised_it_was_not_saved():
    table, alerts = {}, [{"id": "one"}]
    first = Owner(table, 1)
    new, records = first.shard.announce(alerts)
    first.write(records)
    assert new == alerts
    assert Owner(table, 2).shard.announce([*alerts, {"id": "two"}])[0] == [{"id": "two"}]


@pytest.mark.parametrize("rows_saved", [0, 1, 2])
def test_a_crash_at_any_row_of_an_announcement_leaves_one_notification(rows_saved):
    table = {}
    with running_webhook() as webhook:
        notifier = Notifier(NotifySettings(receivers={"desk": {"url": webhook.url}}))
        crashed = Owner(table, 1, notifier=notifier)
        crashed.write(crashed.shard.announce([alert()])[1][:rows_saved])
        for generation in (2, 3):
            owner = Owner(table, generation, notifier=notifier)
            owner.write(owner.shard.announce([alert()])[1])
            owner.shard.backlog.send()
            notifier.wait(10)
            owner.write(owner.shard.owed())
        notifier.close(0)
        assert [request.body for request in webhook.accepted.queue] == [alert()]


def test_a_removed_target_is_evicted_once_empty_and_its_old_windows_stay_closed():
    table = {}
    owner = Owner(table, 1)
    for parcel in range(PARCELS):
        owner.apply(parcel)
    assert owner.shard.evict({"b"}) == []
    owner.shard.hear({"progress": [(*INPUT, PARCELS, [START + 9 * 86400] * 5)]}, NOW)
    owner.idle()
    assert owner.shard.evict({"b"}) == ["a"]
    owner.write(owner.shard.checkpoint())
    assert {orjson.loads(key)[2] for key in table} == {"", "b"}

    owner = Owner(table, 2)
    assert owner.shard.add([mention(0, "a"), mention(9 * 216, "a")]) == 1
    owner.shard.hear({"restarts": ["a"]}, NOW)
    assert owner.shard.add([mention(0, "a")]) == 0  # a backfill may rebuild them


def test_a_backfill_starts_its_target_afresh_and_a_dead_one_lets_go():
    table = {}
    owner = Owner(table, 1)
    for parcel in range(PARCELS):
        owner.apply(parcel)
    owner.shard.hear({"restarts": ["a"], "holds": {"a": 0}}, NOW)
    owner.shard.add([mention(0, "a")])
    owner.write(owner.shard.checkpoint())

    owner = Owner(table, 2)
    owner.idle()
    assert {record["target"] for record in owner.aggregates} == {"b"}
    owner.idle(NOW + HOLD_LAPSES_SECONDS)
    assert max(record["posts"] for record in owner.aggregates if record["target"] == "a") == 1


def test_the_last_post_of_a_sparse_input_comes_out_but_not_one_from_the_future():
    owner = Owner({}, 1)
    last, future = mention(1000), mention(10**7)
    owner.shard.add([mention(0), mention(2), last, future])
    owner.shard.hear({"progress": [(*INPUT, PARCELS, [START, START + 800, last.time])]}, NOW)
    owner.idle()
    assert "2026-01-05" in {record["end"][:10] for record in owner.aggregates}
    assert max(record["end"] for record in owner.aggregates) < "2027"
    assert owner.shard.add([mention(4)]) == 0  # and nothing was closed


def test_a_newer_format_is_refused():
    with pytest.raises(StancewatchError, match="format 2"):
        Changelog("changelog", 0, {orjson.dumps((0, 1, "", "")): b"2"}, 1)
