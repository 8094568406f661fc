"""Live sources: one module a service, and the loop that keeps any of them connected."""

import logging
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime

from stream_app.config.inputs import InputSettings
from stream_app.errors import StancewatchError, UsageError
from stream_app.parse import Item, parse_record
from stream_app.records import Post
from stream_app.sources.live.bluesky import Bluesky
from stream_app.sources.live.client import Client, Dropped, Refused
from stream_app.sources.live.mastodon import Mastodon
from stream_app.sources.live.service import Message, Service, cursor_of
from stream_app.sources.live.weibo import Weibo
from stream_app.sources.live.x import X

SERVICES: dict[str, Callable[[str], Service]] = {"bluesky": Bluesky, "mastodon": Mastodon, "weibo": Weibo, "x": X}

FIRST_CONNECTION_ATTEMPTS = 5
RECENT_POSTS = 100_000  # remembered, so that a replay after a reconnect is not passed on

log = logging.getLogger(__name__)


def read_live(
    name: str, settings: InputSettings, cursor: str | None, on_cursor: Callable[[str], None] | None
) -> Iterator[Item]:
    kind, _, address = name.partition(":")
    service = SERVICES[kind](address)
    if cursor is not None and cursor_of(cursor) is None:
        raise UsageError(f"the cursor of {kind}: should be a whole number")
    recent: OrderedDict[str, None] = OrderedDict()
    for data, reached in _stay_connected(kind, service, cursor_of(cursor)):
        position = f"{kind}:{reached or 0}"
        for item in parse_record(data, position=position, received_at=datetime.now(UTC), settings=settings):
            if isinstance(item, Post):
                if item.id in recent:
                    continue
                recent[item.id] = None
                if len(recent) > RECENT_POSTS:
                    recent.popitem(last=False)
            yield item
        if on_cursor and reached and str(reached) != cursor:
            on_cursor(cursor := str(reached))


def _stay_connected(kind: str, service: Service, cursor: int | None) -> Iterator[Message]:
    """Each message, with the furthest cursor so far."""
    failures, has_spoken = 0, False
    while True:
        problem: Dropped | Refused = Dropped("the connection was closed")
        try:
            with (
                closing(Client(service.address, service.authorization)) as client,
                closing(service.messages(client, cursor)) as messages,
            ):
                for data, reached in messages:
                    failures, has_spoken, cursor = 0, True, max(cursor or 0, reached or 0) or None
                    yield data, cursor
        except (Dropped, Refused) as error:
            problem = error
        failures += 1
        if isinstance(problem, Refused) and problem.status < 500 and problem.status not in (408, 429):
            raise StancewatchError(f"{service.address.host} refused {kind}: {problem}. Check the address and the token")
        if isinstance(problem, Dropped) and not has_spoken and failures >= FIRST_CONNECTION_ATTEMPTS:
            raise StancewatchError(f"cannot read {kind}: from {service.address.host}: {problem}")
        seconds = _pause_seconds(problem, failures)
        log.warning("%s: %s; connecting again in %g s", kind, problem, round(seconds, 2))
        time.sleep(seconds)


def _pause_seconds(problem: Dropped | Refused, failures: int) -> float:
    """The back-off that X's documentation prescribes, which is gentle enough for the other services too."""
    doubling = 2.0 ** min(failures - 1, 10)
    if isinstance(problem, Dropped):
        return min(0.25 * failures, 16)
    if problem.status != 429:
        return min(5 * doubling, 320)
    until_reset = min((problem.retry_at or 0) - time.time(), 3600)
    return max(until_reset, min(60 * doubling, 960))
