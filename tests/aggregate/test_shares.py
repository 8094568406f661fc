from types import SimpleNamespace

import numpy as np
import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stream_app.aggregate.error_rates import fit_error_rates
from stream_app.aggregate.shares import Correction, moments
from tests.monitor.streams import crowd, last, monitor, run

CONFUSION = np.array([[0.65, 0.2, 0.15], [0.2, 0.65, 0.15], [0.15, 0.15, 0.7]])


def predictions(rng, shares, count, bias=0.0, confusion=CONFUSION):
    labels = rng.choice(3, count, p=shares)
    draws = rng.gamma(1.5 * (confusion[labels] + [bias / 2, -bias / 2, 0]))
    return draws / draws.sum(axis=1, keepdims=True), labels


def rates_of(rng, biases, count=600):
    probabilities, labels = zip(*(predictions(rng, [1 / 3] * 3, count, bias) for bias in biases), strict=True)
    names = [f"target {i}" for i in range(len(biases)) for _ in range(count)]
    return orjson.loads(orjson.dumps(fit_error_rates(np.concatenate(probabilities), np.concatenate(labels), names)))


def estimate(correction, probabilities):
    return correction.estimate(moments(probabilities[:, :2]).sum(axis=0)[None])[0]


RATES = rates_of(np.random.default_rng(0), np.random.default_rng(1).normal(0, 0.06, 30))


def test_fit_recovers_the_confusion_and_the_spread_among_targets():
    assert np.allclose(RATES["confusion"], CONFUSION, atol=0.02)
    assert RATES["spread"] == pytest.approx(0.06, abs=0.015)
    assert rates_of(np.random.default_rng(0), [-0.25, 0.25] * 5)["spread"] == pytest.approx(0.24, abs=0.02)


def test_many_small_targets_do_not_pass_for_a_small_spread():
    probabilities, labels = predictions(np.random.default_rng(0), [1 / 3] * 3, 3000)
    assert fit_error_rates(probabilities, labels, [str(i // 3) for i in range(3000)])["spread"] == 0.15


def test_on_new_targets_it_beats_label_counting_and_its_interval_holds():
    rng = np.random.default_rng(2)
    errors, counting_errors, held = [], [], []
    for favor in np.linspace(0.15, 0.7, 300):
        probabilities, _ = predictions(rng, [favor, 0.85 - favor, 0.15], 400, rng.normal(0, 0.06))
        truth = 2 * favor - 0.85
        *_, net, low, high = estimate(Correction(RATES), probabilities)
        errors.append(abs(net - truth))
        counting_errors.append(abs(np.array([1, -1, 0])[probabilities.argmax(axis=1)].mean() - truth))
        held.append(low <= truth <= high)
    assert np.mean(errors) < 0.85 * np.mean(counting_errors)
    assert 0.9 < np.mean(held) < 0.995


@pytest.mark.filterwarnings("ignore:invalid escape sequence")  # in QuaPy
def test_with_many_labels_of_its_own_it_is_quapys_adjusted_count():
    from quapy.method.aggregative import ACC, PACC

    rng = np.random.default_rng(3)
    labelled, labels = predictions(rng, [0.3, 0.4, 0.3], 30_000, bias=0.2)
    window, _ = predictions(rng, [0.15, 0.6, 0.25], 30_000, bias=0.2)
    reference = ACC.solve_adjustment(
        PACC.getPteCondEstim(range(3), labels, labelled), window.mean(axis=0), "inversion", "exact-raise"
    )
    own = fit_error_rates(labelled, labels, ["a"] * len(labels))
    assert estimate(Correction(RATES, own), window)[:3] == pytest.approx(reference, abs=0.01)


def test_labels_narrow_the_interval():
    rng = np.random.default_rng(4)
    window, _ = predictions(rng, [0.5, 0.3, 0.2], 3000)
    intervals = [estimate(Correction(RATES, rates_of(rng, [0], count)), window)[4:] for count in (0, 100, 1000)]
    widths = np.ptp(intervals, axis=1)
    assert widths[0] == pytest.approx(np.ptp(estimate(Correction(RATES), window)[4:]))
    assert widths[0] > widths[1] > widths[2]


@pytest.mark.parametrize("shares", [(0.7, 0.1, 0.2), (0.1, 0.85, 0.05), (0.02, 0.03, 0.95)])
def test_a_model_much_better_than_its_rates_is_not_overcorrected(shares):
    plain, _ = predictions(np.random.default_rng(5), shares, 5000, confusion=0.02 + 0.94 * np.eye(3))
    assert estimate(Correction(RATES), plain)[:3] == pytest.approx(shares, abs=0.06)


def test_only_a_marked_lean_of_other_targets_is_removed():
    window, _ = predictions(np.random.default_rng(7), [0.4, 0.4, 0.2], 20_000)

    def net(lean):
        rates = RATES | {"confusion": np.add(CONFUSION, [lean / 2, -lean / 2, 0]), "spread": 0.15}
        return estimate(Correction(rates), window)[3]

    assert net(0.03) == pytest.approx(net(0), abs=0.005)
    assert net(0.3) < net(0) - 0.3


def test_the_net_of_posts_that_the_model_cannot_read_is_not_stretched():
    assert estimate(Correction(RATES), np.tile([0.45, 0.3], (300, 1)))[3] == pytest.approx(0.15, abs=0.01)


def test_few_voices_give_a_wide_interval():
    *_, net, low, high = estimate(Correction(RATES), np.tile([0.95, 0.02], (3, 1)))
    assert net > 0.9
    assert low < 0.25 < high == 1


shares_of_three = st.tuples(*[st.floats(0.001, 1)] * 3).map(lambda weights: np.divide(weights, sum(weights)))


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(shares_of_three, max_size=30), st.lists(st.tuples(shares_of_three, st.integers(0, 2)), max_size=30))
def test_any_rates_give_valid_shares(window, labelled):
    rates = fit_error_rates([p for p, _ in labelled], [label for _, label in labelled], ["a"] * len(labelled))
    for correction in (Correction(rates), Correction(RATES, rates), Correction(None, rates)):
        favor, against, none, net, low, high = estimate(correction, np.reshape(window, (-1, 3)))
        assert min(favor, against, none) >= 0
        assert (favor + against + none, favor - against) == pytest.approx((1, net))
        assert -1 <= low <= net <= high <= 1


def test_a_target_is_corrected_with_its_own_rates():
    own = rates_of(np.random.default_rng(6), [0.3])
    nets = [
        last(run(crowd(200, 0.4, 0.4), subject=monitor(SimpleNamespace(error_rates=rates)))[0], "24h")["stance"]["net"]
        for rates in ({"stance": RATES, "targets": {name: {"stance": own}}} for name in ("Apple", "Pear"))
    ]
    assert nets[0] < nets[1] - 0.4
