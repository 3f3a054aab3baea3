"""What linkage errors that differ by group do to a plan's test."""

from collections.abc import Sequence
from dataclasses import dataclass

from reclink_core.hints import Numbers
from reclink_core.planning import solver
from reclink_core.planning.designs.base import Effect
from reclink_core.planning.plan import Plan
from reclink_core.planning.scenario import Scenario
from reclink_core.planning.sizing import size_study


@dataclass(frozen=True)
class Bias:
    """The real type I error with `n` people, and the effects seen with and without a true one."""

    n: int
    type_1_error: float
    valid: bool
    effects: Sequence[Effect]
    null_effects: Sequence[Effect]


def bias_of(plan: Plan) -> Bias:
    """The bias at the plan's own size, whether or not its test is valid."""
    scenario = Scenario(plan)
    design = scenario.design
    try:
        sizing = size_study(plan)
        design, n, real_alpha = sizing.actual.design, sizing.actual.n, sizing.type_1_error
    except solver.InvalidTest as invalid:
        n, real_alpha = round(invalid.n / (1 - plan.design.dropout)), invalid.real_alpha
    valid = bool(solver.is_valid(design, real_alpha, scenario.test))
    return Bias(n, real_alpha, valid, design.effects, design.without_effect().effects)


def type_1_curve(plan: Plan, n: Numbers) -> Numbers:
    """The real type I error with `n` people enrolled, by the normal approximation."""
    scenario = Scenario(plan)
    design = scenario.design
    return design.without_effect().normal_power(scenario.n1_of(n), scenario.test, design.direction)
