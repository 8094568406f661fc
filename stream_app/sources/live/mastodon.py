"""Mastodon's streaming API. It cannot resume, so a gap is filled from the timeline. The cursor is a status id."""

import json
import re
from collections.abc import Generator, Iterator
from typing import Any

from yarl import URL

from stream_app.errors import UsageError
from stream_app.parse.fields import at, list_at, text_at
from stream_app.sources.live.access import address_of, token_from
from stream_app.sources.live.client import Client, Refused, json_or_none
from stream_app.sources.live.service import Message, cursor_of

PAGE_SIZE = 40  # the most that a timeline gives

_USAGE = "name a server: mastodon:SERVER, mastodon:SERVER/public/local or mastodon:SERVER/tags/TAG"


class Mastodon:
    def __init__(self, address: str) -> None:
        if not address:
            raise UsageError(_USAGE)
        self.address = address_of(address, "https://server/public")
        self.authorization: str | None = f"Bearer {token_from('MASTODON_ACCESS_TOKEN')}"
        timelines, path = self.address.origin() / "api/v1/timelines", self.address.path.rstrip("/")
        if tag := re.fullmatch(r"/tags/(\w+)", path):
            self._stream, self._timeline = {"stream": "hashtag", "tag": tag[1]}, timelines / "tag" / tag[1]
        elif path == "/public/local":
            self._stream, self._timeline = {"stream": "public:local"}, timelines / "public" % {"local": "true"}
        elif path == "/public":
            self._stream, self._timeline = {"stream": "public"}, timelines / "public"
        else:
            raise UsageError(_USAGE)

    def messages(self, client: Client, cursor: int | None) -> Generator[Message]:
        # The socket is opened first, so that nothing falls between the timeline and the stream.
        with client.socket(self._streaming_host(client) / "api/v1/streaming" % self._stream) as frames:
            if cursor:
                yield from self._missed(client, cursor)
            for frame in frames:
                yield frame, _new_status_id(json_or_none(frame))

    def _streaming_host(self, client: Client) -> URL:
        try:
            instance = client.get_json(self.address.origin() / "api/v2/instance")
        except Refused as refusal:
            if refusal.status != 404:  # before Mastodon 4
                raise
            instance = None
        host = text_at(instance, "configuration", "urls", "streaming")
        return (address_of(host, "wss://server") if host else self.address).origin()

    def _missed(self, client: Client, after: int) -> Iterator[Message]:
        while True:
            page = list_at(client.get_json(self._timeline.update_query(min_id=after, limit=PAGE_SIZE)))
            ids = [cursor_of(at(status, "id")) or 0 for status in page]
            if max(ids, default=0) <= after:
                return
            for status_id, status in zip(reversed(ids), reversed(page), strict=True):
                yield json.dumps(status).encode(), status_id
            after = max(ids)


def _new_status_id(frame: Any) -> int | None:
    payload = text_at(frame, "payload") if at(frame, "event") == "update" else None
    return cursor_of(at(json_or_none(payload), "id")) if payload else None
