"""Find any number of terms in one scan of a text.

Terms and text are folded with their separators left out, so `US Airways` is found in `@USAirways`. Each hit is then
checked against the text as it was written.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from stream_app.config.query import Term
from stream_app.match.fold import fold, is_separator, offsets
from stream_app.match.words import REST_OF_WORD, TagSplitter, changes_kind, is_whole_tag, splits_word
from stream_app.parse.markup import URL

Hits = dict[Term, list[tuple[int, int]]]


class _Pattern(NamedTuple):
    term: Term
    is_tag: bool
    gaps: frozenset[int]  # where, in the folded term, the text may have a separator


class Scanner:
    def __init__(self, terms: Iterable[Term]) -> None:
        patterns = defaultdict(list)
        distinct = dict.fromkeys(terms)
        for term in distinct:
            if folded := fold(term.text):
                patterns[folded].append(_pattern(term, is_tag=folded[0] in "#@"))
        self._patterns = list(patterns.values())
        self._automaton = AhoCorasick(list(patterns), store_patterns=False)
        self._tags = TagSplitter(term.text for term in distinct)

    def scan(self, text: str) -> Hits:
        """The spans of each term found, in the order of their ends. Links are passed over."""
        found = self._automaton.find_matches_as_indexes(fold(text), overlapping=True)
        hits: Hits = {}
        if not found:
            return hits
        places = offsets(text)
        links = [edge for link in URL.finditer(text) for edge in link.span()] if "/" in text or "ww." in text else []
        for index, first, last in found:
            start, end = places[first], places[last - 1] + 1
            for term, is_tag, gaps in self._patterns[index]:
                if not self._stands_alone(text, start, end, is_tag, term.prefix):
                    continue
                if bisect_right(links, start) % 2 and not URL.match(term.text):
                    continue
                if is_tag or end - start != last - first:
                    written = _gaps(text, places[first:last])
                    if written != gaps if is_tag else not written <= gaps:
                        continue
                hits.setdefault(term, []).append((start, _end_of_word(text, end) if term.prefix else end))
        return hits

    def _stands_alone(self, text: str, start: int, end: int, is_tag: bool, prefix: bool) -> bool:
        if is_tag:
            return is_whole_tag(text, start, end, prefix=prefix)
        if splits_word(text, start) and not self._tags.parts_at(text, start, -1):
            return False
        if prefix or not splits_word(text, end):
            return True
        is_numbered = text[end].isdecimal() and changes_kind(text, end)  # iPhone15
        return is_numbered or self._tags.parts_at(text, end, +1)


def _pattern(term: Term, *, is_tag: bool) -> _Pattern:
    text, places = term.text, offsets(term.text)
    gaps = _gaps(text, places)
    if not is_tag:  # people write both COVID19 and COVID 19, 华为Mate and 华为 Mate
        kinds = [(text[place].isdecimal(), text[place].isascii()) for place in places]
        gaps |= {index for index, (before, after) in enumerate(pairwise(kinds), 1) if before != after}
    return _Pattern(term, is_tag, gaps)


def _gaps(text: str, places: list[int]) -> frozenset[int]:
    steps = enumerate(pairwise(places), 1)
    return frozenset(n for n, (left, right) in steps if right - left > 1 and any(map(is_separator, text[left:right])))


def _end_of_word(text: str, at: int) -> int:
    rest = REST_OF_WORD.match(text, at) if splits_word(text, at) else None
    return rest.end() if rest else at
