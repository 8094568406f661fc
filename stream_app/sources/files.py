"""Posts from a file or stdin."""

import re
from collections import OrderedDict
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path

from stream_app.config.inputs import DateOrder, InputSettings
from stream_app.errors import StancewatchError
from stream_app.parse import plain
from stream_app.parse.columns import fields_of
from stream_app.parse.dispatch import Item, parse_value
from stream_app.parse.fields import fingerprint
from stream_app.parse.origin import Origin
from stream_app.parse.times import date_order_shown_by
from stream_app.records import Post, Rejected
from stream_app.sources.opening import Progress, display_name, is_regular_file
from stream_app.sources.rows import Row, read_records

_MAYBE_CUT_ID = re.compile(r"\d{15}0+")  # a spreadsheet keeps 15 digits and writes zeros for the rest
_CUT_IDS_KEPT = 100_000


def read_file(name: str, settings: InputSettings, *, follow: bool, progress: Progress | None) -> Iterator[Item]:
    """Raises `StancewatchError` at the end if every record was rejected."""
    first_rejected, any_usable = None, False
    for item in _items(name, settings, follow, progress):
        if isinstance(item, Rejected):
            first_rejected = first_rejected or item
        else:
            any_usable = True
        yield item
    if first_rejected and not any_usable:
        raise StancewatchError(
            f"no record of {display_name(name)} can be used. {first_rejected.position}: {first_rejected.reason}"
        )


def _items(name: str, settings: InputSettings, follow: bool, progress: Progress | None) -> Iterator[Item]:
    # A finished file is read at one moment, so that the order of its rows does not matter, and its relative times
    # count from when it was written, so that a second run agrees with the first.
    is_finished = not follow and is_regular_file(name)
    opened_at = datetime.now(UTC)
    written_at = datetime.fromtimestamp(int(Path(name).stat().st_mtime), UTC) if is_finished else None
    find_date_order = cache(partial(_date_order, name, settings)) if is_finished else None
    cut_ids: OrderedDict[str, str] = OrderedDict()
    for row in read_records(name, settings, follow=follow, progress=progress):
        if isinstance(row, Rejected):
            yield row
            continue
        received_at = opened_at if is_finished else datetime.now(UTC)
        origin = Origin(row.position, received_at, settings, written_at, find_date_order)
        for item in parse_value(row.values, row.original, origin, from_table=row.from_table):
            if (
                isinstance(item, Post)
                and (row.from_table or item.source == plain.SOURCE)
                and _MAYBE_CUT_ID.fullmatch(item.id)
            ):
                _keep_apart(item, received_at, cut_ids)
            yield item


def _keep_apart(post: Post, received_at: datetime, cut_ids: OrderedDict[str, str]) -> None:
    """An id that ends in zeros may be whole, so it is changed only when a different post has had it."""
    content = fingerprint(post.text, post.author, post.created_at if post.created_at != received_at else None)
    if cut_ids.setdefault(post.id, content) != content:
        post.id = f"{post.id}-{content}"
    if len(cut_ids) > _CUT_IDS_KEPT:
        cut_ids.popitem(last=False)


def _date_order(name: str, settings: InputSettings) -> DateOrder | None:
    """The order that the file's unambiguous dates agree on."""
    records = (row.values for row in read_records(name, settings) if isinstance(row, Row))
    times = (fields_of(record, settings.columns).get("created_at") for record in records if isinstance(record, dict))
    orders = set(map(date_order_shown_by, times)) - {None}
    return orders.pop() if len(orders) == 1 else None
