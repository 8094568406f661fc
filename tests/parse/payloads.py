"""Small payloads in each platform's layout, with invented people, and the way the tests parse them."""

import json
from datetime import UTC, datetime

from stream_app.config.inputs import InputSettings
from stream_app.parse import parse_record
from stream_app.records import Post

RECEIVED = datetime(2027, 1, 10, 4, 0, tzinfo=UTC)  # noon in Beijing


def parse(record, **settings):
    data = record if isinstance(record, bytes) else json.dumps(record).encode()
    return parse_record(data, position="topic:0:7", received_at=RECEIVED, settings=InputSettings(**settings))


def post_of(record, **settings):
    (post,) = parse(record, **settings)
    assert isinstance(post, Post), post
    return post


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


def v1_tweet(text, **fields):
    return {
        "id": 9007199254740992,
        "id_str": "9007199254740993",
        "created_at": "Mon Aug 01 20:31:13 +0000 2016",
        "user": {"id_str": "11", "screen_name": "mira"},
        "lang": "en",
        "text": text,
        **fields,
    }


def v2_frame(text, included=(), **fields):
    return {
        "data": {"id": "21", "author_id": "11", "created_at": "2026-03-01T10:00:00.000Z", "text": text, **fields},
        "includes": {"users": [{"id": "11", "username": "mira"}], "tweets": list(included)},
    }


def weibo_status(text, **fields):
    return {
        "id": 41,
        "idstr": "41",
        "mid": "41",
        "created_at": "Tue May 05 07:32:04 +0800 2020",
        "user": {"id": 5, "screen_name": "小林"},
        "text": text,
        **fields,
    }


def weibo_cards(*statuses):
    group = [{"card_type": 9, "mblog": {**status, "bid": "Ab1"}} for status in statuses]
    return {"ok": 1, "data": {"cards": [group[0], {"card_type": 11, "card_group": group[1:]}]}}


def bluesky_event(text, *, rkey="3k1", time_us=1_790_000_000_000_001, operation="create", **record):
    commit = {"operation": operation, "collection": "app.bsky.feed.post", "rkey": rkey}
    commit["record"] = {"text": text, "createdAt": "1999-01-01T00:00:00Z", **record}
    return {"did": "did:plc:mira", "time_us": time_us, "kind": "commit", "commit": commit}


def bluesky_v2_event(text, **fields):
    commit = bluesky_event(text, **fields)["commit"]
    return {"$type": "message", "payload": {"seq": 5, "did": "did:plc:mira", "time": "2026-09-01T10:00:00Z", **commit}}


def mastodon_status(content, id="61", **fields):
    account = {"acct": "mira@example.social"}
    return {"id": id, "created_at": "2026-04-14T06:11:41Z", "account": account, "content": content, **fields}


def mastodon_frame(status, event="update"):
    return {"stream": ["public"], "event": event, "payload": json.dumps(status)}


PLAIN = {"id": "1", "created_at": "2027-01-01T10:00:00Z", "author": "mira", "text": "Norvik's battery is awful"}

ONE_OF_EACH = [
    {**PLAIN, "lang": "en", "target": "Norvik", "aspects": [{"start": 9, "end": 16}]},
    v1_tweet("RT @ode: cut", retweeted_status=v1_tweet("whole", quoted_status=v1_tweet("theirs"))),
    v2_frame("mine", [{"id": "2", "text": "theirs"}], referenced_tweets=[{"type": "quoted", "id": "2"}]),
    v2_frame("edited", edit_history_tweet_ids=["1576994746135764992", "21"], note_tweet={"text": "long"}),
    {"statuses": [weibo_status("好//@阿明:不好", retweeted_status=weibo_status("原文"))]},
    weibo_cards(weibo_status("<span><img alt=[doge] src='x'></span>好", created_at="昨天 12:30")),
    {
        "user": {"screen_name": "小林"},
        "weibo": [{"id": 7, "text": "好", "created_at": "09-08", "retweet": {"text": "原"}}],
    },
    {"_id": "8", "mblogid": "Ab", "created_at": "5分钟前", "content": "好", "crawl_time": 1666863805},
    bluesky_event("hello", langs=["en"]),
    bluesky_v2_event("hello"),
    mastodon_frame(mastodon_status("<p>boosted</p>", reblog=mastodon_status("<p>a &amp; b</p>"))),
]

NOTICES = [
    {"delete": {"status": {"id": 3, "id_str": "3"}}},
    {"data": {"delete": {"tweet": {"id": "3"}}}},
    {"limit": {"track": 5}},
    {"event": "delete", "payload": "3"},
    {"stancewatch": 1, "notice": {"kind": "delete", "source": "plain", "post_id": "3"}},
]
