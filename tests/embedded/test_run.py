"""`run` on finite input."""

import gzip
import random
import signal
import sqlite3
from contextlib import closing

import pytest

from stream_app.embedded import pipeline
from stream_app.enrich import Enricher
from tests.embedded.runs import (
    assert_exact,
    deletion,
    files_holding,
    final_aggregates,
    ids,
    lines,
    post,
    read,
    stancewatch,
    storm,
    tweet,
    write,
)

OUTPUTS = ("posts.jsonl", "aggregates.jsonl", "alerts.jsonl", "rejected.jsonl", "report.html")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(tmp_path, out):
    def run(rows, *flags):
        return stancewatch("run", write(tmp_path / "in.jsonl", rows), "--target", "Norvik", "--out", out, *flags)

    return run


def test_row_order_changes_no_byte_of_the_results(run, out, monkeypatch):
    monkeypatch.setattr(pipeline, "_BATCH_POSTS", 16)
    rng = random.Random(0)
    rows = [post(n, minutes=-rng.choice((1, 60, 100_000)) * rng.randrange(20)) for n in range(60)] + storm(100)
    results = []
    for _ in range(2):
        rng.shuffle(rows)
        assert run(rows, "--overwrite") == 0
        results.append([(out / name).read_bytes() for name in OUTPUTS[:3]])
    assert results[0] == results[1]
    assert "amplification" in {alert["kind"] for alert in read(out / "alerts.jsonl")}
    assert_exact(out, rows)


def test_repeats_and_edits_count_once_and_bad_records_are_set_aside(run, out, tmp_path):
    edit = post(1, minutes=9, text="Norvik, edited")
    assert run([edit, post(1), "{broken", post(2), post(2), post(3, text="about nothing")]) == 0
    assert [record["text"] for record in read(out / "posts.jsonl")] == [post(1)["text"], post(2)["text"]]
    assert_exact(out, [post(1), post(2)])
    [rejected] = read(out / "rejected.jsonl")
    assert (rejected["position"], rejected["original"]) == (f"{tmp_path / 'in.jsonl'}:3", "{broken")


def test_unmatched_posts_never_reach_the_model_and_all_files_exist(run, out, monkeypatch):
    monkeypatch.delattr(Enricher, "enrich")
    assert run([post(1, text="about nothing")]) == 0
    assert [(out / name).stat().st_size > 0 for name in OUTPUTS] == [False, False, False, False, True]


def test_rows_may_bring_their_own_targets(tmp_path, out):
    rows = [post(1, target="Tolls"), post(2, target="Tolls"), post(2, target="Parks")]
    assert stancewatch("run", write(tmp_path / "in.jsonl", rows), "--out", out) == 0
    assert_exact(out, rows[:2], "Tolls")
    assert_exact(out, rows[2:], "Parks")


def test_a_target_past_the_limit_is_rejected(run, out, monkeypatch):
    monkeypatch.setattr(pipeline, "MAX_TARGETS", 2)
    assert run([post(1, target="Tolls"), post(2, target="Parks"), post(3, target="Tolls")]) == 0
    assert ids(out) == ["1", "3"]
    assert "limit of 2 targets" in read(out / "rejected.jsonl")[0]["reason"]


def test_posts_without_times_keep_their_order(run, out):
    texts = [f"Norvik {n}" for n in range(20)]
    assert run([{"text": text} for text in texts]) == 0
    assert [record["text"] for record in read(out / "posts.jsonl")] == texts
    assert [record["posts"] for record in final_aggregates(out).values()] == [20, 20, 20]


def test_a_post_from_the_future_closes_no_other_window(run, out):
    future = post(3, created_at="2999-01-01T00:00:00+00:00", text="Later", target="Parks")
    assert run([future, post(1), post(2)]) == 0
    assert_exact(out, [future], "Parks")
    assert all(record["posts"] for record in final_aggregates(out).values())


def test_a_post_that_breaks_the_model_is_set_aside(run, out, monkeypatch):
    enrich = Enricher.enrich

    def fragile(self, items, *args, **options):
        assert all(item.id != "2" for item, _ in items)
        return enrich(self, items, *args, **options)

    monkeypatch.setattr(Enricher, "enrich", fragile)
    assert run([post(1), post(2), post(3)]) == 0
    assert ids(out) == ["1", "3"]
    assert [record["position"] for record in read(out / "rejected.jsonl")] == ["plain:2"]


@pytest.mark.parametrize("notice_first", [False, True])
def test_a_deleted_post_and_its_reposts_are_counted_but_not_shown(run, out, notice_first):
    secret = "Norvik zanzibar remark"
    repost = tweet(3, f"RT @user2: {secret}") | {"retweeted_status": tweet(2, secret)}
    rows = [tweet(1, "Norvik stays"), tweet(2, secret), repost]
    assert run([deletion(2), *rows] if notice_first else [*rows, deletion(2)]) == 0
    assert ids(out) == ["1"]
    assert files_holding(out, secret) == []
    assert_exact(out, [post(1), post(2), post(3)])


