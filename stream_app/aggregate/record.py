"""The aggregate, as it goes on the wire."""

from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike

from stream_app.enriched import Vad


class Net(TypedDict):
    net: float
    net_low: float
    net_high: float


class StanceShares(Net):
    favor: float
    against: float
    none: float


class SentimentShares(Net):
    positive: float
    negative: float
    neutral: float


class AspectSummary(TypedDict):
    name: str
    posts: int
    net: float


class Part(TypedDict):
    """One platform or language of a window."""

    posts: int
    voices: int
    stance_net: float
    sentiment_net: float


class Aggregate(TypedDict):
    target: str
    window: str
    start: str
    end: str
    posts: int
    voices: int
    enough: bool  # False with too few voices: show the interval, not the number
    unsupported: int  # posts in a language that the model does not know; they are in no share
    amplification: float  # the share of supported posts that added no voice
    stance: StanceShares
    sentiment: SentimentShares  # toward the target
    post_sentiment: SentimentShares  # of the posts as a whole
    vad: Vad
    aspects: list[AspectSummary]
    platforms: dict[str, Part]
    languages: dict[str, Part]


def rfc3339(epoch_seconds: ArrayLike) -> list[str]:
    times = np.floor(epoch_seconds).astype(np.int64).astype("datetime64[s]")
    return np.datetime_as_string(times, timezone="UTC").tolist()
