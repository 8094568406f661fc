"""One receiver's bounded queue, and the thread that empties it with retries."""

import logging
import threading
import time
from collections import deque
from collections.abc import Container

from stream_app.config.delivery import NotifySettings
from stream_app.detect import Alert
from stream_app.metrics import Metrics
from stream_app.notify.receivers import DeliveryError, open_receiver

log = logging.getLogger(__name__)

_MAX_PAUSE_SECONDS = 300
_PAUSE_AT_EXIT_SECONDS = 1


class Outbox:
    def __init__(self, name: str, settings: NotifySettings, metrics: Metrics | None) -> None:
        self._name = name
        self._settings = settings
        self._receiver = settings.receivers[name]
        self._deliver = open_receiver(name, self._receiver, settings.timeout_seconds)
        self._metrics = metrics
        self._changed = threading.Condition()
        self._queue: deque[tuple[Alert, float]] = deque()  # with the time to give up
        self._sending: Alert | None = None
        self._hurried = threading.Event()
        self._closed = False
        for result in ("delivered", "failed", "dropped"):
            self._count(result, 0)
        threading.Thread(target=self._run, name=f"notify-{name}", daemon=True).start()

    def wants(self, alert: Alert) -> bool:
        kinds, targets = self._receiver.kinds, self._receiver.targets
        held = {alert["kind"], *(move["kind"] for move in alert.get("also", ()))}
        return not (kinds and held.isdisjoint(kinds)) and (not targets or alert["target"] in targets)

    def put(self, alert: Alert) -> None:
        with self._changed:
            self._enqueue(alert, time.monotonic() + self._settings.give_up_seconds)

    def owed(self) -> set[str]:
        with self._changed:
            return {alert["id"] for alert in (self._sending, *(alert for alert, _ in self._queue)) if alert}

    def withdraw(self, alert_ids: Container[str]) -> None:
        """An attempt that has begun goes on, but is the last."""
        with self._changed:
            self._queue = deque(waiting for waiting in self._queue if waiting[0]["id"] not in alert_ids)
            if self._sending and self._sending["id"] in alert_ids:
                self._sending = None

    def hurry(self) -> None:
        """End the back-off: the process is about to exit."""
        self._hurried.set()

    def wait(self, timeout: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self.owed(), timeout)

    def close(self) -> None:
        with self._changed:
            if not self._closed and (owed := self.owed()):
                log.warning("receiver %s is still owed %d alerts: they go when this run resumes", self._name, len(owed))
            self._closed = True
            self._changed.notify_all()

    def _run(self) -> None:
        first_pause = pause = self._settings.first_retry_seconds
        while waiting := self._next():
            alert, give_up_at = waiting
            delivered = self._attempt(alert)
            with self._changed:
                still_owed, self._sending = self._sending is not None and not delivered, None
                if still_owed and time.monotonic() < give_up_at:
                    self._enqueue(alert, give_up_at)  # at the back: one refused alert must not block the others
                elif still_owed:
                    self._drop(alert, "it was tried for notify.give_up_seconds")
                self._changed.notify_all()
            if delivered:
                pause = first_pause
            elif self._hurried.is_set():
                time.sleep(min(pause, _PAUSE_AT_EXIT_SECONDS))
            else:
                self._hurried.wait(pause)
                pause = min(2 * pause, _MAX_PAUSE_SECONDS)

    def _next(self) -> tuple[Alert, float] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._queue or self._closed)
            if self._closed:
                return None
            self._sending = self._queue[0][0]
            return self._queue.popleft()

    def _attempt(self, alert: Alert) -> bool:
        try:
            self._deliver(alert)
        except Exception as error:
            # A library's own message usually quotes the URL, which is secret.
            reason = str(error) if isinstance(error, DeliveryError) else type(error).__name__
            log.warning("receiver %s did not take alert %s: %s", self._name, alert["id"], reason)
            self._count("failed")
            return False
        self._count("delivered")
        return True

    def _enqueue(self, alert: Alert, give_up_at: float) -> None:
        self._queue.append((alert, give_up_at))
        if len(self._queue) > self._settings.max_queued:
            oldest = min(self._queue, key=lambda waiting: waiting[1])
            self._queue.remove(oldest)
            self._drop(oldest[0], "more than notify.max_queued alerts are waiting")
        self._changed.notify_all()

    def _drop(self, alert: Alert, reason: str) -> None:
        log.error("alert %s was not sent to %s: %s; it is in the alert file or topic", alert["id"], self._name, reason)
        self._count("dropped")

    def _count(self, result: str, alerts: int = 1) -> None:
        if self._metrics:
            self._metrics.count_notifications(self._name, result, alerts)
