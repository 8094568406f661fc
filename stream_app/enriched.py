"""The enriched post, as it goes on the wire. Plain dicts, because every post builds a dozen of them."""

from typing import NotRequired, TypedDict

STANCES = ("favor", "against", "none")
SENTIMENTS = ("positive", "negative", "neutral")
DIMENSIONS = ("valence", "arousal", "dominance")


class Stance(TypedDict):
    label: str
    favor: float
    against: float
    none: float


class Sentiment(TypedDict):
    label: str
    positive: float
    negative: float
    neutral: float


class Vad(TypedDict):
    valence: float
    arousal: float
    dominance: float


class TargetScore(TypedDict):
    target: str
    matched: list[str]
    matched_in: str  # "text", "quoted" or "given"
    spans: list[tuple[int, int]]
    stance: Stance
    sentiment: Sentiment


class Evidence(TypedDict):
    """A word behind an aspect's sentiment: its own score in -1..1, and its share of the attention."""

    text: str
    start: int
    end: int
    score: float
    weight: float


class Aspect(TypedDict):
    term: str
    start: int
    end: int
    sentiment: Sentiment
    evidence: list[Evidence]


class Token(TypedDict):
    text: str
    start: int
    end: int
    pos: str
    head: int


class EnrichedPost(TypedDict):
    id: str
    source: str
    lang: str
    created_at: str
    author: str | None
    repost: bool
    text: str
    model: str
    supported: bool  # False for a language the model does not know: its scores are then uniform placeholders
    sentiment: Sentiment
    vad: Vad
    targets: list[TargetScore]
    aspects: list[Aspect]
    tokens: NotRequired[list[Token]]
