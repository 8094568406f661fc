"""The graphs' outputs, as the scores of a post."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from stream_app.enrich.backend import Tensors
from stream_app.enrich.batching import Passage
from stream_app.enriched import DIMENSIONS, SENTIMENTS, STANCES
from stream_app.tokens import read_aspects, read_words, whole_words

CALIBRATED = ("stance", "target_sentiment", "sentiment", "aspect_sentiment")
_LEAST_EVIDENCE_WEIGHT = 0.1

Scores = dict[str, Any]  # the parts of an enriched post that come from the model


@dataclass(slots=True)
class Row:
    """A passage, and where its outputs are."""

    passage: Passage
    outputs: Tensors
    index: int

    def __getitem__(self, name: str) -> np.ndarray:
        return self.outputs[name][self.index]


def calibrate(outputs: Tensors, temperatures: Mapping[str, float]) -> Tensors:
    """Turn a batch's logits into probabilities, and word scores into positive minus negative."""
    outputs = outputs | {name: _softmax(outputs[name] / temperatures[name]) for name in CALIBRATED}
    words = _softmax(outputs["word_scores"])
    return outputs | {"word_scores": words[..., 0] - words[..., 1], "vad": outputs["vad"].clip(1, 5)}


def _softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


def labelled(shares: Sequence[float], classes: Sequence[str]) -> dict[str, Any]:
    pro, con, neither = shares
    best = 0 if pro > con and pro > neither else 1 if con > neither else 2
    return {"label": classes[best], classes[0]: round(pro, 4), classes[1]: round(con, 4), classes[2]: round(neither, 4)}


def of_post(rows: Sequence[Row], name: str) -> np.ndarray:
    """An output for the whole post: its passages count by their length."""
    if len(rows) == 1:
        return rows[0][name]
    return np.average([row[name] for row in rows], 0, [row.passage.length for row in rows])


def of_target(rows: Sequence[Row], name: str, slot: int) -> np.ndarray:
    """An output for one target, from the passages that mention it, or else from all."""
    if len(rows) == 1:
        return rows[0][name][slot]
    return np.mean([row[name][slot] for row in [row for row in rows if row.passage.mentions[slot]] or rows], 0)


def features(rows: Sequence[Row], slot: int) -> np.ndarray:
    return np.concatenate([of_post(rows, "summary"), of_target(rows, "stance_features", slot)], dtype=np.float32)


def scores(text: str, rows: Sequence[Row], given: Sequence[tuple[int, int]] | None, tokens: bool) -> Scores:
    result: Scores = {
        "sentiment": labelled(of_post(rows, "sentiment").tolist(), SENTIMENTS),
        "vad": {name: round(value, 3) for name, value in zip(DIMENSIONS, of_post(rows, "vad").tolist(), strict=True)},
        "targets": [
            {
                "stance": labelled(of_target(rows, "stance", slot).tolist(), STANCES),
                "sentiment": labelled(of_target(rows, "target_sentiment", slot).tolist(), SENTIMENTS),
            }
            for slot in range(len(rows[0].passage.targets))
        ],
        "aspects": _extracted(text, rows) if given is None else _given(text, rows, given),
    }
    return result | {"tokens": _tokens(text, rows)} if tokens else result


def unsupported(targets: int, tokens: bool) -> Scores:
    """No opinion, for a language that the model does not know."""
    stance, sentiment = (labelled([1 / 3] * 3, classes) for classes in (STANCES, SENTIMENTS))
    result: Scores = {
        "sentiment": sentiment,
        "vad": dict.fromkeys(DIMENSIONS, 3.0),
        "targets": [{"stance": stance, "sentiment": sentiment}] * targets,
        "aspects": [],
    }
    return result | {"tokens": []} if tokens else result


def _extracted(text: str, rows: Sequence[Row]) -> list[Scores]:
    aspects = []
    for row in rows:
        spans = read_aspects(text, row.passage.pieces, row["aspect_numbers"].tolist())
        aspects += [_aspect(text, span, row, number - 1) for number, span in spans.items()]
    return aspects


def _given(text: str, rows: Sequence[Row], given: Sequence[tuple[int, int]]) -> list[Scores]:
    first_slots = [len(row["aspect_sentiment"]) - row.outputs["given_aspects"].shape[1] for row in rows]
    aspects = []
    for slot, span in enumerate(given):
        covered = [row.passage.aspects[slot].stop - row.passage.aspects[slot].start for row in rows]
        best = covered.index(max(covered))
        aspects.append(_aspect(text, span, rows[best], first_slots[best] + slot))
    return aspects


def _aspect(text: str, span: tuple[int, int], row: Row, slot: int) -> Scores:
    pieces, evidence = row.passage.pieces, dict[int, Scores]()
    for position, weight in zip(row["evidence_positions"][slot].tolist(), row["evidence_weights"][slot].tolist()):  # noqa: B905
        if weight >= _LEAST_EVIDENCE_WEIGHT and 0 < position <= len(pieces.ids):
            start, end = whole_words(text, *pieces.span(position, position))
            word = {"text": text[start:end], "start": start, "end": end, "weight": 0.0}
            word = evidence.setdefault(start, word | {"score": round(float(row["word_scores"][position]), 2)})
            word["weight"] = round(word["weight"] + weight, 2)
    return {
        "term": text[span[0] : span[1]],
        "start": span[0],
        "end": span[1],
        "sentiment": labelled(row["aspect_sentiment"][slot].tolist(), SENTIMENTS),
        "evidence": [word for word in evidence.values() if word["text"].strip(",.;:，。；： ")],
    }


def _tokens(text: str, rows: Sequence[Row]) -> list[Scores]:
    tokens: list[Scores] = []
    for row in rows:
        before = len(tokens)
        tokens += [
            {
                "text": text[w.start : w.end],
                "start": w.start,
                "end": w.end,
                "pos": w.pos,
                "head": w.head and w.head + before,
            }
            for w in read_words(text, row.passage.pieces, row["word_starts"], row["pos"], row["arcs"])
        ]
    return tokens
