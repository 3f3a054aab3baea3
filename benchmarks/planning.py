"""Planning calculations through Python and the command line."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from inspect import unwrap
from pathlib import Path

import numpy as np

import reclink_core as rc
from benchmarks.harness import Row, command, print_rows, seconds
from benchmarks.power import DESIGNS, random_plans
from reclink_core.planning import grid
from reclink_core.planning.plan import Plan
from reclink_core.planning.sizing import solve
from reclink_core.planning.thresholds import consequences
from reclink_core.planning.uncertainty import assure

_SOLVED = ("n", "power", "effect")


def _plans(most_people: int) -> list[Plan]:
    return [plan for kind in DESIGNS for plan in random_plans(kind, 2, seed=7, most_people=most_people)]


def _grid(plan: Plan) -> object:
    x, y = grid.variable_inputs(plan)[:2]
    return grid.scenario_grid(plan, x, grid.default_range(plan, x), y, grid.default_range(plan, y))


def rows() -> Iterator[Row]:
    normal = [plan.changed({"design.method": "normal"}) for plan in _plans(10**7)]
    for solved in _SOLVED:
        plans = [plan.changed({"design.solve_for": solved, "design.n": solve(plan).n}) for plan in normal]
        slowest = "slowest of 12 plans, 6 designs"
        yield Row(
            f"Solve for {solved}, normal", "Python", slowest, max(seconds(partial(solve, p)) for p in plans), 0.02
        )
        yield Row(f"50 × 50 grid of {solved}", "Python", slowest, max(seconds(partial(_grid, p)) for p in plans), 0.1)
    small = [plan.changed({"design.method": "exact"}) for plan in _plans(2_000)]
    yield Row("Solve for n, exact", "Python", slowest, max(seconds(partial(solve, p), 1) for p in small), 1.0, "budget")
    reviewed = Plan().changed({"design.test": "survival", "design.risk": 0.2, "uncertainty.kind": "range"})
    yield Row(
        "Assurance", "Python", "survival, 10,000 draws", seconds(partial(unwrap(assure), reviewed)), 0.1, "budget"
    )

    random = np.random.default_rng(0)
    many = random.uniform(0.5, 1, 10**6)
    yield Row("Efficiency", "Python", "1,000,000 values", seconds(lambda: rc.are(many, 0.001, 0.02)), 0.1, "budget")
    for size, budget in ((1_000, 0.02), (1_000_000, 1.0)):
        p = random.beta(0.2, 0.5, size)
        taken = seconds(lambda p=p: consequences(Plan(), rc.ThresholdCurve.from_table(p, any_match=p)))
        yield Row("Threshold curve and rules", "Python", f"{size:,} records", taken, budget, "budget")

    importing = partial(subprocess.run, [sys.executable, "-c", "import reclink_core"], check=True)
    yield Row("`import reclink_core`", "Python", "new process", seconds(importing), 0.5)
    yield Row("`reclink --help`", "Command line", "new process", seconds(command("--help")), 0.5)
    with tempfile.TemporaryDirectory() as folder:
        taken = seconds(command("example", "registry", "--out", Path(folder) / "plan.json"))
    yield Row("`reclink example`", "Command line", "registry", taken, 1.0, "budget")


if __name__ == "__main__":
    print_rows(rows())
