import numpy as np
import pytest

import reclink_core as rc
from reclink_core.planning import derived, grid
from reclink_core.planning.cost import compare_costs
from reclink_core.planning.editing import edit
from reclink_core.planning.sizing import solve
from reclink_core.planning.uncertainty import accuracy_draws, assure, pessimistic_changes
from tests.planning.reviews import review


def reviewed(**counts):
    return edit(rc.Plan(), review(**counts))


def test_no_false_links_in_a_review_is_not_an_fpf_of_zero():
    plan = reviewed(false_links=0)
    assert plan.source == "review" and plan.accuracy.fpf > 0
    assert assure(plan).n_assured > solve(plan).n


def test_links_and_non_links_are_weighted_back_to_the_file():
    counts = {"links_reviewed": 5_000, "false_links": 500, "non_links_reviewed": 5_000, "missed_links": 50}
    accuracy = reviewed(**counts, all_links=10_000, all_non_links=100_000).accuracy
    assert (accuracy.sensitivity, accuracy.fpf) == pytest.approx((9_000 / 10_000, 1_000 / 100_000), rel=0.002)
    accuracy = reviewed(**counts, sampling="together").accuracy
    assert (accuracy.sensitivity, accuracy.fpf) == pytest.approx((4_500 / 4_550, 500 / 5_450), rel=0.002)


def test_a_review_of_links_alone_leaves_the_sensitivity():
    plan = edit(reviewed(non_links_reviewed=0, false_links=20), {"accuracy.sensitivity": 0.7})
    assert (plan.accuracy.sensitivity, plan.uncertainty.kind) == (0.7, "review")
    assert derived.value(plan, "accuracy.ppv") == pytest.approx(180.5 / 201)


def test_the_posterior_interval_covers_the_truth_as_often_as_it_says():
    random, covered = np.random.default_rng(0), []
    for _ in range(200):  # Sensitivity 0.8 in a file of 1,000 links and 9,000 non-links.
        counts = {"false_links": random.binomial(200, 0.1), "missed_links": random.binomial(1_000, 0.025)}
        plan = reviewed(**{name: int(count) for name, count in counts.items()}, all_links=1_000, all_non_links=9_000)
        low, high = np.quantile(accuracy_draws(plan)[0], [0.025, 0.975])
        covered.append(low <= 0.8 <= high)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.04)


def test_the_assured_size_reaches_the_power_that_often():
    ends = {"sensitivity_low": 0.85, "sensitivity_high": 0.95, "fpf_low": 0.001, "fpf_high": 0.01}
    inputs = ends | {"kind": "range", "assurance": 0.8}
    plan = rc.Plan().changed({f"uncertainty.{name}": value for name, value in inputs.items()})
    n1, random = assure(plan).n_assured / 2, np.random.default_rng(1)
    draws = zip(random.uniform(0.85, 0.95, 1_000), random.uniform(0.001, 0.01, 1_000), strict=True)
    assert np.mean([rc.two_proportions(0.02, 0.03, *draw, n1=n1).power >= 0.8 for draw in draws]) == pytest.approx(
        0.8, abs=0.035
    )


def test_counts_that_contradict_each_other_are_kept_and_refused():
    plan = reviewed(false_links=300)
    assert plan.uncertainty.false_links == 300
    with pytest.raises(rc.InputError, match="more false links"):
        assure(plan)


def test_turning_a_review_off_brings_back_the_accuracy_and_typing_over_it_does_not():
    assert edit(reviewed(), {"uncertainty.kind": "none"}).accuracy == rc.Plan().accuracy
    typed = edit(reviewed(), {"accuracy.fpf": 0.03})
    assert (typed.source, typed.uncertainty.kind) == ("assumed", "none")
    assert (typed.accuracy.sensitivity, typed.accuracy.fpf) == (reviewed().accuracy.sensitivity, 0.03)


@pytest.mark.parametrize("left_out", ["false_links", "non_links_reviewed", "all_non_links"])
def test_a_review_counts_only_once_it_is_filled_in(left_out):
    plan = edit(reviewed(), {f"uncertainty.{left_out}": None})
    assert plan.accuracy == rc.Plan().accuracy and not plan.is_uncertain


def test_a_range_surrounds_the_plan_or_is_refused():
    plan = rc.Plan().changed({"uncertainty.kind": "range", "accuracy.sensitivity": 0.6})
    assert assure(plan).n[0] < solve(plan).n < assure(plan).n_assured
    with pytest.raises(rc.InputError, match="must include"):
        assure(plan.changed({"uncertainty.sensitivity_low": 0.85}))


def test_assurance_and_cost_are_for_the_effect_that_was_solved_for():
    plan = rc.Plan().changed({"design.solve_for": "effect", "design.risk_2": 0.0201, "uncertainty.kind": "range"})
    assert compare_costs(plan).n == pytest.approx(10_000, rel=0.005)
    assert 10_000 < assure(plan).n_assured < 13_000


def test_the_pessimistic_case_keeps_a_difference_between_the_groups():
    plan = rc.Plan().changed({"accuracy.differs": True, "accuracy.sensitivity_2": 0.8, "design.sides": 1})
    assert solve(plan, pessimistic_changes(plan)).n > solve(plan).n


def test_the_two_designs_cost_the_same_at_the_break_even_price():
    plan = rc.Plan().changed({"cost.price_per_person": 5})
    costs = compare_costs(plan.changed({"cost.price": compare_costs(plan).break_even}))
    assert costs.total == costs.total_better == costs.n * 100


@pytest.mark.parametrize("solve_for", ["n", "power", "effect"])
@pytest.mark.parametrize("kind", ["proportions", "survival", "contrast", "known_n", "continuous", "binary", "count"])
def test_every_cell_of_a_scenario_grid_is_that_plans_answer(kind, solve_for):
    brought = kind in ("continuous", "binary", "count")
    plan = rc.Plan(meaning="brings_outcome" if brought else "is_outcome").changed(
        {f"design.{'outcome' if brought else 'test'}": kind, "design.solve_for": solve_for, "design.method": "normal"}
    )
    first, *others = grid.variable_inputs(plan)
    for path in others:
        found = grid.scenario_grid(
            plan, first, grid.default_range(plan, first), path, grid.default_range(plan, path), 4
        )
        one = solve(edit(plan, {first: found.x[1], path: found.y[0]}))
        expected = {"n": [one.n], "power": [one.power], "effect": [effect.true for effect in one.effects]}[solve_for]
        assert np.isclose(found.answer[0, 1], expected).any(), path
