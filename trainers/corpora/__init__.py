"""The labelled data sets as `Example`s, pooled for training and kept apart by benchmark for scoring."""

from functools import partial
from pathlib import Path

from stream_app.errors import StancewatchError, UsageError
from trainers.corpora import chinese_aspects, emotion, english_aspects, model_made, sentiment, stance, treebanks
from trainers.corpora.emotion import emobank_ratings
from trainers.corpora.files import Loader, Split
from trainers.corpora.pooling import Benchmarks, Pool, leaks, make_pool

__all__ = ["BENCHMARKS", "Pool", "checked_pool", "emobank_ratings", "load_pool"]

# Where sets disagree on an aspect the earlier one decides, so SemEval-2014's own files precede their repackagings.
BENCHMARKS: dict[str, Loader] = {
    "semeval2016_a": stance.semeval2016_a,
    "semeval2016_b": stance.semeval2016_b,
    "nlpcc_a": stance.nlpcc_a,
    "nlpcc_b": stance.nlpcc_b,
    "pstance": stance.pstance,
    "vast": stance.vast,
    "cstance": stance.cstance,
    "emobank": emotion.emobank,
    "cvat": emotion.cvat,
    **{f"{name}_extraction": partial(english_aspects.semeval2014, name) for name in ("lap14", "rest14")},
    **{name: partial(english_aspects.asgcn, name) for name in ("twitter", "lap14", "rest14", "rest15", "rest16")},
    "mams": english_aspects.mams,
    "chinese_reviews": chinese_aspects.reviews,
    "chinese_reviews_extraction": chinese_aspects.reviews,
    "sighan": chinese_aspects.sighan,
    "semeval2017_ce": sentiment.semeval2017_ce,
    "tweeteval": sentiment.tweeteval,
    "ewect": sentiment.ewect,
    "weibo2018": sentiment.weibo2018,
    "tweebank": treebanks.tweebank,
    "ewt": treebanks.ewt,
    "chinese_treebank": treebanks.chinese_treebank,
}


def load_pool(data: Path) -> Pool:
    train = [example for load in dict.fromkeys(BENCHMARKS.values()) for example in load(data, "train")]
    train += english_aspects.aste(data) + emotion.cvat_fragments(data) + model_made.written_posts()
    unlabelled = stance.nlpcc_unlabelled(data) + sentiment.unlabelled_posts(data)
    pool = make_pool(
        train, _benchmarks(data, "dev"), _benchmarks(data, "test"), unlabelled, sentiment.airline_texts(data)
    )
    pool.train = model_made.with_model_labels(pool.train)
    unlabelled, pool.unlabelled = model_made.with_model_labels(pool.unlabelled), []
    for example in unlabelled:
        (pool.train if any(target.stance for target in example.targets) else pool.unlabelled).append(example)
    return pool


def checked_pool(data: Path) -> Pool:
    try:
        pool = load_pool(data)
    except OSError as error:
        raise UsageError(
            f"cannot read {error.filename}: {error.strerror}. --data must hold all the data sets"
        ) from None
    if leaked := leaks(pool):
        raise StancewatchError(f"{len(leaked)} training texts are also held out, such as {leaked[0]!r}")
    return pool


def _benchmarks(data: Path, split: Split) -> Benchmarks:
    return {name: examples for name, load in BENCHMARKS.items() if (examples := load(data, split))}
