"""Windows, lateness, aspect categories and the alert budget."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field, field_validator

from stream_app.config.section import Section

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_STEPS = (86400, 21600, 3600, 900, 300, 60, 10, 1)
_MAX_STEPS = 400


def seconds(duration: str) -> int:
    """The length of a duration such as `5m`."""
    match = re.fullmatch(r"([0-9]{1,6})([smhdw])", duration)
    if not match:
        raise ValueError("should be a whole number and a unit (s, m, h, d or w), such as 5m")
    return int(match[1]) * _UNITS[match[2]]


def step_seconds(window: str) -> int:
    """How far apart the ends of a rolling window are: a minute for 5m, five for 1h, an hour for 24h."""
    length = seconds(window)
    return next((step for step in _STEPS if not length % step and length // step >= (5 if step <= 60 else 12)), 1)


def _check_duration(duration: str) -> str:
    seconds(duration)
    return duration


def _check_window(window: str) -> str:
    if not 0 < seconds(window) // step_seconds(window) <= _MAX_STEPS:
        raise ValueError(f"should be a round length from 1s to {_MAX_STEPS}d, such as 90s, 45m, 6h or 7d")
    return window


Duration = Annotated[str, AfterValidator(_check_duration)]


class AlertSettings(Section):
    false_alarm_every: Duration = "30d"  # per target, all kinds together, while nothing changes
    min_shift: float = Field(0.05, ge=0, le=2)  # of net stance or sentiment
    spike_ratio: float = Field(3.0, gt=1)  # times the usual peak for that time of day
    min_copies: int = Field(50, ge=2)
    copy_share: float = Field(0.2, gt=0, lt=1)  # of the target's posts, held by copies of one text
    episode: Duration = "1h"  # more of the same within this time belongs to the alert already raised


class MonitorSettings(Section):
    """Top-level keys that shape aggregates and alerts."""

    windows: tuple[Annotated[str, AfterValidator(_check_window)], ...] = Field(("5m", "1h", "24h"), min_length=1)
    lateness: Duration = "1h"  # how far behind the watermark a post still revises its windows
    min_voices: int = Field(20, ge=1)
    categories: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # name: the aspect terms that it stands for
    alerts: AlertSettings = AlertSettings()

    @field_validator("windows")
    @classmethod
    def _once_each(cls, windows: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(windows))
