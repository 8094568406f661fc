"""Text as the model reads it, in training and in serving: normalised word pieces that remember their offsets."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter

from tokenizers import Tokenizer

from stream_app.scripts import HAN, simplify

PASSAGE_PIECES = 254  # with its two markers, a passage fills 256 positions
TARGET_PIECES = 22

_NOISE = re.compile(
    r"(?P<url>https?://[!-~]+)"
    r"|(?P<entity>&(?:amp|lt|gt|quot|#39);)"
    r"|(?P<tag>[#@][A-Za-z0-9_]+)"
    r"|(?P<shout>[A-Z]{4,})"
    r"|(?P<run>([^\d\s])\6{3,})"
    r"|[\u200b-\u200d\ufe0f\ufeff\ud800-\udfff]"
    r"|<(?=/?s>|pad>|unk>)"  # a Unigram model would read these as its own markers
)
_TAG_WORD = re.compile(r"[#@]?(?:[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|_+)")
_NAME_WORD = re.compile(r"[^\W\d_]{3,}")
_FUNCTION_WORDS = frozenset(("and", "are", "for", "from", "its", "not", "that", "the", "their", "this", "with"))
_SENTENCE_ENDS = frozenset(".!?。！？…")


def _calm(word: str) -> str:
    """SHOUTED words fall apart into letters in a cased vocabulary."""
    letters = word.lstrip("#@")
    return word.title() if len(letters) > 3 and letters.isupper() else word


def _rewrite(noise: re.Match[str]) -> Iterator[tuple[str, int]]:
    """What stands in for `noise`, in parts, each with the offset it comes from."""
    found, start = noise[0], noise.start()
    if noise.lastgroup == "tag":
        for word in _TAG_WORD.finditer(found):
            if word.start():
                yield " ", start + word.start()
            yield _calm(word[0]), start + word.start()
    elif noise.lastgroup == "url":
        yield "http", start
    elif noise.lastgroup == "entity":
        yield html.unescape(found), start
    elif noise.lastgroup == "shout":
        yield _calm(found), start
    elif noise.lastgroup == "run":
        yield found[:3], start


def normalise(text: str) -> tuple[str, Sequence[int]]:
    """The text for the tokenizer, and for each of its offsets (the end too) the offset in the original."""
    text = simplify(text)
    parts: list[str] = []
    origin: list[int] = []
    done = 0
    for noise in _NOISE.finditer(text):
        for part, start in ((text[done : noise.start()], done), *_rewrite(noise)):
            parts.append(part)
            origin += range(start, start + len(part))
        done = noise.end()
    if not parts:
        return text, range(len(text) + 1)
    origin += range(done, len(text) + 1)
    return "".join(parts) + text[done:], origin


@dataclass(slots=True)
class Pieces:
    """A run of word pieces. Positions count from 1: the model's position 0 holds the start marker."""

    ids: list[int]
    view: str  # the normalised text
    offsets: list[tuple[int, int]]  # into `view`
    origin: Sequence[int]

    def span(self, first: int, last: int) -> tuple[int, int]:
        """Offsets in the original text of the pieces at positions `first` to `last`."""
        start, end = self.offsets[first - 1][0], self.offsets[last - 1][1]
        while start < end and self.view[start].isspace():
            start += 1
        return self.origin[start], self.origin[end]

    def within(self, start: int, end: int) -> slice:
        """Positions of the pieces that overlap a span of the original text."""
        return self._overlapping(bisect_right(self.origin, start) - 1, bisect_left(self.origin, end))

    def mentions(self, name: str, spans: Sequence[tuple[int, int]] = ()) -> list[slice]:
        """Positions that name a target: the given spans, else its whole name, else any word of it."""
        if spans:
            found = [self.within(*span) for span in spans]
        else:
            region = (self.offsets[0][0], self.offsets[-1][1]) if self.ids else (0, 0)
            whole, words = _name_patterns(name)
            hits = list(whole.finditer(self.view, *region)) or words.finditer(self.view, *region)
            found = [self._overlapping(*hit.span()) for hit in hits]
        return [positions for positions in found if positions.start < positions.stop]

    def passages(self, limit: int = PASSAGE_PIECES) -> list["Pieces"]:
        """Cut a long text into runs that fit the encoder, at a sentence end where there is one."""
        passages, start = [], 0
        while len(self.ids) - start > limit:
            cuts = range(start + limit, start + limit // 2, -1)
            end = next((cut for cut in cuts if self.view[self.offsets[cut - 1][1] - 1] in _SENTENCE_ENDS), cuts[0])
            passages.append(Pieces(self.ids[start:end], self.view, self.offsets[start:end], self.origin))
            start = end
        return [*passages, Pieces(self.ids[start:], self.view, self.offsets[start:], self.origin)] if start else [self]

    def _overlapping(self, start: int, end: int) -> slice:
        first = bisect_right(self.offsets, start, key=itemgetter(1))
        return slice(first + 1, bisect_left(self.offsets, end, key=itemgetter(0)) + 1)


@lru_cache(maxsize=16_384)
def _name_patterns(name: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    name = normalise(name)[0]
    words = [word for word in _NAME_WORD.findall(HAN.sub(" ", name)) if word.lower() not in _FUNCTION_WORDS]
    words += [name[i : i + 2] for i in range(len(name) - 1) if HAN.match(name[i]) and HAN.match(name[i + 1])]
    whole = r"\s?".join(map(re.escape, name.split()))
    return _any_of([whole] if whole else []), _any_of([re.escape(word) for word in words])


def _any_of(patterns: list[str]) -> re.Pattern[str]:
    latin = [rf"(?<![a-z]){pattern}s?(?![a-z])" if pattern.isascii() else pattern for pattern in patterns]
    return re.compile("|".join(latin) or "(?!)", re.IGNORECASE)


def phrases_of(name: str, known: Mapping[str, Sequence[str]], count: int) -> list[str]:
    """The `count` phrases that stand for a target: its name, its topic phrases, and the name again to fill up."""
    return [name, *known.get(name, ()), *[name] * count][:count]


class Reader:
    """Turns texts into pieces with a Hugging Face tokenizer."""

    def __init__(self, tokenizer: Tokenizer, padding_id: int) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # "<s>" in a post is text
        self.tokenizer = tokenizer
        self.padding_id = padding_id
        self._start_id, self._end_id = tokenizer.encode("").ids

    def read(self, text: str) -> Pieces:
        view, origin = normalise(text)
        encoding = self.tokenizer.encode(view, add_special_tokens=False)
        return Pieces(encoding.ids, view, encoding.offsets, origin)

    def row(self, ids: list[int], length: int) -> list[int]:
        """The encoder's input for these pieces: between markers, padded to `length`."""
        return [self._start_id, *ids, self._end_id] + [self.padding_id] * (length - len(ids) - 2)
