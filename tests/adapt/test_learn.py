from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score

from stream_app.adapt import LabelRow
from stream_app.adapt.fit import Lessons, out_of_fold
from stream_app.adapt.judge import macro_f1
from stream_app.adapt.learn import learn
from stream_app.aggregate.shares import Correction, moments


def made_up(count, seed, *, in_features=0.0, in_base=0.0, in_words=False):
    """Random lessons, with the answer showing as strongly as asked in each of the classifier's three inputs."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(3, count, p=[0.5, 0.3, 0.2])
    answer = np.eye(3)[truth]
    features = rng.normal(size=(count, 12)) + in_features * np.tile(answer, 4)
    odds = np.exp(rng.normal(size=(count, 3)) + in_base * answer)
    texts = [f"{'红蓝绿'[side] * in_words} post {rng.integers(10**9)}" for side in truth]
    fingerprints = rng.integers(2**62, size=count)
    return Lessons(np.array(texts, object), fingerprints, features, odds / odds.sum(1, keepdims=True), truth)


def learnt(lessons, old=None, sampled=None):
    labels = [
        LabelRow(text, "T", "none", sampled is None or index < sampled) for index, text in enumerate(lessons.texts)
    ]
    return learn(labels, lessons, old)


@pytest.mark.parametrize("signal", [{"in_features": 1.0}, {"in_words": True}])
def test_what_is_reported_holds_on_new_posts(signal):
    adapter, report = learnt(made_up(200, 0, **signal))
    unseen = made_up(1000, 1, **signal)
    stance = adapter.apply(unseen.features, unseen.stance, unseen.texts)
    accuracy = (stance.argmax(1) == unseen.truth).mean()
    assert report.outcome == "adapted"
    assert report.before.accuracy < 0.45
    assert accuracy > 0.8
    assert report.after.accuracy == pytest.approx(accuracy, abs=0.08)
    assert stance.sum(1) == pytest.approx(1)


def test_meaningless_labels_rarely_replace_a_model_even_one_that_does_worse_than_chance():
    always_none = np.tile([0.1, 0.1, 0.8], (150, 1))
    outcomes = [learnt(replace(made_up(150, seed), stance=always_none))[1].outcome for seed in range(20)]
    assert outcomes.count("adapted") <= 1  # by design, one in a hundred


def test_a_model_that_is_already_right_is_kept_and_measured():
    lessons = made_up(100, 0, in_base=9)
    adapter, report = learnt(lessons)
    assert report.outcome == "no_better"
    assert adapter.apply(lessons.features, lessons.stance, lessons.texts) is lessons.stance
    assert min(np.diagonal(adapter.error_rates["confusion"])) > 0.9


def test_labels_of_one_class_teach_nothing():
    assert learnt(replace(made_up(60, 0), truth=np.zeros(60, int)))[1].outcome == "no_better"


def test_only_the_random_sample_is_measured():
    adapter, report = learnt(made_up(200, 0, in_features=1), sampled=40)
    assert (report.labels, report.sampled, sum(adapter.error_rates["labels"])) == (200, 40, 40)


def test_an_earlier_classifier_gets_no_credit_for_posts_it_learnt_from():
    lessons = made_up(200, 0, in_features=0.5)
    first, first_report = learnt(lessons)
    second, second_report = learnt(lessons, first.classifier)
    assert second_report.before == first_report.after
    assert second.classifier is first.classifier


def test_copies_of_a_post_cannot_vouch_for_each_other():
    lessons = made_up(60, 0)[np.repeat(np.arange(60), 10)]
    assert (out_of_fold(lessons).argmax(1) == lessons.truth).mean() < 0.55


@pytest.mark.parametrize("classes", [2, 3])
def test_macro_f1_agrees_with_scikit_learn(classes):
    rng = np.random.default_rng(0)
    truth, choices = rng.integers(classes, size=99), rng.integers(3, size=99)
    assert macro_f1(truth, choices) == pytest.approx(f1_score(truth, choices, labels=range(classes), average="macro"))


def test_the_labels_correct_the_targets_shares_and_narrow_its_interval():
    adapter, _ = learnt(made_up(300, 0, in_features=0.6))
    unseen = made_up(4000, 1, in_features=0.6)
    unseen = unseen[(unseen.truth != 0) | (np.arange(4000) % 4 == 0)]  # support has fallen since the labelling
    truth = (unseen.truth == 0).mean() - (unseen.truth == 1).mean()
    sums = moments(adapter.apply(unseen.features, unseen.stance, unseen.texts)[:, :2]).sum(0, keepdims=True)
    plain, corrected = (Correction(None, own).estimate(sums)[0, 3:] for own in (None, adapter.error_rates))
    assert abs(corrected[0] - truth) < abs(plain[0] - truth)
    assert corrected[1] < truth < corrected[2]
    assert corrected[2] - corrected[1] < plain[2] - plain[1]
