"""Fits a `Classifier`: logistic regression whose prior is the base model's answer."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from stream_app.adapt.classifier import Classifier, grams_of, log_stance

FOLDS = 10
MAX_GRAMS = 50_000

# How far each part may move the logits: the standard deviations of their priors.
FEATURE_SPREAD = 2.0
GRAM_SPREAD = 2.0
TRUST_SPREAD = 0.3
BIAS_SPREAD = 1.0
BALANCE = 0.5  # 0 weighs every label alike, 1 every class; without it a rare stance is never predicted


@dataclass(frozen=True)
class Lessons:
    """One target's labelled posts, as the base model read them."""

    texts: np.ndarray  # [post], objects
    fingerprints: np.ndarray  # [post], equal for copies
    features: np.ndarray  # [post, width]
    stance: np.ndarray  # [post, 3], the base model's probabilities
    truth: np.ndarray  # [post], indices into STANCES

    def __getitem__(self, chosen: np.ndarray) -> Self:
        return type(self)(*(column[chosen] for column in vars(self).values()))

    def predicted_by(self, classifier: Classifier) -> np.ndarray:
        return classifier.predict(self.features, self.stance, self.texts.tolist())


def out_of_fold(lessons: Lessons) -> np.ndarray:
    """Each post's probabilities from a classifier that saw neither it nor a copy of it."""
    folds = lessons.fingerprints % FOLDS
    predicted = lessons.stance.copy()
    for fold in np.unique(folds):
        held = folds == fold
        if not held.all():
            predicted[held] = lessons[held].predicted_by(fit(lessons[~held]))
    return predicted


def fit(lessons: Lessons) -> Classifier:
    centre = lessons.features.mean(0)
    deviations = lessons.features.std(0)
    scale = FEATURE_SPREAD / ((deviations + 0.1 * deviations.mean() + 1e-3) * len(centre) ** 0.5)
    dense = np.column_stack([np.full(len(lessons.truth), BIAS_SPREAD), (lessons.features - centre) * scale])
    grams, sparse = _gram_matrix(lessons.texts)
    trust, on_dense, on_sparse = _solve(log_stance(lessons.stance), dense, sparse * GRAM_SPREAD, lessons.truth)
    feature_weights = on_dense[1:] * scale[:, None]
    return Classifier(
        trust=np.array(trust),
        bias=BIAS_SPREAD * on_dense[0] - centre @ feature_weights,
        feature_weights=feature_weights.astype(np.float32),
        grams=np.array(grams, str),
        gram_weights=(GRAM_SPREAD * on_sparse).astype(np.float32),
    )


def _gram_matrix(texts: np.ndarray) -> tuple[list[str], csr_array]:
    """The commonest grams, and [post, gram] scaled as `Classifier.predict` scales them."""
    posts = [grams_of(text) for text in texts]
    commonest = Counter(gram for grams in posts for gram in grams).most_common(MAX_GRAMS)
    columns = {gram: column for column, (gram, _) in enumerate(commonest)}
    kept = [[columns[gram] for gram in grams if gram in columns] for grams in posts]
    lengths = [len(row) for row in kept]
    values = np.repeat([max(len(grams), 1) ** -0.5 for grams in posts], lengths)
    indices = np.array([column for row in kept for column in row], int)
    return list(columns), csr_array((values, indices, np.cumsum([0, *lengths])), shape=(len(posts), len(columns)))


def _solve(
    base: np.ndarray, dense: np.ndarray, sparse: csr_array, truth: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """The most probable trust and weights, every parameter having a unit normal prior."""
    one_hot = np.eye(3)[truth]
    weights = (one_hot.sum(0)[truth] + 5.0)[:, None] ** -BALANCE
    weights /= weights.mean()

    def unpack(parameters: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        on_dense, on_sparse = np.split(parameters[1:].reshape(-1, 3), [dense.shape[1]])
        return 1 + TRUST_SPREAD * parameters[0], on_dense, on_sparse

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        trust, on_dense, on_sparse = unpack(parameters)
        log_shares = log_softmax(trust * base + dense @ on_dense + sparse @ on_sparse, 1)
        errors = weights * (np.exp(log_shares) - one_hot)
        gradient = [[TRUST_SPREAD * (errors * base).sum()], (dense.T @ errors).ravel(), (sparse.T @ errors).ravel()]
        loss = parameters @ parameters / 2 - (weights * one_hot * log_shares).sum()
        return loss, parameters + np.concatenate(gradient)

    start = np.zeros(1 + 3 * (dense.shape[1] + sparse.shape[1]))
    return unpack(minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x)
