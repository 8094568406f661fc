"""The form in which terms and texts are compared: no case, width, accents, Traditional script or separators."""

import unicodedata
from itertools import chain, compress, count, repeat

from stream_app.scripts import simplify

_SEPARATORS = frozenset("-_'’‘`·・•‐‑–－＿＇")
_TABLE_SIZE = 50_000


def is_separator(char: str) -> bool:
    return char.isspace() or char in _SEPARATORS


def _is_invisible(char: str) -> bool:
    return "\u0300" <= char <= "\u036f" or "\ufe00" <= char <= "\ufe0f" or unicodedata.category(char) == "Cf"


def _fold_char(char: str) -> str:
    if is_separator(char) or _is_invisible(char):
        return ""
    if "\ud800" <= char <= "\udfff":
        return "\ufffd"
    if not (char.isalpha() or char.isdecimal() or unicodedata.east_asian_width(char) == "F"):
        return char  # unfolded, so that Apple™ does not become the word "appletm"
    parts = unicodedata.normalize("NFKD", char).casefold()
    return simplify(unicodedata.normalize("NFC", "".join(part for part in parts if not _is_invisible(part))))


class _Folded(dict[int, str | None]):
    def __missing__(self, code: int) -> str | None:
        folded = _fold_char(chr(code)) or None  # None, not "", keeps str.translate on its fast path
        if len(self) < _TABLE_SIZE:
            self[code] = folded
        return folded


class _Lengths(dict[int, int]):
    def __missing__(self, code: int) -> int:
        length = len(_FOLDED[code] or "")
        if len(self) < _TABLE_SIZE:
            self[code] = length
        return length


_FOLDED, _LENGTHS = _Folded(), _Lengths()


def fold(text: str) -> str:
    return text.translate(_FOLDED)


def offsets(text: str) -> list[int]:
    """For each character of `fold(text)`, its offset in `text`."""
    lengths = text.translate(_LENGTHS).encode()
    if lengths.strip(b"\0\1"):  # some character folds to several, as ß does
        return list(chain.from_iterable(map(repeat, count(), lengths)))
    return list(compress(count(), lengths))
