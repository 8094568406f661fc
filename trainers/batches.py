"""Examples as arrays: the network's inputs, and their labels with a weight of zero where there is none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from stream_app.pieces import PASSAGE_PIECES, TARGET_PIECES, Pieces, Reader, phrases_of
from stream_app.tokens import POS_TAGS
from trainers.examples import Example, Label

UNLABELLED = -100  # cross_entropy's ignore_index
MARKERS = 2  # positions of a row that hold no piece
_POS_INDEX = {tag: index for index, tag in enumerate(POS_TAGS)}
Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Shape:
    """A batch's limits. Texts and names are cut to them; with `filled`, the arrays are also padded up to them."""

    length: int = PASSAGE_PIECES + MARKERS
    name_length: int = TARGET_PIECES + MARKERS
    targets: int = 1
    aspects: int = 1
    names: int = 1
    filled: bool = False

    def size(self, axis: str, needed: int) -> int:
        return max(needed, getattr(self, axis) if self.filled else 1)


@dataclass
class Collator:
    reader: Reader
    phrase_count: int = 1
    phrases: Mapping[str, Sequence[str]] = field(default_factory=dict)  # topic phrases by target

    def read(self, example: Example, shape: Shape) -> Pieces:
        return self.reader.read(example.text).passages(shape.length - MARKERS)[0]

    def __call__(self, examples: Sequence[Example], passages: Sequence[Pieces], shape: Shape) -> Arrays:
        names = {name: row for row, name in enumerate(self.names(examples))}
        inputs = encoder_inputs(self.reader, passages, list(names), shape)
        rows, length = inputs["pieces"].shape
        targets = shape.size("targets", max(len(example.targets) for example in examples))
        aspects = shape.size("aspects", max(len(example.aspects) for example in examples))
        batch: Arrays = {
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
        for row, (example, pieces) in enumerate(zip(examples, passages, strict=True)):
            labels = {name: array[row] for name, array in batch.items()}
            labels["sentiment"][:] = _label(example.sentiment)
            if example.vad:
                labels["vad"][:] = np.array(example.vad, np.float32)  # None becomes NaN
            self._fill_targets(labels, example, pieces, names)
            _fill_aspects(labels, example, pieces)
            _fill_words(labels, example, pieces)
        return batch | inputs

    def names(self, examples: Sequence[Example]) -> list[str]:
        """What `target_phrases` points into. The first is empty, and stands for no target."""
        phrases = (phrase for example in examples for t in example.targets for phrase in self._phrases_of(t.name))
        return list(dict.fromkeys(("", *phrases)))

    def _phrases_of(self, name: str) -> list[str]:
        return phrases_of(name, self.phrases, self.phrase_count)

    def _fill_targets(self, labels: Arrays, example: Example, pieces: Pieces, names: Mapping[str, int]) -> None:
        for slot, target in enumerate(example.targets):
            labels["target_phrases"][slot] = [names[phrase] for phrase in self._phrases_of(target.name)]
            for positions in pieces.mentions(target.name, target.spans):
                labels["mentions"][slot, positions] = 1
            labels["stance"][slot] = _label(target.stance)
            labels["target_sentiment"][slot] = _label(target.sentiment)


def encoder_inputs(reader: Reader, passages: Sequence[Pieces], names: Sequence[str], shape: Shape) -> Arrays:
    """The arrays that depend on a vocabulary. `offsets` places each piece in the normalised text."""
    pieces, mask = _pad(reader, [passage.ids for passage in passages], shape, "length")
    offsets = np.zeros((*pieces.shape, 2), np.int32)
    for row, passage in zip(offsets, passages, strict=True):
        row.flat[2 : 2 + 2 * len(passage.ids)] = list(chain.from_iterable(passage.offsets))
    phrases = [reader.read(name).ids[: shape.name_length - MARKERS] for name in names]
    phrases += [[]] * (shape.size("names", len(names)) - len(names))
    phrase_pieces, phrase_mask = _pad(reader, phrases, shape, "name_length")
    return {
        "pieces": pieces,
        "mask": mask,
        "offsets": offsets,
        "phrase_pieces": phrase_pieces,
        "phrase_mask": phrase_mask,
    }


def _pad(reader: Reader, rows: list[list[int]], shape: Shape, axis: str) -> tuple[np.ndarray, np.ndarray]:
    lengths = np.array([len(ids) + MARKERS for ids in rows])
    length = shape.size(axis, int(lengths.max()))
    mask = (np.arange(length) < lengths[:, None]).astype(np.float32)
    return np.array([reader.row(ids, length) for ids in rows]), mask


def _label(label: Label | None) -> tuple[float, ...]:
    return (*label.shares, label.weight, label.polar) if label else (0,) * 5


def _fill_aspects(labels: Arrays, example: Example, pieces: Pieces) -> None:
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


def _fill_words(labels: Arrays, example: Example, pieces: Pieces) -> None:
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
