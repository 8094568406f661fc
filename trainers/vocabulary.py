"""Cut a multilingual vocabulary down to what English, Chinese and emoji need."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import rjieba
from tokenizers import Tokenizer

from stream_app.pieces import Reader
from stream_app.scripts import HAN, simplify
from trainers.examples import Example

SIZE = 46_000
_EMOJI = (range(0x2600, 0x27C0), range(0x1F300, 0x1F650), range(0x1F680, 0x1F6C6), range(0x1F90C, 0x1FA00))
_NAME = re.compile("▁[A-Z][a-z]+")


def prune(reader: Reader, examples: Sequence[Example]) -> tuple[Tokenizer, list[list[int]]]:
    """A smaller Unigram tokenizer, and for each of its pieces the old ids whose mean is its embedding."""
    spec = json.loads(reader.tokenizer.to_str())
    vocabulary = spec["model"]["vocab"]
    uses, blocked = _survey(reader, examples)
    markers = [token for token in spec["added_tokens"] if token["id"] <= spec["model"]["unk_id"]]

    def worth(old: int) -> float:
        piece, log_probability = vocabulary[old]
        bare = piece.lstrip("▁")
        if old < len(markers):
            return float("inf")
        if old in blocked or simplify(bare) != bare or (HAN.search(bare) and len(rjieba.cut(bare)) > 1):
            return -1  # it would hide a boundary between words
        if len(piece) == 1 and (piece < "\u0250" or HAN.match(piece) or unicodedata.category(piece)[0] in "PS"):
            return 1_000 + uses[old] if uses[old] or log_probability > -17 or not HAN.match(piece) else 0
        return uses[old] + (2 if _NAME.fullmatch(piece) else 0) + 1 / (1 - log_probability)

    kept = sorted(sorted(range(len(vocabulary)), key=worth, reverse=True)[:SIZE])
    pieces, sources = [vocabulary[old] for old in kept], [[old] for old in kept]
    known = {piece for piece, _ in pieces}
    for emoji in (chr(code) for block in _EMOJI for code in block):
        if emoji not in known and (name := unicodedata.name(emoji, "")):  # a new emoji starts as its name
            pieces.append([emoji, -14.0])
            sources.append(reader.read(name.lower()).ids)
    spec["model"]["vocab"], spec["added_tokens"] = pieces, markers
    return Tokenizer.from_str(json.dumps(spec)), sources


def _survey(reader: Reader, examples: Sequence[Example]) -> tuple[Counter[int], set[int]]:
    """How often each piece is used, and the Chinese pieces that often straddle the edge of an aspect."""
    uses, in_reviews, straddles = Counter[int](), Counter[int](), Counter[int]()
    for example in examples:
        pieces = reader.read(example.text)
        uses.update(pieces.ids)
        if example.lang != "zh" or not example.aspects:
            continue
        in_reviews.update(pieces.ids)
        for aspect in example.aspects:
            positions = pieces.within(aspect.start, aspect.end)
            for position in range(positions.start, positions.stop):
                start, end = pieces.span(position, position)
                straddles[pieces.ids[position - 1]] += start < aspect.start or end > aspect.end
    return uses, {piece for piece, count in straddles.items() if count >= max(2, 0.2 * in_reviews[piece])}
