"""Passages into batches of tensors."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from stream_app.enrich.backend import Tensors
from stream_app.enrich.graphs import MOST_ROWS
from stream_app.pieces import Pieces, Reader

_BATCH_PIECES = 512  # a batch's activations then stay in the core's cache
_BATCH_MENTIONS = 16 * _BATCH_PIECES  # pieces times targets


@dataclass(slots=True)
class Passage:
    """One row of a batch: a post, or a part of a long one."""

    pieces: Pieces
    targets: Sequence[str] = ()
    mentions: Sequence[list[slice]] = ()  # for each target
    aspects: Sequence[slice] = ()  # given ones

    @property
    def length(self) -> int:
        """The padded length. It depends on this passage alone, so its neighbours cannot change its scores."""
        positions = len(self.pieces.ids) + 2
        step = 2 if positions <= 64 else 8
        return max(4, -(-positions // step) * step)


def group(passages: Sequence[Passage]) -> Iterator[list[Passage]]:
    """Batches of one padded length, longest first, each bounded in pieces and in targets."""
    ordered = sorted(passages, key=lambda passage: (passage.length, len(passage.targets)), reverse=True)
    for length, same in groupby(ordered, lambda passage: passage.length):
        rest = list(same)
        while rest:
            widest = max(1, len(rest[0].targets))
            rows = max(1, min(MOST_ROWS, _BATCH_PIECES // length, _BATCH_MENTIONS // (length * widest)))
            yield rest[:rows]
            del rest[:rows]


def tensors(
    batch: Sequence[Passage], reader: Reader, vectors: Mapping[str, np.ndarray], shape: Sequence[int]
) -> Tensors:
    """The ensemble's inputs. `vectors` holds an array of `shape` [phrases, width] for each target."""
    rows, length = len(batch), batch[0].length
    targets = max(1, *(len(passage.targets) for passage in batch))
    target_vectors = np.zeros((rows, targets, *shape), np.float32)
    mentions = np.zeros((rows, targets, length), np.float32)
    aspects = np.zeros((rows, max(1, *(len(passage.aspects) for passage in batch)), length), np.float32)
    for row, passage in enumerate(batch):
        for slot, (target, found) in enumerate(zip(passage.targets, passage.mentions, strict=True)):
            target_vectors[row, slot] = vectors[target]
            for positions in found:
                mentions[row, slot, positions] = 1
        for slot, positions in enumerate(passage.aspects):
            aspects[row, slot, positions] = 1
    used = np.array([len(passage.pieces.ids) + 2 for passage in batch])
    return {
        "pieces": np.array([reader.row(passage.pieces.ids, length) for passage in batch], np.int64),
        "mask": (np.arange(length) < used[:, None]).astype(np.float32),
        "target_vectors": target_vectors,
        "mentions": mentions,
        "given_aspects": aspects,
    }
