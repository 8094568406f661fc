"""The names under which aspects are counted."""

from collections.abc import Mapping, Sequence

from stream_app.scripts import simplify

_MAX_TERM = 60


def aspect_term(text: str) -> str:
    return " ".join(simplify(text[:_MAX_TERM]).casefold().split())


class Categories:
    """Groups aspect terms under the configured category names."""

    def __init__(self, categories: Mapping[str, Sequence[str]]) -> None:
        self._names = {aspect_term(term): name for name, terms in categories.items() for term in (name, *terms)}

    def name(self, term: str) -> str:
        """The category of an `aspect_term`, or of its last word that has one; else the term itself."""
        if not self._names:
            return term
        return next((self._names[key] for key in (term, *reversed(term.split())) if key in self._names), term)

    def group(self, aspects: dict[str, float]) -> dict[str, float]:
        """A post's aspects by name, with the mean net sentiment where several share one."""
        if not self._names:
            return aspects
        nets: dict[str, list[float]] = {}
        for term, net in aspects.items():
            nets.setdefault(self.name(term), []).append(net)
        return {name: sum(values) / len(values) for name, values in nets.items()}
