"""What each threshold on a curve does to a plan's study."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from reclink_core.errors import require
from reclink_core.hints import Array
from reclink_core.planning import derived
from reclink_core.planning.curve import Choice, Rule, ThresholdCurve
from reclink_core.planning.plan import Plan
from reclink_core.planning.scenario import Scenario, with_accuracy
from reclink_core.planning.sizing import people_needed, power_of

_RULES: dict[bool, tuple[Rule, ...]] = {
    True: ("are", "p50", "p99", "all"),
    False: ("npp", "p50", "ppv", "p99", "mev", "all"),
}
_MOST_ROWS = 400


@dataclass(frozen=True)
class Consequences:
    """The plan's study at some rows of `curve`, among them each rule's, by the normal approximation.

    `choices` starts with the recommended rule. `row` holds each entry's position in `curve.rows`.
    """

    curve: ThresholdCurve
    choices: dict[Rule, Choice]
    row: Array
    efficiency: Array
    power: Array
    attenuation: Array
    sign_error: Array
    n: Array

    def column(self, name: str) -> Array:
        """One of the arrays above, or the matching part of a column of the curve."""
        return getattr(self, name) if hasattr(self, name) else getattr(self.curve.rows, name)[self.row]

    def position(self, choice: Choice) -> int:
        """Where `choice`, which must link something, is in the arrays."""
        return int(np.count_nonzero(self.column("threshold") >= choice.threshold)) - 1


@np.errstate(all="ignore")
def consequences(plan: Plan, curve: ThresholdCurve, also: float | None = None) -> Consequences:
    """Power, attenuation, sign error and sample size along `curve`, and at the threshold `also`."""
    rate = derived.event_rate(plan) if plan.link_is_outcome else None
    curve = curve.for_outcome if plan.link_is_outcome else curve
    efficiency = curve.efficiency(rate)
    require(np.any(efficiency > 0), "No threshold on this curve links anyone correctly: use a better linkage.")
    accuracy = [getattr(curve.rows, name) for name in plan.accuracy_names]
    scenario = Scenario(plan, with_accuracy(plan, *accuracy))
    design, n1 = scenario.design, scenario.n1_of(plan.design.n)
    effect = design.effects[0]
    require(
        effect.true != 0,
        "The groups do not differ, so no threshold gives power: enter an effect on the Sample size page.",
    )
    shift = design.direction * design.statistic.mean * np.sqrt(n1) / design.statistic.sd
    variance = None if plan.link_is_outcome else (effect.observed / shift) ** 2
    choices = {rule: curve.choose(rule, event_rate=rate, variance=variance) for rule in _RULES[plan.link_is_outcome]}

    thresholds, total = curve.rows.threshold, len(efficiency)
    wanted = [choice.threshold for choice in choices.values() if choice.n_linked] + ([] if also is None else [also])
    wanted += np.linspace(thresholds[0], thresholds[-1], _MOST_ROWS // 2).tolist()
    marked = np.maximum(np.searchsorted(-thresholds, np.negative(wanted), side="right") - 1, 0)
    row = np.union1d(marked, np.linspace(0, total - 1, min(total, _MOST_ROWS // 2)).round().astype(int))
    changes = with_accuracy(plan, *(column[row] for column in accuracy))
    attenuation = np.broadcast_to(effect.observed / effect.true, total)[row]
    power, needed = power_of(plan, changes), people_needed(plan, changes)
    return Consequences(curve, choices, row, efficiency[row], power, attenuation, ndtr(-shift[row]), needed)
