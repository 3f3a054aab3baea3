import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import reclink_core as rc
from reclink_core.planning.examples import published_curve
from reclink_core.planning.thresholds import consequences
from tests.planning import published

tables = st.lists(st.tuples(st.floats(0.001, 1), st.integers(1, 500)), min_size=1, max_size=30)


def dissertation_plan(beta_ratio):
    """A binary covariate, correlated 0.4 with the treatment, has variance 0.21 within a group."""
    explained = (0.1 * beta_ratio) ** 2 * 0.21
    design = {
        "difference": 0.1,
        "sd": (1 + explained) ** 0.5,
        "explained": explained / (1 + explained),
        "confounding": 0.4,
    }
    return rc.Plan(meaning="brings_outcome").changed({f"design.{name}": value for name, value in design.items()})


@pytest.mark.parametrize(("column", "beta_ratio"), [(3, 1), (4, 10), (5, 20)])
def test_table_2_1(column, beta_ratio):
    plan = dissertation_plan(beta_ratio)
    found = consequences(plan, published_curve(plan))
    for row in published.THRESHOLDS:
        choice = found.curve.at(row[0])
        assert choice.precision == pytest.approx(row[2], abs=0.001)
        assert found.power[found.position(choice)] == pytest.approx(row[column], abs=0.05)


def test_the_rules_on_table_2_1():
    plan = dissertation_plan(10)
    choices = consequences(plan, published_curve(plan)).choices
    linked = {rule: choice.n_linked for rule, choice in choices.items()}
    assert linked == {"npp": 4606, "p50": 4606, "ppv": 4606, "p99": 0, "mev": 9818, "all": 9818}
    assert choices["npp"].precision == pytest.approx(0.868, abs=0.001)


@given(tables)
def test_npp_is_the_best_threshold_and_takes_everything_above_a_half(table):
    p, count = np.array(table).T
    curve = rc.ThresholdCurve.from_table(p, count)
    best = curve.choose("npp")
    merits = [(p * count)[p >= cut].sum() ** 2 / count[p >= cut].sum() for cut in p]
    assert best.n_linked * best.precision**2 == pytest.approx(max(merits))
    assert best.n_linked >= curve.choose("p50").n_linked


def test_equal_probabilities_enter_together_and_the_limits_of_p50_and_p99():
    curve = rc.ThresholdCurve.from_table([0.5, 0.99, 0.5], [10, 20, 30], n_records=100)
    assert curve.table[["n_linked", "share"]].values.tolist() == [[20, 0.2], [60, 0.6]]
    assert curve.choose("p50").n_linked == curve.choose("p99").n_linked == 20
    assert "fpf" not in curve.table


def test_when_a_link_is_the_outcome_the_threshold_is_on_any_match():
    curve = rc.ThresholdCurve.from_table([0.9, 0.3, 0.05], [100, 100, 800], any_match=[0.9, 1.0, 0.05])
    choice = curve.choose("are", event_rate=0.001)
    assert (choice.threshold, choice.n_linked, choice.fpf) == (1.0, 100, 0)
    assert choice.sensitivity == pytest.approx(100 / 230)
    assert curve.choose("are", event_rate=0.2).fpf == pytest.approx(10 / 770)


@pytest.mark.parametrize(("any_match", "message"), [(None, "chance of having any match"), ([1.0], "with and without")])
def test_a_curve_without_error_rates_has_no_are(any_match, message):
    with pytest.raises(rc.InputError, match=message):
        rc.ThresholdCurve.from_table([0.9], [5000], any_match=any_match).choose("are", event_rate=0.1)


@pytest.mark.parametrize(
    "table", [([], []), ([2], [1]), ([0.5], [-1]), ([0.5], [1, 2]), ([0.5], [10], 5), ([0.5], [1], 1, [0.1])]
)
def test_impossible_tables_are_refused(table):
    with pytest.raises(rc.InputError):
        rc.ThresholdCurve.from_table(*table)
