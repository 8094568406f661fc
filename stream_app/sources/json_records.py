"""Cutting JSON Lines, a JSON array or indented JSON documents into records, without loading the file."""

import re
from collections.abc import Iterator
from itertools import chain

from stream_app.parse.fields import BadRecord
from stream_app.parse.json_text import load_json
from stream_app.parse.limits import MAX_NESTING
from stream_app.sources.lines import LINE_ENDS, Buffer, whole_lines

Pieces = Iterator[tuple[int, str]]

_TOKEN = re.compile(r'"(?:[^"\\\r\n]++|\\[^\r\n])*+(?:"|(?P<cut>\\?)\Z)?|[\[\]{},:]|[^\s"\[\]{},:]+')


def json_records(pieces: Pieces) -> Iterator[tuple[str, str]]:
    """The place (a line number, with `#n` for the later records of a line) and the text of each record."""
    head, by_line = _layout(pieces)
    if by_line:
        lines = whole_lines(chain(head, pieces))
        # `cat` leaves each file's byte-order mark in the middle of the stream.
        return ((str(n), line.removeprefix("\ufeff")) for n, line in lines if line.strip(" \t\r\n\ufeff\x1a"))
    return _places(_documents(chain(head, pieces)))


def _layout(pieces: Pieces) -> tuple[list[tuple[int, str]], bool]:
    """Read no more than is needed to tell whether each line is a record: stdin may be slow to say more."""
    filled = (piece for piece in pieces if not piece[1].isspace())
    first = next(filled, None)
    if first is None:
        return [], True
    line = first[1].strip()
    if not first[1].endswith(LINE_ENDS):
        return [first], not line.startswith("[")
    if not line.startswith(("[", "{")) or (line.startswith("{") and _is_json(line)):
        return [first], True
    second = next(filled, None)
    if second is None:
        return [first], line.startswith("{")
    goes_on = line.endswith(("[", "{")) or second[1].lstrip()[0] in '",]}' or (line[0] == "[" and line.endswith(","))
    return [first, second], _is_json(line) or not goes_on


def _is_json(text: str) -> bool:
    try:
        load_json(text)
    except BadRecord:
        return False
    return True


def _documents(pieces: Pieces) -> Pieces:
    """Each top-level value, or each element of a top-level array, with its first line. Brackets say where it ends."""
    buffer, inside, first_line, previous, cut = Buffer(), list[str](), 0, "", ""
    for number, piece in pieces:
        text, start, cut = cut + piece, len(cut), ""
        for token in _TOKEN.finditer(text):
            mark = token[0]
            # In an object, only a colon may come before a brace: otherwise the record broke off, and a new one starts.
            broke_off = mark == "{" and (not inside or (inside[-1] == "{" and previous != ":"))
            if first_line and (broke_off or (not inside and mark in ",]")):
                buffer.add(text[start : token.start()])
                yield first_line, buffer.take().rstrip(", \t\r\n")
                inside, first_line = [], 0
            if not first_line and mark not in ",[]":
                first_line, start = number, token.start()
            if first_line and mark in "[{" and len(inside) <= MAX_NESTING:
                inside.append(mark)
            elif inside and mark in "]}":
                inside.pop()
                if not inside:
                    buffer.add(text[start : token.end()])
                    yield first_line, buffer.take()
                    first_line = 0
            if token["cut"] is not None:  # the piece ends inside a string
                cut = '"' + token["cut"]
            previous = mark
        if first_line:
            buffer.add(text[start:])
    if first_line:
        yield first_line, buffer.take()


def _places(records: Pieces) -> Iterator[tuple[str, str]]:
    line = count = 0
    for number, text in records:
        line, count = number, count + 1 if number == line else 1
        yield f"{line}#{count}" if count > 1 else str(line), text
