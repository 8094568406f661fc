"""What each term of each target finds in a sample of posts."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from stream_app.config.query import Filter, Term
from stream_app.match.evaluate import Evidence
from stream_app.match.matcher import Matcher
from stream_app.records import Post

CONTEXT_CHARS = 40


@dataclass(slots=True)
class TermCount:
    """Of the posts that have a wanted term of the target, those with this term, and those of them that match."""

    wanted: bool
    posts: int = 0
    matched: int = 0
    examples: list[str] = field(default_factory=list)


class Preview:
    def __init__(self, matcher: Matcher, examples: int) -> None:
        self._matcher, self._examples = matcher, examples
        self.posts = 0
        self.matched_posts = 0
        self.matched = {rule.target: 0 for rule in matcher.rules}
        self.terms: dict[str, dict[Term | Filter, TermCount]] = {
            rule.target: {leaf: TermCount(wanted) for leaf, wanted in rule.leaves()} for rule in matcher.rules
        }

    def add(self, post: Post) -> None:
        evidence = self._matcher.scan(post)
        targets = {match.target for match in self._matcher.decide(evidence)}
        self.posts += 1
        self.matched_posts += bool(targets)
        for target in targets & self.matched.keys():
            self.matched[target] += 1
        for rule in self._matcher.candidates(evidence):
            for count, excerpt in _found(self.terms[rule.target], evidence):
                count.posts += 1
                count.matched += rule.target in targets
                if len(count.examples) < self._examples and excerpt not in count.examples:
                    count.examples.append(excerpt)


def _found(counts: dict[Term | Filter, TermCount], evidence: Evidence) -> Iterator[tuple[TermCount, str]]:
    for leaf, count in counts.items():
        if isinstance(leaf, Term) and leaf in evidence.hits:
            yield count, _excerpt(evidence.text, *evidence.hits[leaf][0])
        elif isinstance(leaf, Filter) and evidence.support(leaf) is not None:
            yield count, evidence.text[: 2 * CONTEXT_CHARS]


def _excerpt(text: str, start: int, end: int) -> str:
    before, after = text[max(start - CONTEXT_CHARS, 0) : start], text[end : end + CONTEXT_CHARS]
    return f"{'…' * (start > CONTEXT_CHARS)}{before}«{text[start:end]}»{after}{'…' * (end + CONTEXT_CHARS < len(text))}"
