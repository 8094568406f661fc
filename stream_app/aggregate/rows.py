"""Mentions as array rows, and the bounded, order-independent sample of them that a window length keeps.

Each time bucket keeps one row per text for the `SAMPLE` + 1 texts with the smallest fingerprints. Such samples merge
in any order to the same result, and the union of a window's buckets holds the window's own smallest (Bar-Yossef et
al. 2002). Other posts survive as counts, so `posts` is always exact.
"""

from collections.abc import Sequence

import numpy as np

from stream_app.aggregate.aspects import Categories
from stream_app.aggregate.mention import MAX_ASPECTS, Mention, digest

SAMPLE = 4096

# Stand in for `text` in rows that are only counts.
UNSUPPORTED = -2
UNSAMPLED = -1

ROW = np.dtype(
    [
        ("bucket", "<i8"),
        ("text", "<i8"),  # the fingerprint
        ("rank", "<i8"),  # the lowest speaks for all copies of a text: an original before a repost
        ("author", "<i8"),
        ("posts", "<u4"),
        ("source", "<u4"),  # a code of `Names`, as are `lang` and `aspects`
        ("lang", "<u4"),
        ("scores", "<f4", 9),
        ("aspects", "<u4", MAX_ASPECTS),  # 0 for none
        ("aspect_nets", "<f2", MAX_ASPECTS),
    ]
)


class Names(dict[int, str]):
    """The strings behind the codes in rows. A code is a hash, so it does not depend on arrival order."""

    def codes(self, names: Sequence[str]) -> list[int]:
        codes = {name: digest(name) % 0xFFFFFFFF + 1 for name in set(names)}
        self.update((code, name) for name, code in codes.items())
        return [codes[name] for name in names]

    def keep_only(self, tables: Sequence[np.ndarray]) -> None:
        used = np.concatenate([rows[field].ravel() for rows in tables for field in ("source", "lang", "aspects")])
        for code in self.keys() - set(np.unique(used).tolist()):
            del self[code]


def to_rows(mentions: Sequence[Mention], names: Names, categories: Categories) -> np.ndarray:
    """One row per mention, with `bucket` left to the caller."""
    rows = np.zeros(len(mentions), ROW)
    rows["text"] = [m.fingerprint if m.supported else UNSUPPORTED for m in mentions]
    rows["rank"] = [m.repost << 62 | m.key >> 1 for m in mentions]
    rows["author"] = [m.author for m in mentions]
    rows["posts"] = 1
    rows["source"] = names.codes([m.source for m in mentions])
    rows["lang"] = names.codes([m.lang for m in mentions])
    rows["scores"] = [m.scores for m in mentions]
    aspects = [categories.group(m.aspects) for m in mentions]
    filled = np.arange(MAX_ASPECTS) < np.array([len(nets) for nets in aspects])[:, None]
    rows["aspects"][filled] = names.codes([name for nets in aspects for name in nets])
    rows["aspect_nets"][filled] = [net for nets in aspects for net in nets.values()]
    return rows


def run_starts(*columns: np.ndarray) -> np.ndarray:
    """True where a row of sorted columns differs from the one before."""
    starts = np.zeros(len(columns[0]), bool)
    starts[:1] = True
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts


class Sample:
    """Rows sorted by bucket. Adding to the newest buckets does not copy the older ones."""

    def __init__(self, rows: np.ndarray | None = None) -> None:
        self._buffer = np.empty(0, ROW) if rows is None else rows
        self.rows = self._buffer

    def add(self, rows: np.ndarray) -> None:
        buckets = self.rows["bucket"]
        start = int(np.searchsorted(buckets, rows["bucket"].min()))
        tail = _thin(_merge_copies(np.concatenate([self.rows[start:], rows])))
        size = start + len(tail)
        if size > len(self._buffer):
            self._buffer = np.empty(size + size // 4, ROW)
            self._buffer[:start] = self.rows[:start]
        self._buffer[start:size] = tail
        self.rows = self._buffer[:size]

    def drop_before(self, bucket: int) -> None:
        if len(self.rows) and self.rows["bucket"][0] < bucket:
            count = np.searchsorted(self.rows["bucket"], bucket)
            self._buffer, self.rows = self._buffer[count:], self.rows[count:]
            if not len(self.rows):
                self._buffer = self.rows = np.empty(0, ROW)


def _merge_copies(rows: np.ndarray) -> np.ndarray:
    keys = ("bucket", "text", "source", "lang")
    order = np.lexsort([rows[key] for key in ("rank", *reversed(keys))])
    starts = np.flatnonzero(run_starts(*(rows[key][order] for key in keys)))
    merged = rows.take(order[starts])
    merged["posts"] = np.add.reduceat(rows["posts"][order], starts)
    return merged


def _thin(rows: np.ndarray) -> np.ndarray:
    if len(rows) <= SAMPLE + 1:
        return rows
    is_new_text = run_starts(rows["bucket"], rows["text"]) & (rows["text"] >= 0)
    texts = np.cumsum(is_new_text)
    before_bucket = np.maximum.accumulate(np.where(run_starts(rows["bucket"]), texts - is_new_text, 0))
    surplus = texts - before_bucket > SAMPLE + 1
    if not surplus.any():
        return rows
    rows["text"][surplus] = UNSAMPLED
    is_count = rows["text"] < 0
    rows = np.concatenate([_merge_copies(rows.compress(is_count)), rows.compress(~is_count)])
    return rows.take(np.argsort(rows["bucket"], kind="stable"))
