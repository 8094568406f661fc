"""One scan finds every term; only the targets whose terms were found are looked at further."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from stream_app.config.query import Term
from stream_app.config.targets import Target
from stream_app.match.evaluate import Evidence, Hit, author_key
from stream_app.match.rule import Rule
from stream_app.match.scanner import Scanner
from stream_app.parse.markup import own_length
from stream_app.records import Match, Post


class Matcher:
    def __init__(self, targets: Sequence[Target]) -> None:
        self.rules = [Rule.of(target) for target in targets]
        self._by_name = {rule.target.casefold(): rule for rule in self.rules}
        self._by_term: dict[Term, set[int]] = defaultdict(set)
        self._by_author: dict[str, set[int]] = defaultdict(set)
        for index, rule in enumerate(self.rules):
            for leaf, wanted in rule.leaves():
                if isinstance(leaf, Term):
                    self._by_term[leaf].update([index] if wanted else [])
                elif wanted and leaf.field == "from":
                    self._by_author[author_key(leaf.value)].add(index)
        self._scanner = Scanner(self._by_term)

    def match(self, post: Post) -> list[Match]:
        """The post's given target, if it has one, then the others in their configured order."""
        return self.decide(self.scan(post))

    def scan(self, post: Post) -> Evidence:
        text = f"{post.text}\0{post.quoted}" if post.quoted else post.text
        return Evidence(post, text, own_length(post.text), self._scanner.scan(text))

    def candidates(self, evidence: Evidence) -> list[Rule]:
        """The rules of which a wanted term or author was found."""
        indexes = {index for term in evidence.hits for index in self._by_term[term]}
        if self._by_author and evidence.post.author:
            indexes.update(self._by_author.get(author_key(evidence.post.author), ()))
        return [self.rules[index] for index in sorted(indexes)]

    def decide(self, evidence: Evidence) -> list[Match]:
        given = self._given(evidence.post.target, evidence) if evidence.post.target else None
        matches = [given] if given else []
        for rule in self.candidates(evidence):
            if not (given and given.target == rule.target) and (hits := rule.support(evidence)):
                terms, spans = _described(hits, evidence.own_end)
                is_own = spans or not any(isinstance(hit.leaf, Term) for hit in hits)
                matches.append(Match(rule.target, terms, spans, "text" if is_own else "quoted"))
        return matches

    def _given(self, name: str, evidence: Evidence) -> Match:
        rule = self._by_name.get(name.casefold())
        hits = (rule.support(evidence) or rule.mentions(evidence)) if rule else []
        if not hits:
            hits = [Hit(term, *span) for term, spans in _scanner_of(name).scan(evidence.text).items() for span in spans]
        return Match(rule.target if rule else name, *_described(hits, evidence.own_end), "given")


@lru_cache(maxsize=1024)
def _scanner_of(name: str) -> Scanner:
    return Scanner([Term(name)])


def _described(hits: list[Hit], own_end: int) -> tuple[tuple[str, ...], tuple[tuple[int, int], ...]]:
    """The terms that hit, and their spans in the author's own words, in order, with overlapping ones joined."""
    spans: list[tuple[int, int]] = []
    for start, end in sorted((hit.start, hit.end) for hit in hits if hit.start < hit.end <= own_end):
        if spans and start < spans[-1][1]:
            spans[-1] = (spans[-1][0], max(spans[-1][1], end))
        else:
            spans.append((start, end))
    return tuple(dict.fromkeys(str(hit.leaf) for hit in hits)), tuple(spans)
