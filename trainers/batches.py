"""Examples as tensors: the network's inputs, and their labels with a weight of zero where there is none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from stream_app.pieces import PASSAGE_PIECES, TARGET_PIECES, Pieces, Reader
from stream_app.tokens import POS_TAGS
from trainers.examples import Example, Label

UNLABELLED = -100  # cross_entropy's ignore_index
_POS_INDEX = {tag: index for index, tag in enumerate(POS_TAGS)}


@dataclass
class Collator:
    reader: Reader
    phrase_count: int = 1
    phrases: Mapping[str, Sequence[str]] = field(default_factory=dict)  # topic phrases by target

    def read(self, example: Example) -> Pieces:
        return self.reader.read(example.text).passages(PASSAGE_PIECES)[0]

    def __call__(self, examples: Sequence[Example], passages: Sequence[Pieces] = ()) -> dict[str, Tensor]:
        passages = passages or [self.read(example) for example in examples]
        rows, length = len(examples), max(len(pieces.ids) for pieces in passages) + 2
        targets = max(1, *(len(example.targets) for example in examples))
        aspects = max(1, *(len(example.aspects) for example in examples))
        batch: dict[str, np.ndarray] = {
            "mentions": np.zeros((rows, targets, length), np.float32),
            "target_phrases": np.zeros((rows, targets, self.phrase_count), np.int64),
            "aspects": np.zeros((rows, aspects, length), np.float32),
            "opinions": np.zeros((rows, aspects, length), np.float32),
            "vad": np.full((rows, 3), np.nan, np.float32),
            "extraction_weight": np.array([[example.extraction_weight] for example in examples], np.float32),
            # A label is its three shares, its weight, and whether it is polar.
            "sentiment": np.zeros((rows, 5), np.float32),
            "stance": np.zeros((rows, targets, 5), np.float32),
            "target_sentiment": np.zeros((rows, targets, 5), np.float32),
            "aspect_sentiment": np.zeros((rows, aspects, 5), np.float32),
        }
        batch |= {name: np.full((rows, length), UNLABELLED) for name in ("word_starts", "pos", "arcs", "aspect_tags")}
        phrases = {"": 0}
        for row, (example, pieces) in enumerate(zip(examples, passages, strict=True)):
            labels = {name: array[row] for name, array in batch.items()}
            labels["sentiment"][:] = _label(example.sentiment)
            if example.vad:
                labels["vad"][:] = np.array(example.vad, np.float32)  # None becomes NaN
            self._fill_targets(labels, example, pieces, phrases)
            _fill_aspects(labels, example, pieces)
            _fill_words(labels, example, pieces)
        batch["pieces"], batch["mask"] = self._pad([pieces.ids for pieces in passages])
        names = [self.reader.read(phrase).ids[:TARGET_PIECES] for phrase in phrases]
        batch["phrase_pieces"], batch["phrase_mask"] = self._pad(names)
        return {name: torch.from_numpy(array) for name, array in batch.items()}

    def _pad(self, rows: list[list[int]]) -> tuple[np.ndarray, np.ndarray]:
        lengths = np.array([len(ids) + 2 for ids in rows])
        length = int(lengths.max())
        mask = (np.arange(length) < lengths[:, None]).astype(np.float32)
        return np.array([self.reader.row(ids, length) for ids in rows]), mask

    def _fill_targets(
        self, labels: dict[str, np.ndarray], example: Example, pieces: Pieces, seen: dict[str, int]
    ) -> None:
        for slot, target in enumerate(example.targets):
            phrases = [target.name, *self.phrases.get(target.name, ()), *[target.name] * self.phrase_count]
            labels["target_phrases"][slot] = [seen.setdefault(p, len(seen)) for p in phrases[: self.phrase_count]]
            for positions in pieces.mentions(target.name, target.spans):
                labels["mentions"][slot, positions] = 1
            labels["stance"][slot] = _label(target.stance)
            labels["target_sentiment"][slot] = _label(target.sentiment)


def _label(label: Label | None) -> tuple[float, ...]:
    return (*label.shares, label.weight, label.polar) if label else (0,) * 5


def _fill_aspects(labels: dict[str, np.ndarray], example: Example, pieces: Pieces) -> None:
    tags = labels["aspect_tags"]
    if example.all_aspects:
        tags[1 : len(pieces.ids) + 1] = 0
    for slot, aspect in enumerate(example.aspects):
        positions = pieces.within(aspect.start, aspect.end)
        if positions.start >= positions.stop:
            continue
        labels["aspects"][slot, positions] = 1
        labels["aspect_sentiment"][slot] = _label(aspect.sentiment)
        for opinion in aspect.opinions:
            labels["opinions"][slot, pieces.within(*opinion)] = 1
        if example.all_aspects:
            tags[positions], tags[positions.start] = 2, 1


def _fill_words(labels: dict[str, np.ndarray], example: Example, pieces: Pieces) -> None:
    """A piece belongs to the first word it overlaps. A word's later pieces hang on its first."""
    owned, free = [], 1
    for word in example.words:
        positions = pieces.within(word.start, word.end)
        owned.append(range(max(positions.start, free), positions.stop))
        free = max(free, positions.stop)
    for word, own in zip(example.words, owned, strict=True):
        if not own:
            continue
        first, span = own.start, slice(own.start, own.stop)
        labels["pos"][span] = _POS_INDEX[word.pos]
        labels["word_starts"][span], labels["word_starts"][first] = 0, 1
        labels["arcs"][span] = first
        governor = owned[word.head - 1] if word.head else range(1)
        labels["arcs"][first] = governor.start if governor else UNLABELLED


def by_length(order: np.ndarray, lengths: np.ndarray, batch_pieces: int) -> list[np.ndarray]:
    """Split indices into batches of similar length and at most `batch_pieces` positions, padding included."""
    order = order[np.argsort(lengths[order], kind="stable")]
    batches, start = [], 0
    for end, index in enumerate(order.tolist()):
        if end > start and (end - start + 1) * lengths[index] > batch_pieces:
            batches.append(order[start:end])
            start = end
    return [*batches, order[start:]]


def estimate_lengths(reader: Reader, examples: Sequence[Example]) -> np.ndarray:
    encodings = reader.tokenizer.encode_batch_fast([example.text for example in examples])
    return np.array([len(encoding) for encoding in encodings]).clip(12, PASSAGE_PIECES + 2)
