import socket

import pytest

from stream_app.config import Settings
from stream_app.config.delivery import NotifySettings
from stream_app.metrics import Metrics
from stream_app.notify import Notifier
from tests.services.webhook import running_webhook


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """If a plugin ignores its redirection to the local receiver, the test fails before anything is sent."""
    resolve = socket.getaddrinfo

    def guarded(host, *args, **kwargs):
        assert host == "127.0.0.1"
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def webhook():
    with running_webhook() as running:
        yield running


@pytest.fixture
def metrics():
    return Metrics(Settings())


@pytest.fixture
def notifier_for(metrics):
    notifiers = []

    def start(*receivers, **settings):
        named = {
            f"r{number}": each if isinstance(each, dict) else {"url": each} for number, each in enumerate(receivers)
        }
        notifiers.append(
            Notifier(NotifySettings(receivers=named, **{"first_retry_seconds": 0.01, **settings}), metrics)
        )
        return notifiers[-1]

    yield start
    for notifier in notifiers:
        notifier.close(0)
