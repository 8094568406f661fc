import logging
import socket
import threading
import time
from itertools import pairwise
from typing import get_args

import pytest

from stream_app.config import load_settings
from stream_app.config.delivery import NotifySettings
from stream_app.detect.record import Kind
from stream_app.errors import UsageError
from stream_app.notify import Notifier
from stream_app.notify.backlog import Backlog
from tests.metrics.records import alert, values
from tests.services.process import wait_until
from tests.services.webhook import running_webhook


def ids(webhook):
    return [request.body["id"] for request in webhook.accepted.queue]


def outcomes(metrics):
    return [values(metrics, "notifications_total", result=result)[0] for result in ("delivered", "failed", "dropped")]


def test_a_webhook_gets_the_alert_as_it_is(webhook, notifier_for):
    notifier = notifier_for(f"{webhook.url}/hook?key=1")
    notifier.send(alert())
    notifier.close(10)
    [request] = webhook.accepted.queue
    assert (request.path, request.body, request.headers["Idempotency-Key"]) == ("/hook?key=1", alert(), "a1")


def test_failures_are_retried_with_growing_pauses(webhook, notifier_for, metrics):
    statuses, times = iter([500, 429, 302, 404, 200]), []
    webhook.status = lambda request: times.append(time.monotonic()) or next(statuses)
    notifier = notifier_for(webhook.url)
    notifier.send(alert())
    assert webhook.next().body["id"] == "a1"
    notifier.close(10)
    assert all(later - earlier >= 0.01 * 2**number for number, (earlier, later) in enumerate(pairwise(times)))
    assert outcomes(metrics) == [1, 4, 0]


def test_a_receiver_that_never_answers_is_timed_out(webhook, notifier_for):
    release, hangs = threading.Event(), iter([True])
    webhook.status = lambda request: 500 if next(hangs, False) and release.wait() else 200
    notifier_for(webhook.url, timeout_seconds=0.2).send(alert())
    assert webhook.next().body["id"] == "a1"
    release.set()


def test_one_refused_alert_does_not_hold_up_the_next(webhook, notifier_for):
    webhook.status = lambda request: 400 if request.body["id"] == "a1" else 200
    notifier = notifier_for(webhook.url)
    notifier.send(alert())
    notifier.send(alert(id="a2"))
    assert webhook.next().body["id"] == "a2"


def test_a_stuck_receiver_holds_up_neither_the_sender_nor_other_receivers(webhook, notifier_for):
    release = threading.Event()
    with running_webhook() as stuck:
        stuck.status = lambda request: release.wait() and 200
        notifier = notifier_for(stuck.url, webhook.url, timeout_seconds=3600)
        for number in range(5):
            notifier.send(alert(id=str(number)))
        assert [webhook.next().body["id"] for _ in range(5)] == list("01234")
        notifier.close(0)
        assert not ids(stuck)
        release.set()


def test_a_full_queue_drops_the_oldest_and_says_so(webhook, notifier_for, metrics, caplog):
    sending, release = threading.Event(), threading.Event()
    webhook.status = lambda request: sending.set() or (release.wait() and 200)
    notifier = notifier_for(webhook.url, max_queued=2)
    notifier.send(alert(id="0"))
    assert sending.wait(10)
    for number in "1234":
        notifier.send(alert(id=number))
    release.set()
    notifier.close(10)
    assert ids(webhook) == list("034")
    assert outcomes(metrics) == [3, 0, 2]
    assert "alert 1 was not sent to r0" in caplog.text


def test_an_alert_is_given_up_in_the_end(webhook, notifier_for, metrics, caplog):
    webhook.status = lambda request: 500
    notifier = notifier_for(webhook.url, give_up_seconds=0.05)
    notifier.send(alert())
    notifier.close(10)
    assert outcomes(metrics)[::2] == [0, 1]
    assert "give_up_seconds" in caplog.text


def test_closing_cuts_the_pause_short(webhook, notifier_for):
    refused = threading.Event()
    webhook.status = lambda request: 200 if refused.is_set() else refused.set() or 503
    notifier = notifier_for(webhook.url, first_retry_seconds=3600)
    notifier.send(alert())
    assert refused.wait(10)
    notifier.close(10)
    assert ids(webhook) == ["a1"]


