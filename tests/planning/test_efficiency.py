import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import reclink_core as rc
from reclink_core.planning import efficiency
from reclink_core.planning.tradeoffs import Frontier, share_of_maximum
from tests.planning import published

sensitivities, fpfs, rates = st.floats(0.3, 1), st.floats(0, 0.2), st.floats(0.001, 0.9)


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [((0.6, 0.001, 0.2), 0.54), ((0.9, 0.001, 0.2), 0.87), ((0.8, 0.001, 0.01), 0.71), ((0.9, 0.01, 0.01), 0.42)],
)
def test_published_efficiencies(inputs, expected):
    assert rc.are(*inputs) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(("fpf", "shares"), published.SHARE_OF_MAXIMUM.items())
def test_table_3_1(fpf, shares):
    assert share_of_maximum([1, 0.9, 0.8, 0.7], fpf, 0.01) == pytest.approx(shares, abs=0.001)


@pytest.mark.parametrize(("inputs", "needed"), published.REQUIRED_SENSITIVITY.items())
def test_tables_3_2_to_3_4(inputs, needed):
    rate, fpf, new_fpf = inputs
    found = rc.required_sensitivity([0.5, 0.8, 0.9, 0.95], fpf, new_fpf, rate)
    assert found == pytest.approx(needed, abs=0.001, nan_ok=True)


def test_published_break_even_fpfs():
    assert rc.break_even_fpf([0.8, 0.9], [0.001, 0.005], [0.9, 1], 0.01) == pytest.approx([0.0024, 0.0073], abs=5e-5)


def test_the_best_point_on_the_published_curve():
    best = Frontier.from_formula(0.01).best(0.01)
    assert (best.sensitivity, best.fpf, best.efficiency) == pytest.approx((0.717, 0.00162, 0.582), rel=0.003)


def test_the_best_sensitivity_rises_with_the_event_rate():
    assert np.all(np.diff(Frontier.from_formula(0.01).best(np.geomspace(0.002, 0.02, 20)).sensitivity) > 0)


def test_the_efficiency_is_the_squared_correlation_of_link_and_event():
    random = np.random.default_rng(0)
    event = random.random(400_000) < 0.1
    linked = random.random(len(event)) < np.where(event, 0.8, 0.03)
    assert rc.are(0.8, 0.03, 0.1) == pytest.approx(np.corrcoef(event, linked)[0, 1] ** 2, abs=0.005)


@given(sensitivities, fpfs, fpfs, rates)
def test_the_required_sensitivity_keeps_the_efficiency(sensitivity, fpf, new_fpf, rate):
    needed, before = rc.required_sensitivity(sensitivity, fpf, new_fpf, rate), rc.are(sensitivity, fpf, rate)
    if np.isnan(needed):
        assert rc.are(1, new_fpf, rate) < before
    else:
        assert rc.are(needed, new_fpf, rate) == pytest.approx(before)


@given(sensitivities, fpfs, sensitivities, rates)
def test_the_break_even_fpf_keeps_the_efficiency(sensitivity, fpf, new, rate):
    allowed, before = rc.break_even_fpf(sensitivity, fpf, new, rate), rc.are(sensitivity, fpf, rate)
    if np.isnan(allowed):
        assert rc.are(new, 0, rate) < before
    else:
        assert rc.are(new, allowed, rate) == pytest.approx(before)


@given(sensitivities, fpfs, rates)
def test_a_ppv_converts_back_to_its_fpf(sensitivity, fpf, rate):
    ppv = efficiency.ppv(sensitivity, fpf, rate)
    assert efficiency.fpf_from_ppv(sensitivity, ppv, rate) == pytest.approx(fpf, abs=1e-9)


def test_chance_linkage_is_refused_alone_and_masked_in_an_array():
    with pytest.raises(rc.InputError, match="below the sensitivity"):
        rc.are(0.1, 0.1, 0.2)
    assert np.isnan(rc.are([0.1, 0.9], 0.1, 0.2)).tolist() == [True, False]


@pytest.mark.parametrize(
    "inputs", [(90, 0.01, 0.1), (0.9, -1, 0.1), (0.9, 0.01, 0), ("high", 0, 0.1), (np.nan, 0, 0.1)]
)
def test_impossible_proportions_are_refused(inputs):
    with pytest.raises(rc.InputError, match="must be a"):
        rc.are(*inputs)
