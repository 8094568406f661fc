import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from stream_app.config.page import StoreSettings
from stream_app.store import Store, labels, posts, results, topics
from stream_app.store.period import ALL_TIME, Period, epoch
from stream_app.store.posts import PostFilter
from tests.store.records import T0, fill, monitored, post, turning_stream

TEXTS = [
    "Flight DELAYED again 😡",
    "苹果手机的電池太差了",
    "新iPhone电量不行",
    "池子里没电",
    "lost bag, late flight",
    "Ｃａｆé",
]


def ids(store, **wanted):
    return sorted(int(each["id"]) for each in posts.every(store.db, PostFilter(**wanted)))


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("flight", [0, 4]),
        ("delays", [0]),
        ("flight bag", [4]),
        ('"late flight"', [4]),
        ("“flight late”", []),
        ("电池", [1]),
        ("电", [1, 2, 3]),
        ("iphone 電量", [2]),
        ("😡", [0]),
        ("cafe", [5]),
        ("flight OR 电", []),
        ("flight !", [0, 4]),
    ],
)
def test_search(store, query, found):
    store.add_posts([post(number, text) for number, text in enumerate(TEXTS)])
    assert ids(store, q=query) == found


@seed(0)
@settings(max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([*"\"'()*:^-+{}\0 ＂“”电😡a\n", "NEAR", "AND", " NOT "]), min_size=1).map("".join))
def test_any_text_is_found_by_itself_and_is_never_syntax(text):
    with Store(None, StoreSettings()) as store:
        store.add_posts([post(1, f"word {text}"), post(2, "other")])
        assert ids(store, q=f"word {text}") == [1]


def test_filters(store):
    store.add_posts(
        [
            post(1, "Apple Battery life", stance="against", aspects=["Battery life"]),
            post(2, "Apple battery", aspects=["battery"], lang="zh"),
            post(3, "Apple battery http://t.co/x", aspects=["battery"], source="weibo"),
            post(4, "Pear battery", target="Pear", stance="against", aspects=["battery"]),
            post(5, "Apple, c'est nul", stance="against", supported=False),
        ]
    )
    assert ids(store, target="Apple", stance="against") == ids(store, target="Apple", sentiment="negative") == [1]
    assert ids(store, target="Apple", aspect="BATTERY") == [2, 3]
    assert ids(store, target="Apple", aspect="power", categories={"power": ["battery"]}) == [1, 2, 3]
    assert ids(store, distinct=True) == [1, 2, 4, 5]
    assert (ids(store, lang="zh"), ids(store, source="weibo")) == ([2], [3])
    assert ids(store, period=Period(T0 + 2, T0 + 4)) == [2, 3]


def test_every_window_holds_as_many_posts_as_its_aggregate_says(store):
    fill(store, turning_stream(posts=300))
    for aggregate in results.aggregates(store.db, "Apple", None, ALL_TIME):
        period = Period(epoch(aggregate["start"]), epoch(aggregate["end"]))
        assert posts.count(store.db, PostFilter(target="Apple").expression(), period) == aggregate["posts"]


def test_a_series_holds_the_last_value_between_records_and_ends_on_the_newest(store):
    fill(store, [post(0), post(1, time=1800)])
    values = results.series(store.db, "Apple", "5m", Period(T0, T0 + 9999), 1000)
    assert [value["posts"] for value in values.values()] == [1] * 5 + [0] * 25 + [1]
    assert max(results.series(store.db, "Apple", "5m", Period(T0, T0 + 9999), 10)) == T0 + 1860


def test_a_historic_file_opens_on_its_own_time_despite_a_stray_date(store):
    fill(store, [*turning_stream(), post(9999, time=-5 * 365 * 86400)])
    since, until = results.extent(store.db)
    assert T0 - 60 <= since < T0 + 1800
    assert until == T0 + 5 * 3600


def test_the_window_grows_until_it_has_enough_voices(store):
    fill(store, turning_stream() + [post(5000 + n, time=600 * n, target="Quiet") for n in range(72)])
    assert results.fitting_window(store.db, "Apple", Period(T0, T0 + 3600)) == "5m"
    assert results.fitting_window(store.db, "Apple", Period(T0, T0 + 12 * 3600)) == "1h"
    assert results.fitting_window(store.db, "Quiet", Period(T0, T0 + 12 * 3600)) == "24h"


def test_topics_count_a_viral_text_once_and_list_it_as_amplified(store):
    viral = [post(2000 + n, f"@u{n} Apple price hoax", time=17_000 + n, aspects=["price"]) for n in range(300)]
    fill(store, turning_stream() + viral)
    found = topics.aspects(store.db, "Apple", ALL_TIME, {})
    assert [(each["name"], each["texts"], each["net"]) for each in found[:2]] == [
        ("screen", 800, 1),
        ("battery", 400, -1),
    ]
    assert [phrase["name"] for phrase in topics.rising(store.db, "Apple", results.extent(store.db))[1]] == [
        "battery drains"
    ]
    assert [each["copies"] for each in topics.amplified(store.db, "Apple", ALL_TIME)] == [300]
    assert [each["copies"] for each in topics.amplified(store.db, "Apple", Period(T0, T0 + 17_010))] == [10]


def test_nothing_rises_in_a_steady_stream(store):
    fill(store, turning_stream()[:800])
    assert topics.rising(store.db, "Apple", results.extent(store.db))[1] == []


def test_a_sample_is_even_over_time_and_grows_by_extension(store):
    store.add_posts([post(number) for number in range(4000)])
    small, large = ([int(p["id"]) for p in posts.sample(store.db, "Apple", ALL_TIME, size)] for size in (100, 600))
    assert large[:100] == small
    assert all(110 < sum(number // 1000 == quarter for number in large) < 190 for quarter in range(4))


def test_the_queues_are_kept_apart(store):
    store.add_posts([post(number, sure=0.35 + number / 200) for number in range(100)])

    def upcoming(kind):
        return [each["id"] for each in labels.queue(store.db, "Apple", kind, 3)]

    assert upcoming("uncertain") == ["0", "1", "2"]
    labels.put(store.db, "plain", "0", "Apple", "none", "uncertain")
    assert upcoming("uncertain") == ["1", "2", "3"]

    first, second, _ = upcoming("random")
    labels.put(store.db, "plain", first, "Apple", "none", "correction")
    assert upcoming("random")[0] == first  # a correction must not take a hard post out of the sample
    labels.put(store.db, "plain", first, "Apple", "against", "random")
    assert upcoming("random")[0] == second
    labels.put(store.db, "plain", first, "Apple", "favor", "correction")
    assert [(row["id"], row["stance"], row["sampled"]) for row in labels.every(store.db)] == [
        ("0", "none", False),
        (first, "favor", True),
    ]


def test_a_label_needs_a_post_about_that_target(store):
    store.add_posts([post(1)])
    assert not labels.put(store.db, "plain", "1", "Pear", "none", "random")
    assert not labels.put(store.db, "plain", "2", "Apple", "none", "random")


def test_alerts_are_chosen_by_the_time_they_touch(store):
    (alert, *_) = monitored(turning_stream())[1]
    store.add_alerts([alert])
    started, detected = epoch(alert["started_at"]), epoch(alert["detected_at"])
    assert results.alerts(store.db, "Apple", Period(detected, detected + 1), 9) == [alert]
    assert (
        results.alerts(store.db, "Apple", Period(0, started), 9) == results.alerts(store.db, "Pear", ALL_TIME, 9) == []
    )
