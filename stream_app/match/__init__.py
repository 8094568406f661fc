"""Which targets a post is about."""

from stream_app.match.matcher import Matcher

__all__ = ["Matcher"]
