"""WESM against LDA on the Chinese phone and car reviews, with its ablation; then `discover` on the airline tweets.

python -m tests.benchmarks.discovery DATA
"""

import argparse
import math
import resource
import subprocess
import sys
import time
from datetime import UTC, datetime
from functools import partial
from itertools import combinations
from pathlib import Path
from statistics import fmean, stdev

import numpy as np

from stream_app.discover.embeddings import word_network
from stream_app.discover.phrases import lda_topics
from stream_app.discover.terms import read_terms
from stream_app.discover.wesm import TERMS, wesm
from stream_app.enrich import Enricher, Model
from stream_app.enrich.local import LocalBackend
from stream_app.records import Post
from trainers.corpora.chinese_aspects import reviews

SEEDS = range(5)
ALL_WORDS = 10**6


def coherence(groups, documents):
    """Means over the pairs of each group's words: the paper's measure (UMass, with epsilon 1), and NPMI."""
    places = {word: {at for at, words in enumerate(documents) if word in words} for group in groups for word in group}
    umass, npmi = [], []
    for first, second in (pair for group in groups for pair in combinations(group, 2)):
        both, total = len(places[first] & places[second]), len(documents)
        umass.append(math.log((both + 1) / len(places[first])))
        lift = both * total / (len(places[first]) * len(places[second]))
        npmi.append(math.log(lift) / -math.log(both / total) if both else -1)
    return fmean(umass), fmean(npmi)


def pseudo_documents(documents):
    vocabulary = sorted({word for words in documents for word in words})
    ids = {word: at for at, word in enumerate(vocabulary)}
    network = word_network([[ids[word] for word in words] for words in documents], len(ids)).astype(int)
    return [np.repeat(vocabulary, row).tolist() for row in network]


def methods(documents, candidates, meanings, seed):
    """Every method gets the number of groups that WESM chose."""
    whole = wesm(documents, candidates, meanings, seed=seed)
    count = len(whole)
    ablated = partial(wesm, documents, count=count, seed=seed)

    def nouns(topics):
        return [[word for word in topic if word in candidates][:TERMS] for topic in topics]

    lda = lda_topics(documents, count, ALL_WORDS, seed)
    return {
        "LDA": [topic[:TERMS] for topic in lda],
        "LDA, candidates only": nouns(lda),
        "WNTM, candidates only": nouns(lda_topics(pseudo_documents(documents), count, ALL_WORDS, seed)),
        "WESM": whole,
        "WESM without strokes": ablated(candidates, meanings, subwords=False),
        "WESM without meanings": ablated(candidates),
        "WESM without autoencoder": ablated(candidates, meanings, attention=False),
        "WESM, any word": ablated({word for words in documents for word in words}, meanings),
    }


def compare(product, examples, model):
    now = datetime.now(UTC)
    posts = [Post(id="", source="plain", lang="zh", created_at=now, text=example.text) for example in examples]
    enricher, backend = Enricher(model), LocalBackend(model)
    documents, candidates = read_terms(posts, enricher, backend)
    aspects = {example.text[aspect.start : aspect.end] for example in examples for aspect in example.aspects}
    runs = [methods(documents, candidates, partial(enricher.name_vectors, backend=backend), seed) for seed in SEEDS]
    print(f"\n{product}: {len(posts)} reviews; groups by seed: {[len(run['WESM']) for run in runs]}")
    print(f"{'mean ± sd over seeds':26}{'UMass':>15}{'NPMI':>15}{'aspect share':>15}{'distinct':>15}")
    for name in runs[0]:
        rows = []
        for groups in (run[name] for run in runs):
            words = [word for group in groups for word in group]
            shares = fmean(word in aspects for word in words), len(set(words)) / len(words)
            rows.append((*coherence(groups, documents), *shares))
        print(
            f"{name:26}" + "".join(f"{fmean(column):8.2f} ± {stdev(column):.2f}" for column in zip(*rows, strict=True))
        )


def time_airline_tweets(data):
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "stream_app", "discover", data / "airline_sentiment/Tweets.csv"], check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    print(f"airline tweets: {time.perf_counter() - start:.0f} s, {cpu:.0f} s of CPU, {peak:.0f} MB at the peak")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, model = parser.parse_args().data, Model.load()
    for product in ("phone", "car"):
        compare(product, [one for one in reviews(data, "train") if one.corpus == f"reviews_{product}"], model)
    print(flush=True)
    time_airline_tweets(data)


if __name__ == "__main__":
    main()
