"""Whether a query holds for a post, and which of its terms made it so."""

from bisect import bisect_left, bisect_right
from functools import cached_property
from typing import NamedTuple

from stream_app.config.query import And, Filter, Near, Not, Or, Query, Term
from stream_app.match.scanner import Hits
from stream_app.match.words import WORD
from stream_app.parse.language import normalise_code
from stream_app.records import Post

_FAR = 1_000_000  # words between an author's own and the quoted ones


class Hit(NamedTuple):
    leaf: Term | Filter
    start: int = 0
    end: int = 0


def author_key(author: str) -> str:
    return author.removeprefix("@").casefold()


class Evidence:
    """A post and what was found in `text`: its author's words up to `own_end`, then the quoted ones."""

    def __init__(self, post: Post, text: str, own_end: int, hits: Hits) -> None:
        self.post, self.text, self.own_end, self.hits = post, text, own_end, hits

    def support(self, query: Query) -> list[Hit] | None:
        """The hits that satisfy the query, or None if it does not hold."""
        match query:
            case Term():
                return [Hit(query, *span) for span in self.hits.get(query, ())] or None
            case Filter():
                return ([Hit(query)] if query.field == "from" else []) if self._passes(query) else None
            case Not():
                return [] if self.support(query.part) is None else None
            case Or():
                found = [hits for hits in map(self.support, query.parts) if hits is not None]
            case And():
                found = [hits for hits in map(self.support, query.parts) if hits is not None]
                if len(found) < len(query.parts):
                    return None
            case Near():
                left, right = (self.support(part) or [] for part in query.parts)
                return self._near(left, right, query.words) + self._near(right, left, query.words) or None
        return list(dict.fromkeys(hit for hits in found for hit in hits)) if found else None

    def _passes(self, condition: Filter) -> bool:
        value = condition.value.lower()
        if condition.field == "lang":
            return self.post.lang == (normalise_code(value) or value)
        if condition.field == "source":
            return self.post.source == ("twitter" if value == "x" else value)
        return self.post.author is not None and author_key(self.post.author) == author_key(value)

    def _near(self, hits: list[Hit], others: list[Hit], words: int) -> list[Hit]:
        """Those of `hits` that have one of `others` before or after them, with at most `words` words between."""
        starts, ends = sorted(other.start for other in others), sorted(other.end for other in others)
        near = []
        for hit in dict.fromkeys(hits):
            before, after = bisect_right(ends, hit.start) - 1, bisect_left(starts, hit.end)
            if (before >= 0 and self._words_between(ends[before], hit.start) <= words) or (
                after < len(starts) and self._words_between(hit.end, starts[after]) <= words
            ):
                near.append(hit)
        return near

    def _words_between(self, start: int, end: int) -> int:
        if start <= self.own_end < end:
            return _FAR
        starts, ends = self._word_edges
        return bisect_right(ends, end) - bisect_left(starts, start)

    @cached_property
    def _word_edges(self) -> tuple[list[int], list[int]]:
        words = list(WORD.finditer(self.text))
        return [word.start() for word in words], [word.end() for word in words]
