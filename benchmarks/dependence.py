"""How often the tests of independence reject a true null."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from benchmarks.harness import print_table
from reclink_core.linkage.dependence import samples
from reclink_core.linkage.dependence.independence import LEVEL
from reclink_core.linkage.dependence.survey import Kind, independence_of
from reclink_core.linkage.fit import Fit
from reclink_core.linkage.link import link
from reclink_core.simulation.population import Design, Field
from reclink_core.simulation.synthetic import generate

Draw = Callable[[np.random.Generator], pd.DataFrame | samples.NonMatches]
TAMPA = np.array([0.86, 0.78, 0.83, 0.93, 0.99])
CHANCE = np.array([0.02, 0.05, 0.3, 0.1, 0.5])


@dataclass(frozen=True)
class Setting:
    """A kind of sample, and a source of samples in which fields are independent."""

    kind: Kind
    draw: Draw


@dataclass(frozen=True)
class Rejections:
    """The share of samples rejected at the 5% level, by each p-value."""

    bootstrap: float
    chi_square: float
    any_field_pair: float


def independent_pairs(n_pairs: int, m: np.ndarray, u: np.ndarray, match_share: float) -> Draw:
    """Samples of pairs that are matches with probability `match_share`."""

    def draw(rng: np.random.Generator) -> pd.DataFrame:
        chance = np.where(rng.random((n_pairs, 1)) < match_share, m, u)
        return pd.DataFrame(rng.random(chance.shape) < chance, dtype=int)

    return draw


@cache
def linked_files(seed: int) -> Fit:
    """Two files whose fields are independent, with values of uneven frequency."""
    fields = [Field(f"field {size}", np.arange(1, size + 1) ** -0.6, 0.9) for size in (8, 20, 40, 100, 800)]
    pair = generate(Design(400, 600, 250, fields), seed)
    return link(pair.a, pair.b)


def pairs_of_files(sample: Callable[[Fit], pd.DataFrame | samples.NonMatches]) -> Draw:
    """Samples as the Dependence page takes them from a fit."""
    return lambda rng: sample(linked_files(int(rng.integers(2**31))))


SETTINGS = {
    "Matches, 5 fields, 1,000 pairs": Setting("matches", independent_pairs(1000, TAMPA, CHANCE, 1)),
    "Matches, 3 fields, 200 pairs": Setting("matches", independent_pairs(200, TAMPA[:3], CHANCE[:3], 1)),
    "Non-matches, 5 fields, 5,000 pairs": Setting("non-matches", independent_pairs(5000, TAMPA, CHANCE, 0)),
    "Unlabelled, 4 fields, 2,000 pairs": Setting(
        "unlabelled pairs", independent_pairs(2000, TAMPA[:4], CHANCE[:4], 0.3)
    ),
    "Unlabelled, 5 fields, 500 pairs": Setting("unlabelled pairs", independent_pairs(500, TAMPA, CHANCE, 0.3)),
    "Non-matches of two files": Setting("non-matches", pairs_of_files(samples.non_matches)),
    "Unlabelled pairs of two files": Setting("unlabelled pairs", pairs_of_files(samples.unlabelled)),
}


def null_rejections(setting: Setting, runs: int = 1000, resamples: int = 99) -> Rejections:
    """Test `runs` samples from a setting."""
    rng = np.random.default_rng(0)
    results = [
        independence_of(setting.draw(rng), setting.kind, resamples=resamples, seed=run) for run in range(1, runs + 1)
    ]
    p_values = [[r.bootstrap_p, r.chi_square_p, r.field_pairs["p_value"].min()] for r in results]
    return Rejections(*np.mean(np.array(p_values) <= LEVEL, axis=0))


if __name__ == "__main__":
    print("True nulls rejected at the 5% level, of 1,000 samples (Monte Carlo error 0.7 points)\n")
    print_table(
        ["Sample", "Bootstrap", "χ²", "Any pair of fields named"],
        (
            [name, *(f"{rate:.1%}" for rate in vars(null_rejections(setting)).values())]
            for name, setting in SETTINGS.items()
        ),
    )
