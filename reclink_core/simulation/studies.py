"""The four studies by name, on their published settings."""

import pandas as pd

from reclink_core.errors import require
from reclink_core.hints import Progress
from reclink_core.planning.plan import Plan
from reclink_core.simulation import blocked, multilevel, plan_check, thresholds
from reclink_core.simulation.runner import Run

STUDIES = {"thresholds": 100, "multilevel": 10, "blocked": 300, "plan": 2_000}
"""Each study's name, and the replicates that it runs by default."""


def run_study(
    name: str,
    replicates: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress | None = None,
    plan: Plan | None = None,
    share_hospital: bool = False,
) -> pd.DataFrame:
    """Run one of `STUDIES`. Each simulated column has its Monte Carlo error beside it, in `<column>_error`.

    `plan` and `share_hospital` are for the study "plan", which checks the built-in example by default.

    Examples
    --------
    >>> list(run_study("blocked", replicates=5).columns[:4])
    ['rho', 'psi', 'false_non_match', 'false_non_match_error']
    """
    require(name in STUDIES, f"There is no study of that name: choose one of {', '.join(STUDIES)}.")
    require(
        name == "plan" or (plan is None and not share_hospital),
        'Only the study "plan" uses a plan and its options: choose that study, or leave them out.',
    )
    run = Run(STUDIES[name] if replicates is None else replicates, seed, workers, progress)
    if name == "thresholds":
        return thresholds.study(thresholds.ThresholdSettings(), run)
    if name == "multilevel":
        return multilevel.study(multilevel.MultilevelSettings(), run)
    if name == "blocked":
        return blocked.study(blocked.BlockedSettings(), run)
    return plan_check.study(plan or Plan(), run, share_hospital=share_hospital)
