"""Each live source against a local server that answers as the service's documentation describes."""

import asyncio
import json
import socket
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import islice

import pytest
from aiohttp import web
from yarl import URL

from stream_app.config.inputs import InputSettings
from stream_app.errors import StancewatchError, UsageError
from stream_app.records import Notice
from stream_app.sources import is_live, read_input
from stream_app.sources.live.access import address_of, check_may_carry_token
from tests.parse.payloads import (
    bluesky_event,
    bluesky_v2_event,
    mastodon_frame,
    mastodon_status,
    v2_frame,
    weibo_status,
)

pytestmark = pytest.mark.usefixtures("pauses")

X_STREAM = "/2/tweets/search/stream"
WEIBO_TIMELINE = "/2/statuses/home_timeline.json"
SOON = 1_790_000_000_000_000


def reply(body, status=200, headers=None):
    async def handler(request):
        return web.json_response(body, status=status, headers=headers)

    return handler


def frames(*records):
    async def handler(request):
        connection = web.WebSocketResponse(timeout=0.01)
        await connection.prepare(request)
        for record in records:
            await connection.send_str(record if isinstance(record, str) else json.dumps(record))
        await connection.close()
        return connection

    return handler


def chunks(*pieces, then_silent_for=0):
    async def handler(request):
        response = web.StreamResponse()
        await response.prepare(request)
        for piece in pieces:
            await response.write(piece)
        await asyncio.sleep(then_silent_for)
        return response

    return handler


def tweet_line(text):
    return json.dumps(v2_frame(text, id=text)).encode() + b"\r\n"


def take(count, name, **options):
    """The texts of the first posts, and the reasons or deleted ids of what came between them."""
    assert "127.0.0.1" in name
    with closing(read_input(name, InputSettings(), **options)) as items:
        told = (item for item in items if not isinstance(item, Notice) or item.post_id)
        return [
            getattr(item, "text", None) or getattr(item, "post_id", None) or "rejected" for item in islice(told, count)
        ]


def test_bluesky_resumes_from_its_cursor_and_drops_the_replay(service):
    one, two, three = (bluesky_event(text, rkey=text, time_us=SOON + n) for n, text in enumerate(["1", "2", "3"]))
    service.script["/subscribe"] = [frames(one, "{broken", two), frames(one, two, three)]
    cursors = []
    assert take(4, f"bluesky:ws://{service.host}", on_cursor=cursors.append) == ["1", "rejected", "2", "3"]
    wanted = {"wantedCollections": "app.bsky.feed.post"}
    assert service.queries("/subscribe") == [wanted, {**wanted, "cursor": str(SOON + 1 - 5_000_000)}]
    assert cursors == [str(SOON), str(SOON + 1)]  # not the third's: nobody asked for what follows it


def test_bluesky_v2_starts_at_a_saved_cursor(service):
    path = "/xrpc/network.bsky.jetstream.subscribeEvents"
    service.script[path] = [frames(bluesky_v2_event("1", rkey="1"), bluesky_v2_event("2", rkey="2"))]
    cursors = []
    assert take(2, f"bluesky:ws://{service.host}{path}", cursor="9000000", on_cursor=cursors.append) == ["1", "2"]
    assert service.queries(path) == [{"collections": "app.bsky.feed.post", "kinds": "commit", "cursor": "4000000"}]
    assert cursors == [str(int(datetime(2026, 9, 1, 10, tzinfo=UTC).timestamp()) * 10**6)]


def test_x_backfills_and_leaves_out_a_line_that_was_cut(service):
    one, two = tweet_line("1"), tweet_line("2")
    service.script[X_STREAM] = [chunks(b"\r\n", one[:30], one[30:], two[:30]), chunks(one, two)]
    assert take(2, f"x:http://{service.host}") == ["1", "2"]
    assert [query.get("backfill_minutes") for query in service.queries(X_STREAM)] == [None, "1"]
    assert service.requests[0].headers["Authorization"] == "Bearer test-token"


def test_x_goes_on_without_backfill_where_it_is_not_allowed(service, caplog):
    service.script[X_STREAM] = [
        reply({"title": "Invalid Request"}, 400),
        chunks(tweet_line("1")),
        chunks(tweet_line("2")),
    ]
    assert take(2, f"x:http://{service.host}", cursor=str(int(time.time()) - 1000)) == ["1", "2"]
    assert [query.get("backfill_minutes") for query in service.queries(X_STREAM)] == ["5", None, None]
    assert "are missed" in caplog.text


def test_x_reconnects_when_the_heartbeat_stops(service, monkeypatch):
    monkeypatch.setattr("stream_app.sources.live.client.SILENCE_SECONDS", 0.5)
    service.script[X_STREAM] = [chunks(b"\r\n", then_silent_for=3600), chunks(tweet_line("1"))]
    assert take(1, f"x:http://{service.host}") == ["1"]


