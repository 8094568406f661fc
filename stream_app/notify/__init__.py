"""Direct notification of alerts: a JSON webhook, and chat services and e-mail through apprise."""

import time
from collections.abc import Container

from stream_app.config.delivery import NotifySettings
from stream_app.detect import Alert
from stream_app.metrics import Metrics
from stream_app.notify.outbox import Outbox


class Notifier:
    """Hands alerts to each receiver's own queue and thread, so a slow receiver holds up nobody else."""

    def __init__(self, settings: NotifySettings, metrics: Metrics | None = None) -> None:
        """Raises UsageError if a receiver's URL cannot be read or understood."""
        self._outboxes = {name: Outbox(name, settings, metrics) for name in settings.receivers}

    def receivers_of(self, alert: Alert) -> list[str]:
        return [name for name, outbox in self._outboxes.items() if outbox.wants(alert)]

    def send(self, alert: Alert, only: Container[str] | None = None) -> None:
        """To every receiver that wants it, or `only` these. Never blocks or raises."""
        for name in self.receivers_of(alert):
            if only is None or name in only:
                self._outboxes[name].put(alert)

    def owed(self) -> dict[str, list[str]]:
        """By alert id, the receivers that have neither taken it nor been given up on."""
        owed: dict[str, list[str]] = {}
        for name, outbox in self._outboxes.items():
            for alert_id in outbox.owed():
                owed.setdefault(alert_id, []).append(name)
        return owed

    def withdraw(self, alert_ids: Container[str]) -> None:
        for outbox in self._outboxes.values():
            outbox.withdraw(alert_ids)

    def wait(self, timeout: float) -> None:
        """Until nothing is owed, for at most `timeout` seconds in all."""
        deadline = time.monotonic() + timeout
        for outbox in self._outboxes.values():
            outbox.wait(deadline - time.monotonic())

    def close(self, timeout: float = 10) -> None:
        """Keep delivering, without back-off, for at most `timeout` seconds. What is left stays owed."""
        for outbox in self._outboxes.values():
            outbox.hurry()
        self.wait(timeout)
        for outbox in self._outboxes.values():
            outbox.close()
