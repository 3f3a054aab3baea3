"""Stated power against person-level simulation, for every design, over a seeded grid."""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.harness import print_table
from reclink_core.errors import InputError
from reclink_core.planning.plan import Plan
from reclink_core.planning.sizing import solve
from reclink_core.simulation import plan_check
from reclink_core.simulation.runner import Run

DESIGNS = ("proportions", "survival", "contrast", "continuous", "binary", "count")


def _random_inputs(kind: str, random: np.random.Generator) -> dict[str, Any]:
    def pick(*options: Any) -> Any:
        return options[random.integers(len(options))]

    risk, effect = pick(0.002, 0.01, 0.05, 0.2, 0.5), pick(0.1, 0.3, 0.6, 1.6, 3.0, 8.0)
    second = risk * effect / (1 - risk + risk * effect)
    brought = kind in DESIGNS[3:]
    groups = [(risk, 1, -1), ((risk + second) / 2, pick(1, 3), pick(0, 0.5)), (second, pick(0.5, 1, 2), 1)]
    design = {
        "outcome" if brought else "test": kind,
        "power": pick(0.5, 0.8, 0.9),
        "sides": pick(2, 2, 1),
        "alpha": pick(0.05, 0.05, 0.01),
        "ratio": pick(0.25, 0.5, 1, 1, 2, 5),
        "risk": risk,
        "risk_2": second,
        "hazard_ratio": effect,
        "rate_ratio": effect,
        "groups": [{"risk": p, "size": n, "weight": c - groups[1][2] * (c == -1)} for p, n, c in groups],
        "difference": pick(-0.3, 0.2, 0.6, 1.5),
        "mean_count": pick(0.02, 0.3, 4.0),
        "dispersion": pick(1.0, 1.0, 3.0),
        "explained": pick(0.0, 0.3, 0.6),
        "confounding": pick(0.0, 0.0, 0.4),
        "file_b_risk": pick(None, None, 0.15),
        "file_b_mean": pick(None, None, 2.0),
        "file_b_count": pick(None, None, 1.0),
    }
    accuracy = {
        "sensitivity": pick(0.6, 0.9, 1.0),
        "fpf": pick(0.0, 0.001, 0.02),
        "share": pick(0.5, 0.9),
        "precision": pick(0.7, 0.9, 1.0),
    }
    return {
        "meaning": "brings_outcome" if brought else "is_outcome",
        **{f"design.{name}": value for name, value in design.items()},
        **{f"accuracy.{name}": value for name, value in accuracy.items()},
    }


def random_plans(kind: str, count: int, seed: int, most_people: int) -> Iterator[Plan]:
    """Plans with rare and common events, unequal groups and large and small effects."""
    random = np.random.default_rng([seed, DESIGNS.index(kind)])
    while count:
        plan = Plan().changed(_random_inputs(kind, random))
        try:
            if solve(plan, {"design.method": "normal"}).n <= most_people:
                count -= 1
                yield plan
        except InputError:
            continue


def _row(kind: str, count: int, replicates: int) -> list[object]:
    plans = list(random_plans(kind, count, seed=2, most_people=8_000))
    tables = [plan_check.study(plan, Run(replicates, seed, workers=2)) for seed, plan in enumerate(plans)]
    gaps = np.abs([table.formula[0] - table.simulated[0] for table in tables])
    return [kind, count, sum(solve(plan).exact for plan in plans), f"{gaps.mean():.3f}", f"{gaps.max():.3f}"]


def main(count: int = 20, replicates: int = 10_000) -> None:
    print_table(
        ["Design", "Plans", "Sized exactly", "Mean gap", "Largest gap"],
        (_row(kind, count, replicates) for kind in DESIGNS),
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
