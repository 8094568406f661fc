"""Sequential detection of shifts, volume spikes and amplification for one target."""

from stream_app.detect.record import Alert

__all__ = ["Alert"]
