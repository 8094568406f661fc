"""Rolling event-time windows over one target's mentions: counts, voices and corrected shares."""

from stream_app.aggregate.record import Aggregate

__all__ = ["Aggregate"]
