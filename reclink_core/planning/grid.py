"""A plan's answer over any two of its inputs."""

from dataclasses import dataclass

import numpy as np

from reclink_core.errors import require
from reclink_core.hints import Array
from reclink_core.planning import derived
from reclink_core.planning.plan import Plan
from reclink_core.planning.sizing import detectable_effect, people_needed, power_of

_ANSWERS = {"n": people_needed, "power": power_of, "effect": detectable_effect}
_OWN_INPUTS = {
    "proportions": ["risk", "ratio"],
    "binary": ["risk", "ratio", "confounding"],
    "survival": ["risk", "ratio"],
    "contrast": [],
    "continuous": ["sd", "explained", "confounding", "ratio"],
    "count": ["mean_count", "dispersion", "confounding", "ratio"],
    "known_n": ["known_n"],
}


@dataclass(frozen=True)
class Grid:
    """`answer[i, j]` is at `y[i]` and `x[j]`; nan where there is none."""

    x_path: str
    y_path: str
    x: Array
    y: Array
    answer: Array


def effect_path(plan: Plan) -> str | None:
    """The one input that holds the effect, for the designs that have one."""
    names = {"survival": "hazard_ratio", "continuous": "difference", "count": "rate_ratio"}
    name = plan.design.effect_as if plan.kind in ("proportions", "binary") else names.get(plan.kind)
    return name and f"design.{name}"


def variable_inputs(plan: Plan) -> list[str]:
    """The paths of the numbers that the plan's answer depends on."""
    given = {"n": ["power"], "power": ["n"], "effect": ["n", "power"]}[plan.design.solve_for]
    effect = effect_path(plan)
    return [
        *(f"accuracy.{name}" for name in plan.accuracy_names),
        *([effect] if effect and plan.design.solve_for != "effect" else []),
        *(f"design.{name}" for name in [*_OWN_INPUTS[plan.kind], *given, "alpha", "dropout"]),
    ]


def default_range(plan: Plan, path: str) -> tuple[float, float]:
    """A range around the plan's value that is worth looking at."""
    spec, value = derived.spec(path), derived.value(plan, path)
    assert spec.low is not None and spec.high is not None
    if path.split(".")[1] in ("sensitivity", "share", "precision"):
        ends = [0.7 * value, 1.0]
    elif path == "design.power":
        ends = [0.6, 0.95]
    elif path == effect_path(plan):
        none = {"design.risk_2": plan.design.risk, "design.difference": 0}.get(path, 1)
        ends = [none + multiple * (value - none) for multiple in (0.6, 1.6)]
    else:
        ends = [0.0, 2 * value or 20 * (spec.step or 0) / 2] if spec.low <= 0 else [value / 2, 2 * value]
    low, high = np.clip([float(f"{end:.3g}") for end in sorted(ends)], spec.low, spec.high)
    return float(low), float(high)


def scenario_grid(
    plan: Plan, x_path: str, x_range: tuple[float, float], y_path: str, y_range: tuple[float, float], steps: int = 50
) -> Grid:
    """What the plan solves for, at `steps` values of each of two inputs, by the normal approximation."""
    for path, ends in ((x_path, x_range), (y_path, y_range)):
        spec = derived.spec(path)
        require(np.all(np.clip(ends, spec.low, spec.high) == ends), spec.out_of_range)
    require(x_path != y_path, "Both axes show the same input: choose two different ones.")
    require(x_range[0] < x_range[1] and y_range[0] < y_range[1], "Each range must rise: put its lower end first.")
    return _answers(plan, x_path, np.linspace(*x_range, steps), y_path, np.linspace(*y_range, steps))


def scenario_curves(plan: Plan, grid: Grid) -> Grid:
    """`grid` at four round values of its second input, and at the plan's own."""
    levels = [float(f"{level:.2g}") for level in np.linspace(grid.y[0], grid.y[-1], 4)]
    y = np.unique([*np.clip(levels, grid.y[0], grid.y[-1]), float(f"{derived.value(plan, grid.y_path):.6g}")])
    return _answers(plan, grid.x_path, grid.x, grid.y_path, y)


def _answers(plan: Plan, x_path: str, x: Array, y_path: str, y: Array) -> Grid:
    answer = _ANSWERS[plan.design.solve_for](plan, {x_path: x[None, :], y_path: y[:, None]})
    return Grid(x_path, y_path, x, y, np.broadcast_to(np.where(np.isinf(answer), np.nan, answer), (len(y), len(x))))
