import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reclink_core as rc
from reclink_core.linkage.dependence.person import per_person

M, U = [0.9, 0.85, 0.95], [0.05, 0.1, 0.45]
PAIRS = np.triu_indices(3, 1)


def test_kelleys_example_2():
    rates = rc.error_rates(m=M, u=U, max_false_non_match=0.03, max_false_match=0.03)
    assert (rates.false_non_match, rates.false_match) == pytest.approx((0.026, 0.02525))
    assert rates.false_non_match_coefficients[PAIRS] == pytest.approx([0.0964, 0.0458, 0.0623], abs=1e-4)
    assert rates.false_match_coefficients[PAIRS] == pytest.approx([0.0360, 0.0976, -0.0075], abs=1e-4)
    assert np.flatnonzero(rates.rule.review).tolist() == [0b011]
    assert rates.share_reviewed(0.1) == pytest.approx(0.1 * 0.08075 + 0.9 * 0.04275)


def test_rates_are_linear_in_a_matrix_of_correlations():
    matrix = np.array([[1, 0.1, 0.02], [0.1, 1, 0.05], [0.02, 0.05, 1]])
    rates = rc.error_rates(M, U, 0.03, 0.03, rho=matrix, psi=matrix)
    assert rates.false_non_match == pytest.approx(0.026 + 0.00964 + 0.000916 + 0.003115, abs=1e-5)
    assert rates.false_match == pytest.approx(0.02525 + 0.0036 + 0.001952 - 0.000375, abs=1e-5)


def test_a_rate_equal_to_its_limit_meets_it():
    rates = rc.error_rates(M, U, 0.026, 0.02525)
    assert (rates.false_non_match, rates.false_match) == pytest.approx((0.026, 0.02525))


def test_crossing_cut_offs_leave_nothing_to_review():
    assert not rc.error_rates(M, U, 0.3, 0.3).rule.review.any()


def test_limits_of_zero_send_everything_to_review():
    assert rc.error_rates(M, U, 0, 0).share_reviewed(0.5) == pytest.approx(1)


def test_equal_weights_share_a_decision():
    rule = rc.error_rates([0.9] * 3, [0.1] * 3, 0.001, 0.015).rule
    assert np.flatnonzero(rule.link).tolist() == [0b111]


def test_kelleys_shortcut_for_blocked_data():
    blocked = rc.error_rates(M, U, 0.03, 0.03, rho=0.05).blocked(0.061, 0.009)
    assert (blocked.false_non_match, blocked.false_match) == pytest.approx((0.071, 0.009), abs=5e-4)


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.floats(0.01, 0.99), st.floats(0.01, 0.99)), min_size=1, max_size=6),
    st.floats(0, 1),
    st.floats(0, 1),
)
def test_independent_fields_meet_both_limits(fields, missed, false):
    rates = rc.error_rates(*zip(*fields, strict=True), missed, false)
    assert rates.false_non_match <= missed + 1e-8
    assert rates.false_match <= false + 1e-8
    assert not (rates.rule.link & rates.rule.non_link).any()


def test_mistakes_are_explained():
    with pytest.raises(rc.InputError, match=r"among non-matches are infeasible.* to 0\.196"):
        rc.error_rates(M, U, 0.03, 0.03, psi=0.5)
    with pytest.raises(rc.InputError, match="one m and one u"):
        rc.error_rates(M, U[:2], 0.03, 0.03)


def test_rates_per_person_match_a_simulation_of_people():
    rates = rc.error_rates(M, U, 0.03, 0.03, rho=0.05, psi=0.1)
    rng, people, candidates = np.random.default_rng(0), 60_000, 20
    pairs = rates.unmatched.sample((people, candidates), rng)
    has_match = np.arange(people) < 0.6 * people
    pairs[has_match, 0] = rates.matched.sample(has_match.sum(), rng)
    accepted = rates.rule.link[pairs]
    accepted[has_match, 0] = ~rates.rule.non_link[pairs[has_match, 0]]
    best = np.where(accepted, rates.rule.weight[pairs] + 1e-6 * rng.random(pairs.shape), -np.inf).argmax(1)
    linked = accepted.any(axis=1)
    assert vars(per_person(rates, candidates, overlap=0.6)) == pytest.approx(
        {
            "sensitivity": linked[has_match].mean(),
            "fpf": linked[~has_match].mean(),
            "share": linked.mean(),
            "precision": (has_match & (best == 0))[linked].mean(),
        },
        abs=0.008,
    )
