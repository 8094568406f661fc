"""Notifications as rows of a runtime's saved state, so that a crash can repeat one but not lose it."""

from collections.abc import Iterable, Mapping

import orjson

from stream_app.detect import Alert
from stream_app.notify import Notifier


class Backlog:
    """Save `changed_rows` before each `send`, and often after it. A row lasts until no receiver is owed its alert."""

    def __init__(self, notifier: Notifier, rows: Mapping[str, bytes]) -> None:
        self._notifier = notifier
        self.alerts: dict[str, Alert] = {}  # by id, as are the rest
        self._unsent: dict[str, list[str]] = {}  # the receivers to give it to
        for alert_id, row in rows.items():
            self._unsent[alert_id], self.alerts[alert_id] = orjson.loads(row)
        self._saved = dict(self._unsent)

    def add(self, alerts: Iterable[Alert]) -> None:
        for alert in alerts:
            if receivers := self._notifier.receivers_of(alert):
                self._unsent[alert["id"]], self.alerts[alert["id"]] = receivers, alert

    def forget(self, source: str, post_id: str) -> None:
        """Take a deleted post out of the examples that have not gone yet."""
        for alert_id, alert in self.alerts.items():
            kept = [example for example in alert["examples"] if (example["source"], example["id"]) != (source, post_id)]
            if kept != alert["examples"]:
                alert["examples"] = kept  # in place: the queues hold this same alert
                self._saved.pop(alert_id, None)

    def changed_rows(self) -> dict[str, bytes | None]:
        """By alert id; None deletes a row."""
        rows: dict[str, bytes | None] = {}
        owed = self._notifier.owed() | self._unsent if self.alerts else {}
        for alert_id, alert in list(self.alerts.items()):
            if alert_id not in owed:
                rows[alert_id] = None
                del self.alerts[alert_id]
            elif owed[alert_id] != self._saved.get(alert_id):
                rows[alert_id] = orjson.dumps((owed[alert_id], alert))
        self._saved = {alert_id: owed[alert_id] for alert_id in self.alerts}
        return rows

    def send(self) -> None:
        unsent, self._unsent = self._unsent, {}
        for alert_id, receivers in unsent.items():
            self._notifier.send(self.alerts[alert_id], receivers)

    def hand_over(self) -> None:
        """Stop sending: whoever restores the rows goes on."""
        self._notifier.withdraw(self.alerts)
