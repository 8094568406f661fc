"""Temperatures and error rates, from the served graph's answers on dev data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from stream_app.aggregate.error_rates import fit_error_rates
from stream_app.enrich import Model
from stream_app.enrich.scores import CALIBRATED
from trainers.corpora.pooling import Benchmarks, merge
from trainers.evaluate import served
from trainers.examples import Example, Label
from trainers.export import write_card

# Users mostly name targets that training never saw, so stance is calibrated on the sets that have such targets.
SETS = {
    "stance": ("vast", "cstance"),
    "target_sentiment": ("semeval2017_ce",),
    "sentiment": ("tweeteval", "ewect"),
    "aspect_sentiment": ("twitter", "lap14", "rest14", "sighan"),
}
_SOFTEN = 4.0  # served probabilities have four decimals: read at this temperature, none rounds to zero


@dataclass
class Answers:
    logits: np.ndarray  # [label, 3]
    truth: np.ndarray
    groups: list[str]  # the target, or for a post's sentiment the corpus

    def log_probabilities(self, temperature: float) -> np.ndarray:
        return log_softmax(self.logits / temperature, axis=1)

    def best_temperature(self) -> float:
        """The one with the least log loss. No class gets a bias, which would teach the dev set's own mix."""
        rows = np.arange(len(self.truth))
        loss = minimize_scalar(lambda t: -self.log_probabilities(t)[rows, self.truth].mean(), bounds=(0.5, 10))
        return round(float(loss.x), 3)


def calibrate(folder: Path, dev: Benchmarks, train: Sequence[Example]) -> None:
    """Rewrite the folder's `model.json`."""
    model = Model.load(folder)
    seen = {target.name.casefold() for example in train for target in example.targets}
    temperatures, error_rates = {}, {}
    for head, names in SETS.items():
        found = answers(model, head, merge([example for name in names for example in dev[name]]), seen)
        temperatures[head] = temperature = found.best_temperature()
        if head != "aspect_sentiment":
            error_rates[head] = fit_error_rates(np.exp(found.log_probabilities(temperature)), found.truth, found.groups)
    write_card(folder, model.card | {"temperatures": temperatures, "error_rates": error_rates})


def answers(model: Model, head: str, gold: list[Example], seen: set[str]) -> Answers:
    """A head's raw answers, but for those about the `seen` targets."""
    softened = replace(model, card=model.card | {"temperatures": dict.fromkeys(CALIBRATED, _SOFTEN)})
    rows = [
        (guess.shares, np.argmax(truth.shares), group)
        for pair in zip(gold, served(softened)(gold), strict=True)
        for truth, guess, group in _labels(head, *pair)
        if truth and guess and not truth.polar and group.casefold() not in seen
    ]
    shares, truths, groups = zip(*rows, strict=True)
    return Answers(_SOFTEN * np.log(np.maximum(shares, 1e-5)), np.array(truths), list(groups))


def _labels(head: str, gold: Example, predicted: Example) -> Iterator[tuple[Label | None, Label | None, str]]:
    if head == "sentiment":
        yield gold.sentiment, predicted.sentiment, gold.corpus
    elif head == "aspect_sentiment":
        yield from (
            (a.sentiment, b.sentiment, gold.corpus) for a, b in zip(gold.aspects, predicted.aspects, strict=False)
        )
    else:
        name = head.removeprefix("target_")
        for truth, guess in zip(gold.targets, predicted.targets, strict=True):
            yield getattr(truth, name), getattr(guess, name), truth.name