def test_a_later_delete_reaches_every_file(run, out):
    rows = [tweet(n, f"Norvik is a scam https://example.com/copy{n}x", minutes=n / 100) for n in range(80)]
    assert run(rows) == 0
    [alert] = read(out / "alerts.jsonl")
    shown = alert["examples"][0]["id"]
    assert set(files_holding(out, f"copy{shown}x")) >= {"posts.jsonl", "alerts.jsonl", "report.html"}

    assert run([deletion(n) for n in (shown, 0, 1, 79)], "--resume") == 0
    assert files_holding(out, f"copy{shown}x") == files_holding(out, "copy79x") == []
    assert set(ids(out)) == {str(n) for n in range(2, 79)} - {shown}
    assert [record["id"] for record in read(out / "alerts.jsonl")] == [alert["id"]]


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        (b"", 1, "no records"),
        (b'{"id": 1}\n{"id": 2}\n', 1, "--text-column"),
        ("text\n诺维克很好\n诺维克不好\n".encode("utf-16"), 1, "--encoding"),
        (b'{"text": "about nothing"}\n', 2, "--target"),
        (None, 1, "cannot read"),
    ],
)
def test_unusable_input_names_its_cause_and_does_not_block_the_next_try(tmp_path, out, capsys, content, status, cause):
    path = tmp_path / "in"
    if content is not None:
        path.write_bytes(content)
    assert stancewatch("run", path, "--out", out) == status
    assert cause in capsys.readouterr().err
    assert stancewatch("run", write(path, [post(1, target="Tolls")]), "--out", out) == 0


def test_one_file_of_rejects_does_not_stop_the_others(tmp_path, out):
    files = write(tmp_path / "bad.jsonl", ["{broken"]), write(tmp_path / "good.jsonl", [post(1)])
    assert stancewatch("run", *files, "--target", "Norvik", "--out", out) == 0
    assert (ids(out), len(read(out / "rejected.jsonl"))) == (["1"], 1)


def test_what_precedes_the_cut_in_a_damaged_file_is_kept(tmp_path, out, capsys):
    rows = [post(1), *(post(n, text="about nothing") for n in range(2, 3000))]
    (tmp_path / "in.gz").write_bytes(gzip.compress(lines(rows).encode())[:-100])
    assert stancewatch("run", tmp_path / "in.gz", "--target", "Norvik", "--out", out) == 1
    assert "gzip" in capsys.readouterr().err
    assert ids(out) == ["1"]


def test_an_earlier_run_is_replaced_or_added_to_only_when_asked(run, out, capsys):
    assert run([post(1)]) == 0
    assert run([post(2)]) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert ids(out) == ["1"]
    assert run([post(2), "{broken"], "--overwrite") == 0
    assert ids(out) == ["2"]

    before = [(out / name).read_bytes() for name in OUTPUTS[:4]]
    assert run([post(2), "{broken"], "--resume") == 0
    assert [(out / name).read_bytes() for name in OUTPUTS[:4]] == before

    more = [post(2), post(3), post(4, minutes=-10_000)]
    assert run(more, "--resume") == 0
    assert sorted(ids(out)) == ["2", "3", "4"]
    assert_exact(out, more)


def test_a_stop_in_the_middle_is_no_success_and_the_same_command_goes_on(tmp_path, out, monkeypatch):
    rows, enrich = [post(n) for n in range(40)], Enricher.enrich
    command = ("run", write(tmp_path / "in.jsonl", rows), "--target", "Norvik", "--out", out)

    def interrupted(self, items, *args, **options):
        if items[0][0].id == "8":
            signal.raise_signal(signal.SIGINT)
        return enrich(self, items, *args, **options)

    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "_BATCH_POSTS", 4)
        patch.setattr(Enricher, "enrich", interrupted)
        assert stancewatch(*command) == 1
    assert 0 < len(ids(out)) < len(rows)
    assert stancewatch(*command) == 0
    assert ids(out) == [row["id"] for row in rows]
    assert_exact(out, rows)


def test_resuming_with_other_windows_counts_again(run, out, monkeypatch):
    assert run([post(1), post(2)]) == 0
    monkeypatch.setenv("STANCEWATCH_WINDOWS", '["2h"]')
    assert run([post(3)], "--resume") == 0
    assert {(record["window"], record["posts"]) for record in final_aggregates(out).values()} == {("2h", 3)}


def test_files_that_no_run_wrote_are_left_alone(run, out, capsys):
    out.mkdir()
    mine = write(out / "posts.jsonl", [post(7)])
    assert run([post(1)]) == run([post(1)], "--resume") == 2
    assert stancewatch("run", mine, "--target", "Norvik", "--out", out, "--overwrite") == 2
    assert "both an input and an output" in capsys.readouterr().err
    assert ids(out) == ["7"]


def test_a_checkpoint_that_cannot_be_trusted_is_refused(run, out, capsys):
    assert run([post(1)]) == run([post(2)], "--resume") == 0
    (out / "posts.jsonl").write_text("")
    assert run([post(3)], "--resume") == 2
    assert "shorter" in capsys.readouterr().err
    with closing(sqlite3.connect(out / "checkpoint.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    assert run([post(3)], "--resume") == 2
    assert "upgrade" in capsys.readouterr().err
    (out / "checkpoint.sqlite").write_text("not a database" * 100)
    assert run([post(3)], "--resume") == 1
    assert "damaged" in capsys.readouterr().err


def test_a_terminal_gets_a_table_in_which_names_stay_text(run, capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert run([post(n) for n in range(30)] + [post(30, text="hi", target="[bold]\x1b[2Jx")]) == 0
    shown = capsys.readouterr().err
    assert "\x1b[2J" not in shown
    assert "[bold]" in shown
    assert any(line.split()[:2] == ["Norvik", "30"] for line in shown.splitlines())
