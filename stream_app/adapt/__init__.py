"""Learning a target from a few hundred labels. Every model load imports this package, so fitting is imported late."""

from typing import TYPE_CHECKING, Any

from stream_app.adapt.labels import LabelRow

if TYPE_CHECKING:
    from stream_app.adapt.update import adapt

__all__ = ["LabelRow", "adapt"]


def __getattr__(name: str) -> Any:
    if name != "adapt":
        raise AttributeError(name)
    from stream_app.adapt.update import adapt

    return adapt
