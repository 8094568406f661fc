"""The voices of many windows at once. Copies of a text are one text, and an author's texts share one voice."""

import numpy as np

from stream_app.aggregate.rows import SAMPLE, run_starts

_ALL = np.iinfo(np.int64).max


class Voices:
    """The sampled texts of the windows `rows[first[w]:last[w]]`, one entry for each window and text."""

    def __init__(self, rows: np.ndarray, first: np.ndarray, last: np.ndarray) -> None:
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
        window, row = np.divmod(np.sort(window * len(order) + np.argsort(order)[row]), max(len(order), 1))
        within = self.rows["text"][row] < limits[window]
        window, row = window[within], row[within]

        starts = np.flatnonzero(run_starts(window, self.rows["text"][row]))
        self.window, self.row = window[starts], row[starts]
        self.posts = np.add.reduceat(self.rows["posts"][row], starts)

        author = np.unique(self.rows["author"], return_inverse=True)[1][self.row]
        _, speaker, text_counts = np.unique(self.window * len(order) + author, return_inverse=True, return_counts=True)
        self.weight = 1 / text_counts[speaker]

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
