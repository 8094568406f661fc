"""Topic phrases, the first step of the BERT-Condition-CNN stance method: n-grams scored by LDA and PMI."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer

from stream_app.detect.phrases import content_words
from stream_app.scripts import HAN

MIN_COUNT = 3  # the paper's bound for rare words
MAX_WORDS = 3
TOPICS = 20
WORDS_PER_TOPIC = 20

Gram = tuple[str, ...]


def topic_phrases(texts: Iterable[str], count: int = 5, known: Iterable[str] = ()) -> list[str]:
    """The best phrases of the texts on one target, best first, but for those made of the words of `known` names.

    A phrase scores its frequency, times its share of topic words, times the summed PMI of its neighbouring words.
    """
    documents = [content_words(text) for text in dict.fromkeys(texts)]
    frequency = Counter(gram for words in documents for gram in grams(words))
    candidates = [gram for gram, seen in frequency.items() if len(gram) > 1 and seen >= MIN_COUNT]
    if not candidates:
        return []
    topical = {word for topic in lda_topics(documents, TOPICS, WORDS_PER_TOPIC) for word in topic}
    total = sum(seen for gram, seen in frequency.items() if len(gram) == 1)

    def score(gram: Gram) -> float:
        pmi = sum(math.log(total * frequency[a, b] / (frequency[a,] * frequency[b,])) for a, b in pairwise(gram))
        return frequency[gram] * len(topical.intersection(gram)) / len(gram) * pmi

    named = {word for name in known for word in content_words(name)}
    chosen: list[Gram] = []
    for gram in sorted(candidates, key=score, reverse=True):
        if len(chosen) == count or score(gram) <= 0:
            break
        if not named.issuperset(gram) and not any(len(set(gram) & set(other)) > 1 for other in chosen):
            chosen.append(gram)
    return [join_words(gram) for gram in chosen]


def lda_topics(documents: Sequence[Sequence[str]], topics: int, words: int, seed: int = 0) -> list[list[str]]:
    """The likeliest words of each LDA topic."""
    vectorizer = CountVectorizer(analyzer=lambda document: filter(None, document), min_df=MIN_COUNT)
    counts = vectorizer.fit_transform(documents)
    weights = LatentDirichletAllocation(topics, random_state=seed).fit(counts).components_
    return vectorizer.get_feature_names_out()[(-weights).argsort()[:, :words]].tolist()


def join_words(words: Sequence[str]) -> str:
    return words[0] + "".join(b if HAN.match(a[-1]) and HAN.match(b) else f" {b}" for a, b in pairwise(words))


def grams(words: Sequence[str]) -> list[Gram]:
    """Each run of content words once, in order, so that a post counts once and ties break the same way every time."""
    runs = (tuple(words[at : at + size]) for size in range(1, MAX_WORDS + 1) for at in range(len(words) - size + 1))
    return list(dict.fromkeys(run for run in runs if all(run)))
