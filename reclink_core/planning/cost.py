"""Whether better linkage is worth paying for."""

from dataclasses import dataclass

from reclink_core.planning.plan import Plan
from reclink_core.planning.scenario import with_accuracy
from reclink_core.planning.sizing import size_study, solve


@dataclass(frozen=True)
class CostComparison:
    """Two studies with the same power. Better identifiers pay at any fixed price below `break_even`."""

    n: int
    n_better: int
    total: float
    total_better: float
    break_even: float


def compare_costs(plan: Plan) -> CostComparison:
    """Cost the plan as it stands and with the better identifiers of `plan.cost`."""
    cost, for_n = plan.cost, size_study(plan).actual.for_n
    better = with_accuracy(plan, *(getattr(cost, name) for name in plan.accuracy_names))
    n, n_better = solve(plan, for_n).n, solve(plan, for_n | better).n
    total, running = n * cost.per_person, n_better * (cost.per_person + cost.price_per_person)
    return CostComparison(n, n_better, total, running + cost.price, total - running)
