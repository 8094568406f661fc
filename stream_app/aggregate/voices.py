"""The voices of many windows at once. Copies of a text are one text, and an author's texts share one voice."""

from typing import NamedTuple

import numpy as np

from stream_app.aggregate.mention import HEADS
from stream_app.aggregate.rows import SAMPLE, run_starts
from stream_app.aggregate.shares import moments

_ALL = np.iinfo(np.int64).max


class Spans(NamedTuple):
    """Window `w` holds `rows[first[w]:last[w]]`. The first starts at the first row, and the last ends at the last."""

    rows: np.ndarray
    first: np.ndarray
    last: np.ndarray

    def posts(self, part: np.ndarray, parts: int) -> np.ndarray:
        """Exact counts as [window, part], given each row's part."""
        edges = np.union1d(self.first, self.last)
        edge_after = np.repeat(np.arange(1, len(edges)), np.diff(edges))
        counts = np.bincount(edge_after * parts + part, self.rows["posts"], len(edges) * parts).astype(int)
        before_edge = counts.reshape(len(edges), parts).cumsum(axis=0)
        return before_edge[np.searchsorted(edges, self.last)] - before_edge[np.searchsorted(edges, self.first)]


class Voices:
    """One entry for each window and sampled text: its `window`, its `row` in `rows`, its `posts` and its `weight`."""

    def __init__(self, spans: Spans) -> None:
        rows, first, last = spans
        self.windows = len(first)
        texts = np.ascontiguousarray(rows["text"])
        limits = np.full(self.windows, _ALL)
        for w in np.flatnonzero(last - first > SAMPLE):
            limits[w] = _sample_limit(texts[first[w] : last[w]])
        self.scale = _ALL / limits  # per window: how many texts a sampled one stands for

        sampled = np.flatnonzero((texts >= 0) & (texts < limits.max()))
        order = np.lexsort((rows["rank"][sampled], texts[sampled]))
        self.rows = rows.take(sampled[order])
        window, row = _members(np.searchsorted(sampled, first), np.searchsorted(sampled, last))
        # One integer sort puts the entries in order of window, text and rank.
        window, row = np.divmod(np.sort(window * len(order) + np.argsort(order)[row]), max(len(order), 1))
        within = self.rows["text"][row] < limits[window]
        window, row = window[within], row[within]

        starts = np.flatnonzero(run_starts(window, self.rows["text"][row]))
        self.window, self.row = window[starts], row[starts]
        self.posts = np.add.reduceat(self.rows["posts"][row], starts)

        author = np.unique(self.rows["author"], return_inverse=True)[1][self.row]
        _, speaker, text_counts = np.unique(self.window * len(order) + author, return_inverse=True, return_counts=True)
        self.weight = 1 / text_counts[speaker]

        scores = self.rows["scores"].astype(float)
        self.moments = [moments(scores[:, 2 * head : 2 * head + 2]) for head in range(len(HEADS))]
        self.sums = [self.totals(columns) for columns in self.moments]
        self.vad = scores[:, 2 * len(HEADS) :]

    def totals(self, values: np.ndarray, part: np.ndarray | None = None, parts: int = 1) -> np.ndarray:
        """Sum `values[row, column]` over voices, as [window * parts + part[row], column]."""
        cell = self.window if part is None else self.window * parts + part[self.row]
        sums = [np.bincount(cell, column[self.row] * self.weight, self.windows * parts) for column in values.T]
        return np.stack(sums, axis=1)


def _sample_limit(texts: np.ndarray) -> int:
    texts = np.sort(texts[texts >= 0])
    distinct = texts[run_starts(texts)]
    return distinct[SAMPLE] if len(distinct) > SAMPLE else _ALL


def _members(first: np.ndarray, last: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of a range's number and an index within that range."""
    sizes = last - first
    window = np.repeat(np.arange(len(first)), sizes)
    return window, np.arange(len(window)) + (last - np.cumsum(sizes))[window]
