"""Records as JSON Lines, and as CSV that a spreadsheet opens correctly and safely."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import orjson

from stream_app.enriched import DIMENSIONS, SENTIMENTS, STANCES

_CHUNK = 500  # records
_MAX_CELL = 32_000  # UTF-16 units. Excel spills a longer cell into rows of its own
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_MISREAD_NUMBER = re.compile(r"[0-9]{12,}|0[0-9]+|[0-9]+[eE][0-9]+")


class Table(NamedTuple):
    """`columns` are paths into each of the `rows` of a record."""

    columns: Sequence[str]
    rows: Callable[[Any], Iterable[Mapping[str, Any]]] = lambda record: (record,)


def _post_rows(post: Any) -> Iterator[dict[str, Any]]:
    aspects = "; ".join(f"{aspect['term']} ({aspect['sentiment']['label']})" for aspect in post["aspects"])
    for score in post["targets"]:
        own = {"post_sentiment": post["sentiment"], "aspects": aspects, "label": post["labels"].get(score["target"])}
        yield {**post, **score, **own}


def _paths(block: str, *keys: str) -> list[str]:
    return [f"{block}.{key}" for key in keys]


_NET = ("net", "net_low", "net_high")
POSTS = Table(
    [
        *("id", "source", "created_at", "author", "lang", "repost", "text", "target", "label"),
        *_paths("stance", "label", *STANCES),
        *_paths("sentiment", "label", *SENTIMENTS),
        "post_sentiment.label",
        *_paths("vad", *DIMENSIONS),
        *("aspects", "supported", "model"),
    ],
    _post_rows,
)
AGGREGATES = Table(
    [
        *("target", "window", "start", "end", "posts", "voices", "enough", "amplification"),
        *_paths("stance", *STANCES, *_NET),
        *_paths("sentiment", *SENTIMENTS, *_NET),
        *_paths("vad", *DIMENSIONS),
    ]
)
LABELS = Table(["text", "target", "stance", "sampled", "source", "id"])


def as_jsonl(records: Iterator[Any]) -> Iterator[bytes]:
    while chunk := list(islice(records, _CHUNK)):
        yield b"".join(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in chunk)


def as_csv(records: Iterator[Any], table: Table) -> Iterator[bytes]:
    yield _lines([[column.replace(".", "_") for column in table.columns]]).encode("utf-8-sig")  # or Excel guesses
    while chunk := list(islice(records, _CHUNK)):
        rows = (row for record in chunk for row in table.rows(record))
        yield _lines([_cell(row, column) for column in table.columns] for row in rows).encode()


def _lines(rows: Iterable[Sequence[Any]]) -> str:
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return out.getvalue()


def _cell(row: Mapping[str, Any], column: str) -> Any:
    block, _, key = column.partition(".")
    value = row[block][key] if key else row[block]
    if not isinstance(value, str):
        return value
    if len(value) > _MAX_CELL // 2:
        value = value.encode("utf-16-le")[: 2 * _MAX_CELL].decode("utf-16-le", "ignore")
    if _FORMULA.match(value):
        return f"'{value}"
    return f"{value}\t" if _MISREAD_NUMBER.fullmatch(value) else value  # the tab keeps it text
