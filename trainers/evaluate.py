"""The served model's scores on the public benchmarks and the probes, by the same path that `score` takes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from stream_app.enrich import Enricher, Model
from stream_app.enrich.enricher import Item
from stream_app.enrich.local import LocalBackend
from stream_app.enriched import EnrichedPost, Sentiment, Stance
from stream_app.match import Matcher
from stream_app.records import Post, Span
from trainers.corpora.pooling import Benchmarks
from trainers.examples import AspectLabel, Example, Label, TargetLabel, Word
from trainers.probes import Predict, score_probes
from trainers.scores import Scores, score

CHUNK = 1000
OPEN_TARGET_SETS = ("vast", "cstance", "nlpcc_b")
CEILINGS = ("ece", "name_gap")  # lower is better

# What the shipped model is meant to reach on the test splits.
REACH: dict[str, Scores] = {
    "semeval2016_a": {"f_avg": 73, "mac_f": 65},
    "nlpcc_a": {"f_avg": 72},
    "pstance": {"f_avg": 77},
    "vast": {"macro_f1": 68},
    "cstance": {"macro_f1": 62},
    "emobank": {"r_valence": 0.76, "r_arousal": 0.52, "r_dominance": 0.45},
    "cvat": {"r_valence": 0.82, "r_arousal": 0.52},
    "twitter": {"accuracy": 73},
    "lap14": {"accuracy": 77.5},
    "rest14": {"accuracy": 83.5},
    "rest15": {"accuracy": 81},
    "rest16": {"accuracy": 89},
    "lap14_extraction": {"f1": 78},
    "rest14_extraction": {"f1": 84},
    "chinese_reviews_extraction": {"f1": 82},
    "chinese_reviews": {"accuracy": 93},
    "tweeteval": {"macro_recall": 69},
    "tweebank": {"upos": 91, "uas": 74},
    **{f"{name}_unseen": {"macro_f1": 55, "ece": 0.07} for name in OPEN_TARGET_SETS},
    **{f"probes_{lang}": {"plain": 90, "negated": 90, "two_targets": 80, "name_gap": 0.1} for lang in ("en", "zh")},
}


def evaluate(benchmarks: Benchmarks, train: Sequence[Example], predict: Predict) -> Iterator[tuple[str, Scores]]:
    """Each benchmark as it is done, then the probes. `*_unseen` is the part whose targets `train` never names."""
    seen = {target.name.casefold() for example in train for target in example.targets}
    for name, gold in benchmarks.items():
        predicted = predict(
            [replace(example, aspects=[]) for example in gold] if name.endswith("_extraction") else gold
        )
        yield name, score(name, gold, predicted)
        if name in OPEN_TARGET_SETS:
            rows = [row for row, example in enumerate(gold) if example.targets[0].name.casefold() not in seen]
            yield f"{name}_unseen", score(name, [gold[row] for row in rows], [predicted[row] for row in rows])
    for lang in ("en", "zh"):
        yield f"probes_{lang}", score_probes(lang, predict)


def reached(metric: str, value: float, reach: float) -> bool:
    return value <= reach if metric in CEILINGS else value >= reach


def served(model: Model) -> Predict:
    """The model is given each text, its targets' names and its aspects' places. Without aspects it extracts them."""
    enricher, backend, matcher = Enricher(model), LocalBackend(model), Matcher([])

    def predict(examples: list[Example]) -> list[Example]:
        tokens = any(example.words for example in examples)
        chunks = (
            [_item(example, matcher) for example in examples[at : at + CHUNK]] for at in range(0, len(examples), CHUNK)
        )
        return [_example(post) for items in chunks for post in enricher.enrich(items, backend, tokens=tokens)]

    return predict


def _item(example: Example, matcher: Matcher) -> Item:
    post = Post(
        id="",
        source="plain",
        lang=example.lang,
        created_at=datetime.fromtimestamp(0, UTC),
        text=example.text,
        aspects=[Span(start=aspect.start, end=aspect.end) for aspect in example.aspects] or None,
    )
    return post, [matcher.match(post.model_copy(update={"target": target.name}))[0] for target in example.targets]


def _example(post: EnrichedPost) -> Example:
    return Example(
        post["text"],
        post["lang"],
        "predicted",
        sentiment=_sentiment(post["sentiment"]),
        vad=(post["vad"]["valence"], post["vad"]["arousal"], post["vad"]["dominance"]),
        targets=[
            TargetLabel(one["target"], _stance(one["stance"]), _sentiment(one["sentiment"])) for one in post["targets"]
        ],
        aspects=[AspectLabel(one["start"], one["end"], _sentiment(one["sentiment"])) for one in post["aspects"]],
        words=[Word(one["start"], one["end"], one["pos"], one["head"]) for one in post.get("tokens", ())],
    )


def _stance(stance: Stance) -> Label:
    return Label((stance["favor"], stance["against"], stance["none"]))


def _sentiment(sentiment: Sentiment) -> Label:
    return Label((sentiment["positive"], sentiment["negative"], sentiment["neutral"]))
