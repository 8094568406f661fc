"""Logs as JSON lines on stderr."""

import json
import logging
import threading
from datetime import UTC, datetime

_REPEAT_SECONDS = 30


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line)


class Repeats(logging.Filter):
    """In an outage the Kafka clients complain many times a second. Each line of their code is heard twice a minute."""

    def __init__(self) -> None:
        super().__init__()
        self._heard_at: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.name.startswith("stream_app"):
            return True
        place = record.pathname, record.lineno
        if record.created < self._heard_at.get(place, 0) + _REPEAT_SECONDS:
            return False
        self._heard_at[place] = record.created
        return True


def log_as_json() -> None:
    """Libraries are held to warnings: below that they print records and credentials."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    handler.addFilter(Repeats())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("stream_app").setLevel(logging.INFO)
    logging.getLogger("stream_app.worker.app").setLevel(logging.WARNING)  # Faust's own, under our subclasses' name
    logging.captureWarnings(True)
    threading.excepthook = lambda ended: logging.error("a thread failed", exc_info=ended.exc_value)
