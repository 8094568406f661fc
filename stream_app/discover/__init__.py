"""Suggestions from unlabelled posts: topic phrases to match, and categories to group aspects by."""

from stream_app.discover.suggestions import Discovery, discover

__all__ = ["Discovery", "discover"]
