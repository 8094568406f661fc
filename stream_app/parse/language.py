"""A post's language: the declared one, else a guess.

A post in another language than English or Chinese is not scored, so the guess names one only on clear evidence.
"""

import re
import string
import unicodedata
from collections import Counter
from functools import lru_cache
from typing import Any

from stream_app.parse.function_words import ENGLISH, FOREIGN, NAME_PARTICLES
from stream_app.parse.markup import URL
from stream_app.scripts import HAN

UNKNOWN = "und"

_OTHER_SPELLINGS = {
    "en": "eng english 英文 英语",
    "zh": "zho chi cmn yue cn chinese mandarin 中文 汉语",
    "ar": "ara arabic",
    "de": "deu ger german",
    "es": "spa spanish",
    "fr": "fra fre french",
    "he": "iw heb hebrew",
    "hi": "hin hindi",
    "id": "in ind indonesian",
    "it": "ita italian",
    "ja": "jp jpn japanese",
    "ko": "kor korean",
    "ku": "ckb",
    "nl": "nld dut dutch",
    "pt": "por portuguese",
    "ru": "rus russian",
    "tl": "fil tgl",
    "tr": "tur turkish",
    UNKNOWN: "zxx art qam qct qht qme qst",  # X's codes for a post of links, tags or emoji alone
}
_CODES = {spelling: code for code, spellings in _OTHER_SPELLINGS.items() for spelling in spellings.split()}
_PLACEHOLDERS = ("na", "un", "xx")
_SCRIPTS = {
    "ARABIC": "ar", "ARMENIAN": "hy", "BENGALI": "bn", "CYRILLIC": "ru", "DEVANAGARI": "hi", "ETHIOPIC": "am",
    "GEORGIAN": "ka", "GREEK": "el", "GUJARATI": "gu", "GURMUKHI": "pa", "HANGUL": "ko", "HEBREW": "he",
    "KANNADA": "kn", "KHMER": "km", "LAO": "lo", "MALAYALAM": "ml",
    "MYANMAR": "my", "SINHALA": "si", "TAMIL": "ta", "TELUGU": "te", "THAI": "th",
}  # fmt: skip
_SAME_SCRIPT = {"ru": (("uk", "іїєґ"),), "ar": (("ur", "ےٹڈں"), ("fa", "پچژگی"))}
_LETTERS_PER_SIGN = {"zh": 4, "ja": 3, "ko": 2}  # a sign of these scripts says as much as several letters

_TAGS = re.compile(r"[@#][A-Za-z0-9_]+|(?<!\S)#\w++(?![^\s…])")  # Weibo's #话题# is part of the sentence
_LATIN_WORD = re.compile(r"[a-zß-öø-ɏḀ-ỿ]+")
_OTHER_SCRIPT_RUN = re.compile(r"[\u0370-\u1dff\uac00-\ud7a3]{2,}")  # one sign alone is part of a face: (ಠ_ಠ)
_KANA = re.compile(r"[\u3041-\u3096\u30a1-\u30fa]")
_ASCII_WORDS = str.maketrans(string.punctuation + string.digits, " " * len(string.punctuation + string.digits))
_FOREIGN_WORDS = frozenset().union(*FOREIGN.values())


def language_of(text: str, declared: Any = None) -> str:
    """`declared` is a code, a list of codes or anything else."""
    if isinstance(declared, list):
        codes = [code for code in map(normalise_code, declared) if code]
        guess = guess_language(text)
        return guess if guess in codes or not codes else codes[0]
    return normalise_code(declared) or guess_language(text)


def normalise_code(declared: Any) -> str | None:
    """ISO 639-1, "und" for no linguistic content, or None for a value that says nothing."""
    if not isinstance(declared, str):
        return None
    code = declared.strip().lower().replace("_", "-").partition("-")[0]
    is_code = len(code) == 2 and code.isascii() and code.isalpha() and code not in _PLACEHOLDERS
    return _CODES.get(code, code if is_code else None)


def guess_language(text: str) -> str:
    text = text[:500]
    if "/" in text:
        text = URL.sub(" ", text)
    text = _TAGS.sub(" ", text).lower()
    if text.isascii():
        return _by_words(text.translate(_ASCII_WORDS).split())
    words = _LATIN_WORD.findall(text)
    return _by_script(text, latin_letters=sum(map(len, words))) or _by_words(words)


def _by_script(text: str, latin_letters: int) -> str | None:
    han, kana = len(HAN.findall(text)), _KANA.findall(text)
    weights = {"zh": han * _LETTERS_PER_SIGN["zh"]}
    if len(set(kana)) >= (2 if han else 3) and len(kana) * 3 >= han:  # Chinese borrows の, and faces ツ
        weights = {"ja": (han + len(kana)) * _LETTERS_PER_SIGN["ja"]}
    signs = Counter("".join(_OTHER_SCRIPT_RUN.findall(text)))
    if len(signs) >= 3:
        for sign, count in signs.items():
            if code := _script_language(sign):
                weights[code] = weights.get(code, 0) + count * _LETTERS_PER_SIGN.get(code, 1)
    code = max(weights, key=weights.__getitem__)
    if weights[code] < max(latin_letters, 1):
        return None
    return next((other for other, own in _SAME_SCRIPT.get(code, ()) if not signs.keys().isdisjoint(own)), code)


@lru_cache(maxsize=4096)
def _script_language(sign: str) -> str | None:
    return _SCRIPTS.get(unicodedata.name(sign, "").partition(" ")[0])


def _by_words(words: list[str]) -> str:
    foreign = _FOREIGN_WORDS.intersection(words)
    if foreign <= NAME_PARTICLES:
        return "en" if words else UNKNOWN
    english = len(ENGLISH.intersection(words))
    code = max(FOREIGN, key=lambda code: len(FOREIGN[code] & foreign))
    evidence = len(FOREIGN[code] & foreign)
    if evidence >= 2 + 2 * english:
        return code
    return "en" if english >= evidence else UNKNOWN
