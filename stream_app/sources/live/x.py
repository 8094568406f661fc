"""The X API v2 filtered stream. The cursor is when it last spoke, in epoch seconds."""

import logging
import math
import time
from collections.abc import Generator, Iterator

from stream_app.sources.live.access import address_of, token_from
from stream_app.sources.live.client import Client, Refused
from stream_app.sources.live.service import Message

DEFAULT_ADDRESS = "https://api.x.com/2/tweets/search/stream"
MAX_BACKFILL_MINUTES = 5

_FIELDS = {
    "tweet.fields": "author_id,created_at,edit_history_tweet_ids,lang,note_tweet,referenced_tweets",
    "expansions": "author_id,referenced_tweets.id",
    "user.fields": "username",
}

log = logging.getLogger(__name__)


class X:
    def __init__(self, address: str) -> None:
        self.address = address_of(address, DEFAULT_ADDRESS)
        self.authorization: str | None = f"Bearer {token_from('X_BEARER_TOKEN')}"
        self._may_backfill = True

    def messages(self, client: Client, cursor: int | None) -> Generator[Message]:
        url = self.address.update_query(_FIELDS)
        if cursor and self._may_backfill:
            minutes = max(math.ceil((time.time() - cursor) / 60), 1)
            if minutes > MAX_BACKFILL_MINUTES:
                log.warning("x: away for %d minutes, and X replays only the last %d", minutes, MAX_BACKFILL_MINUTES)
            try:
                yield from _timed(client.lines(url.update_query(backfill_minutes=min(minutes, MAX_BACKFILL_MINUTES))))
                return
            except Refused as refusal:
                if refusal.status not in (400, 403):
                    raise
                log.warning("x: this access level has no backfill, so posts sent while disconnected are missed")
                self._may_backfill = False
        yield from _timed(client.lines(url))


def _timed(lines: Iterator[bytes]) -> Iterator[Message]:
    return ((line, int(time.time())) for line in lines)
