"""Bluesky's Jetstream. The cursor is the server's time in microseconds, which v1 and v2 both accept."""

from collections.abc import Generator
from contextlib import suppress
from datetime import datetime

from stream_app.parse.bluesky import POSTS
from stream_app.parse.fields import at
from stream_app.sources.live.access import address_of
from stream_app.sources.live.client import Client, json_or_none
from stream_app.sources.live.service import Message, cursor_of

DEFAULT_ADDRESS = "wss://jetstream2.us-east.bsky.network/subscribe"
OVERLAP_MICROSECONDS = 5_000_000  # instances see an event at slightly different times


class Bluesky:
    authorization: str | None = None

    def __init__(self, address: str) -> None:
        self.address = address_of(address, DEFAULT_ADDRESS)

    def messages(self, client: Client, cursor: int | None) -> Generator[Message]:
        is_v2 = self.address.path.endswith("subscribeEvents")
        url = self.address.update_query(
            {"collections": POSTS, "kinds": "commit"} if is_v2 else {"wantedCollections": POSTS}
        )
        if cursor:
            url = url.update_query(cursor=max(cursor - OVERLAP_MICROSECONDS, 0))
        with client.socket(url) as frames:
            for frame in frames:
                yield frame, _microseconds(frame)


def _microseconds(frame: bytes) -> int | None:
    event = json_or_none(frame)
    with suppress(TypeError, ValueError):  # only v2 has this time
        return round(datetime.fromisoformat(at(event, "payload", "time")).timestamp() * 1e6)
    return cursor_of(at(event, "time_us"))