def test_a_restored_backlog_goes_to_the_receivers_still_owed_without_deleted_posts(webhook, notifier_for):
    examples = [{"source": "plain", "id": post_id, "text": post_id} for post_id in ("kept", "deleted")]
    webhook.status = lambda request: 503 if request.path == "/down" else 200
    notifier = notifier_for(f"{webhook.url}/up", f"{webhook.url}/down", first_retry_seconds=3600)
    backlog = Backlog(notifier, {})
    backlog.add([alert(examples=examples)])
    rows = backlog.changed_rows()
    backlog.send()
    wait_until(lambda: notifier.owed() == {"a1": ["r1"]}, "the first delivery")
    rows |= backlog.changed_rows()
    backlog.forget("plain", "deleted")
    rows |= backlog.changed_rows()
    assert backlog.changed_rows() == {}
    backlog.hand_over()
    assert notifier.owed() == {}

    notifier = notifier_for(f"{webhook.url}/again", f"{webhook.url}/up")
    backlog = Backlog(notifier, rows)
    backlog.send()
    notifier.wait(10)
    assert [request.body["examples"] for request in webhook.accepted.queue] == [examples, examples[:1]]
    assert backlog.changed_rows() == {"a1": None}


def test_a_receiver_chooses_kinds_and_targets(webhook, notifier_for):
    notifier = notifier_for({"url": webhook.url, "kinds": get_args(Kind)[:1], "targets": ["Apple"]})
    for each in (alert(id="1", kind="volume_spike"), alert(id="2", target="Pear"), alert(id="3")):
        notifier.send(each)
    notifier.close(10)
    assert ids(webhook) == ["3"]


def test_a_receiver_of_sentiment_gets_the_stance_alert_that_holds_it(webhook, notifier_for):
    notifier = notifier_for({"url": webhook.url, "kinds": ["sentiment_shift"]})
    notifier.send(alert(id="1"))
    notifier.send(alert(id="2", also=[{"kind": "sentiment_shift", "before": 0.1, "after": -0.3}]))
    notifier.close(10)
    assert ids(webhook) == ["2"]


def test_every_kind_can_be_chosen():
    assert NotifySettings(receivers={"a": {"url": "x", "kinds": get_args(Kind)}}).receivers["a"].kinds == get_args(Kind)


def test_urls_come_from_the_environment_and_from_files(webhook, tmp_path, monkeypatch):
    (tmp_path / "url").write_text(f"{webhook.url}/from-file\n")
    config = tmp_path / "config.yaml"
    config.write_text(
        f"notify:\n  receivers:\n    a: {{url_file: {tmp_path / 'url'}}}\n    chat: {{targets: [Apple]}}\n"
    )
    monkeypatch.setenv("STANCEWATCH_NOTIFY__RECEIVERS__CHAT__URL", f"{webhook.url}/from-environment")
    settings = load_settings(config)
    Notifier(settings.notify).send(alert())
    assert {webhook.next().path, webhook.next().path} == {"/from-file", "/from-environment"}
    assert "from-environment" not in repr(settings)


@pytest.mark.parametrize(
    ("receiver", "advice"),
    [
        ({"url": "hunter2"}, "URL should be"),
        ({"url": "nosuch://hunter2"}, "URL should be"),
        ({"url": "http://user:hunter2@/"}, "URL should be"),
        ({"url": "slack://hunter2!"}, "URL should be"),
        ({"url_file": "no/such/hunter2"}, "cannot read"),
    ],
)
def test_a_bad_receiver_is_named_at_the_start_without_its_secret(notifier_for, caplog, receiver, advice):
    caplog.set_level(logging.DEBUG)
    with pytest.raises(UsageError, match=rf"notify\.receivers\.r0.*{advice}") as raised:
        notifier_for(receiver)
    assert "hunter2" not in str(raised.value) + caplog.text


@pytest.mark.parametrize("scheme", ["http", "json"])
@pytest.mark.parametrize("listening", [True, False])
def test_secrets_stay_out_of_the_log(webhook, notifier_for, caplog, scheme, listening):
    caplog.set_level(logging.DEBUG)
    webhook.status = lambda request: 403
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = webhook.url.removeprefix("http://") if listening else f"127.0.0.1:{closed.getsockname()[1]}"
        notifier = notifier_for(f"{scheme}://user:hunter2@{address}/hunter2?key=hunter2", give_up_seconds=0.001)
        notifier.send(alert())
        notifier.close(10)
    assert "did not take alert a1" in caplog.text
    assert "hunter2" not in caplog.text
