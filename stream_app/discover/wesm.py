"""Aspect categories without labels: WESM, by Wu Hangxin and Zhang Yunhua, choosing the number of categories itself."""

from collections import Counter
from collections.abc import Callable, Sequence, Set

import numpy as np
from sklearn.cluster import KMeans
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

from stream_app.discover.autoencoder import Autoencoder
from stream_app.discover.embeddings import composition, embed, with_meanings, word_network

MAX_VOCABULARY = 1500
MAX_CANDIDATES = 300
MIN_COUNT = 3
MAX_CATEGORIES = 30
NEIGHBOURS = 3
TERMS = 10
MIN_TERMS = 3  # a category's share of the candidates, at the least
MAX_TERMS = 15  # and at the most: modularity alone merges small groups in a large graph

Meanings = Callable[[Sequence[str]], np.ndarray]  # words to [word, width]


def wesm(
    documents: Sequence[Sequence[str]],
    candidates: Set[str],
    meanings: Meanings | None = None,
    *,
    count: int | None = None,
    subwords: bool = True,
    attention: bool = True,
    seed: int = 0,
) -> list[list[str]]:
    """Groups of candidate terms, the most typical first; none if there are too few candidates to group.

    `count` fixes the number of groups. `subwords` and `attention` switch parts off, to measure them.
    """
    frequency = Counter(word for document in documents for word in dict.fromkeys(document))
    vocabulary = [word for word, seen in frequency.most_common(MAX_VOCABULARY) if seen >= MIN_COUNT]
    ids = {word: at for at, word in enumerate(vocabulary)}
    terms = [word for word in vocabulary if word in candidates][:MAX_CANDIDATES]
    if len(terms) < 2 * MIN_TERMS:
        return []
    encoded = [known for document in documents if (known := [ids[word] for word in document if word in ids])]
    rng = np.random.default_rng(seed)
    vectors = embed(word_network(encoded, len(ids)), composition(vocabulary, with_subwords=subwords), rng)
    term_ids = [ids[term] for term in terms]
    if meanings:
        vectors = with_meanings(vectors, meanings(vocabulary), term_ids)
    term_vectors = vectors[term_ids]
    weights = np.log([frequency[term] for term in terms])
    fewest, most = max(2, len(terms) // MAX_TERMS), min(MAX_CATEGORIES, len(terms) // MIN_TERMS)
    counts = [count] if count else range(fewest, most + 1)
    autoencoder = Autoencoder(_best_centres(term_vectors, weights, counts, seed))
    if attention:
        autoencoder.fit(encoded, vectors, rng)
    similarity = term_vectors @ autoencoder.aspects.T
    groups: dict[int, list[str]] = {}
    for at in np.argsort(-similarity.max(axis=1) * weights):
        groups.setdefault(similarity[at].argmax(), []).append(terms[at])
    return [group[:TERMS] for group in groups.values()]


def _best_centres(vectors: np.ndarray, weights: np.ndarray, counts: Sequence[int], seed: int) -> np.ndarray:
    """k-means centres, for the k whose clusters best divide the graph that links each term to its nearest ones."""
    links = kneighbors_graph(vectors, NEIGHBOURS).toarray()
    links += links.T
    excess = links - np.outer(links.sum(axis=0), links.sum(axis=0)) / links.sum()

    def modularity(fit: KMeans) -> float:
        return excess[np.equal.outer(fit.labels_, fit.labels_)].sum() / links.sum()

    fits = (KMeans(count, n_init=10, random_state=seed).fit(vectors, sample_weight=weights) for count in counts)
    return normalize(max(fits, key=modularity).cluster_centers_)
