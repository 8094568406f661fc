"""What the reconnecting loop needs of a service."""

from collections.abc import Generator
from typing import Any, Protocol

from yarl import URL

from stream_app.sources.live.client import Client

Message = tuple[bytes, int | None]  # a record, and the cursor from which to resume after it


class Service(Protocol):
    address: URL
    authorization: str | None

    def messages(self, client: Client, cursor: int | None) -> Generator[Message]:
        """Connect, and yield until the connection ends."""


def cursor_of(value: Any) -> int | None:
    digits = str(value)
    return int(digits) if digits.isdecimal() and len(digits) <= 20 else None
