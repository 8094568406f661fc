"""What parsing and matching hand on: posts, notices, rejects and matches."""

from dataclasses import dataclass
from typing import Literal

from pydantic import AwareDatetime, BaseModel


class Span(BaseModel):
    """Code points of a post's text, end exclusive."""

    start: int
    end: int


class Post(BaseModel):
    """One post of any platform. `source` and `id` together identify it."""

    id: str
    source: str
    lang: str  # ISO 639-1, or "und"
    created_at: AwareDatetime
    author: str | None = None
    repost: bool = False  # passed on with no words added: `text` is the original's
    text: str
    quoted: str | None = None  # someone else's words under the author's own: matched, never scored
    target: str | None = None  # scored toward this name, mentioned or not
    aspects: list[Span] | None = None  # scored in place of the extracted ones


@dataclass(frozen=True, slots=True)
class Notice:
    """A record that is valid but is no post."""

    kind: Literal["delete", "limit", "keep_alive", "other"]
    source: str
    post_id: str | None = None


@dataclass(frozen=True, slots=True)
class Rejected:
    """A record set aside. `position` is `file:line` or `topic:partition:offset`."""

    position: str
    reason: str
    original: str


@dataclass(frozen=True, slots=True)
class Match:
    """A target that a post is about."""

    target: str
    terms: tuple[str, ...] = ()  # as configured
    spans: tuple[tuple[int, int], ...] = ()  # where they hit in the post's `text`
    where: Literal["text", "quoted", "given"] = "text"
