import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from reclink_core.errors import InputError
from reclink_core.linkage.dependence.bahadur import Bahadur, patterns

UPPER = np.triu_indices(5, 1)
TAMPA = [0.86, 0.78, 0.83, 0.93, 0.99]
TAMPA_RHO = [0.0022, 0.0268, -0.002, -0.0111, 0.0087, -0.0052, -0.0379, -0.0168, -0.0012, -0.0126]

agreements = st.lists(st.floats(0.02, 0.98), min_size=2, max_size=7)
quick = settings(derandomize=True, deadline=None, max_examples=60)


def tampa(correlations):
    matrix = np.zeros((5, 5))
    matrix[UPPER] = correlations
    return Bahadur.of(TAMPA, matrix)


def test_kelleys_infeasible_parameters():
    model = Bahadur.of([0.9, 0.85, 0.95], [[0, 0.1, -0.1], [0, 0, 0.05], [0, 0, 0]])
    assert model.probabilities[0b010] == pytest.approx(-0.002, abs=5e-4)
    assert not model.feasible
    with pytest.raises(InputError, match="infeasible"):
        model.sample(10)


def test_kelleys_feasible_range_is_wider_than_bahadurs_condition():
    feasible = Bahadur.of([0.9, 0.85]).feasible_range()
    assert (feasible.lowest, feasible.highest) == pytest.approx((-0.140, 0.7935), abs=1e-4)
    assert Bahadur.of([0.9, 0.85], 0.136).meets_sufficient_condition
    assert not Bahadur.of([0.9, 0.85], 0.137).meets_sufficient_condition


def test_example_1_is_projected_to_the_point_a_general_solver_finds():
    model = tampa(TAMPA_RHO)
    nearest = model.nearest_feasible()
    solved = minimize(
        lambda rho: 1e4 * np.sum((rho - TAMPA_RHO) ** 2),
        np.zeros(10),
        constraints={"type": "ineq", "fun": lambda rho: tampa(np.clip(rho, -1, 1)).factors},
        tol=1e-10,
    )
    assert nearest.feasible and not model.feasible
    assert nearest.correlation[UPPER] == pytest.approx(solved.x, abs=1e-5)
    assert np.sum((nearest.correlation[UPPER] - TAMPA_RHO) ** 2) == pytest.approx(0.98e-4, abs=1e-6)


@quick
@given(agreements, st.floats(-1, 1))
def test_probabilities_have_the_stated_moments(theta, rho):
    model = Bahadur.of(theta, rho)
    estimated = Bahadur.estimate(model.probabilities)
    assert model.probabilities.sum() == pytest.approx(1)
    assert estimated.agreement == pytest.approx(theta)
    assert estimated.correlation == pytest.approx(model.correlation, abs=1e-9)
    assert model.feasible or not model.meets_sufficient_condition


@quick
@given(agreements, st.integers(0, 1000))
def test_any_correlations_project_to_a_feasible_model(theta, seed):
    wild = np.triu(np.random.default_rng(seed).uniform(-1, 1, (len(theta), len(theta))))
    nearest = Bahadur.of(theta, wild).nearest_feasible()
    assert nearest.feasible
    assert nearest.nearest_feasible() is nearest


@quick
@given(agreements)
def test_the_feasible_range_is_exact(theta):
    for end in vars(Bahadur.of(theta).feasible_range()).values():
        assert Bahadur(np.array(theta), end * (1 - np.eye(len(theta)))).factors.min() == pytest.approx(0)


def test_samples_have_the_models_correlation():
    drawn = patterns(3)[Bahadur.of([0.9, 0.85, 0.6], 0.1).sample(200_000, seed=1)]
    assert drawn.mean(axis=0) == pytest.approx([0.9, 0.85, 0.6], abs=0.005)
    assert np.corrcoef(drawn.T)[np.triu_indices(3, 1)] == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize(
    ("theta", "rho", "message"),
    [
        ([0.5] * 40, 0, "too many"),
        ([0.5, 1], 0, "below 1"),
        ([], 0, "each field"),
        ([0.5, 0.5], [0.1, 0.2], "2 × 2"),
        ([0.5, 0.5], np.nan, "−1 to 1"),
        ([0.5, 0.5], [[1, 0.1], [0.2, 1]], "symmetric"),
    ],
)
def test_impossible_parameters_are_explained(theta, rho, message):
    with pytest.raises(InputError, match=message):
        Bahadur.of(theta, rho)


def test_the_ends_of_a_printed_range_are_feasible():
    agreement = [0.9, 0.85, 0.95]
    printed = str(Bahadur.of(agreement, 0).feasible_range())
    assert printed == "−0.0326 to 0.318"
    assert all(Bahadur.of(agreement, float(end)).feasible for end in printed.replace("−", "-").split(" to "))
