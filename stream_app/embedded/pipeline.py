"""The loop of a run: read, match, spool, score oldest first, count.

Matched posts are sorted before the model sees them. So the batches, and with them every score, aggregate and alert,
do not depend on the order of a file's rows.
"""

import math
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from stream_app.config import Settings
from stream_app.config.monitoring import seconds
from stream_app.config.targets import MAX_TARGETS
from stream_app.embedded.checkpoint import Checkpoint
from stream_app.embedded.feed import Batch, Feed, Inputs
from stream_app.embedded.lanes import Lanes, set_aside
from stream_app.embedded.results import Results
from stream_app.embedded.watermark import StreamClock, watermark_after
from stream_app.match import Matcher
from stream_app.metrics import Metrics
from stream_app.records import Post, Rejected
from stream_app.spool import Spool

_BATCH_POSTS = 1024
_POLL_SECONDS = 0.25
_PIPE_HOLD_SECONDS = 10
_TICK_SECONDS = 1
_MENTIONS_PER_ADVANCE = 20  # for each target: an advance has a fixed cost, as high as a post's inference
_MAX_MENTIONS_PER_ADVANCE = 8192
_DRAIN_SECONDS = 10


@dataclass
class Tally:
    """Of this process, not of earlier ones that it resumes."""

    read: int = 0
    matched: int = 0
    scored: int = 0
    rejected: int = 0
    notices: int = 0


class Pipeline:
    def __init__(
        self,
        inputs: Inputs,
        settings: Settings,
        checkpoint: Checkpoint,
        lanes: Lanes,
        results: Results,
        metrics: Metrics,
    ) -> None:
        self._finite, self._checkpoint, self._state = inputs.finite, checkpoint, checkpoint.state
        self._lanes, self._results, self._metrics = lanes, results, metrics
        self._matcher = Matcher(settings.targets)
        self._configured = {target.name for target in settings.targets}
        self._targets = self._configured | results.monitors.keys()
        self._in_lanes: deque[dict[int, Post]] = deque()  # by their keys in the spool
        self._clock = StreamClock(seconds(settings.lateness))
        if self._state.watermark is not None:
            self._clock.observe([self._state.watermark], time.time())
        self._first_item_at = math.inf
        self._advanced_at, self._mentions_since_advance = -math.inf, 0
        self.holding = True  # still only reading and sorting
        self.tally = Tally()
        self.spool = Spool(checkpoint.db)
        self.feed = Feed(inputs, together=not self._finite, cursors=self._state.cursors)

    @property
    def has_targets(self) -> bool:
        return bool(self._targets)

    def steps(self) -> Iterator[None]:
        """Work until the input ends, yielding after each commit."""
        while not self.feed.ended or self.spool:
            batch = self.feed.take(0 if self.spool and not self.holding else _POLL_SECONDS)
            self._take_in(batch)
            self.holding = self.holding and self._is_backlog(batch)
            if not self.holding:
                self._score()
            self._results.commit()
            yield

    def drain(self) -> None:
        """On a stop: keep what has been read, and give a stream's last posts a moment to be scored."""
        self._take_in(self.feed.take(0))
        self._results.commit()
        deadline = time.monotonic() + _DRAIN_SECONDS
        while self.spool and not self._finite and time.monotonic() < deadline:
            self._score()
            self._results.commit()

    def _is_backlog(self, batch: Batch) -> bool:
        """Files are read through before any post is scored. So is a pipe, if it ends before it first slows down."""
        if self.feed.ended:
            return False
        if self._finite or self.feed.bytes_read < self.feed.total_bytes:
            return True
        if batch.items or self.spool:
            self._first_item_at = min(self._first_item_at, time.monotonic())
        waited = time.monotonic() - self._first_item_at
        return waited < _POLL_SECONDS or (batch.full and waited < _PIPE_HOLD_SECONDS)

    def _take_in(self, batch: Batch) -> None:
        self._metrics.count_records(batch.items)
        rejected = []
        for item in batch.items:
            if isinstance(item, Post):
                rejected += self._take_post(item)
            elif isinstance(item, Rejected):
                rejected.append(item)
            else:
                self.tally.notices += 1
                if item.kind == "delete" and item.post_id:
                    self._results.delete(item.source, item.post_id)
        self._reject(rejected)
        self._state.holds_work |= not self._finite and bool(self.spool or batch.cursors)  # a stream is read once
        if batch.cursors != self._state.cursors:
            self._state.cursors = batch.cursors
            self._checkpoint.save_state()
        self._metrics.set_lag({("spool", 0): len(self.spool)})

    def _take_post(self, post: Post) -> list[Rejected]:
        targets = [match.target for match in self._matcher.match(post)]
        if len(self._targets) >= MAX_TARGETS and not self._targets.issuperset(targets):
            return [set_aside(post, f"its target is past the limit of {MAX_TARGETS:,} targets in a run")]
        self._targets.update(targets)
        self.tally.read += 1
        self.tally.matched += bool(targets)
        if not targets:
            self._metrics.count_unmatched(1)
        elif not all(self._results.ledger.has_counted(post.source, post.id, target) for target in targets):
            self.spool.add(post)
        return []

    def _reject(self, rejected: list[Rejected]) -> None:
        self.tally.rejected += len(rejected)
        self._results.ledger.add_rejected(rejected)

    def _score(self) -> None:
        self._fill_lanes()
        times = self._collect() if self._in_lanes else []
        now = time.time()
        if self.feed.ended:
            due = min(_MENTIONS_PER_ADVANCE * len(self._results.monitors), _MAX_MENTIONS_PER_ADVANCE)
            if self._mentions_since_advance >= due or not self.spool:
                self._advance(watermark_after(times, now, is_last=not self.spool))
            return
        self._clock.observe(times, now)
        if time.monotonic() >= self._advanced_at + _TICK_SECONDS:
            self._advance(self._clock.watermark(now))
            self._results.evict(self._configured)  # only on a stream: a file's results must not depend on timing

    def _fill_lanes(self) -> None:
        while not self._lanes.full:
            posts = self.spool.oldest(_BATCH_POSTS, skip=(key for batch in self._in_lanes for key in batch))
            if not posts:
                return
            self._in_lanes.append(posts)
            self._lanes.submit([(post, self._matcher.match(post)) for post in posts.values()])

    def _collect(self) -> list[float]:
        """Count the oldest batch in the lanes. Returns its posts' times."""
        scored, posts = self._lanes.collect(), self._in_lanes.popleft()
        self.spool.remove(posts)
        self._fill_lanes()  # before the writing, which then overlaps with inference
        self._mentions_since_advance += self._results.add(scored.posts)
        self._reject(scored.rejected)
        self.tally.scored += len(posts)
        self._metrics.count_rejected("inference", len(scored.rejected))
        self._metrics.count_cache(hits=scored.cache_hits, misses=max(len(posts) - scored.cache_hits, 0))
        self._metrics.observe_inference(scored.seconds, len(scored.posts))
        self._metrics.observe_latency(time.monotonic() - scored.started)
        return [post.created_at.timestamp() for post in posts.values()]

    def _advance(self, watermark: float | None) -> None:
        waiting = self.spool.oldest_time()
        if watermark is not None and waiting is not None:
            watermark = min(watermark, math.nextafter(waiting, math.inf))
        self._results.advance(watermark)
        self._advanced_at, self._mentions_since_advance = time.monotonic(), 0