@pytest.mark.parametrize(
    ("failure", "expected"),
    [(chunks(), [0.25, 0.5, 0.75]), (reply({}, 503), [5, 10, 20]), (reply({}, 429), [60, 120, 240])],
)
def test_backing_off(service, pauses, failure, expected):
    service.script[X_STREAM] = [*[failure] * 3, chunks(tweet_line("1")), chunks(tweet_line("2"))]
    assert take(2, f"x:http://{service.host}") == ["1", "2"]
    assert pauses == [*expected, 0.25]


def test_x_waits_for_the_rate_limit_to_reset(service, pauses):
    limited = reply({}, 429, {"x-rate-limit-reset": str(int(time.time()) + 900)})
    service.script[X_STREAM] = [limited, chunks(tweet_line("1"))]
    take(1, f"x:http://{service.host}")
    assert pauses == [pytest.approx(900, abs=60)]


def test_mastodon_fills_a_gap_from_the_timeline_within_its_rate_limit(service, pauses):
    status = {n: mastodon_status(f"<p>{n}</p>", id=str(n)) for n in range(1, 6)}
    instance = reply({"configuration": {"urls": {"streaming": f"ws://{service.host}"}}})
    reset = (datetime.now(UTC) + timedelta(seconds=300)).isoformat()
    timeline = "/api/v1/timelines/tag/norvik"
    service.script = {
        "/api/v2/instance": [instance] * 3,
        "/api/v1/streaming": [
            frames(mastodon_frame(status[1]), {"event": "delete", "payload": "99"}),
            frames(),
            frames(mastodon_frame(status[4]), mastodon_frame(status[5])),
        ],
        timeline: [
            reply([status[3], status[2]]),
            reply({}, 429, {"X-RateLimit-Reset": reset}),
            reply([status[4]]),
            reply([]),
        ],
    }
    assert take(6, f"mastodon:http://{service.host}/tags/norvik") == ["1", "99", "2", "3", "4", "5"]
    assert [query["min_id"] for query in service.queries(timeline)] == ["1", "3", "3", "4"]
    assert service.queries("/api/v1/streaming")[0] == {"stream": "hashtag", "tag": "norvik"}
    assert {request.headers["Authorization"] for request in service.requests} == {"Bearer test-token"}
    assert pauses == [0.25, pytest.approx(300, abs=60)]


def weibo_page(*ids):
    return reply({"statuses": [weibo_status(f"第{n}条", id=n, idstr=str(n)) for n in ids]})


def test_weibo_pages_back_to_its_cursor_and_waits_out_the_hour(service, pauses):
    limited = reply({"error_code": 10023, "error": "User requests out of rate limit!"}, 403)
    service.script[WEIBO_TIMELINE] = [
        weibo_page(9, 8),
        weibo_page(7),
        weibo_page(),
        limited,
        weibo_page(10),
        weibo_page(),
    ]
    assert take(4, f"weibo:http://{service.host}", cursor="6") == ["第7条", "第8条", "第9条", "第10条"]
    asked = [(query["since_id"], query.get("max_id")) for query in service.queries(WEIBO_TIMELINE)]
    assert asked == [("6", None), ("6", "7"), ("6", "6"), ("9", None), ("9", None), ("9", "9")]
    assert service.requests[0].headers["Authorization"] == "OAuth2 test-token"
    assert pauses[0] == 60
    assert 60 <= pauses[1] <= 3600


def test_a_refused_token_stops_the_source_and_is_not_shown(service):
    service.script[WEIBO_TIMELINE] = [reply({"error_code": 21332, "error": "invalid_access_token:test-token"}, 403)]
    with pytest.raises(StancewatchError, match=r"HTTP 403.*invalid_access_token:\*\*\*"):
        take(1, f"weibo:http://{service.host}")


def test_a_missing_token_names_its_variable(service, monkeypatch):
    monkeypatch.delenv("X_BEARER_TOKEN")
    with pytest.raises(UsageError, match="X_BEARER_TOKEN"):
        take(1, f"x:http://{service.host}")


def test_a_service_that_never_answers_is_given_up():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        with pytest.raises(StancewatchError, match="cannot read bluesky"):
            take(1, f"bluesky:ws://127.0.0.1:{not_listening.getsockname()[1]}")


def test_addresses():
    assert [is_live(name) for name in ("bluesky:", "x:", "x.jsonl", "./x:", "-")] == [True, True, False, False, False]
    assert address_of("other.invalid", "wss://usual.invalid/subscribe") == URL("wss://other.invalid/subscribe")
    with pytest.raises(UsageError, match="no user or password"):
        address_of("https://a:b@other.invalid", "https://usual.invalid/")
    with pytest.raises(UsageError, match="not encrypted"):
        check_may_carry_token(URL("http://other.invalid"))
