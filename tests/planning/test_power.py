import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from statsmodels.stats.power import TTestIndPower
from statsmodels.stats.proportion import power_proportions_2indep

import reclink_core as rc
from benchmarks.power import DESIGNS, random_plans
from reclink_core.planning.scenario import Scenario, with_accuracy
from reclink_core.planning.sizing import people_needed, power_of, solve
from reclink_core.planning.solver import InvalidTest, smallest
from reclink_core.presentation.protocol import protocol_paragraph
from reclink_core.simulation import plan_check
from reclink_core.simulation.runner import Run


def test_r_power_prop_test():
    # power.prop.test(p1 = .5, p2 = .75, power = .9) gives n = 76.7069; with n = 50 the power is 0.740.
    assert rc.two_proportions(0.5, 0.75, power=0.9, method="normal").n1 == 77
    assert rc.two_proportions(0.5, 0.75, n1=50, method="normal").power == pytest.approx(0.740, abs=5e-4)


@pytest.mark.parametrize(
    ("p1", "p2", "n1", "ratio", "power"), [(0.001, 0.015, 550, 1, 0.7415600), (0.1, 0.2, 154, 2, 0.7995659)]
)
def test_stata_power_twoproportions(p1, p2, n1, ratio, power):
    assert rc.two_proportions(p1, p2, n1=n1, ratio=ratio, method="normal").power == pytest.approx(power, abs=1e-7)


@pytest.mark.parametrize("risk", [0.02, 0.2, 0.6])
def test_schoenfeld(risk):
    # gsDesign::nEvents(hr = .7, alpha = .025, beta = .1) gives 331.
    study = rc.time_to_event(risk, 0.7, power=0.9, alpha=0.025, sides=1, method="normal")
    assert study.events == pytest.approx(331, rel=0.02)


def test_observed_risks_go_into_the_ordinary_formula():
    n1 = rc.two_proportions(0.01, 0.02, 0.9, 0.01, power=0.9).n1
    powers = [power_proportions_2indep(0.0089, 0.0189, n).power for n in (n1 - 1, n1)]
    assert powers[0] < 0.9 <= powers[1]


def test_few_events_are_enumerated():
    study = rc.two_proportions(0.001, 0.015, n1=550)
    assert (study.method, study.power) == ("exact", pytest.approx(0.827, abs=5e-4))


def test_a_small_continuous_study_has_the_power_of_the_t_test():
    changes = {
        "design.difference": 1.2,
        "design.n": 16,
        "design.solve_for": "power",
        "accuracy.share": 1,
        "accuracy.precision": 1,
    }
    power = rc.size_study(rc.Plan(meaning="brings_outcome").changed(changes)).actual.power
    assert power == pytest.approx(TTestIndPower().power(1.2, 8, 0.05), abs=0.01)


@pytest.mark.parametrize("difference", [0.1, 0.2, 0.5, 0.8])
def test_two_means_need_as_many_people_as_the_noncentral_t_says(difference):
    plan = rc.Plan(meaning="brings_outcome").changed({"design.difference": difference})
    assert rc.size_study(plan).perfect.groups[0] == np.ceil(
        TTestIndPower().solve_power(difference, alpha=0.05, power=0.8)
    )


def test_a_test_that_rejects_too_often_on_small_counts_says_so():
    plan = rc.Plan().changed({"design.risk": 0.001, "design.risk_2": 0.02, "design.ratio": 0.05, "accuracy.fpf": 0})
    assert "real type I error is 6." in protocol_paragraph(plan)


def test_a_known_size_is_divided_by_the_efficiency():
    changes = {"design.outcome": "known_n", "accuracy.share": 0.8, "accuracy.precision": 1, "design.dropout": 0.2}
    study = rc.size_study(rc.Plan(meaning="brings_outcome").changed(changes))
    assert (study.perfect.groups, study.actual.groups, study.actual.n) == ([1000], [1250], 1563)


def test_false_links_from_a_sicker_file_shrink_the_odds_ratio_further():
    changes = {
        "design.outcome": "binary",
        "design.risk_2": 0.04,
        "design.file_b_risk": 0.15,
        "accuracy.precision": 0.87,
    }
    odds_ratio = solve(rc.Plan(meaning="brings_outcome").changed(changes)).effects[2]
    assert np.log(odds_ratio.observed) / np.log(odds_ratio.true) == pytest.approx(0.57, abs=0.005)


