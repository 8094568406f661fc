"""CSV and TSV. The separator is the one that splits the header."""

import csv
from collections import deque
from collections.abc import Iterator
from itertools import islice

from stream_app.config.inputs import Columns
from stream_app.parse.fields import BadRecord
from stream_app.parse.limits import MAX_RECORD_CHARS
from stream_app.sources.tables import MAX_TITLE_ROWS, Cells, TableRow, is_header, no_header, under_header

MAX_ROW_LINES = 2_000
MAX_HEADER_CHARS = 50_000

_DELIMITERS = ",\t;|"
_STRAY_QUOTE = BadRecord('a quote is not closed, or is not doubled ("") inside quoted text')

Lines = Iterator[tuple[int, str]]


def delimited_rows(lines: Lines, name: str, chosen: Columns) -> Iterator[TableRow]:
    csv.field_size_limit(MAX_RECORD_CHARS)
    filled = (line[:MAX_HEADER_CHARS] for _, line in lines if line.strip(_DELIMITERS + ' "\r\n'))
    above: list[list[str]] = []
    for line in islice(filled, MAX_TITLE_ROWS + 1):
        splits = {each: next(csv.reader([line], delimiter=each, skipinitialspace=True)) for each in _DELIMITERS}
        delimiter = max(splits, key=lambda each: len(splits[each]))
        header = splits[delimiter]
        if is_header(header, above, chosen):
            padded = len(header) > 1 and line.count(delimiter + " ") >= len(header) - 1
            return under_header(header, _rows(_Feed(lines), delimiter, len(header), padded), name, chosen)
        above.append(header)
    if above:
        raise no_header(name, above, chosen)
    return iter(())


class _Feed:
    """Lines for `csv.reader`, which can be given back when a stray quote has swallowed the rows after it."""

    def __init__(self, lines: Lines) -> None:
        self._lines = lines
        self._given_back: deque[tuple[int, str]] = deque()
        self._chars = 0
        self.taken: list[tuple[int, str]] = []

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        if len(self.taken) >= MAX_ROW_LINES or self._chars > MAX_RECORD_CHARS:
            raise csv.Error
        self.taken.append(self._given_back.popleft() if self._given_back else next(self._lines))
        self._chars += len(self.taken[-1][1])
        return self.taken[-1][1]

    def start_row(self) -> None:
        self.taken, self._chars = [], 0

    def give_back(self, lines: list[tuple[int, str]]) -> None:
        self._given_back.extendleft(reversed(lines))


def _rows(feed: _Feed, delimiter: str, width: int, padded: bool) -> Iterator[Cells]:
    reader = csv.reader(feed, delimiter=delimiter, skipinitialspace=padded, strict=True)
    while True:
        feed.start_row()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        (number, line), *later = feed.taken
        # Many TSV files quote nothing, and a file of one column has nothing to separate.
        is_whole_row = width == 1 or (delimiter == "\t" and line.count("\t") == width - 1)
        swallowed_a_row = width > 1 and later and later[0][1].count("\t") == width - 1
        if cells is not None and not (is_whole_row and (swallowed_a_row or len(cells) != width)):
            yield number, cells, "".join(text for _, text in feed.taken)
        else:
            feed.give_back(later)
            yield number, line.rstrip("\r\n").split(delimiter, width - 1) if is_whole_row else _STRAY_QUOTE, line
