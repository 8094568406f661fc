"""A mention: what windows and detectors need to know of one post about one target."""

import re
from datetime import datetime
from typing import NamedTuple

import orjson
from xxhash import xxh3_64_intdigest

from stream_app.aggregate.aspects import aspect_term
from stream_app.enriched import EnrichedPost, TargetScore
from stream_app.errors import StancewatchError
from stream_app.match.fold import fold
from stream_app.parse.markup import URL, own_length

FORMAT = b"1"
MAX_ASPECTS = 8
MAX_TEXT = 500  # characters kept for examples and phrases

# A mention's `scores` are the first two probabilities of each head, then valence, arousal and dominance.
HEADS = ("stance", "target_sentiment", "sentiment")

# Only a gap shows where a Chinese handle ends.
_HANDLE = re.compile(r"(?:\b[Rr][Tt] )?@(?:[A-Za-z0-9_][A-Za-z0-9_.-]*|[\w-]{1,30}(?=[\s:：]|$))")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~\u2010-\u205e\u3001-\u301f]+")  # emoji stay: they change the meaning


class Mention(NamedTuple):
    target: str
    time: float  # epoch seconds
    key: int  # of source and id
    source: str
    id: str
    lang: str
    supported: bool
    repost: bool
    fingerprint: int
    author: int  # a hash; the fingerprint where the author is unknown
    model: str
    scores: list[float]
    aspects: dict[str, float]  # term: net sentiment
    matched: list[str]  # the target's terms that hit
    text: str

    def without_text(self) -> "Mention":
        return self._replace(text="")

    def dumps(self) -> bytes:
        return FORMAT + orjson.dumps(tuple(self))

    @classmethod
    def loads(cls, data: bytes) -> "Mention":
        if not data.startswith(FORMAT + b"["):
            raise StancewatchError("a mention is in a format that this version cannot read: upgrade Stancewatch")
        return cls._make(orjson.loads(data[len(FORMAT) :]))


def digest(*parts: str) -> int:
    """A 63-bit hash that is the same in every process."""
    return xxh3_64_intdigest("\0".join(parts).encode()) >> 1


def wording(text: str) -> str:
    """The author's own words, with a full stop in place of each link and handle."""
    own = text[: own_length(text)].strip() or text
    if "/" in own or "www." in own:
        own = URL.sub(".", own)
    return _HANDLE.sub(".", own) if "@" in own else own


def fingerprint(text: str) -> int:
    """Equal for texts that differ only in links, handles, case, script, spacing or punctuation."""
    return digest(_PUNCTUATION.sub("", fold(wording(text))))


def mentions_of(post: EnrichedPost) -> list[Mention]:
    """One mention for each target of the post."""
    if not post["targets"]:
        return []
    source, mood, vad = post["source"], post["sentiment"], post["vad"]
    time = datetime.fromisoformat(post["created_at"]).timestamp()
    text_hash = fingerprint(post["text"])
    aspects = {
        aspect_term(aspect["term"]): round(aspect["sentiment"]["positive"] - aspect["sentiment"]["negative"], 2)
        for aspect in post["aspects"][:MAX_ASPECTS]
    }
    return [
        Mention(
            target=score["target"],
            time=time,
            key=digest(source, post["id"]),
            source=source,
            id=post["id"],
            lang=post["lang"],
            supported=post["supported"],
            repost=post["repost"],
            fingerprint=text_hash,
            author=digest(source, post["author"]) if post["author"] else text_hash,
            model=post["model"],
            scores=[
                *(score["stance"]["favor"], score["stance"]["against"]),
                *(score["sentiment"]["positive"], score["sentiment"]["negative"]),
                *(mood["positive"], mood["negative"]),
                *(vad["valence"], vad["arousal"], vad["dominance"]),
            ],
            aspects=_aspects_of(score, aspects),
            matched=score["matched"],
            text=post["text"][:MAX_TEXT],
        )
        for score in post["targets"]
    ]


def _aspects_of(score: TargetScore, aspects: dict[str, float]) -> dict[str, float]:
    """The target itself is no aspect of it."""
    names = {aspect_term(name).lstrip("@#") for name in (score["target"], *score["matched"])}
    return {term: net for term, net in aspects.items() if term.lstrip("@#") not in names}
