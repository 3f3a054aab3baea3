"""A plan's answer: its sample size, power or detectable effect, with and without linkage error."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, wraps
from typing import Any, TypeVar

import numpy as np

from reclink_core.errors import require
from reclink_core.hints import Array, Numbers
from reclink_core.planning import solver
from reclink_core.planning.designs.base import Design, Effect, round_up
from reclink_core.planning.plan import Plan
from reclink_core.planning.scenario import PERFECT, Scenario

_EFFECT_STEPS = 2**14
Changes = Mapping[str, Any] | None
Result = TypeVar("Result")


@dataclass(frozen=True)
class Solution:
    """One study: `groups` are analysed, out of the `enrolled` who start."""

    n: int
    enrolled: Sequence[int]
    groups: Sequence[int]
    n1: float
    power: float
    exact: bool
    design: Design
    effect_size: float | None

    @property
    def for_n(self) -> dict[str, Any]:
        """The changes that solve the plan for its sample size at this study's effect."""
        return {"design.solve_for": "n", "design.effect_size": self.effect_size}

    @property
    def effects(self) -> Sequence[Effect]:
        """The effect that the power is for, as it is and as it will be observed."""
        return self.design.effects


@dataclass(frozen=True)
class Sizing:
    """What `size_study` finds.

    `power_if_ignored` is the real power with as many people as `perfect` has, and `type_1_error` the real
    one of `actual`. `n_by_efficiency` is the small-effect approximation: `perfect.n` over `efficiency`.
    """

    actual: Solution
    perfect: Solution
    power_if_ignored: float
    type_1_error: float
    efficiency: float
    n_by_efficiency: int

    @property
    def extra(self) -> int:
        """The people that linkage error adds."""
        return self.actual.n - self.perfect.n


def _effect_size(scenario: Scenario, method: str) -> Numbers:
    """The smallest `size` for `Scenario.design_with` that reaches the power; inf if none does."""
    v, n1 = scenario.inputs, scenario.n1_of(scenario.inputs.n)

    def design(step: Numbers) -> Design:
        return scenario.design_with(step / _EFFECT_STEPS)

    step = solver.smallest(lambda s: design(s).normal_power(n1, scenario.test) >= v.power, 1, _EFFECT_STEPS)
    if method != "normal":
        step = solver.smallest(
            lambda s: design(s).power(n1, scenario.test, method).value >= v.power, 1, _EFFECT_STEPS, step
        )
    return step / _EFFECT_STEPS


def _solve(scenario: Scenario) -> Solution:
    scenario.check()
    v, design, test = scenario.inputs, scenario.design, scenario.test
    n1: float
    size = None
    if v.solve_for == "n":
        n1 = solver.required_n1(design, test, v.power, v.method)
        enrolled, groups = scenario.enrolled(n1), design.sizes(n1)
    else:
        n1 = scenario.n1_of(v.n)
        require(n1 * min(design.weights) >= 1, "A group would be empty: raise the people available.")
        solver.check_valid(design, n1, test, v.method)
        enrolled = np.diff(np.round(v.n * np.cumsum([0, *design.weights]) / sum(design.weights))).tolist()
        groups = [round(people * (1 - v.dropout)) for people in enrolled]
    if v.solve_for == "effect":
        solver.check_power(v.power, test)
        require(
            scenario.plan.kind != "contrast" or design.effects[0].true != 0,
            "The contrast is zero for these risks: make them differ in the direction that you expect.",
        )
        size = _effect_size(scenario, v.method)
        require(
            np.isfinite(size),
            f"With {v.n:,} people no effect in that direction reaches the power: "
            "raise the people available or make the linkage more accurate.",
        )
        design = scenario.design_with(size)
    power = design.power(n1, test, v.method)
    enrolled, groups = list(map(int, enrolled)), list(map(int, groups))
    return Solution(sum(enrolled), enrolled, groups, n1, power.value, power.exact, design, size)


def solve(plan: Plan, changes: Changes = None) -> Solution:
    """Solve `plan`, with single-valued `changes`, for what it asks and by the method that it asks."""
    return _solve(Scenario(plan, changes))


