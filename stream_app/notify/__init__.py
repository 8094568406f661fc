"""Direct notification of alerts: a JSON webhook, and chat services and e-mail through apprise."""

import time

from stream_app.config.delivery import NotifySettings
from stream_app.detect import Alert
from stream_app.metrics import Metrics
from stream_app.notify.outbox import Outbox


class Notifier:
    """Hands alerts to each receiver's own queue and thread, so a slow receiver holds up nobody else."""

    def __init__(self, settings: NotifySettings, metrics: Metrics | None = None) -> None:
        """Raises UsageError if a receiver's URL cannot be read or understood."""
        self._outboxes = [Outbox(name, settings, metrics) for name in settings.receivers]

    def send(self, alert: Alert) -> None:
        """Never blocks or raises."""
        for outbox in self._outboxes:
            outbox.put(alert)

    def close(self, timeout: float = 10) -> None:
        """Keep delivering for at most `timeout` seconds in all, then log what is left."""
        deadline = time.monotonic() + timeout
        for outbox in self._outboxes:
            outbox.hurry()
        for outbox in self._outboxes:
            outbox.close(deadline - time.monotonic())
