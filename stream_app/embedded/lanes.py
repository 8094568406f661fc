"""Two batches in the model at a time, so that the cores stay busy while one is being tokenised or decoded."""

import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import cycle
from typing import NamedTuple

from stream_app.enrich import Enricher, Model
from stream_app.enrich.enricher import Item
from stream_app.enrich.local import LocalBackend
from stream_app.enriched import EnrichedPost
from stream_app.errors import StancewatchError
from stream_app.records import Post, Rejected

_LANES = 2


class Scored(NamedTuple):
    posts: list[EnrichedPost]
    rejected: list[Rejected]
    cache_hits: int
    started: float  # on the monotonic clock
    seconds: float


def set_aside(post: Post, reason: str) -> Rejected:
    """The rejection of a post that was parsed, and whose line is no longer known."""
    return Rejected(f"{post.source}:{post.id}", reason, post.model_dump_json(exclude_defaults=True))


class Lanes:
    """Results come back in the order of submission.

    Each lane has its own cache. With a shared one, a race would decide which posts share a batch, and a float's
    last bit can depend on the batch's size, so output would not be the same byte for byte.
    """

    def __init__(self, model: Model, *, tokens: bool = False) -> None:
        self._backend, self._tokens = LocalBackend(model), tokens
        self._enrichers = cycle([Enricher(model) for _ in range(_LANES)])
        self._threads = ThreadPoolExecutor(_LANES, thread_name_prefix="lane")
        self._pending: deque[Future[Scored]] = deque()

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    @property
    def full(self) -> bool:
        return len(self._pending) == _LANES

    def submit(self, items: Sequence[Item]) -> None:
        self._pending.append(self._threads.submit(self._score, next(self._enrichers), items))

    def collect(self) -> Scored:
        """Wait for the oldest batch."""
        return self._pending.popleft().result()

    def _score(self, enricher: Enricher, items: Sequence[Item]) -> Scored:
        started, earlier_hits = time.monotonic(), enricher.cache_hits
        try:
            posts, rejected = enricher.enrich(items, self._backend, tokens=self._tokens), list[Rejected]()
        except Exception:
            posts, rejected = self._one_by_one(enricher, items)
        return Scored(posts, rejected, enricher.cache_hits - earlier_hits, started, time.monotonic() - started)

    def _one_by_one(self, enricher: Enricher, items: Sequence[Item]) -> tuple[list[EnrichedPost], list[Rejected]]:
        """Find the post that broke a batch. If every one of several does, the fault is the model's."""
        posts, rejected = [], []
        for item in items:
            try:
                posts += enricher.enrich([item], self._backend, tokens=self._tokens)
            except Exception as error:
                rejected.append(set_aside(item[0], f"the model failed on it: {error!r}"))
        if len(items) > 1 and not posts:
            raise StancewatchError(f"cannot score any post, such as {rejected[0].position}: {rejected[0].reason}")
        return posts, rejected
