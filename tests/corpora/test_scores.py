import numpy as np
import pytest
from sklearn.metrics import f1_score, recall_score

from trainers.corpora import BENCHMARKS
from trainers.examples import CON, NEITHER, PRO, AspectLabel, Example, Label, TargetLabel, Word
from trainers.scores import SCORERS, calibration_error, classification, score


def example(corpus="made-up", **labels):
    return Example("a b c", "en", corpus, **labels)


def stance(name, shares, polar=False):
    return example(targets=[TargetLabel(name, Label(shares, polar))])


def test_every_benchmark_has_a_scorer():
    assert SCORERS.keys() == BENCHMARKS.keys()


def test_classification_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    truth, shares = rng.integers(3, size=200), rng.dirichlet([1, 1, 1], size=200)
    scores = classification(
        (Label((PRO, CON, NEITHER)[t]), Label(tuple(s))) for t, s in zip(truth, shares, strict=True)
    )
    choice = shares.argmax(axis=1)
    assert scores["macro_f1"] == pytest.approx(100 * f1_score(truth, choice, average="macro"))
    assert scores["f_avg"] == pytest.approx(100 * f1_score(truth, choice, labels=[0, 1], average="macro"))
    assert scores["macro_recall"] == pytest.approx(100 * recall_score(truth, choice, average="macro"))


def test_calibration_errors_of_different_bins_do_not_cancel():
    assert calibration_error(np.array([0.5, 0.5, 1.0, 1.0]), np.array([1, 1, 1, 0])) == pytest.approx(0.5)


def test_pstance_is_scored_two_way_and_also_three_way():
    gold = [stance("A", PRO, polar=True), stance("A", CON, polar=True)]
    scores = score("pstance", gold, [stance("A", (0.3, 0.1, 0.6)), stance("A", CON)])
    assert (scores["f_avg"], scores["f_avg_three_way"]) == (100, 50)


def test_a_constant_per_target_does_worse_in_the_mean_over_targets():
    gold = [stance("A", PRO), stance("B", CON)]
    scores = score("semeval2016_a", gold, gold)
    assert (scores["f_avg"], scores["mac_f"]) == (100, 50)


def test_extraction_needs_exact_spans_and_is_averaged_over_products():
    gold = [example(product, aspects=[AspectLabel(0, 1)]) for product in ("car", "car", "car", "phone")]
    predicted = [*gold[:3], example(aspects=[AspectLabel(0, 3)])]
    assert score("lap14_extraction", gold, predicted) == {"f1": 75}
    assert score("chinese_reviews_extraction", gold, predicted) == {"f1": 50}


def test_an_aspect_needs_a_prediction_only_if_it_has_a_sentiment():
    gold = [example(aspects=[AspectLabel(0, 1), AspectLabel(2, 3, Label(PRO))])]
    assert score("mams", gold, [example(aspects=gold[0].aspects[1:])])["accuracy"] == 100
    with pytest.raises(ValueError, match="no prediction"):
        score("mams", gold, [example()])


def test_words_are_aligned_by_offsets():
    gold = example(words=[Word(0, 1, "DET", 2), Word(2, 3, "NOUN", 3), Word(4, 5, "VERB", 0)])
    predicted = example(words=[Word(0, 3, "NOUN", 2), Word(4, 5, "NOUN", 0)])
    assert score("tweebank", [gold], [predicted]) == {"upos": 0, "uas": 40, "words": 40}


def test_an_unrated_dimension_has_no_correlation():
    gold = [example(vad=(value, value, None)) for value in (1, 2, 4)]
    predicted = [example(vad=(value, -value, 3)) for value in (1, 2, 4)]
    assert score("cvat", gold, predicted) == pytest.approx({"r_valence": 1, "r_arousal": -1})
