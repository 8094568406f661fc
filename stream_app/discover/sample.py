"""A bounded sample of the distinct texts of a stream."""

import heapq

from stream_app.aggregate.mention import fingerprint
from stream_app.records import Post


class Sample:
    """Keeps the texts with the greatest hashes: a fair draw, in which copies count once and order plays no part."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._posts: dict[int, Post] = {}
        self._hashes: list[int] = []  # a heap

    def add(self, post: Post) -> None:
        key = fingerprint(post.text)
        if key not in self._posts:
            self._posts[key] = post
            heapq.heappush(self._hashes, key)
            if len(self._posts) > self._size:
                del self._posts[heapq.heappop(self._hashes)]

    def posts(self) -> list[Post]:
        """In an order as good as random, so any prefix is a smaller sample."""
        return [self._posts[key] for key in sorted(self._posts)]

    def scale(self) -> float:
        """How many distinct texts of the stream each kept one stands for."""
        return 1 / (1 - self._hashes[0] / 2**63) if len(self._posts) == self._size else 1
