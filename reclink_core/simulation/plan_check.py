"""Check a plan's power and type I error by simulating its people, their links and its test."""

from functools import partial

import numpy as np
import pandas as pd

from reclink_core.errors import require
from reclink_core.planning.designs.base import Design, Test
from reclink_core.planning.designs.brought import BroughtOutcome
from reclink_core.planning.designs.proportions import LinkedEvents
from reclink_core.planning.plan import Plan
from reclink_core.planning.scenario import Scenario
from reclink_core.planning.sizing import solve
from reclink_core.planning.solver import InvalidTest
from reclink_core.simulation.runner import Run, estimate, replicate
from reclink_core.simulation.trials import brought_trial, event_trial


def _once(
    designs: list[Design], sizes: list[int], test: Test, share_hospital: bool, random: np.random.Generator
) -> list[bool]:
    """Whether each analysis rejects, first with the planned effect and then with none."""
    direction, rejected = designs[0].direction, []
    for design in designs:
        if isinstance(design, LinkedEvents):
            p_values = [event_trial(design, sizes, random)]
        else:
            assert isinstance(design, BroughtOutcome)
            p_values = brought_trial(design, sizes, random, share_hospital=share_hospital)
        for upper in p_values:
            tail = min(upper, 1 - upper) if test.sides == 2 else upper if direction > 0 else 1 - upper
            rejected.append(tail < test.alpha / test.sides)
    return rejected


def study(plan: Plan, run: Run, *, share_hospital: bool = False) -> pd.DataFrame:
    """The plan's power and type I error by its formula and by simulation.

    With `share_hospital`, a false link goes to someone in the person's own hospital, and hospitals
    differ in their use of the treatment and in their case mix. The study is then analysed both as
    planned and with hospital adjusted for.

    Returns
    -------
    One row per analysis and quantity, with columns people, formula, simulated and simulated_error.
    """
    require(
        plan.kind != "known_n",
        "A sample size alone describes no people to simulate: choose a design on the Sample size page.",
    )
    require(
        not (share_hospital and plan.link_is_outcome),
        "Sharing a hospital matters only when a link brings the outcome: turn that option off.",
    )
    scenario = Scenario(plan)
    try:
        solution = solve(plan)
        design, n1 = solution.design, solution.n1
    except InvalidTest as invalid:
        design, n1 = scenario.design, invalid.n / sum(scenario.design.weights)
    designs, sizes = [design, design.without_effect()], [int(size) for size in design.sizes(round(n1))]
    once = partial(_once, designs, sizes, scenario.test, share_hospital)
    rates = estimate(replicate(once, run, records=sum(sizes), work=sum(sizes)))
    analyses = ["As planned", "Adjusted for hospital"][: 1 + share_hospital]
    rows = [
        (
            analysis,
            quantity,
            sum(sizes),
            each.power(sizes[0], scenario.test, plan.design.method, design.direction).value,
        )
        for quantity, each in zip(("Power", "Type I error"), designs, strict=True)
        for analysis in analyses
    ]
    table = pd.DataFrame(rows, columns=["analysis", "quantity", "people", "formula"])
    return table.assign(simulated=rates.mean, simulated_error=rates.error)
