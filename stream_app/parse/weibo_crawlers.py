"""Flat Weibo records, as weibo-crawler, WeiboSpider, MediaCrawler and research data sets save them."""

from dataclasses import replace
from functools import lru_cache

from stream_app.parse import plain
from stream_app.parse.columns import column_key, fields_of
from stream_app.parse.fields import Reading, Record, at, deletion, make_post, text_at
from stream_app.parse.origin import Origin
from stream_app.parse.times import BEIJING, parse_time
from stream_app.parse.weibo import SOURCE
from stream_app.parse.weibo_text import is_withdrawn, split_words

_MARKS = frozenset(
    map(column_key, ("mid", "mblogid", "note_id", "comment_user", "attitudes_count", "微博id", "微博正文", "完整日期"))
)
_MARKS_WITH_BID = frozenset(map(column_key, ("正文", "screen_name")))  # `bid` alone is an English word too


def recognises(record: Record) -> bool:
    return _is_weibo_layout(tuple(record)) or (isinstance(record.get("weibo"), list) and "user" in record)


@lru_cache(maxsize=256)
def _is_weibo_layout(names: tuple[str, ...]) -> bool:
    keys = set(map(column_key, names))
    is_marked = not _MARKS.isdisjoint(keys) or ("bid" in keys and not _MARKS_WITH_BID.isdisjoint(keys))
    return is_marked and "aspects" not in keys  # given offsets need the text unchanged


def read(record: Record, origin: Origin) -> Reading:
    if isinstance(record.get("weibo"), list):
        author = at(record, "user", "screen_name")
        return [
            {"screen_name": author, "bid": "", **post} if isinstance(post, dict) else post for post in record["weibo"]
        ]
    fields = fields_of(record, origin.settings.columns)
    body = plain.text_of(fields, record, origin)
    author = plain.author_of(fields.get("author") or record.get("comment_user"))
    if not author and is_withdrawn(body):
        return deletion(SOURCE, fields.get("id"))
    words = split_words(body, _original(record))
    if crawled_at := parse_time(record.get("crawl_time"), origin, BEIJING):
        origin = replace(origin, crawled_at=crawled_at)
    return make_post(
        origin,
        SOURCE,
        id=fields.get("id"),
        text=words.text,
        created_at=plain.time_of(fields, origin, BEIJING),
        author=author,
        lang=fields.get("lang"),
        repost=words.repost,
        quoted=words.quoted,
        target=plain.target_of(fields),
    )


def _original(record: Record) -> str | None:
    text = text_at(record, "retweet", "text") or text_at(record, "源微博正文")
    author = at(record, "retweet", "screen_name") or record.get("源用户昵称")
    return None if not author and is_withdrawn(text) else text
