"""Which column (or JSON key) of a flat record holds which field."""

import re
import unicodedata
from collections.abc import Container, Iterable
from functools import lru_cache
from typing import Any

from stream_app.config.inputs import Columns
from stream_app.parse.fields import Record

# Where a record has several, the earliest here is taken.
USUAL_NAMES = {
    "text": "full_text text tweet tweet_text content raw_content body message post comment 正文 微博正文 内容 微博内容 "
    "评论内容 文本",
    "id": "id_str comment_id id tweet_id post_id status_id mid note_id 微博id",
    "created_at": "full_created_at created_at tweet_created create_date_time datetime timestamp created created_utc "
    "create_time created_time published_at publish_time posted_at post_date tweet_date timestamp_ms "
    "date time 完整日期 发布时间 日期 时间",
    "author": "author screen_name username user_screen_name handle user nickname name author_id user_id uid "
    "用户昵称 昵称 作者 用户id",
    "lang": "lang language 语言",
    "target": "target",
    "repost": "repost is_retweet",
    "aspects": "aspects",
}
FLAGS = {field: f"--{field}-column" for field in Columns.model_fields} | {"created_at": "--time-column"}

_NOT_OF_A_NAME = re.compile(r"[\W_]+")


def column_key(name: str) -> str:
    """`Created At`, `created_at` and `createdAt` are one name."""
    return _NOT_OF_A_NAME.sub("", unicodedata.normalize("NFKC", name).lower()) or name


_USUAL_KEYS = {field: [column_key(name) for name in names.split()] for field, names in USUAL_NAMES.items()}


@lru_cache(maxsize=256)
def find_columns(names: tuple[str, ...], chosen: Columns) -> dict[str, str]:
    """The name of the column of each field that has one, and under "clock" a time of day kept apart from its date."""
    present = {column_key(name): name for name in reversed(names)}
    found = {}
    for field, usual in _USUAL_KEYS.items():
        choice = getattr(chosen, field, None)
        key = _first_of([column_key(choice)] if choice else usual, present)
        if key is not None:
            found[field] = choice if choice in names else present[key]
    if column_key(found.get("created_at", "")) in ("date", "日期") and (clock := _first_of(("time", "时间"), present)):
        found["clock"] = present[clock]
    return found


def _first_of(keys: Iterable[str], present: dict[str, str]) -> str | None:
    return next((key for key in keys if key in present), None)


def missing_column(found: Container[str], chosen: Columns, fields: Iterable[str] = FLAGS) -> str | None:
    """What to say of a column that was named in the settings and is not there."""
    for field in fields:
        if field not in found and (column := getattr(chosen, field)):
            return f"no column {column!r} ({FLAGS[field]})"
    return None


def fields_of(record: Record, chosen: Columns) -> dict[str, Any]:
    return {field: record[name] for field, name in find_columns(tuple(record), chosen).items()}
