"""One target's windows and detectors. There is no I/O and no clock here: both runtimes are shells around it."""

from stream_app.aggregate.mention import Mention, mentions_of
from stream_app.monitor.target import Emitted, TargetMonitor

__all__ = ["Emitted", "Mention", "TargetMonitor", "mentions_of"]
