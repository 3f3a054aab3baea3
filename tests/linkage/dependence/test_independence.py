import numpy as np
import pandas as pd
import pytest

from benchmarks.dependence import SETTINGS, null_rejections
from reclink_core.errors import InputError
from reclink_core.linkage.dependence.independence import kelley_test, mixture_test

FIELDS = ["surname", "first name", "birth year", "town", "ZIP"]
M, U = np.array([0.86, 0.78, 0.83, 0.93, 0.9]), np.array([0.02, 0.05, 0.1, 0.2, 0.1])


def pairs(n, match_share=1.0, movers=0.0):
    rng = np.random.default_rng(0)
    is_match = rng.random(n) < match_share
    agree = rng.random((n, 5)) < np.where(is_match[:, None], M, U)
    agree[is_match & (rng.random(n) < movers), 3:] = False
    return pd.DataFrame(agree.astype(float), columns=FIELDS)


def test_with_two_fields_t_is_the_g_statistic():
    table = pd.DataFrame([[1, 1]] * 60 + [[1, 0]] * 10 + [[0, 1]] * 15 + [[0, 0]] * 15)
    result = kelley_test(table)
    observed, expected = np.array([60, 10, 15, 15]), np.array([52.5, 17.5, 22.5, 7.5])
    assert result.statistic == pytest.approx(2 * observed @ np.log(observed / expected))
    assert result.field_pairs["correlation"][0] == pytest.approx(table.corr().iloc[0, 1])
    assert result.chi_square_p < 0.001


@pytest.mark.parametrize(("test", "match_share"), [(kelley_test, 1.0), (mixture_test, 0.4)])
def test_people_who_move_are_traced_to_town_and_zip(test, match_share):
    result = test(pairs(3000, match_share, movers=0.15))
    assert result.bootstrap_p < 0.01
    assert result.responsible.iloc[0][["first", "second"]].tolist() == ["town", "ZIP"]
    assert test(pairs(3000, match_share)).responsible.empty


def test_degrees_of_freedom():
    assert kelley_test(pairs(500)).degrees_of_freedom == 10
    assert mixture_test(pairs(500, 0.5)).degrees_of_freedom == 20


@pytest.mark.parametrize("name", ["Matches, 5 fields, 1,000 pairs", "Unlabelled, 4 fields, 2,000 pairs"])
def test_a_true_null_is_rejected_about_one_time_in_twenty(name):
    assert 0.025 <= null_rejections(SETTINGS[name], runs=400, resamples=39).bootstrap <= 0.075


def test_incomplete_pairs_and_constant_fields_are_left_out():
    table = pairs(200).assign(sex=1)
    table.iloc[:50, 0] = np.nan
    result = kelley_test(table)
    assert (result.n_pairs, result.degrees_of_freedom) == (150, 10)


@pytest.mark.parametrize(
    ("test", "table", "message"),
    [
        (mixture_test, pairs(100).iloc[:, :3], "at least 4 fields"),
        (kelley_test, pairs(10), "at least 30 pairs"),
        (kelley_test, pairs(100) * 2, "1 .agrees."),
        (kelley_test, pd.concat([pairs(100)] * 3, axis=1, ignore_index=True), "too many"),
    ],
)
def test_unusable_samples_are_explained(test, table, message):
    with pytest.raises(InputError, match=message):
        test(table)
