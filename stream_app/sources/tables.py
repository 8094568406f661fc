"""Rows under a header, which may have title rows above it."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

from stream_app.config.inputs import Columns
from stream_app.errors import StancewatchError
from stream_app.parse.columns import find_columns, missing_column
from stream_app.parse.fields import BadRecord, Record, shown

MAX_TITLE_ROWS = 50

Cells = tuple[int, list[str] | BadRecord, str]  # a row's first line, its cells, and its original text
TableRow = tuple[int, Record | BadRecord, str]


def is_header(cells: list[str], above: list[list[str]], chosen: Columns) -> bool:
    """Under a row that is as full, one usual name is not enough: it may be a value, such as a `type` of "post"."""
    found = find_columns(tuple(cells), chosen)
    fullest = max((sum(map(bool, row)) for row in above), default=0)
    return "text" in found and (len(found) > 1 or fullest < max(sum(map(bool, cells)), 2))


def no_header(name: str, rows: list[list[str]], chosen: Columns) -> StancewatchError:
    wanted = f"no column {chosen.text!r}" if chosen.text else "no text column"
    return StancewatchError(
        f"{name} has {wanted}: name it with --text-column. The columns are {_listed(max(rows[:5], key=len))}"
    )


def under_header(header: list[str], rows: Iterable[Cells], name: str, chosen: Columns) -> Iterator[TableRow]:
    if missing := missing_column(find_columns(tuple(header), chosen), chosen):
        raise StancewatchError(f"{name} has {missing}. The columns are {_listed(header)}")
    names = [cell if header.index(cell) == index else f"{cell} ({index + 1})" for index, cell in enumerate(header)]
    for line, cells, original in rows:
        if isinstance(cells, BadRecord):
            yield line, cells, original
        elif any(map(str.strip, cells[len(header) :])):
            reason = f"the row has {len(cells)} cells under {len(header)} columns: quote text that holds the separator"
            yield line, BadRecord(reason), original
        elif any(map(str.strip, cells)) and [cells[0].lstrip("\ufeff"), *cells[1:]] != header:  # repeated by `cat`
            yield line, dict(zip_longest(names, cells[: len(header)], fillvalue="")), original


def _listed(cells: list[str]) -> str:
    return ", ".join(map(shown, cells[:30]))
