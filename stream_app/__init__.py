"""Stance, emotion and aspect sentiment per target, from streams of posts."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stream_app.api import Monitor, Scorer

__all__ = ["Monitor", "Scorer"]


def __getattr__(name: str) -> object:
    """The API is imported on first use, so that the command line starts at once."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("stream_app.api"), name)
