"""`run` as a process on a stream: kills, signals, quiet spells and a full disk."""

import re
import resource
import signal
import sqlite3
import threading
from contextlib import closing
from functools import partial

from stream_app.errors import StancewatchError
from stream_app.records import Post
from tests.embedded.runs import (
    assert_exact,
    count_lines,
    deletion,
    files_holding,
    final_aggregates,
    ids,
    lines,
    post,
    read,
    send,
    stancewatch,
    started,
    storm,
    tweet,
    write,
)
from tests.services.process import http_get, wait_until
from tests.services.webhook import running_webhook


def wait_for_lines(path, count):
    wait_until(lambda: count_lines(path) >= count, f"{count} lines in {path}", timeout=60)


def test_a_followed_file_resumes_after_kill_9_with_nothing_lost_or_repeated(tmp_path, monkeypatch):
    out, source = tmp_path / "out", tmp_path / "in.jsonl"
    first, second = [*storm(0), post(100, minutes=2)], [post(n, minutes=3 + n / 100) for n in range(200, 260)]
    command = ("run", write(source, [*first, "{broken"]), "--follow", "--target", "Norvik", "--out", out)
    with running_webhook() as webhook:
        monkeypatch.setenv("STANCEWATCH_NOTIFY__RECEIVERS__TEAM__URL", webhook.url)
        refused = threading.Event()
        webhook.status = lambda request: refused.set() or 503
        with started(*command) as process:
            assert refused.wait(60)
            assert stancewatch(*command, "--overwrite") == 2  # the folder is taken
            process.kill()
        webhook.status = lambda request: 200
        with source.open("a") as file:
            file.write(lines(second))
        with started(*command) as process:
            wait_for_lines(out / "posts.jsonl", len(first + second))
            process.terminate()
            assert process.wait(60) == 0
        assert stancewatch("run", source, "--target", "Norvik", "--out", out, "--resume") == 0
        notified = [request.body["id"] for request in webhook.accepted.queue]
    assert ids(out) == [row["id"] for row in first + second]
    assert_exact(out, first + second)
    assert notified == [alert["id"] for alert in read(out / "alerts.jsonl")]
    assert len(set(notified)) == len(notified)
    assert len(read(out / "rejected.jsonl")) == 1
    assert (out / "report.html").exists()


def test_a_stream_evicts_a_removed_target_and_keeps_its_records(tmp_path):
    out, rows = tmp_path / "out", [post(n) for n in range(5)]
    assert stancewatch("run", write(tmp_path / "in.jsonl", rows), "--target", "Norvik", "--out", out) == 0
    command = "run", "-", "--target", "Halden", "--out", out, "--resume"

    def saved():
        with closing(sqlite3.connect(out / "checkpoint.sqlite")) as db:
            return db.execute("SELECT DISTINCT target FROM monitors").fetchall()

    with started(*command) as process:
        send(process, [post(n, minutes=20_000 + n, text="Halden") for n in range(10, 15)])
        wait_until(lambda: saved() == [("Halden",)], "the eviction", timeout=60)
    with started(*command) as process:
        send(process, [post(20, minutes=1, target="Norvik")])
        wait_for_lines(out / "posts.jsonl", 11)
        process.terminate()
        assert process.wait(60) == 0
    assert_exact(out, rows)


def test_a_killed_pipe_keeps_its_posts_and_is_counted_in_order_at_its_end(tmp_path):
    out = tmp_path / "out"
    command = ("run", "-", "--target", "Norvik", "--out", out)
    newer, older = [post(n) for n in range(10)], [post(n, minutes=-1000 * n) for n in range(10, 20)]
    with started(*command) as process:
        send(process, newer)
        wait_for_lines(out / "aggregates.jsonl", 1)
        process.kill()
    with started(*command) as process:
        process.communicate(lines([newer[-1], *older]), timeout=60)
        assert process.returncode == 0
    assert sorted(ids(out), key=int) == [row["id"] for row in newer + older]
    assert_exact(out, newer + older)


def test_a_live_source_goes_on_from_its_cursor_even_if_nothing_matched(tmp_path, monkeypatch):
    resumed_from = []

    def source(name, settings, *, cursor, on_cursor, **_):
        resumed_from.append(cursor)
        yield Post(source="bluesky", lang="en", **post(1, text="about nothing"))
        on_cursor("17")
        raise StancewatchError("the service is gone")

    monkeypatch.setattr("stream_app.embedded.feed.read_input", source)
    for _ in range(2):
        assert stancewatch("run", "bluesky:ws://127.0.0.1", "--target", "Norvik", "--out", tmp_path) == 1
    assert resumed_from == [None, "17"]


def test_a_served_stream_moves_on_when_quiet_and_follows_deletes(tmp_path, monkeypatch):
    out = tmp_path / "out"
    monkeypatch.setenv("STANCEWATCH_WINDOWS", '["1s"]')
    with started("run", "-", "--target", "Norvik", "--out", out, "--serve", "--port", 0) as process:
        url = re.search(r"http://\S+", process.stderr.readline())[0]
        future = post(9, created_at="2999-01-01T00:00:00Z")
        send(process, [future, tweet(1, "Norvik zanzibar remark"), tweet(2, "Norvik stays")])
        wait_until(lambda: "zanzibar" in (http_get(f"{url}/api/posts?target=Norvik") or ""), "the post", timeout=60)
        wait_until(lambda: [a["posts"] for a in final_aggregates(out).values()] == [1, 0, 1, 0], "emptying", timeout=60)

        send(process, [deletion(1)])
        wait_until(lambda: "zanzibar" not in http_get(f"{url}/api/posts?target=Norvik"), "the delete", timeout=60)
        process.stdin.close()
        wait_until((out / "report.html").exists, "the end of input", timeout=60)
        assert 'stancewatch_posts_total{source="twitter"} 2.0' in http_get(f"{url}/metrics")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    assert ids(out) == ["2", "9"]
    assert files_holding(out, "zanzibar") == []


def test_a_full_disk_is_a_clear_error_and_the_run_goes_on_afterwards(tmp_path):
    aspects = [{"start": 0, "end": 6}, {"start": 7, "end": 12}]  # long lines, whatever the model extracts
    out, rows = tmp_path / "out", [post(n, n / 10, text="Norvik again", aspects=aspects) for n in range(5000)]
    command = ("run", write(tmp_path / "in.jsonl", rows), "--target", "Norvik", "--out", out)
    no_room = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (4_000_000, 4_000_000))
    with started(*command, preexec_fn=no_room) as process:
        _, errors = process.communicate(timeout=60)
    assert process.returncode == 1
    assert "free space" in errors and "Traceback" not in errors
    written = (out / "posts.jsonl").read_bytes()
    assert 0 < len(ids(out)) < len(rows)

    assert stancewatch(*command) == 0
    assert (out / "posts.jsonl").read_bytes().startswith(written)
    assert ids(out) == [row["id"] for row in rows]
    assert_exact(out, rows)
