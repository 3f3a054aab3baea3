"""Whether the downstream GLM holds its type I error when treatment and outcome vary by hospital.

Each run draws two files in which the treatment has no effect, links them, and tests the effect at the
NPP threshold: once with the default adjustment and once with none.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.harness import print_table
from reclink_core.linkage.analysis import prepare
from reclink_core.linkage.fit import Fit
from reclink_core.linkage.link import link
from reclink_core.linkage.regression import FAMILIES, Family
from reclink_core.simulation import synthetic
from reclink_core.simulation.population import Field, Outcome

NO_EFFECT = Outcome(effect=0, covariate_effect=0.3, treatment_spread=0.4, outcome_spread=0.7)


def linked_files(n_a: int, outcome: Outcome, seed: int) -> tuple[synthetic.Pair, Fit]:
    """Files without names, blocked on hospital, with the outcome in a column for each family."""
    fields = [synthetic.BIRTH_YEAR, synthetic.SEX, synthetic.BIRTH_DAY, Field("district", np.ones(30), 0.9)]
    pair = synthetic.generate(replace(synthetic.crude(n_a, 5 * n_a), fields=fields, outcome=outcome), seed)
    level = pair.b["outcome"].astype(float)
    counts = np.random.default_rng(seed).poisson(np.exp(level / 2))
    pair = replace(pair, b=pair.b.assign(linear=level, logistic=(level > 0.5).astype(int), poisson=counts))
    analysed = ["treatment", "covariate", "outcome", *FAMILIES]
    return pair, link(pair.a, pair.b, id="id", block_on=["hospital"], exclude=analysed)


def p_value(pair: synthetic.Pair, fit: Fit, family: Family, *, adjusted: bool) -> float:
    """The test of the treatment's effect."""
    study = prepare(
        fit,
        pair.a,
        pair.b,
        treatment="treatment",
        outcome=family,
        covariates=["covariate"],
        family=family,
        adjust_for=None if adjusted else [],
    )
    return study.analyse("npp").p_value


def type_one_errors(runs: int, n_a: int, families: tuple[Family, ...] = FAMILIES) -> pd.DataFrame:
    """The share of runs that reject at 5%, by family (rows) and by whether the model is adjusted."""
    tests = []
    for seed in range(runs):
        pair, fit = linked_files(n_a, NO_EFFECT, seed)
        tests += [
            (family, adjusted, p_value(pair, fit, family, adjusted=adjusted) < 0.05)
            for family in families
            for adjusted in (True, False)
        ]
    table = pd.DataFrame(tests, columns=["family", "adjusted", "rejects"])
    return table.pivot_table("rejects", "family", "adjusted")


if __name__ == "__main__":
    print("True nulls rejected at the 5% level, of 400 linkages (Monte Carlo error 1.1 points)\n")
    rates = type_one_errors(runs=400, n_a=2_000)
    print_table(
        ["Model", "Default adjustment", "No adjustment"],
        ([family, f"{row[True]:.1%}", f"{row[False]:.1%}"] for family, row in rates.iterrows()),
    )
