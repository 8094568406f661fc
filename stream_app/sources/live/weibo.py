"""A timeline of the Weibo open API, polled. The cursor is the newest status id."""

import json
import logging
import time
from collections.abc import Generator
from typing import Any

from yarl import URL

from stream_app.parse.fields import at, list_at
from stream_app.sources.live.access import address_of, token_from
from stream_app.sources.live.client import Client, Refused, json_or_none
from stream_app.sources.live.service import Message, cursor_of

DEFAULT_ADDRESS = "https://api.weibo.com/2/statuses/home_timeline.json"
POLL_SECONDS = 60
PAGE_SIZE = 100
MAX_PAGES = 50

_RATE_LIMITED = ("10022", "10023", "10024")  # by address, by user, by user and method; counted by the hour
_BUSY = ("10001", "10002", "10003", "10009", "10010", "10011")

log = logging.getLogger(__name__)


class Weibo:
    def __init__(self, address: str) -> None:
        self.address = address_of(address, DEFAULT_ADDRESS)
        self.authorization: str | None = f"OAuth2 {token_from('WEIBO_ACCESS_TOKEN')}"

    def messages(self, client: Client, cursor: int | None) -> Generator[Message]:
        while True:
            statuses = self._newer_than(client, cursor)
            for cursor in sorted(statuses):
                yield json.dumps(statuses[cursor]).encode(), cursor
            if not statuses:
                yield b"", cursor
            time.sleep(POLL_SECONDS)

    def _newer_than(self, client: Client, since_id: int | None) -> dict[int, Any]:
        """Pages run from the newest status backwards. With no cursor, one is enough."""
        url, statuses = self.address.update_query(count=PAGE_SIZE, since_id=since_id or 0), dict[int, Any]()
        for _ in range(MAX_PAGES):
            page = {cursor_of(at(status, "id")) or 0: status for status in _page(client, url)}
            new = {key: status for key, status in page.items() if key > (since_id or 0) and key not in statuses}
            statuses |= new
            if not new or not since_id:
                return statuses
            url = url.update_query(max_id=min(new) - 1)
        log.warning("weibo: more than %d pages behind; older posts are missed", MAX_PAGES)
        return statuses


def _page(client: Client, url: URL) -> list[Any]:
    """Weibo says what is wrong in the body's `error_code`; the HTTP status is 400 or 403 for nearly everything."""
    try:
        return list_at(client.get_json(url), "statuses")
    except Refused as refusal:
        code = str(at(json_or_none(refusal.body), "error_code"))
        if code in _RATE_LIMITED:
            raise Refused(429, refusal.body, retry_at=(time.time() // 3600 + 1) * 3600) from None
        if code in _BUSY:
            raise Refused(503, refusal.body) from None
        raise
