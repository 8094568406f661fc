"""Word vectors for WESM: a word co-occurrence network (WNTM), embedded through stroke n-grams (cw2vec)."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from stream_app.discover.adam import Adam
from stream_app.scripts import HAN

WINDOW = 10
WIDTH = 48
MEANING_SHARE = 1 / 3  # of the similarity of two words
NEGATIVES = 5
STEPS = 150
LEARNING_RATE = 0.025
STROKE_GRAMS = range(3, 13)
LETTER_GRAMS = range(3, 7)


def word_network(documents: Sequence[Sequence[int]], size: int, window: int = WINDOW) -> np.ndarray:
    """[size, size]: how often two words stand within a window. Row i is the pseudo-document of word i."""
    words = np.concatenate([[*document, *[-1] * window] for document in documents]).astype(np.int64)
    edges = np.zeros(size * size)
    for distance in range(1, window):
        left, right = words[:-distance], words[distance:]
        linked = (left >= 0) & (right >= 0) & (left != right)
        edges += np.bincount(left[linked] * size + right[linked], minlength=size * size)
    network = edges.reshape(size, size).astype(np.float32)
    return network + network.T


@cache
def _strokes() -> dict[str, str]:
    lines = files(__package__).joinpath("strokes.txt").read_text("utf-8").splitlines()
    return {line[0]: line[2:] for line in lines if not line.startswith("#")}


def subwords(word: str) -> list[str]:
    """Stroke n-grams of a Chinese word, letter n-grams of any other."""
    if HAN.search(word):
        spelling, sizes = "".join(_strokes().get(char, char) for char in word), STROKE_GRAMS
    else:
        spelling, sizes = f"<{word}>", LETTER_GRAMS
    return [spelling[at : at + size] for size in sizes for at in range(len(spelling) - size + 1)]


def composition(vocabulary: Sequence[str], *, with_subwords: bool = True) -> sparse.csr_array:
    """[words, parts]: a word is its own part, and as much again the n-grams that it shares with other words."""
    own = sparse.eye_array(len(vocabulary), format="csr", dtype=np.float32)
    if not with_subwords:
        return own
    grams = CountVectorizer(analyzer=subwords, binary=True, dtype=np.float32).fit_transform(vocabulary)
    shared = grams[:, np.flatnonzero(grams.sum(axis=0) > 1)]
    return sparse.hstack([own, normalize(shared, "l1")], format="csr") if shared.nnz else own


def with_meanings(vectors: np.ndarray, meanings: np.ndarray, terms: Sequence[int]) -> np.ndarray:
    """Unit vectors of each word's company in these posts, beside its meaning to the encoder.

    Company alone joins whatever goes wrong together. The meanings are whitened along the axes on which the `terms`
    differ most, or the first few, such as sentiment, would outweigh the rest.
    """
    centred = meanings - meanings[terms].mean(axis=0)
    _, spreads, axes = np.linalg.svd(centred[terms], full_matrices=False)
    width = min(WIDTH, len(terms) // 2)
    whitened = normalize(centred @ axes[:width].T / (spreads[:width] + 1e-9))
    return np.hstack([(1 - MEANING_SHARE) ** 0.5 * vectors, MEANING_SHARE**0.5 * whitened])


def embed(network: np.ndarray, parts: sparse.csr_array, rng: np.random.Generator) -> np.ndarray:
    """[words, WIDTH] unit vectors, by skip-gram with negative sampling over the pseudo-documents.

    The vocabulary is small, so each step takes the exact expectation over negative samples instead of drawing them.
    """
    degree = network.sum(axis=1) + 1
    noise = degree**0.75 / np.sum(degree**0.75)
    trials = network + NEGATIVES * np.outer(degree, noise)
    part_vectors = rng.normal(0, 0.1, (parts.shape[1], WIDTH)).astype(np.float32)
    contexts = rng.normal(0, 0.1, (len(network), WIDTH)).astype(np.float32)
    optimiser = Adam([part_vectors, contexts], LEARNING_RATE)
    for _ in range(STEPS):
        words = parts @ part_vectors
        error = trials * expit(words @ contexts.T) - network  # [word, context]
        optimiser.step([parts.T @ (error @ contexts), error.T @ words])
    sides = (normalize(side - side.mean(axis=0)) for side in (parts @ part_vectors, contexts))
    return normalize(sum(sides))