def remembered(function: Callable[[Plan], Result]) -> Callable[[Plan], Result]:
    """Cache a function of a plan's numbers, since exact powers are slow and each page asks for them again."""
    cached = lru_cache(maxsize=64)(function)

    @wraps(function)
    def call(plan: Plan) -> Result:
        sections = ("meaning", "design", "accuracy", "uncertainty")
        return cached(Plan(**{name: getattr(plan, name) for name in sections}))

    return call


@remembered
def size_study(plan: Plan) -> Sizing:
    """Solve a plan for the sample size, the power or the detectable effect.

    Raises `InputError` with the reason when there is no answer, and its subclass `InvalidTest` when
    errors that differ by group invalidate the test.

    Examples
    --------
    >>> changes = {"design.risk": 0.01, "design.risk_2": 0.02, "design.power": 0.9, "accuracy.fpf": 0.01}
    >>> size_study(Plan().changed(changes)).actual.groups
    [6049, 6049]
    """
    scenario = Scenario(plan)
    actual, perfect = _solve(scenario), solve(plan, PERFECT)
    power = actual.design.power(perfect.n1, scenario.test, plan.design.method).value
    real_alpha = solver.type_1_error(actual.design, actual.n1, scenario.test, plan.design.method)
    efficiency = float(Scenario(plan, actual.for_n).efficiency)
    return Sizing(actual, perfect, power, real_alpha, efficiency, int(round_up(perfect.n / efficiency)))


def _where_sound(scenario: Scenario, n1: Numbers, values: Numbers) -> Numbers:
    """`values`, with nan for each scenario that is impossible or whose test is invalid."""
    design, sound = scenario.design, scenario.possible
    if scenario.inputs.differs:
        real_alpha = design.without_effect().normal_power(n1, scenario.test, design.direction)
        sound = sound & solver.is_valid(design, real_alpha, scenario.test)
    return np.where(sound, values, np.nan)[()]


@np.errstate(all="ignore")
def people_needed(plan: Plan, changes: Changes = None) -> Numbers:
    """People to enrol for the plan's power, for many scenarios at once, by the normal approximation.

    The result is inf where no number is enough, and nan where a scenario is impossible or invalid.
    """
    scenario = Scenario(plan, changes)
    n1 = solver.normal_n1(scenario.design, scenario.test, scenario.inputs.power)
    return _where_sound(scenario, n1, sum(scenario.enrolled(n1)))


@np.errstate(all="ignore")
def power_of(plan: Plan, changes: Changes = None) -> Numbers:
    """The power with `design.n` people enrolled, for many scenarios at once, by the normal approximation."""
    scenario = Scenario(plan, changes)
    n1 = scenario.n1_of(scenario.inputs.n)
    return _where_sound(scenario, n1, scenario.design.normal_power(n1, scenario.test))


@np.errstate(all="ignore")
def detectable_effect(plan: Plan, changes: Changes = None) -> Numbers:
    """The effect that `design.n` people detect, on the scale of `main_effect`, for many scenarios at once."""
    scenario = Scenario(plan, changes)
    size = _effect_size(scenario, "normal")
    effect = main_effect(plan, scenario.design_with(np.minimum(size, 1)).effects).true
    return _where_sound(scenario, scenario.n1_of(scenario.inputs.n), np.where(np.isinf(size), np.nan, effect))


def main_effect(plan: Plan, effects: Sequence[Effect]) -> Effect:
    """The effect on the scale that the plan is read on."""
    if plan.kind in ("proportions", "binary"):
        return effects[2 if plan.design.effect_as == "odds_ratio" else 1]
    return effects[-1]


@dataclass(frozen=True)
class PowerCurve:
    """Power against the people enrolled, with and without linkage error."""

    n: Array
    actual: Array
    perfect: Array


@remembered
def power_curve(plan: Plan) -> PowerCurve:
    """Power around the plan's size, exact where its answer had to be."""
    scenario, solution = Scenario(plan), size_study(plan).actual
    designs = solution.design, Scenario(plan, solution.for_n | PERFECT).design
    if not solution.exact:
        n = np.linspace(0.02, 2, 100) * solution.n
        return PowerCurve(n, *(design.normal_power(scenario.n1_of(n), scenario.test) for design in designs))
    n = np.linspace(0.25, 2, 8) * solution.n
    exact = (
        [design.power(n1, scenario.test, plan.design.method).value for n1 in scenario.n1_of(n)] for design in designs
    )
    return PowerCurve(n, *map(np.array, exact))
