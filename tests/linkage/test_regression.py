import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit

from reclink_core.linkage.regression import predictors_of, regress


def patients(n, n_hospitals, family, rng, effect=0.0):
    """Hospitals that treat more also have higher outcomes."""
    hospital, lean = rng.integers(n_hospitals, size=n), rng.normal(size=n_hospitals)
    treatment = rng.random(n) < expit(lean[hospital])
    covariate = rng.normal(size=n) + 0.5 * treatment
    level = 0.6 * lean[hospital] + effect * treatment + 0.3 * covariate - 0.5
    outcomes = {
        "linear": level + rng.normal(size=n),
        "logistic": rng.random(n) < expit(level),
        "poisson": rng.poisson(np.exp(level)),
    }
    return outcomes[family].astype(float), np.column_stack([treatment, covariate]), hospital


@pytest.mark.parametrize(
    ("family", "distribution"),
    [("linear", sm.families.Gaussian), ("logistic", sm.families.Binomial), ("poisson", sm.families.Poisson)],
)
def test_without_groups_it_is_the_usual_sandwich(family, distribution):
    outcome, regressors, _ = patients(500, 10, family, np.random.default_rng(0), effect=0.4)
    expected = sm.GLM(outcome, sm.add_constant(regressors), distribution()).fit(cov_type="HC0")
    found = regress(outcome, regressors, [], family)
    assert found.value == pytest.approx(expected.params[1])
    assert found.variance == pytest.approx(expected.bse[1] ** 2 * 500 / 497, rel=1e-4)


def test_a_linear_model_within_two_groupings_is_the_fixed_effects_fit():
    rng = np.random.default_rng(1)
    outcome, regressors, hospital = patients(2000, 100, "linear", rng, effect=0.4)
    year = rng.integers(10, size=2000)
    indicators = np.column_stack([regressors, np.eye(100)[hospital], np.eye(10)[year][:, 1:]])
    expected = sm.OLS(outcome, indicators).fit(cov_type="HC2")
    found = regress(outcome, regressors, [hospital, year], "linear")
    assert found.value == pytest.approx(expected.params[0], abs=1e-6)
    assert found.variance == pytest.approx(expected.bse[0] ** 2, rel=0.01)


@pytest.mark.parametrize("family", ["linear", "logistic", "poisson"])
def test_small_hospitals_keep_the_test_valid(family):
    rng, z = np.random.default_rng(2), []
    for _ in range(400):
        outcome, regressors, hospital = patients(800, 200, family, rng)
        found = regress(outcome, regressors, [hospital], family)
        z.append(found.value / np.sqrt(found.variance))
    assert 0.025 <= np.mean(np.abs(z) > 1.96) <= 0.075


def test_only_fields_that_predict_the_treatment_are_chosen():
    rng = np.random.default_rng(3)
    _, regressors, hospital = patients(4000, 50, "linear", rng)
    groupings = {
        "zip": hospital * 5 + rng.integers(5, size=4000),
        "hospital": hospital,
        "sex": rng.integers(2, size=4000),
        "ssn": np.arange(4000),
    }
    assert predictors_of(regressors[:, 0], groupings) == ["hospital"]


def test_what_cannot_be_estimated_is_nan():
    outcome, regressors, hospital = patients(400, 10, "logistic", np.random.default_rng(4))
    assert np.isnan(regress(outcome[:10], regressors[:10], [], "logistic").value)
    assert np.isnan(regress(outcome * regressors[:, 0], regressors, [], "logistic").value)
    assert np.isnan(regress(outcome * regressors[:, 0], regressors, [], "poisson").value)
    assert np.isnan(regress(outcome, hospital[:, None] % 2, [hospital], "linear").value)
