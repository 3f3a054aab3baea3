import numpy as np
import pytest
import statsmodels.api as sm

from reclink_core.errors import InputError
from reclink_core.simulation.runner import Run
from reclink_core.simulation.thresholds import ThresholdSettings, regress_at_thresholds, study

SMALL = {"n_a": 500, "n_b": 5_000, "n_shared": 250, "n_hospitals": 20, "ratios": (1,)}


def test_running_regressions_match_statsmodels():
    rng = np.random.default_rng(0)
    row, treatment, covariate = rng.integers(4, size=400), *rng.integers(2, size=(2, 400))
    outcome = treatment * covariate + rng.normal(0, 1 + treatment)
    fits = regress_at_thresholds(row, treatment, covariate, outcome)
    for last in range(4):
        x = sm.add_constant(np.column_stack([treatment, covariate]))[row <= last]
        expected = sm.OLS(outcome[row <= last], x).fit(cov_type="HC0")
        assert (fits.coefficient[last], fits.variance[last]) == pytest.approx(
            (expected.params[1], expected.bse[1] ** 2)
        )


def test_the_estimate_shrinks_by_the_precision_whatever_the_effects_sign():
    table = study(ThresholdSettings(**SMALL, effect=-0.8), Run(60))
    assert (abs(table["attenuation"] - table["precision"]) < 3.5 * table["attenuation_error"]).all()
    assert table["power"].min() > 0.8 and table["sign_error"].max() == 0


def test_workers_do_not_change_the_table():
    assert study(ThresholdSettings(**SMALL), Run(6)).equals(study(ThresholdSettings(**SMALL), Run(6, workers=2)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [1, 8])
def test_files_too_small_to_analyse_have_no_power(size):
    table = study(ThresholdSettings(n_a=size, n_b=size, n_shared=0, n_hospitals=5), Run(5))
    assert (table["power"] == 0).all() and table["attenuation"].isna().all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n_hospitals": 1}, "pairs to compare"),
        ({"n_a": 100, "n_shared": 0, "n_b": 10**7}, "smaller study"),
        ({"n_shared": 20_000}, "in both files"),
        ({"effect": 0}, "need an effect"),
    ],
)
def test_impossible_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        study(ThresholdSettings(**settings), Run())
