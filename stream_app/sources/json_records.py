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
    return _places(_Splitter().split(chain(head, pieces)))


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


class _Splitter:
    """Finds each top-level value, or each element of a top-level array, by its brackets."""

    def __init__(self) -> None:
        self._record = Buffer()
        self._first_line = 0  # of the record being collected; 0 between records
        self._brackets: list[str] = []  # those open in it
        self._in_array = False
        self._previous = ""
        self._open_string = ""  # how to go on with a string that the last piece cut

    def split(self, pieces: Pieces) -> Pieces:
        """The first line and the text of each record."""
        for number, piece in pieces:
            yield from self._feed(number, piece)
            if len(self._brackets) > MAX_NESTING and piece.endswith(LINE_ENDS):
                yield self._finish("")
        if self._first_line:
            yield self._finish("")

    def _feed(self, number: int, piece: str) -> Pieces:
        text, start = self._open_string + piece, len(self._open_string)
        self._open_string = ""
        for token in _TOKEN.finditer(text):
            mark = token[0]
            if self._first_line and self._ended_before(mark):
                yield self._finish(text[start : token.start()])
            if not self._first_line:
                if mark in (",", "]") or (mark == "[" and not self._in_array):
                    self._in_array = mark == "[" or (self._in_array and mark == ",")
                    continue
                self._first_line, start = number, token.start()
            if mark in ("[", "{") and len(self._brackets) <= MAX_NESTING:
                self._brackets.append(mark)
            elif mark in ("]", "}") and self._brackets:
                self._brackets.pop()
                if not self._brackets:
                    yield self._finish(text[start : token.end()])
            if token["cut"] is not None:
                self._open_string = '"' + token["cut"]
            self._previous = mark
        if self._first_line:
            self._record.add(text[start:])

    def _ended_before(self, mark: str) -> bool:
        if not self._brackets:
            return mark in (",", "]", "{")
        # In an object only a colon may come before a brace: otherwise the record broke off, and this is the next.
        return mark == "{" and self._brackets[-1] == "{" and self._previous != ":"

    def _finish(self, rest: str) -> tuple[int, str]:
        self._record.add(rest)
        first_line, self._first_line, self._brackets = self._first_line, 0, []
        return first_line, self._record.take().rstrip(", \t\r\n")


def _places(records: Pieces) -> Iterator[tuple[str, str]]:
    line = count = 0
    for number, text in records:
        line, count = number, count + 1 if number == line else 1
        yield f"{line}#{count}" if count > 1 else str(line), text
