"""Text as lines, without ever holding more of an overlong one than the limit."""

from collections.abc import Iterable, Iterator

from stream_app.parse.limits import MAX_RECORD_CHARS

PIECE_CHARS = 1 << 16
LINE_ENDS = ("\n", "\r")


class Buffer:
    """Collects a record from pieces, up to just past the limit."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._length = 0

    def add(self, piece: str) -> None:
        if self._length <= MAX_RECORD_CHARS:
            self._pieces.append(piece)
            self._length += len(piece)

    def take(self) -> str:
        text = "".join(self._pieces)
        self._pieces, self._length = [], 0
        return text


def numbered_pieces(pieces: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each piece of a line, with the line's number."""
    number, previous = 0, "\n"
    for piece in pieces:
        number += previous.endswith(LINE_ENDS) and not (piece == "\n" and previous.endswith("\r"))
        previous = piece
        yield number, piece


def whole_lines(pieces: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    buffer, unfinished = Buffer(), 0
    for number, piece in pieces:
        if not unfinished and piece.endswith(LINE_ENDS):
            yield number, piece
            continue
        buffer.add(piece)
        unfinished = 0 if piece.endswith(LINE_ENDS) else number
        if not unfinished:
            yield number, buffer.take()
    if unfinished:
        yield unfinished, buffer.take()
