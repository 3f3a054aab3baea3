"""What follows when the accuracy is known only from a review or within a range."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from reclink_core.errors import require
from reclink_core.hints import Array
from reclink_core.planning import derived
from reclink_core.planning.designs.base import generator
from reclink_core.planning.plan import Plan
from reclink_core.planning.review import from_review
from reclink_core.planning.scenario import Scenario, with_accuracy
from reclink_core.planning.sizing import people_needed, remembered, size_study, solve

_DRAWS = 10_000
_INTERVAL = (0.025, 0.975)


@dataclass(frozen=True)
class Assurance:
    """95% intervals, and the sample size that reaches the power with the chosen assurance.

    A size of inf means that no study is large enough. `chance` is the probability that the plan's
    own number of people reaches the power.
    """

    efficiency: tuple[float, float]
    n: tuple[float, float]
    n_assured: float
    chance: float
    n_draws: Array


def _worse(name: str, value: float) -> float:
    """One accuracy measure with the odds of its error doubled, and with some error if it had none."""
    return max(2 * value / (1 + value), 0.0001) if name == "fpf" else min(value / (2 - value), 0.99)


def pessimistic_changes(plan: Plan) -> dict[str, Any]:
    """The changes that double the odds of a missed link and of a false link, in every group."""

    def worsened(inputs: object, suffix: str = "") -> dict[str, float]:
        values = {name: getattr(inputs, name + suffix) for name in plan.accuracy_names}
        return {name + suffix: _worse(name, value) for name, value in values.items() if value is not None}

    changes: dict[str, Any] = worsened(plan.accuracy) | worsened(plan.accuracy, "_2")
    changes = {f"accuracy.{name}": value for name, value in changes.items()}
    if plan.kind == "contrast":
        changes["design.groups"] = [group.model_copy(update=worsened(group)) for group in plan.design.groups]
    return changes


def plausible_range(plan: Plan, name: str) -> tuple[float, float]:
    """The range entered for one accuracy measure. An empty end halves or doubles the odds of its error."""
    value = plan.get(f"accuracy.{name}")
    better = value / (2 - value) if name == "fpf" else 2 * value / (1 + value)
    usual = sorted(float(f"{end:.3g}") for end in (better, _worse(name, value)))
    low, high = (plan.get(f"uncertainty.{name}_{end}") for end in ("low", "high"))
    return min(usual[0], value) if low is None else low, max(usual[1], value) if high is None else high


def accuracy_draws(plan: Plan) -> list[Array]:
    """Draws of the two accuracy measures: from the review's posterior, or evenly over the range."""
    random = generator()
    if plan.uncertainty.kind == "review":
        beta = partial(random.beta, size=_DRAWS)
        return list(np.broadcast_arrays(*from_review(plan.uncertainty, plan.accuracy, plan.link_is_outcome, beta)))
    draws = []
    for name in plan.accuracy_names:
        (low, high), value = plausible_range(plan, name), plan.get(f"accuracy.{name}")
        spec = derived.spec(f"accuracy.{name}")
        require(
            low <= value <= high,
            f"The plausible range must include the plan's “{spec.label}” of {spec.show(value)}: change one of them.",
        )
        draws.append(low + (high - low) * (random.permutation(_DRAWS) + 0.5) / _DRAWS)
    return draws


@remembered
def assure(plan: Plan) -> Assurance:
    """Carry the uncertainty in a plan's accuracy through to its efficiency and sample size."""
    require(plan.is_uncertain, "The plan has no range and no complete review: enter one of them.")
    require(
        not plan.accuracy.differs,
        "A review or a range describes one accuracy for all groups: turn off “Accuracy differs by group” to use it.",
    )
    first, second = accuracy_draws(plan)
    study = size_study(plan).actual
    people, changes = study.n, study.for_n | with_accuracy(plan, first, second)
    needed = np.nan_to_num(people_needed(plan, changes), nan=np.inf, posinf=np.inf)
    efficiency = np.nan_to_num(Scenario(plan, changes).efficiency)
    order = np.argsort(needed)
    low, high, assured = (order[int(np.ceil(q * _DRAWS)) - 1] for q in (*_INTERVAL, plan.uncertainty.assurance))

    def size(draw: int) -> float:
        """By the plan's own method, so that small counts are treated as in the headline."""
        if np.isinf(needed[draw]):
            return np.inf
        return solve(plan, with_accuracy(plan, first[draw], second[draw]) | study.for_n).n

    return Assurance(
        efficiency=tuple(np.quantile(efficiency, _INTERVAL).tolist()),
        n=(size(low), size(high)),
        n_assured=size(assured),
        chance=float(np.mean(needed <= people)),
        n_draws=needed[order],
    )