@pytest.mark.parametrize(("n1", "rejects"), [(1_000, 0.12), (10_000, 0.70)])
def test_errors_that_differ_by_group_reject_a_true_null(n1, rejects):
    study = rc.two_proportions(0.1, 0.1, sensitivity=(0.95, 0.85), n1=n1)
    assert study.power == study.type_1_error == pytest.approx(rejects, abs=0.01)
    assert not study.valid


@pytest.mark.parametrize("design", [rc.two_proportions, rc.time_to_event])
def test_an_invalid_test_gets_no_sample_size(design):
    with pytest.raises(InvalidTest, match="type I error"):
        design(0.1, 0.12 if design is rc.two_proportions else 1.2, sensitivity=(0.95, 0.85), power=0.8)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"p2": 0.1, "power": 0.8}, "do not differ"),
        ({"p2": 0.1 + 1e-9, "power": 0.8}, "No study of up to"),
        ({"power": 0.01}, "above alpha"),
        ({"power": 0.8, "n1": 5}, "either"),
        ({}, "either"),
        ({"n1": 0}, "number of people"),
        ({"n1": 10, "fpf": 1}, "below the sensitivity"),
        ({"n1": 10, "fpf": [0, 0, 0]}, "a pair"),
        ({"n1": 10, "method": "guess"}, "method"),
    ],
)
def test_what_has_no_answer_is_explained(inputs, message):
    with pytest.raises(rc.InputError, match=message):
        rc.two_proportions(**{"p1": 0.1, "p2": 0.2} | inputs)


@pytest.mark.parametrize("kind", DESIGNS)
def test_stated_power_is_within_two_points_of_simulated_people(kind):
    for seed, plan in enumerate(random_plans(kind, count=5, seed=0, most_people=1_500)):
        power = plan_check.study(plan, Run(4_000, seed)).iloc[0]
        assert abs(power.formula - power.simulated) <= 0.02 + 2 * power.simulated_error


@pytest.mark.parametrize("kind", DESIGNS)
@settings(max_examples=8)
@given(seed=st.integers(0, 10_000), method=st.sampled_from(["normal", "auto"]))
def test_the_solved_size_reaches_the_power_and_one_fewer_does_not(kind, seed, method):
    plan = next(random_plans(kind, 1, seed, most_people=10**7)).changed(
        {"design.method": method, "design.dropout": 0.1}
    )
    study, test = solve(plan), Scenario(plan).test
    assume(study.n1 > 2)
    assert study.design.power(study.n1 - 1, test, method).value < plan.design.power <= study.power
    assert power_of(plan, {"design.n": people_needed(plan)}) >= plan.design.power


@pytest.mark.parametrize("kind", DESIGNS)
@given(seed=st.integers(0, 10_000))
def test_worse_linkage_never_lowers_the_sample_size(kind, seed):
    # With file B like the cohort. False links from a file with fewer events also bring less noise.
    like_the_cohort = dict.fromkeys(["design.file_b_risk", "design.file_b_mean", "design.file_b_count"])
    plan = next(random_plans(kind, 1, seed, most_people=10**7)).changed(like_the_cohort | {"design.power": 0.8})
    first = np.linspace(1, 0.4, 13)[:, None]
    second = np.linspace(0, 0.2, 13) if plan.link_is_outcome else np.linspace(1, 0.4, 13)
    needed = people_needed(plan, with_accuracy(plan, first, second))
    assert np.all(np.diff(needed, axis=0) >= 0) and np.all(np.diff(needed, axis=1) >= 0)


@pytest.mark.parametrize("kind", DESIGNS)
def test_the_detectable_effect_of_the_solved_size_is_the_planned_effect(kind):
    for plan in random_plans(kind, 5, seed=3, most_people=10**7):
        study = solve(plan, {"design.method": "normal"})
        back = solve(plan, {"design.method": "normal", "design.solve_for": "effect", "design.n": study.n})
        assert back.power == pytest.approx(plan.design.power, abs=0.005)
        assert back.effects[0].true == pytest.approx(study.effects[0].true, rel=0.01 + 2 / min(study.groups))


@given(st.integers(-5, 1_100), st.none() | st.integers(1, 1_000))
def test_the_solver_finds_the_first_number_that_reaches(answer, start):
    assert smallest(lambda n: n >= answer, 2, 1_000, start) == (max(answer, 2) if answer <= 1_000 else np.inf)
