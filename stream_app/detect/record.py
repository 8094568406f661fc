"""The alert, as it goes on the wire."""

from typing import Literal, NotRequired, TypedDict

Kind = Literal["stance_shift", "sentiment_shift", "volume_spike", "amplification"]


class Driver(TypedDict):
    name: str
    kind: Literal["aspect", "phrase"]
    share: float  # of the change, carried by the voices that name it; drivers overlap


class Example(TypedDict):
    id: str
    source: str
    text: str


class Move(TypedDict):
    kind: Kind
    before: float
    after: float


class Alert(TypedDict):
    id: str
    kind: Kind
    target: str
    direction: Literal["up", "down"]
    severity: Literal["warning", "critical"]
    started_at: str
    detected_at: str
    before: float  # net, voices a minute, or the copied text's share of posts, by kind
    after: float
    also: NotRequired[list[Move]]  # what else shifted in the same episode; alerts of the first release lack it
    summary: str  # one sentence with the figures; holds nobody's words
    drivers: list[Driver]
    examples: list[Example]
