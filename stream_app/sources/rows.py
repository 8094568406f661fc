"""Any supported file as a stream of records, each with its position."""

import codecs
import io
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import PurePath
from typing import Any, NamedTuple

from stream_app.config.inputs import InputSettings
from stream_app.errors import StancewatchError
from stream_app.parse.columns import column_key, fields_of
from stream_app.parse.dispatch import UNDECODED, reject, unreadable
from stream_app.parse.fields import BadRecord, shown
from stream_app.parse.json_text import load_json
from stream_app.records import Rejected
from stream_app.sources.delimited import delimited_rows
from stream_app.sources.json_records import json_records
from stream_app.sources.lines import PIECE_CHARS, numbered_pieces, whole_lines
from stream_app.sources.opening import Progress, display_name, open_bytes
from stream_app.sources.tables import TableRow

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx, xls
_JSON_SUFFIXES = frozenset((".json", ".jsonl", ".ndjson"))
_TABLE_SUFFIXES = frozenset((".csv", ".tsv"))


class Row(NamedTuple):
    position: str
    values: Any  # a dict, unless a JSON record is something else
    original: str
    from_table: bool = False


def read_rows(name: str, settings: InputSettings) -> Iterator[Row | Rejected]:
    """Flat records as dicts, for input other than posts.

    Keys are in lower case, without spaces or underscores. The fields of a post are also under their own names
    (`text`, `target`, `created_at`), whichever column holds them.
    """
    for row in read_records(name, settings):
        if isinstance(row, Rejected):
            yield row
        elif isinstance(row.values, dict):
            values = {column_key(key): value for key, value in row.values.items()}
            yield row._replace(values=values | fields_of(row.values, settings.columns))
        else:
            yield reject(row.position, f"a record should be an object, not {shown(row.values)}", row.original)


def read_records(
    name: str, settings: InputSettings, *, follow: bool = False, progress: Progress | None = None
) -> Iterator[Row | Rejected]:
    """Records as they are in the file. Its content says what it is; its name only tells CSV from JSON."""
    where = display_name(name)
    wrong_encoding = f"not {settings.encoding} text: name the encoding with --encoding, such as gb18030 or utf-16"
    with open_bytes(name, follow=follow, progress=progress) as stream:
        if stream.peek().startswith(_WORKBOOK_MARKS):
            from stream_app.sources.workbook import workbook_rows

            yield from _checked(workbook_rows(stream, where, settings.columns), where, wrong_encoding)
            return
        try:
            if _is_misread(stream.peek(), settings.encoding):
                raise UnicodeError
            text = io.TextIOWrapper(stream, settings.encoding, errors="surrogateescape", newline="")
            pieces = numbered_pieces(iter(partial(text.readline, PIECE_CHARS), ""))
            unmarked = ((number, piece.removeprefix("\ufeff")) for number, piece in pieces)
            first = next(((number, piece) for number, piece in unmarked if piece.strip()), None)
            if first is None:
                return
            pieces = chain([first], pieces)
            if _is_json(name, first[1]):
                yield from _decoded(json_records(pieces), where, wrong_encoding)
            else:
                yield from _checked(delimited_rows(whole_lines(pieces), where, settings.columns), where, wrong_encoding)
        except UnicodeError:
            raise StancewatchError(f"{where} is {wrong_encoding}") from None


def _is_misread(opening: bytes, encoding: str) -> bool:
    """Whether the file as a whole is in another encoding. A few damaged lines are only rejected."""
    text = codecs.getincrementaldecoder(encoding)("surrogateescape").decode(opening)
    lines = text.splitlines()
    damaged = sum(UNDECODED.search(line) is not None for line in lines)
    sound = sum(not line.isascii() for line in lines) - damaged
    is_wide = text[:200].count("\0") > len(text[:200]) // 5  # UTF-16 or UTF-32
    return is_wide or (damaged > max(1, sound) and damaged * 4 > len(lines))


def _is_json(name: str, first_line: str) -> bool:
    suffix = PurePath(name.lower().removesuffix(".gz")).suffix
    starts = ('{"', '[{"') if suffix in _TABLE_SUFFIXES else ("{", "[")
    return suffix in _JSON_SUFFIXES or first_line.lstrip().startswith(starts)


def _decoded(records: Iterable[tuple[str, str]], where: str, wrong_encoding: str) -> Iterator[Row | Rejected]:
    for place, text in records:
        position = f"{where}:{place}"
        try:
            yield unreadable(text, position, wrong_encoding) or Row(position, load_json(text), text)
        except BadRecord as error:
            yield reject(position, str(error), text)


def _checked(rows: Iterable[TableRow], where: str, wrong_encoding: str) -> Iterator[Row | Rejected]:
    for line, values, original in rows:
        position = f"{where}:{line}"
        if rejected := unreadable(original, position, wrong_encoding):
            yield rejected
        elif isinstance(values, BadRecord):
            yield reject(position, str(values), original)
        else:
            yield Row(position, values, original, from_table=True)
