"""An analyst's labels."""

from typing import NamedTuple


class LabelRow(NamedTuple):
    text: str
    target: str
    stance: str  # one of STANCES
    sampled: bool = True  # drawn at random, so fit for measuring
