"""Words with POS tags and heads, and aspect spans, read off the tagger's scores for pieces."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from stream_app.pieces import Pieces

POS_TAGS = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)
_TAKEN_ALONG = "的,.;:!?，。、；：！？"  # by the tagger, at the end of an aspect


@dataclass(slots=True)
class Word:
    start: int
    end: int
    pos: str
    head: int  # 1-based, 0 for a root


def read_words(text: str, pieces: Pieces, word_starts: np.ndarray, pos: np.ndarray, arcs: np.ndarray) -> list[Word]:
    """Group pieces into words; a word takes the tag and the head of its first piece."""
    firsts: list[int] = []
    words: list[Word] = []
    starts, tags = (word_starts > 0).tolist(), pos.argmax(-1).tolist()
    for position in range(1, len(pieces.ids) + 1):
        start, end = pieces.span(position, position)
        if start == end:
            continue
        if words and start <= words[-1].end and not (starts[position] and start == words[-1].end):
            words[-1].end = max(end, words[-1].end)
        else:
            firsts.append(position)
            words.append(Word(start, end, POS_TAGS[tags[position]], 0))
    for before, word in pairwise(words):
        if text[word.start - 1 : word.end].lower() in ("n't", "n’t") and before.end - before.start > 1:
            before.end = word.start = word.start - 1  # the pieces are don|'t, the words do|n't
    for word, head in zip(words, _heads(arcs[firsts][:, [0, *firsts]]), strict=True):
        word.head = head
    return words


def _heads(scores: np.ndarray) -> list[int]:
    """The best head of each word such that there is no cycle. A post may have several roots."""
    count = len(scores)
    scores = np.vstack([np.zeros(count + 1), scores])
    np.fill_diagonal(scores, -np.inf)
    heads = [0, *scores[1:].argmax(1).tolist()]
    rooted = {0}
    for first in range(1, count + 1):
        while first not in rooted:
            path = [first]
            while heads[path[-1]] not in rooted and heads[path[-1]] not in path:
                path.append(heads[path[-1]])
            if heads[path[-1]] in rooted:
                rooted.update(path)
                continue
            cycle = path[path.index(heads[path[-1]]) :]
            outside = sorted(rooted.union(range(first + 1, count + 1)).difference(path))
            regret = scores[cycle, [heads[word] for word in cycle]][:, None] - scores[cycle][:, outside]
            row, column = divmod(int(regret.argmin()), len(outside))
            scores[cycle[row], heads[cycle[row]]] = -np.inf  # never chosen again, so the loop ends
            heads[cycle[row]] = outside[column]
    return heads[1:]


def whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    """Widen a span so that it cuts no Latin word."""
    while 0 < start < end and _is_latin(text[start - 1]) and _is_latin(text[start]):
        start -= 1
    while start < end < len(text) and _is_latin(text[end - 1]) and _is_latin(text[end]):
        end += 1
    return start, end


def _is_latin(char: str) -> bool:
    return char < "\u0250" and char.isalpha()


def read_aspects(text: str, pieces: Pieces, numbers: list[int]) -> dict[int, tuple[int, int]]:
    """Spans by aspect number, from each position's number (0 outside any aspect)."""
    spans: dict[int, tuple[int, int]] = {}
    done = 0
    for number in range(1, max(numbers) + 1):
        first = numbers.index(number)
        start, end = whole_words(text, *pieces.span(first, first + numbers.count(number) - 1))
        end = start + len(text[start:end].rstrip(_TAKEN_ALONG))
        if start >= done and any(map(str.isalnum, text[start:end])):
            spans[number], done = (start, end), end
    return spans
