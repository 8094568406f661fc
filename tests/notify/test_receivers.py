"""Each service's real apprise plugin, pointed at a local receiver."""

import email
import email.policy
import json
import socket

import pytest
from aiosmtpd.controller import Controller
from apprise.plugins.dingtalk import NotifyDingTalk
from apprise.plugins.feishu import NotifyFeishu
from apprise.plugins.lark import NotifyLark
from apprise.plugins.slack import NotifySlack
from hypothesis import given, settings
from hypothesis import strategies as st

from stream_app.notify.message import body_of, inert
from tests.metrics.records import alert

MARKUP = '<!channel> @here <at user_id="all"></at> [win](https://spam.example) *now* <b>x</b>\r\nBcc: x@spam.example'
HOSTILE = alert(
    target=f"苹果\r\nBcc: x@spam.example =?utf-8?q?=0A?= {MARKUP}",
    drivers=[{"name": MARKUP, "share": 0.7}],
    examples=[{"text": f"电池太差了 {MARKUP}"}],
)
SLACK = "T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ"


def assert_readable_and_inert(text):
    assert "电池太差了" in text
    assert "from -0.10 to -0.50" in text
    for live in ("<!channel", "@here", "<at", "[win]", "https://spam", "spam.example", "*now*", "<b>", "\nBcc"):
        assert live not in text


@pytest.mark.parametrize(
    ("url", "path", "reply"),
    [
        (f"slack://{SLACK}", f"/slack/{SLACK}", b"ok"),
        (f"https://hooks.slack.com/services/{SLACK}", f"/slack/{SLACK}", b"ok"),
        ("dingtalk://SECabc@abc123", "/dingtalk/abc123?timestamp=", b'{"errcode": 0}'),
        ("https://oapi.dingtalk.com/robot/send?access_token=abc123", "/dingtalk/abc123", b'{"errcode": 0}'),
        ("feishu://Abc-123", "/feishu/Abc-123", b'{"code": 0}'),
        ("https://open.feishu.cn/open-apis/bot/v2/hook/Abc-123", "/feishu/Abc-123", b'{"code": 0}'),
        ("https://open.larksuite.com/open-apis/bot/v2/hook/Abc-123", "/lark/Abc-123", b'{"code": 0}'),
    ],
)
def test_chat_services_get_inert_text(webhook, notifier_for, monkeypatch, caplog, url, path, reply):
    monkeypatch.setattr(NotifySlack, "webhook_url", f"{webhook.url}/slack")
    monkeypatch.setattr(NotifyDingTalk, "notify_url", f"{webhook.url}/dingtalk/{{token}}")
    monkeypatch.setattr(NotifyFeishu, "notify_url", f"{webhook.url}/feishu/{{token}}")
    monkeypatch.setattr(NotifyLark, "notify_url", f"{webhook.url}/lark/")
    webhook.reply = reply
    notifier = notifier_for(url)
    notifier.send(HOSTILE)
    notifier.close(10)
    [request] = webhook.accepted.queue
    assert request.path.startswith(path)
    assert_readable_and_inert(json.dumps(request.body, ensure_ascii=False).replace("\\n", "\n"))
    assert not caplog.text


def test_a_refusal_sent_with_status_200_is_retried(webhook, notifier_for, monkeypatch):
    monkeypatch.setattr(NotifyDingTalk, "notify_url", webhook.url)
    webhook.reply = b'{"errcode": 310000}'
    notifier_for("dingtalk://abc123").send(alert())
    assert webhook.next().body == webhook.next().body


def test_email_gets_inert_text_and_no_new_header(notifier_for):
    envelopes = []

    class Inbox:
        async def handle_DATA(self, server, session, envelope):
            envelopes.append(envelope)
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = Controller(Inbox(), hostname="127.0.0.1", port=port, server_hostname="test")
    server.start()
    try:
        notifier = notifier_for(f"mailto://127.0.0.1:{port}?from=watch@example.org&to=desk@example.org")
        notifier.send(HOSTILE)
        notifier.close(10)
    finally:
        server.stop()
    [envelope] = envelopes
    message = email.message_from_bytes(envelope.content, policy=email.policy.default)
    assert envelope.rcpt_tos == ["desk@example.org"]
    assert "Bcc" not in message
    assert message["Subject"].startswith("苹果 Bcc") and "\n" not in message["Subject"]
    assert_readable_and_inert(message.get_body().get_content())


def test_the_message_says_what_when_and_why():
    assert body_of(alert()).splitlines() == [
        "Net stance fell from -0.10 to -0.50.",
        "Began 2021-01-01T09:40:00Z, detected 2021-01-01T09:55:00Z.",
        "Driven by battery (70%).",
        "“电池太差了”",
        "Alert a1",
    ]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(st.one_of(st.characters(codec="utf-8"), st.sampled_from("<>@:/=?\r\n\x1b\u202e\u2028"))))
def test_inert_text_is_one_short_line_without_markup(text):
    line = inert(text, 20)
    assert len(line) <= 21
    assert len(line.splitlines()) <= 1
    assert not any(live in line for live in ("<", ">", "@", "://", "=?", "\x1b", "\u202e"))
