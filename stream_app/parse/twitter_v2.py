"""X API v2: stream frames, search pages, compliance events, and tweets flattened by twarc."""

import re
from typing import Any

from stream_app.config.inputs import Columns
from stream_app.parse.columns import find_columns
from stream_app.parse.fields import Reading, Record, at, deletion, list_at, make_post, text_at
from stream_app.parse.markup import RETWEET
from stream_app.parse.origin import Origin
from stream_app.parse.twitter_v1 import SOURCE, posting_time, unescape
from stream_app.records import Notice

_REFERENCES = ("referenced_tweets", "referenced_posts")
_HISTORIES = ("edit_history_tweet_ids", "edit_history_post_ids")
_TWEET_KEYS = frozenset((*_REFERENCES, *_HISTORIES, "note_tweet", "note_post", "__twarc"))
_FRAME_KEYS = frozenset(("data", "includes", "meta", "errors", "matching_rules", "__twarc"))
_COMPLIANCE_EVENT = re.compile(r"delete|withheld|(?:un)?drop|(?:tweet|post)_edit|scrub_geo|user_[a-z_]+")
_OWN_COLUMNS = frozenset(("id", "text", "created_at", "lang", "author_id", "username"))


def recognises(record: Record) -> bool:
    if "text" in record:
        return not _TWEET_KEYS.isdisjoint(record) or ("author_id" in record and "conversation_id" in record)
    if "data" not in record:
        return _is_compliance_line(record) or (bool(record) and _FRAME_KEYS.issuperset(record))
    data = record["data"]
    if isinstance(data, dict) and len(data) == 1 and all(map(_COMPLIANCE_EVENT.fullmatch, data)):
        return True
    return any(map(_is_tweet, data if isinstance(data, list) else [data]))


def read(record: Record, origin: Origin) -> Reading:
    if "text" in record:
        return _read_tweet(record, origin)
    if _is_compliance_line(record):
        return deletion(SOURCE, record["id"]) if record["action"] == "delete" else Notice("other", SOURCE)
    data = record.get("data")
    if deleted := at(data, "delete"):
        return deletion(SOURCE, at(deleted, "tweet", "id") or at(deleted, "post", "id"))
    if isinstance(data, list):
        return _flatten(data, record.get("includes"))
    return _flatten([data], record.get("includes")) if _is_tweet(data) else Notice("other", SOURCE)


def _is_tweet(data: Any) -> bool:
    """Plain posts may come under `data` too. They show by a column that the API does not have, such as `date`."""
    if not isinstance(data, dict) or "id" not in data or "text" not in data:
        return False
    return not _TWEET_KEYS.isdisjoint(data) or _OWN_COLUMNS.issuperset(find_columns(tuple(data), Columns()).values())


def _is_compliance_line(record: Record) -> bool:
    return "action" in record and "id" in record and "reason" in record


def _flatten(tweets: list[Any], includes: Any) -> list[Any]:
    """Put each tweet's author and referenced tweets inside it, as twarc does."""
    users = _by_id(list_at(includes, "users"))
    included = _by_id(list_at(includes, "tweets") + list_at(includes, "posts"))

    def with_references(tweet: Record, depth: int) -> Record:
        references = [
            {**with_references(included.get(str(reference.get("id")), {}), depth - 1), **reference}
            for reference in (_references(tweet) if depth else ())
        ]
        return {**tweet, "referenced_tweets": references} if references or depth == 2 else tweet

    return [
        {"text": None, "author": users.get(str(tweet.get("author_id"))), **with_references(tweet, 2)}
        if isinstance(tweet, dict)
        else tweet
        for tweet in tweets
    ]


def _by_id(objects: list[Any]) -> dict[str, Record]:
    return {str(each["id"]): each for each in objects if at(each, "id") is not None}


def _references(tweet: Any) -> list[Record]:
    references = list_at(tweet, _REFERENCES[0]) or list_at(tweet, _REFERENCES[1])
    return [reference for reference in references[:3] if isinstance(reference, dict)]  # at most one of each type


def _referenced(tweet: Any, *types: str) -> Record | None:
    return next((reference for reference in _references(tweet) if reference.get("type") in types), None)


def _read_tweet(tweet: Record, origin: Origin) -> Reading:
    reposted = _referenced(tweet, "retweeted", "reposted")
    original = reposted if reposted and _text(reposted) is not None else tweet
    text = _text(original)
    if reposted and original is tweet and text:  # the original was not included
        text = RETWEET.sub("", text)
    history = list_at(tweet, _HISTORIES[0]) or list_at(tweet, _HISTORIES[1])
    post_id = history[0] if history else tweet.get("id")
    return make_post(
        origin,
        SOURCE,
        id=post_id,
        text=text,
        created_at=posting_time(tweet.get("created_at"), post_id, post_id != tweet.get("id"), origin),
        author=at(tweet, "author", "username") or tweet.get("username") or tweet.get("author_id"),
        lang=original.get("lang") or tweet.get("lang"),
        repost=reposted is not None,
        quoted=_text(_referenced(original, "quoted") or _referenced(tweet, "quoted")),
    )


def _text(tweet: Any) -> str | None:
    long_text = text_at(tweet, "note_tweet", "text") or text_at(tweet, "note_post", "text")
    return unescape(long_text or text_at(tweet, "text"))
