import sqlite3
from contextlib import closing

import orjson
import pytest

from stream_app.config.page import StoreSettings
from stream_app.errors import StancewatchError
from stream_app.store import Store, labels, posts, results
from stream_app.store.period import ALL_TIME
from stream_app.store.posts import PostFilter
from stream_app.store.run_files import load_run
from tests.store.records import fill, monitored, post, toward, turning_stream

DAY = 86400


def stored(store, **wanted):
    return list(posts.every(store.db, PostFilter(**wanted)))


def on_disk(path):
    return b"".join(file.read_bytes() for file in path.parent.iterdir())


def test_adding_everything_twice_changes_nothing(store):
    stream = turning_stream()
    fill(store, stream)
    once = list(results.aggregates(store.db, None, None, ALL_TIME)), results.alerts(store.db, None, ALL_TIME, 99)
    fill(store, stream + stream)
    assert stored(store) == stream[::-1]
    assert results.targets(store.db) == {"Apple": len(stream)}
    assert once[1][0]["examples"]
    assert once == (
        list(results.aggregates(store.db, None, None, ALL_TIME)),
        results.alerts(store.db, None, ALL_TIME, 99),
    )


def test_posts_of_one_second_and_before_1970_are_all_kept(store):
    for number in range(3):
        store.add_posts([post(number, time=0), post(10 + number, created_at="1969-12-31T23:59:59.5Z")])
    assert [each["id"] for each in stored(store)] == ["2", "1", "0", "12", "11", "10"]


def test_an_edit_replaces_the_post(store):
    store.add_posts([post(1, "Apple is grate")])
    store.add_posts([post(1, "Apple is great")])
    assert [each["text"] for each in stored(store)] == ["Apple is great"]
    assert stored(store, q="grate") == []
    assert results.targets(store.db) == {"Apple": 1}


@pytest.mark.parametrize("together", [True, False])
def test_a_backfilled_target_joins_the_earlier_ones(store, together):
    records = [post(1, "Apple or Pear", target=target) for target in ("Apple", "Pear")]
    for batch in [records] if together else [records[:1], records[1:]]:
        store.add_posts(batch)
    assert stored(store, target="Apple")[0]["targets"] == [
        toward(t, "Apple or Pear", "favor") for t in ("Apple", "Pear")
    ]
    assert len(records[1]["targets"]) == 1


def test_a_later_aggregate_replaces_the_earlier(store):
    (aggregate, *_), _ = monitored([post(1)])
    store.add_aggregates([aggregate, aggregate | {"posts": 7}])
    assert [each["posts"] for each in results.aggregates(store.db, None, None, ALL_TIME)] == [7]


def test_a_delete_leaves_the_text_nowhere_and_it_cannot_return(path):
    secret = post(5000, "Apple xyzzyplugh")
    repost, quote = post(5001, secret["text"], repost=True), post(5002, "Apple and my own words")
    alert = monitored(turning_stream())[1][0] | {"examples": [{key: secret[key] for key in ("id", "source", "text")}]}
    with Store(path, StoreSettings()) as store:
        store.add_posts([secret, repost, quote])
        store.add_alerts([alert])
        assert labels.put(store.db, "plain", "5000", "Apple", "against", "random")
    assert b"xyzzyplugh" in on_disk(path)

    with Store(path, StoreSettings()) as store:
        store.delete_post("plain", "5000")
        store.add_posts([secret, repost])
        store.add_alerts([alert])
        assert stored(store) == [quote]
        assert results.alert(store.db, alert["id"])["examples"] == []
        assert list(labels.every(store.db)) == []
    assert b"xyzzyplugh" not in on_disk(path)


def test_a_delete_spares_the_same_id_on_another_platform(store):
    store.add_posts([post(1), post(1, source="weibo")])
    store.delete_post("weibo", "1")
    assert [each["source"] for each in stored(store)] == ["plain"]


def test_retention_counts_from_storing_and_spares_labels(path):
    now = [2e9]
    with Store(path, StoreSettings(retention_days=7), lambda: now[0]) as store:
        fill(store, turning_stream())  # dated 2015
        labels.put(store.db, "plain", "3", "Apple", "none", "random")
        now[0] += 6 * DAY
        fill(store, [post(9001, target="Pear")])
        assert len(stored(store)) == 1201
        now[0] += 2 * DAY
        fill(store, [post(9002, target="Pear")])
        assert [each["id"] for each in stored(store)] == ["9002", "9001"]
        assert results.targets(store.db) == {"Pear": 2}
        assert list(results.aggregates(store.db, "Apple", None, ALL_TIME)) == []
        assert results.alerts(store.db, None, ALL_TIME, 9) == []
        assert [label["text"] for label in labels.every(store.db)] == ["Apple has a fine screen 3"]


def test_pseudonyms_are_stable_cover_earlier_posts_and_stay_on(path):
    with Store(path, StoreSettings()) as store:
        store.add_posts([post(1, author="annabel")])
    with Store(path, StoreSettings(pseudonymise_authors=True)) as store:
        store.add_posts([post(2, author="annabel"), post(3, author="bert")])
    with Store(path, StoreSettings()) as store:
        store.add_posts([post(4, author="annabel"), post(5, author=None)])
        nobody, fourth, bert, second, first = (each["author"] for each in stored(store))
    assert first == second == fourth != bert
    assert nobody is None
    assert b"annabel" not in on_disk(path)


def test_a_newer_schema_is_refused(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(StancewatchError, match=r"schema version 99.*upgrade"):
        Store(path, StoreSettings())


def test_a_damaged_file_is_named(path):
    path.write_text("not a database " * 100)
    with pytest.raises(StancewatchError, match=path.name):
        Store(path, StoreSettings())


def test_a_full_disk_is_a_clear_error_that_keeps_what_was_stored(store):
    store.add_posts([post(1)])
    store.db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(StancewatchError, match="full"):
        store.add_posts(turning_stream(first=10))
    assert stored(store) == [post(1)]


def test_a_run_is_loaded_again_only_when_its_files_change_and_labels_stay(store, tmp_path):
    for name in ("aggregates", "alerts"):
        (tmp_path / f"{name}.jsonl").touch()
    (tmp_path / "posts.jsonl").write_bytes(orjson.dumps(post(1)) + b"\n     \n" + orjson.dumps(post(2))[:20])
    load_run(store, tmp_path)
    assert stored(store) == [post(1)]
    labels.put(store.db, "plain", "1", "Apple", "none", "random")
    revision = results.revision(store.db)
    load_run(store, tmp_path)
    assert results.revision(store.db) == revision

    (tmp_path / "posts.jsonl").write_bytes(orjson.dumps(post(3)) + b"\n")
    load_run(store, tmp_path)
    assert stored(store) == [post(3)]
    assert labels.counts(store.db, "Apple")["random"] == 1

    (tmp_path / "posts.jsonl").write_bytes(b"{}\n")
    with pytest.raises(StancewatchError, match=r"posts\.jsonl"):
        load_run(store, tmp_path)
