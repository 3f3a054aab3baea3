"""What follows when the accuracy is known only from a review or within a range."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reclink_core.errors import require
from reclink_core.hints import Array, Numbers
from reclink_core.planning.designs.base import generator
from reclink_core.planning.efficiency import fpf_from_ppv
from reclink_core.planning.plan import Plan
from reclink_core.planning.scenario import Scenario, with_accuracy
from reclink_core.planning.sizing import people_needed, remembered, size_study, solve

_DRAWS = 10_000
_INTERVAL = (0.025, 0.975)
_JEFFREYS = 0.5


@dataclass(frozen=True)
class Assurance:
    """95% intervals, and the sample size that reaches the power with the chosen assurance.

    A size of inf means that no study is large enough. `chance` is the probability that the plan's
    own number of people reaches the power. `first` and `second` are the two accuracy measures of the
    draw that needs `n_assured` people.
    """

    efficiency: tuple[float, float]
    n: tuple[float, float]
    n_assured: float
    chance: float
    first: float
    second: float
    n_draws: Array


def _from_review(plan: Plan, beta: Callable[[float, float], Numbers]) -> tuple[Numbers, Numbers]:
    """The two accuracy measures, with `beta(a, b)` standing for each Beta posterior."""
    review, accuracy = plan.uncertainty, plan.accuracy
    require(review.links_reviewed > 0, "The review has no links: enter how many links were reviewed.")
    require(
        review.false_links <= review.links_reviewed,
        "There are more false links than links reviewed: correct one of the two counts.",
    )
    right = beta(review.links_reviewed - review.false_links + _JEFFREYS, review.false_links + _JEFFREYS)
    if not plan.link_is_outcome:
        return accuracy.share, right
    require(
        review.missed_links <= review.non_links_reviewed,
        "There are more missed links than non-links reviewed: correct one of the two counts.",
    )
    if review.non_links_reviewed == 0:
        fpf = fpf_from_ppv(accuracy.sensitivity, right, accuracy.ppv_event_rate)
        return accuracy.sensitivity, np.minimum(fpf, 1)[()]

    missed = beta(
        review.missed_links + _JEFFREYS, review.non_links_reviewed - review.missed_links + _JEFFREYS
    )
    links, non_links = review.links_reviewed, review.non_links_reviewed
    if review.sampling == "separately":
        require(
            review.all_links >= links and review.all_non_links >= non_links,
            "More records were reviewed than the whole file holds: enter the whole file's links and non-links.",
        )
        links, non_links = review.all_links, review.all_non_links
    linked = beta(links + 2 * _JEFFREYS, non_links + 2 * _JEFFREYS)
    found, false = linked * right, linked * (1 - right)
    return found / (found + (1 - linked) * missed), false / (false + (1 - linked) * (1 - missed))


def review_estimate(plan: Plan) -> tuple[float, float]:
    """The accuracy that the review's counts suggest. Half a record is added to each cell, so it is never perfect."""
    first, second = _from_review(plan, lambda a, b: a / (a + b))
    return float(first), float(second)


def accuracy_draws(plan: Plan) -> list[Array]:
    """Draws of the two accuracy measures: from the review's posterior, or evenly over the range."""
    random = generator()
    if plan.uncertainty.kind == "review":
        return list(np.broadcast_arrays(*_from_review(plan, lambda a, b: random.beta(a, b, _DRAWS))))
    draws = []
    for name in plan.accuracy_names:
        low, high = (plan.get(f"uncertainty.{name}_{end}") for end in ("low", "high"))
        require(low <= high, "A range's lowest value is above its highest: swap the two.")
        draws.append(low + (high - low) * (random.permutation(_DRAWS) + 0.5) / _DRAWS)
    return draws


@remembered
def assure(plan: Plan) -> Assurance:
    """Carry the uncertainty in a plan's accuracy through to its efficiency and sample size."""
    require(
        not plan.accuracy.differs,
        "A review or a range describes one accuracy for all groups: turn off “Accuracy differs by group” to use it.",
    )
    first, second = accuracy_draws(plan)
    people = size_study(plan).actual.n
    changes = with_accuracy(plan, first, second)
    needed = np.nan_to_num(people_needed(plan, changes), nan=np.inf, posinf=np.inf)
    efficiency = np.nan_to_num(Scenario(plan, changes).efficiency)
    order = np.argsort(needed)
    low, high, assured = (
        order[int(np.ceil(q * _DRAWS)) - 1] for q in (*_INTERVAL, plan.uncertainty.assurance)
    )

    def size(draw: int) -> float:
        """By the plan's own method, so that small counts are treated as in the headline."""
        if np.isinf(needed[draw]):
            return np.inf
        return solve(plan, with_accuracy(plan, first[draw], second[draw]) | {"design.solve_for": "n"}).n

    return Assurance(
        efficiency=tuple(np.quantile(efficiency, _INTERVAL).tolist()),
        n=(size(low), size(high)),
        n_assured=size(assured),
        chance=float(np.mean(needed <= people)),
        first=float(first[assured]),
        second=float(second[assured]),
        n_draws=needed[order],
    )


def pessimistic_accuracy(plan: Plan) -> tuple[float, float]:
    """The plan's two accuracy measures with the odds of a missed link and of a false link doubled."""
    first, second = (plan.get(f"accuracy.{name}") for name in plan.accuracy_names)
    return first / (2 - first), 2 * second / (1 + second) if plan.link_is_outcome else second / (2 - second)
