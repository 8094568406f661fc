"""WESM's attention autoencoder, after ABAE: a post is rebuilt from a few aspect vectors, which are what is learnt."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from stream_app.discover.adam import Adam

MAX_WORDS = 40
BATCH = 64
NEGATIVES = 20
STEPS = 600
LEARNING_RATE = 0.002
ORTHOGONALITY = 0.1
SHARPNESS = 5.0  # of the first assignment of posts to aspects


class Autoencoder:
    """In the paper's letters: attention M [d, d], aspect weights W [d, k] and b [k], aspect vectors T [k, d]."""

    def __init__(self, aspects: np.ndarray) -> None:
        count, width = aspects.shape
        self.parameters = [np.eye(width), SHARPNESS * aspects.T.astype(float), np.zeros(count), aspects.astype(float)]

    @property
    def aspects(self) -> np.ndarray:
        return _unit(self.parameters[-1])

    def loss(self, words: np.ndarray, present: np.ndarray, negatives: np.ndarray) -> tuple[float, list[np.ndarray]]:
        """The max-margin loss and its gradients. words [batch, n, d], present [batch, n], negatives [m, d]."""
        m, w, b, t = self.parameters
        mean = words.sum(axis=1) / present.sum(axis=1, keepdims=True)
        attention = softmax(np.where(present, np.einsum("bnd,bd->bn", words, mean @ m), -np.inf), axis=1)
        post = np.einsum("bn,bnd->bd", attention, words)
        z = _unit(post)
        p = softmax(z @ w + b, axis=1)
        rebuilt = p @ t
        r = _unit(rebuilt)
        margins = 1 - np.sum(r * z, axis=1, keepdims=True) + r @ negatives.T  # [batch, m]
        overlap = self.aspects @ self.aspects.T - np.eye(len(t))
        loss = np.maximum(margins, 0).mean() + ORTHOGONALITY * np.sum(overlap**2)

        active = (margins > 0) / margins.size
        pull = active.sum(axis=1, keepdims=True)
        d_rebuilt = _through_unit(rebuilt, active @ negatives - pull * z)
        d_logits = _through_softmax(p, d_rebuilt @ t.T)
        d_post = _through_unit(post, d_logits @ w.T - pull * r)
        d_scores = _through_softmax(attention, np.einsum("bnd,bd->bn", words, d_post))
        d_m = mean.T @ np.einsum("bn,bnd->bd", d_scores, words)
        d_t = p.T @ d_rebuilt + _through_unit(t, 4 * ORTHOGONALITY * overlap @ self.aspects)
        return float(loss), [d_m, z.T @ d_logits, d_logits.sum(axis=0), d_t]

    def fit(self, documents: Sequence[Sequence[int]], vectors: np.ndarray, rng: np.random.Generator) -> None:
        """The word vectors stay fixed. No document may be empty."""
        ids = np.full((len(documents), min(MAX_WORDS, max(map(len, documents)))), -1)
        for row, document in zip(ids, documents, strict=True):
            row[: len(document)] = document[:MAX_WORDS]
        padded = np.vstack([vectors, np.zeros(vectors.shape[1])])  # id -1 is the zero vector
        optimiser = Adam(self.parameters, LEARNING_RATE)
        for _ in range(STEPS):
            batch, others = (ids[rng.integers(len(ids), size=size)] for size in (BATCH, NEGATIVES))
            optimiser.step(self.loss(padded[batch], batch >= 0, _unit(padded[others].sum(axis=1)))[1])


def _length(rows: np.ndarray) -> np.ndarray:
    return np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / _length(rows)


def _through_unit(rows: np.ndarray, gradient: np.ndarray) -> np.ndarray:
    unit = _unit(rows)
    return (gradient - unit * np.sum(unit * gradient, axis=1, keepdims=True)) / _length(rows)


def _through_softmax(output: np.ndarray, gradient: np.ndarray) -> np.ndarray:
    return output * (gradient - np.sum(output * gradient, axis=1, keepdims=True))
