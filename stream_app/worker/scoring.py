"""Inference that waits out an outage, and sets aside a post that breaks it."""

import asyncio
import logging
import time
from dataclasses import dataclass, field

from stream_app.enrich import Enricher
from stream_app.enriched import EnrichedPost
from stream_app.kafka.topics import Topics
from stream_app.kafka.wire import Record, enriched_record, rejected_record
from stream_app.metrics import Metrics
from stream_app.monitor import Mention, mentions_of
from stream_app.parse import encode_post
from stream_app.records import Rejected
from stream_app.triton.backend import OtherWeights, TritonBackend, TritonFailed
from stream_app.worker.health import Health, pauses
from stream_app.worker.reading import Matched

log = logging.getLogger(__name__)

_ATTEMPTS_ALONE = 3


@dataclass
class Scored:
    records: list[Record] = field(default_factory=list)  # for each post, an enriched post or a dead letter
    mentions: list[Mention] = field(default_factory=list)


class Scorer:
    def __init__(
        self, enricher: Enricher, triton: TritonBackend, topics: Topics, metrics: Metrics, health: Health
    ) -> None:
        self._enricher, self._triton, self._topics = enricher, triton, topics
        self._metrics, self._health = metrics, health
        self._hits = 0

    async def score(self, posts: list[Matched]) -> Scored:
        scored = Scored()
        if posts:
            began = time.monotonic()
            await self._score(posts, scored)
            self._metrics.observe_inference(time.monotonic() - began, len(posts))
        return scored

    async def wait_for_triton(self, *, refuse_other_weights: bool = False) -> None:
        for pause in pauses():
            try:
                await self._triton.check()
            except TritonFailed as error:
                if refuse_other_weights and isinstance(error, OtherWeights):
                    raise
                self._health.fails("triton", str(error))
                await asyncio.sleep(pause)
            else:
                self._health.works("triton")
                return

    async def _score(self, posts: list[Matched], scored: Scored) -> None:
        """A failure is blamed on a post only if it comes again and again, alone, on a server that otherwise works."""
        for _ in range(_ATTEMPTS_ALONE if len(posts) == 1 else 1):
            try:
                enriched = await self._enricher.enrich_async([post[1:] for post in posts], self._triton)
            except Exception as error:
                reason = f"inference failed: {error}"
                self._metrics.count_retry("triton")
                await self.wait_for_triton()
            else:
                self._keep(posts, enriched, scored)
                return
        if len(posts) == 1:
            self._set_aside(posts[0], reason, scored)
        else:
            await self._score(posts[: len(posts) // 2], scored)
            await self._score(posts[len(posts) // 2 :], scored)

    def _keep(self, posts: list[Matched], enriched: list[EnrichedPost], scored: Scored) -> None:
        hits, self._hits = self._enricher.cache_hits - self._hits, self._enricher.cache_hits
        self._metrics.count_cache(hits=hits, misses=max(0, len(posts) - hits))
        for matched, post in zip(posts, enriched, strict=True):
            if (record := enriched_record(self._topics, post)).fits:
                scored.records.append(record)
                scored.mentions += mentions_of(post)
            else:
                self._set_aside(matched, "the enriched post is too large for a Kafka record: split its text", scored)

    def _set_aside(self, matched: Matched, reason: str, scored: Scored) -> None:
        log.warning("set aside the post at %s: %s", matched.position, reason)
        self._metrics.count_rejected("inference")
        rejected = Rejected(matched.position, reason, encode_post(matched.post).decode())
        scored.records.append(rejected_record(self._topics, rejected))
