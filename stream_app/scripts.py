"""Chinese scripts: Traditional and Simplified text must match and score alike."""

import re
from functools import cache

import opencc

HAN = re.compile(r"[\u3400-\u9fff\uf900-\ufaff]")


@cache
def _converter() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


class _Simplified(dict[int, str]):
    def __missing__(self, code: int) -> str:
        char = chr(code)
        if not HAN.match(char):
            raise LookupError  # str.translate then keeps the character, and the table stays bounded
        self[code] = _converter().convert(char)[:1] or char
        return self[code]


_SIMPLIFIED = _Simplified((code, chr(code)) for code in range(128))


def simplify(text: str) -> str:
    """Convert to Simplified one character at a time, so that offsets hold."""
    return text if text.isascii() else text.translate(_SIMPLIFIED)
