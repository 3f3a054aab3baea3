"""Sample size and power as plain function calls, for when a link is the outcome."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import get_args

import numpy as np

from reclink_core.errors import require
from reclink_core.planning import solver
from reclink_core.planning.design_inputs import MOST_PEOPLE, Method
from reclink_core.planning.designs.base import Test
from reclink_core.planning.designs.proportions import LinkedEvents, TwoProportions
from reclink_core.planning.designs.survival import Survival, second_risk
from reclink_core.planning.efficiency import checked_errors, proportion

PerGroup = float | Sequence[float]


@dataclass(frozen=True)
class TwoGroups:
    """A two-group study's size and power, with the inputs and the method that gave them.

    `events` is the expected number of people linked. `valid` is false when errors that differ by
    group push `type_1_error` past 1.2 times alpha; `power` is then only the chance of rejecting.
    """

    n1: int
    n2: int
    power: float
    method: str
    events: float
    type_1_error: float
    valid: bool
    risks: tuple[float, ...]
    observed_risks: tuple[float, ...]
    sensitivity: tuple[float, ...]
    fpf: tuple[float, ...]
    alpha: float
    sides: int


def _within(value: object, low: float, high: float) -> bool:
    return isinstance(value, Real) and low <= float(value) <= high


def _one_risk(name: str, value: float) -> float:
    require(np.ndim(value) == 0, f"The {name} must be one number: call again for each scenario.")
    return float(proportion(name, value, strict=True))


def _groups(ratio: float, sensitivity: PerGroup, fpf: PerGroup) -> tuple[list[float], list[float], list[float]]:
    """Each group's relative size, sensitivity and FPF."""
    require(_within(ratio, 1e-3, 1e3), "The ratio of group 2 to group 1 must be from 0.001 to 1,000.")
    require(
        {np.shape(sensitivity), np.shape(fpf)} <= {(), (1,), (2,)},
        "Give one sensitivity and one FPF, or a pair of each with group 1 first.",
    )
    sensitivities, fpfs = (np.broadcast_to(rate, 2).tolist() for rate in checked_errors(sensitivity, fpf))
    return [1.0, float(ratio)], sensitivities, fpfs


def _solve(
    design: LinkedEvents, n1: int | None, power: float | None, alpha: float, sides: int, method: str
) -> TwoGroups:
    require((n1 is None) != (power is None), "Give either n1 or power, and the other is solved for.")
    require(method in get_args(Method), 'The method must be "auto", "normal" or "exact".')
    require(sides in (1, 2), "A test has 1 or 2 sides.")
    test = Test(_one_risk("alpha", alpha), sides)
    if power is not None:
        n1 = solver.required_n1(design, test, _one_risk("power", power), method)
    require(_within(n1, 1, MOST_PEOPLE), f"n1 must be a number of people from 1 to {MOST_PEOPLE:,}.")
    sizes = [int(size) for size in design.sizes(n1)]
    reached = design.power(sizes[0], test, method)
    real_alpha = solver.type_1_error(design, sizes[0], test, method)
    return TwoGroups(
        n1=sizes[0],
        n2=sizes[1],
        power=reached.value,
        method="exact" if reached.exact else "normal",
        events=float(np.dot(sizes, design.observed)),
        type_1_error=real_alpha,
        valid=bool(solver.is_valid(design, real_alpha, test)),
        risks=tuple(map(float, design.risk)),
        observed_risks=tuple(map(float, design.observed)),
        sensitivity=tuple(design.sensitivity),
        fpf=tuple(design.fpf),
        alpha=alpha,
        sides=sides,
    )


def two_proportions(
    p1: float,
    p2: float,
    sensitivity: PerGroup = 1.0,
    fpf: PerGroup = 0.0,
    *,
    n1: int | None = None,
    power: float | None = None,
    ratio: float = 1.0,
    alpha: float = 0.05,
    sides: int = 2,
    method: Method = "auto",
) -> TwoGroups:
    """Size or power of the pooled z test of two risks that are observed through linkage.

    Parameters
    ----------
    p1, p2
        The true risk in each group.
    sensitivity, fpf
        φ and ψ: one value, or one per group.
    n1, power
        Give one, and the other is solved for.
    ratio
        People in group 2 for each in group 1.
    alpha, sides
        The significance level. A one-sided test looks in the direction of the true effect.
    method
        "normal", "exact", or "auto", which is exact where counts are too small for the approximation.

    Examples
    --------
    >>> two_proportions(p1=0.01, p2=0.02, sensitivity=0.9, fpf=0.01, power=0.9).n1
    6049
    """
    risks = [_one_risk("risk p1", p1), _one_risk("risk p2", p2)]
    return _solve(TwoProportions(risks, *_groups(ratio, sensitivity, fpf)), n1, power, alpha, sides, method)


def time_to_event(
    risk: float,
    hazard_ratio: float,
    sensitivity: PerGroup = 1.0,
    fpf: PerGroup = 0.0,
    *,
    n1: int | None = None,
    power: float | None = None,
    ratio: float = 1.0,
    alpha: float = 0.05,
    sides: int = 2,
    method: Method = "auto",
) -> TwoGroups:
    """Size or power of the log-rank test when events are observed through linkage.

    Parameters
    ----------
    risk
        The true chance of the event in group 1 over the whole follow-up.
    hazard_ratio
        Group 2's true hazard over group 1's. The other parameters are those of `two_proportions`.

    Examples
    --------
    >>> round(time_to_event(risk=0.2, hazard_ratio=0.7, sensitivity=0.8, fpf=0.02, n1=1000).power, 3)
    0.765
    """
    require(_within(hazard_ratio, 1e-3, 1e3), "The hazard ratio must be from 0.001 to 1,000.")
    risk = _one_risk("risk", risk)
    risks = [risk, risk if hazard_ratio == 1 else second_risk(risk, hazard_ratio)]
    return _solve(Survival(risks, *_groups(ratio, sensitivity, fpf)), n1, power, alpha, sides, method)
