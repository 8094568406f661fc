"""A network's own labels for examples, straight from torch: for ablations, and to check the export."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch

from stream_app.pieces import Pieces
from stream_app.tokens import read_aspects, read_words
from trainers.batches import Collator, Shape
from trainers.examples import AspectLabel, Example, Label, TargetLabel
from trainers.fit import mixed_precision, on_device
from trainers.networks.network import Network
from trainers.networks.tagger import number_aspects
from trainers.schedule import group, lengths_of
from trainers.scores import score

_CLASSES = ("sentiment", "stance", "target_sentiment", "aspect_sentiment")
Row = dict[str, np.ndarray]


def _rows(
    network: Network, collator: Collator, examples: Sequence[Example], names: Sequence[str]
) -> Iterator[tuple[int, Pieces, Row]]:
    for _, indices in group(np.arange(len(examples)), lengths_of(collator.reader, examples), 32_000):
        chosen = [examples[index] for index in indices]
        passages = [collator.read(example, Shape()) for example in chosen]
        batch = on_device(collator(chosen, passages, Shape()))
        with torch.inference_mode(), mixed_precision():
            outputs = network(batch)
        outputs["aspect_numbers"] = number_aspects(outputs["aspect_tags"], batch["mask"])
        arrays = {name: outputs[name].float() for name in names}
        arrays |= {name: arrays[name].softmax(-1) for name in _CLASSES if name in names}
        on_host = {name: array.cpu().numpy() for name, array in arrays.items()}
        for row, (index, pieces) in enumerate(zip(indices, passages, strict=True)):
            yield index, pieces, {name: array[row] for name, array in on_host.items()}


def tag(network: Network, collator: Collator, examples: Sequence[Example]) -> list[Example]:
    """Each text with its words and its extracted aspects, and no other label."""
    tagged = [Example(example.text, example.lang, example.corpus, all_aspects=True) for example in examples]
    for index, pieces, row in _rows(network, collator, tagged, ("word_starts", "pos", "arcs", "aspect_numbers")):
        example = tagged[index]
        example.words = read_words(example.text, pieces, row["word_starts"], row["pos"], row["arcs"])
        spans = read_aspects(example.text, pieces, row["aspect_numbers"].astype(int).tolist())
        example.aspects = [AspectLabel(*span) for span in spans.values()]
    return tagged


def classify(network: Network, collator: Collator, examples: Sequence[Example]) -> list[Example]:
    """Each example with the network's sentiment and VAD, and its labels for the example's targets and aspects."""
    examples = [replace(example, words=[]) for example in examples]
    for index, _, row in _rows(network, collator, examples, (*_CLASSES, "vad")):
        example = examples[index]
        stances, sentiments, aspects, (example.sentiment,) = (
            [Label(tuple(shares)) for shares in row[name].reshape(-1, 3).tolist()]
            for name in ("stance", "target_sentiment", "aspect_sentiment", "sentiment")
        )
        example.vad = tuple(row["vad"].tolist())
        example.targets = [
            TargetLabel(target.name, stance, sentiment, target.spans)
            for target, stance, sentiment in zip(example.targets, stances, sentiments, strict=False)
        ]
        example.aspects = [AspectLabel(a.start, a.end, s) for a, s in zip(example.aspects, aspects, strict=False)]
    return examples


def measure(network: Network, collator: Collator, sets: dict[str, list[Example]]) -> dict[str, dict[str, float]]:
    """Scores on each benchmark."""
    predicted: dict[str, list[Example]] = {}
    for predict in (tag, classify):
        names = [name for name, gold in sets.items() if (predict is tag) == _is_tagging(name, gold)]
        results = iter(
            predict(network, collator, [example for name in names for example in sets[name]]) if names else ()
        )
        predicted |= {name: [next(results) for _ in sets[name]] for name in names}
    return {name: score(name, gold, predicted[name]) for name, gold in sets.items()}


def _is_tagging(name: str, gold: list[Example]) -> bool:
    return name.endswith("_extraction") or bool(gold[0].words)
