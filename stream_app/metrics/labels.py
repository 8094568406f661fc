"""A cap on the values of a label that input can influence."""

from dataclasses import dataclass, field

_MAX_LABEL_CHARS = 200


@dataclass(slots=True)
class LabelBudget:
    """Admits the configured label values, and the first `limit` others."""

    limit: int
    configured: frozenset[str] = frozenset()
    others: set[str] = field(default_factory=set)

    def admits(self, value: str) -> bool:
        if value in self.configured:
            return True
        if len(self.others) < self.limit and len(value) <= _MAX_LABEL_CHARS:
            self.others.add(value)
        return value in self.others
