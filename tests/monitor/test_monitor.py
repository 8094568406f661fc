from types import SimpleNamespace

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stream_app.aggregate import rows, voices
from stream_app.config.monitoring import seconds
from stream_app.errors import StancewatchError
from stream_app.monitor import Mention, intake, journal
from tests.monitor.streams import AGAINST, FAVOR, NONE, T0, crowd, epoch, last, mention, monitor, run, save, standing

quick = settings(max_examples=40, deadline=None, derandomize=True)


@st.composite
def streams(draw, span=9000):
    posts = st.tuples(
        st.integers(0, span) | st.integers(0, span // 60).map(lambda minute: minute * 60),
        st.sampled_from([FAVOR, AGAINST, NONE]),
        st.integers(0, 25),
        st.integers(0, 12),
        st.sampled_from(["en", "zh", "fr"]),
        st.booleans(),
        st.dictionaries(st.sampled_from(["battery", "screen"]), st.sampled_from([-0.8, 0.5])),
    )
    return [
        mention(i, t, s, text=f"text {text}", author=f"a{a}", lang=lang, supported=lang != "fr", repost=r, aspects=nets)
        for i, (t, s, text, a, lang, r, nets) in enumerate(draw(st.lists(posts, min_size=1, max_size=60)))
    ]


def assert_exact(aggregates, mentions):
    for record in standing(aggregates).values():
        start, end = epoch(record["start"]), epoch(record["end"])
        inside = [m for m in mentions if start <= m.time < end]
        assert end - start == seconds(record["window"])
        assert record["posts"] == len(inside)
        assert record["unsupported"] == sum(not m.supported for m in inside)
        assert {lang: part["posts"] for lang, part in record["languages"].items()} == {
            m.lang: sum(other.lang == m.lang for other in inside) for m in inside
        }
        assert record["voices"] <= record["posts"] - record["unsupported"]


@pytest.mark.parametrize("sample", [rows.SAMPLE, 3])
@quick
@given(streams(span=3000), st.randoms(use_true_random=False), st.integers(1, 20))
def test_any_order_and_repeats_within_lateness_give_the_same_exact_records(sample, mentions, random, batch):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rows, "SAMPLE", sample)
        patch.setattr(voices, "SAMPLE", sample)
        expected, _ = run(mentions)
        arrivals = mentions + random.sample(mentions, len(mentions) // 2)
        random.shuffle(arrivals)
        subject, aggregates = monitor(), []
        for start in range(0, len(arrivals), batch):
            subject.add(arrivals[start : start + batch])
            aggregates += subject.advance(max(m.time for m in arrivals[: start + batch])).aggregates
        aggregates += subject.finish().aggregates
    assert standing(aggregates) == standing(expected)
    assert_exact(aggregates, mentions)
    assert subject.late == 0


@quick
@given(streams(span=300_000), st.integers(1, 20))
def test_counts_stay_exact_as_old_buckets_expire(mentions, batch):
    aggregates, _ = run(mentions, batch)
    assert_exact(aggregates, mentions)
    assert standing(aggregates) == standing(run(mentions)[0])
    newest = max(m.time for m in mentions)
    assert [r["window"] for r in aggregates[-3:]] == ["5m", "1h", "24h"]
    assert all(epoch(r["start"]) <= newest < epoch(r["end"]) for r in aggregates[-3:])


def test_a_backlog_with_partitions_hours_apart_equals_live_reading():
    mentions = crowd(600, 0.4, 0.3, gap=60)
    ahead, behind = mentions[::2], mentions[1::2]
    subject, aggregates = monitor(), []
    subject.add(ahead)
    for start in range(0, 300, 50):
        subject.add(behind[start : start + 50])
        aggregates += subject.advance(behind[start + 49].time).aggregates
    assert standing(aggregates + subject.finish().aggregates) == standing(run(mentions, 40)[0])


def test_a_late_post_revises_its_windows_and_a_later_one_is_counted_as_late():
    subject = monitor(windows=["5m"], lateness="10m")
    subject.add([mention(1, 30), mention(2, 530)])
    subject.advance(T0 + 1100)
    subject.add([mention(3, 510), mention(4, 490)])
    revised = subject.advance(T0 + 1100).aggregates
    assert [(epoch(r["end"]) - T0, r["posts"]) for r in revised] == [(540, 2), (840, 0)]
    assert subject.late == 1


def test_a_quiet_target_empties_once_and_then_costs_nothing():
    subject = monitor()
    subject.add([mention(1, 10)])
    subject.advance(T0 + 20)
    assert not subject.empty
    emptied = subject.advance(T0 + 5 * 365 * 86400).aggregates
    assert [(r["window"], r["posts"], r["enough"]) for r in emptied] == [(w, 0, False) for w in ("5m", "1h", "24h")]
    assert subject.empty
    subject.changed_rows()
    assert subject.advance(T0 + 5 * 365 * 86400 + 1) == ([], [])
    assert subject.changed_rows() == {}


def test_sparse_years_give_two_records_a_post_and_length():
    mentions = [mention("epoch", -T0), mention("before it", -T0 - 1e6), *crowd(50, 0.3, 0.3, gap=3e6)]
    aggregates, _ = run(mentions)
    assert len(standing(aggregates)) == 3 * (2 * len(mentions) - 1)
    assert_exact(aggregates, mentions)


def test_a_post_dated_in_the_future_closes_nothing():
    subject = monitor()
    subject.add([mention("future", 3e9), mention(1, 10)])
    subject.advance(T0 + 20)
    assert last(subject.finish().aggregates, "5m")["end"].startswith("2121")
    subject.add([mention(2, 15)])
    assert last(subject.advance(T0 + 30).aggregates, "5m")["posts"] == 2
    assert (subject.late, subject.waiting) == (0, 1)


def test_too_many_waiting_drops_the_farthest(monkeypatch):
    monkeypatch.setattr(intake, "MAX_WAITING", 100)
    subject = monitor()
    subject.add([*crowd(150, 0.3, 0.3, start=3e9, name="future"), *crowd(20, 0.3, 0.3)])
    assert (subject.waiting, subject.dropped) == (90, 80)
    assert last(subject.advance(T0 + 300).aggregates, "5m")["posts"] == 20


def test_a_repeated_id_counts_once_after_many_others_and_with_another_time():
    subject = monitor()
    run(crowd(6000, 0.3, 0.3, gap=1), subject=subject)
    subject.add([mention("p0", 6000), mention("p5998", 6001), mention("new", 6002)])
    assert last(subject.advance(T0 + 6003).aggregates, "24h")["posts"] == 6001


EVENTFUL = sorted(
    [
        *crowd(240, 0.7, 0.1),
        *crowd(240, 0.1, 0.7, start=2880, name="q", aspects={"battery": -0.9}),
        *crowd(200, 0.1, 0.7, start=5000, gap=1, name="spike"),
        *crowd(80, 0, 1, start=1000, gap=2, name="copy", text="the same words"),
        *crowd(30, 0, 1, start=500, name="loud", author="loud"),
        *crowd(10, 0, 1, start=100, gap=500, name="other model", model="v2"),
    ],
    key=lambda m: m.time + m.key % 400,  # out of order
)


@settings(quick, max_examples=12)
@given(st.integers(20, 150), st.randoms(use_true_random=False), st.sampled_from([2, 256]))
def test_a_restored_monitor_continues_as_if_never_stopped(batch, random, advances_between_snapshots):
    steady, restarted, store, kinds = monitor(lateness="2m"), monitor(lateness="2m"), {}, set()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(journal, "_MAX_ADVANCES", advances_between_snapshots)
        for start in range(0, len(EVENTFUL), batch):
            repeated = []
            if random.random() < 0.6:
                save(store, restarted.changed_rows())
                restarted = monitor(lateness="2m")
                restarted.restore(store)
                repeated = [series.current for series in steady._windows.series.values() if series.current]
            mentions, deleted = EVENTFUL[max(start - 5, 0) : start + batch], random.choice(EVENTFUL)
            for subject in (steady, restarted):
                subject.add(mentions)
                subject.forget(deleted.source, deleted.id)
            expected = steady.advance(mentions[-1].time)
            assert restarted.advance(mentions[-1].time) == (repeated + expected.aggregates, expected.alerts)
            kinds |= {alert["kind"] for alert in expected.alerts}
    assert restarted.finish() == steady.finish()
    assert restarted.late == steady.late
    assert "stance_shift" in kinds


def test_a_write_cut_short_anywhere_recovers_by_redelivery(monkeypatch):
    monkeypatch.setattr(journal, "ROW_BYTES", 20_000)
    mentions = crowd(500, 0.4, 0.3)
    subject, store = monitor(), {}
    run(mentions[:100], subject=subject)
    save(store, subject.changed_rows())
    run(mentions[100:], subject=subject)
    subject.compact()
    write = list(subject.changed_rows().items())
    assert None in dict(write).values()  # a new snapshot replaces the old one
    for cut in range(len(write) + 1):
        partial = dict(store)
        save(partial, dict(write[:cut]))
        survivor = monitor()
        survivor.restore(partial)
        assert last(run(mentions[100:], subject=survivor)[0], "24h") == last(subject.finish().aggregates, "24h")
        survivor.add([mention("next", 9000)])
        save(partial, survivor.changed_rows())
        head = orjson.loads(partial["head"])
        assert len(partial) == 1 + head["next"] - head["first"]


def test_a_deleted_text_leaves_the_saved_state():
    subject, store = monitor(), {}
    subject.forget("plain", "overtaken")
    subject.add([mention(name, time, text=f"secret {name}") for name, time in [("a", 1), ("b", 99), ("overtaken", 2)]])
    subject.advance(T0 + 10)
    save(store, subject.changed_rows())
    assert b"secret a" in b"".join(store.values())
    subject.forget("plain", "a")
    subject.forget("plain", "b")
    save(store, subject.changed_rows())
    assert b"secret" not in b"".join(store.values())


def test_state_survives_a_change_of_windows():
    subject, store = monitor(windows=["5m", "1h"]), {}
    run(crowd(100, 0.4, 0.3), subject=subject)
    save(store, subject.changed_rows())
    changed = monitor(windows=["1h", "6h"])
    changed.restore(store)
    assert last(run([mention("next", 1300)], subject=changed)[0], "1h")["posts"] == 101


@pytest.mark.parametrize("snapshot", [False, True])
def test_state_written_under_another_model_raises_no_shift_and_loses_nothing(snapshot):
    rates = {"confusion": [[0.6, 0.2, 0.2], [0.2, 0.6, 0.2], [0.2, 0.2, 0.6]], "doubt": 0.6, "spread": 0.1}
    old, store = monitor(), {}
    copies = crowd(60, 0, 1, start=7140, gap=2, name="copy", text="the same words")  # half before the upgrade
    for mentions in (crowd(300, 0.7, 0.1), crowd(300, 0.7, 0.1, start=3600, seed=1, name="q") + copies[:30]):
        old.add(mentions)
        old.advance(mentions[-1].time - 60)  # some still wait
        if snapshot:
            old.compact()
        save(store, old.changed_rows())

    def after_upgrade(version):
        new = monitor(SimpleNamespace(error_rates={"stance": rates}))
        new.restore(store)
        harsher = crowd(300, 0.3, 0.5, start=7200, seed=2, name="r", model=version)
        fall = crowd(300, 0, 0.95, start=10_800, seed=3, name="s", model=version)
        aggregates, alerts = run([*harsher, *fall, *copies, mention("p0", 7300)], subject=new)
        day = last(aggregates, "24h")
        assert (day["posts"], day["voices"]) == (1260, 1201)
        return [(alert["kind"], round((epoch(alert["started_at"]) - T0) / 3600)) for alert in alerts]

    assert after_upgrade("v2") == [("amplification", 2), ("stance_shift", 3)]
    assert ("stance_shift", 2) in after_upgrade("v1")


def test_newer_or_damaged_state_is_refused():
    with pytest.raises(StancewatchError, match="upgrade"):
        monitor().restore({"head": b'{"format": 2}'})
    with pytest.raises(StancewatchError, match="lacks its row 4"):
        monitor().restore({"head": b'{"format": 1, "first": 4, "next": 5}'})
    with pytest.raises(StancewatchError, match="upgrade"):
        Mention.loads(b"2[]")
