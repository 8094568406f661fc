"""Each benchmark's metrics, from gold and predicted examples. Percentages, but for correlations and ECE."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from trainers.examples import Example, Label

Pairs = Sequence[tuple[Example, Example]]
Scores = dict[str, float]
Place = tuple[int, int, int]  # row, start, end

ECE_BINS = 10


def score(name: str, gold: list[Example], predicted: list[Example]) -> Scores:
    """Score a benchmark; its headline metric comes first.

    `predicted[i]` has the targets and aspects of `gold[i]` in order (those without a gold sentiment may be left out),
    with probabilities as shares. For a benchmark named `*_extraction` its aspects are the extracted ones instead.
    """
    return SCORERS[name](list(zip(gold, predicted, strict=True)))


def classification(labels: Iterable[tuple[Label | None, Label | None]]) -> Scores:
    """Three-way metrics. Where the gold label is polar, the choice is between the first two classes only."""
    given = []
    for gold, predicted in labels:
        if gold and not predicted:
            raise ValueError("a gold label has no prediction")
        if gold and predicted:
            given.append((gold, predicted))
    truth = np.array([gold.shares for gold, _ in given]).argmax(axis=1)
    shares = np.array([predicted.shares for _, predicted in given], dtype=float)
    free_choice = shares.argmax(axis=1)
    polar = np.array([gold.polar for gold, _ in given])
    shares[polar, 2] = 0
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-12)
    choice = shares.argmax(axis=1)
    classes = np.unique(truth)
    return {
        "accuracy": 100 * float(np.mean(choice == truth)),
        "macro_f1": _mean_f1(truth, choice, classes),
        "f_avg": _mean_f1(truth, choice, (0, 1)),
        "f_avg_three_way": _mean_f1(truth, free_choice, (0, 1)),
        "macro_recall": 100 * float(np.mean([np.mean(choice[truth == each] == each) for each in classes])),
        "ece": calibration_error(shares.max(axis=1), choice == truth),
    }


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    """Expected calibration error of the chosen class, over bins of equal width."""
    bins = np.minimum((confidence * ECE_BINS).astype(int), ECE_BINS - 1)
    return float(np.abs(np.bincount(bins, weights=confidence - right)).sum() / len(confidence))


def _f1(hits: int, gold: int, predicted: int) -> float:
    return 200 * hits / max(gold + predicted, 1)


def _mean_f1(truth: np.ndarray, choice: np.ndarray, classes: Iterable[int]) -> float:
    hit = truth[truth == choice]
    return float(np.mean([_f1(*(int(np.sum(of == each)) for of in (hit, truth, choice))) for each in classes]))


def _mean_over(group_of: Callable[[Example], str], scorer: Callable[[Pairs], Scores], pairs: Pairs) -> Scores:
    groups: dict[str, list[tuple[Example, Example]]] = {}
    for pair in pairs:
        groups.setdefault(group_of(pair[0]), []).append(pair)
    results = [scorer(group) for group in groups.values()]
    return {metric: float(np.mean([result[metric] for result in results])) for metric in results[0]}


def _only(scores: Scores, *metrics: str) -> Scores:
    return {metric: scores[metric] for metric in metrics}


def _toward_targets(head: str, pairs: Pairs) -> Scores:
    return classification(
        (getattr(truth, head), getattr(guess, head))
        for gold, predicted in pairs
        for truth, guess in zip(gold.targets, predicted.targets, strict=True)
    )


def _stance_by_target(pairs: Pairs) -> Scores:
    return _mean_over(lambda gold: gold.targets[0].name, partial(_toward_targets, "stance"), pairs)


def _fixed_targets(pairs: Pairs) -> Scores:
    """F_avg, the mean F1 of favor and against: over all posts, and as a mean over targets (MacF)."""
    pooled = _toward_targets("stance", pairs)
    return {"f_avg": pooled["f_avg"], "mac_f": _stance_by_target(pairs)["f_avg"]} | _only(pooled, "macro_f1", "ece")


def _pstance(pairs: Pairs) -> Scores:
    return _only(_stance_by_target(pairs), "f_avg", "f_avg_three_way", "ece")


def _open_targets(pairs: Pairs) -> Scores:
    return _only(_toward_targets("stance", pairs), "macro_f1", "ece")


def _target_sentiment(pairs: Pairs) -> Scores:
    return _only(_toward_targets("sentiment", pairs), "macro_recall", "macro_f1", "ece")


def _post_sentiment(pairs: Pairs) -> Scores:
    scores = classification((gold.sentiment, predicted.sentiment) for gold, predicted in pairs)
    return _only(scores, "macro_recall", "macro_f1", "ece")


def _aspect_sentiment(pairs: Pairs) -> Scores:
    labels = []
    for gold, predicted in pairs:
        guesses = {(aspect.start, aspect.end): aspect.sentiment for aspect in predicted.aspects}
        labels += [(aspect.sentiment, guesses.get((aspect.start, aspect.end))) for aspect in gold.aspects]
    return _only(classification(labels), "accuracy", "macro_f1", "ece")


def _extraction(pairs: Pairs) -> Scores:
    gold, predicted = (
        {(row, aspect.start, aspect.end) for row, example in enumerate(side) for aspect in example.aspects}
        for side in zip(*pairs, strict=True)
    )
    return {"f1": _f1(len(gold & predicted), len(gold), len(predicted))}


def _emotion(pairs: Pairs) -> Scores:
    gold, predicted = (np.array([example.vad for example in side], dtype=float) for side in zip(*pairs, strict=True))
    return {
        f"r_{dimension}": float(np.corrcoef(gold[:, column], predicted[:, column])[0, 1])
        for column, dimension in enumerate(("valence", "arousal", "dominance"))
        if not np.isnan(gold[:, column]).any()
    }


def _syntax(pairs: Pairs) -> Scores:
    """F1 over words with the same offsets, as in the CoNLL 2018 task: a word that is cut differently is wrong."""
    gold, predicted = (_analyses(side) for side in zip(*pairs, strict=True))
    shared = gold.keys() & predicted.keys()
    hits = {
        "upos": sum(gold[word][0] == predicted[word][0] for word in shared),
        "uas": sum(gold[word][1] == predicted[word][1] for word in shared),
        "words": len(shared),
    }
    return {metric: _f1(count, len(gold), len(predicted)) for metric, count in hits.items()}


def _analyses(examples: Iterable[Example]) -> dict[Place, tuple[str, Place | None]]:
    """Each word's tag and the place of its head."""
    analyses = {}
    for row, example in enumerate(examples):
        places = [(row, word.start, word.end) for word in example.words]
        for place, word in zip(places, example.words, strict=True):
            analyses[place] = (word.pos, places[word.head - 1] if word.head else None)
    return analyses


SCORERS: dict[str, Callable[[Pairs], Scores]] = {
    **dict.fromkeys(("semeval2016_a", "semeval2016_b", "nlpcc_a", "nlpcc_b"), _fixed_targets),
    "pstance": _pstance,
    **dict.fromkeys(("vast", "cstance"), _open_targets),
    **dict.fromkeys(("emobank", "cvat"), _emotion),
    **dict.fromkeys(("twitter", "lap14", "rest14", "rest15", "rest16", "mams", "sighan"), _aspect_sentiment),
    **dict.fromkeys(("lap14_extraction", "rest14_extraction"), _extraction),
    "chinese_reviews": partial(_mean_over, lambda gold: gold.corpus, _aspect_sentiment),
    "chinese_reviews_extraction": partial(_mean_over, lambda gold: gold.corpus, _extraction),
    "semeval2017_ce": _target_sentiment,
    **dict.fromkeys(("tweeteval", "ewect", "weibo2018"), _post_sentiment),
    **dict.fromkeys(("tweebank", "ewt", "chinese_treebank"), _syntax),
}
