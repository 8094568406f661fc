"""What a target's name, `match` list and query mean together."""

from collections.abc import Iterator
from dataclasses import dataclass

from stream_app.config.query import (
    Filter,
    Query,
    Term,
    conjuncts,
    is_anchored,
    is_restriction,
    leaves,
    parse_query,
    parse_term,
)
from stream_app.config.targets import Target
from stream_app.match.evaluate import Evidence, Hit
from stream_app.match.fold import fold


@dataclass(frozen=True, slots=True)
class Rule:
    """A post is about the target if the query holds, or if it has one of the names and passes the restrictions."""

    target: str
    names: dict[Term, None]  # an ordered set
    query: Query | None
    restrictions: tuple[Query, ...]

    @classmethod
    def of(cls, target: Target) -> "Rule":
        query = parse_query(target.query) if target.query else None
        names = dict.fromkeys(map(parse_term, target.match))
        name = Term(target.name)
        # A query that speaks of the name has the last word on it: `apple AND iphone` is not met by "apple" alone.
        in_query = [leaf for leaf, wanted in leaves(query) if wanted and isinstance(leaf, Term)] if query else []
        if not any(_covers(term, name) for term in (*names, *in_query)):
            names = {name: None, **names}
        if query is None:
            return cls(target.name, names, None, ())
        restrictions = tuple(filter(is_restriction, conjuncts(query)))
        return cls(target.name, names, query if is_anchored(query) else None, restrictions)

    def leaves(self) -> Iterator[tuple[Term | Filter, bool]]:
        """Each term and filter, and whether it is wanted (true) or excluded."""
        for part in (*self.names, *([self.query] if self.query else self.restrictions)):
            yield from leaves(part)

    def mentions(self, evidence: Evidence) -> list[Hit]:
        return [Hit(term, *span) for term, spans in evidence.hits.items() if term in self.names for span in spans]

    def support(self, evidence: Evidence) -> list[Hit]:
        """The hits that make the post one about this target; none if it is not."""
        allowed = all(evidence.support(restriction) is not None for restriction in self.restrictions)
        hits = self.mentions(evidence) if allowed else []
        return hits + (evidence.support(self.query) or []) if self.query else hits


def _covers(term: Term, name: Term) -> bool:
    """Whether the term is found wherever the name is, and stands for all of it."""
    words, name_words = [fold(word) for word in term.text.split()], [fold(word) for word in name.text.split()]
    if term.prefix and len(words) == len(name_words):
        name_words[-1] = name_words[-1][: len(words[-1])]
    return words == name_words
