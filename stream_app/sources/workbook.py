"""Excel workbooks: the first sheet that has a text column."""

import io
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from stream_app.config.inputs import Columns
from stream_app.errors import StancewatchError
from stream_app.parse.fields import number_text
from stream_app.sources.tables import MAX_TITLE_ROWS, TableRow, is_header, no_header, under_header

MAX_WORKBOOK_BYTES = 500_000_000  # unzipped: a sheet cannot be streamed


def workbook_rows(stream: io.BufferedReader, name: str, chosen: Columns) -> Iterator[TableRow]:
    above: list[list[str]] = []
    try:
        workbook = CalamineWorkbook.from_filelike(_within_limit(stream, name))
        for sheet_name in workbook.sheet_names:
            rows, first = _rows(workbook.get_sheet_by_name(sheet_name, load_merged_cells=False)), len(above)
            for _, cells, _ in islice((row for row in rows if any(row[1])), MAX_TITLE_ROWS + 1):
                if is_header(cells, above[first:], chosen):
                    return under_header(cells, rows, name, chosen)
                above.append(cells)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise StancewatchError(f"{name} is not a readable workbook ({error}); unzip other archives first") from None
    if above:
        raise no_header(name, above, chosen)
    return iter(())


def _within_limit(stream: io.BufferedReader, name: str) -> io.BytesIO:
    data = io.BytesIO(content := stream.read(MAX_WORKBOOK_BYTES + 1))
    size = len(content)
    if size <= MAX_WORKBOOK_BYTES and content.startswith(b"PK"):
        size = sum(member.file_size for member in zipfile.ZipFile(data).infolist())
    if size > MAX_WORKBOOK_BYTES:
        raise StancewatchError(f"{name} is over the limit of {MAX_WORKBOOK_BYTES:,} bytes unzipped: save it as CSV")
    data.seek(0)
    return data


def _rows(sheet: Any) -> Iterator[tuple[int, list[str], str]]:
    for number, values in enumerate(sheet.iter_rows() if sheet.height else (), 1):
        cells = [number_text(value) if isinstance(value, float) else str(value) for value in values]
        yield number, cells, "\t".join(cells)
