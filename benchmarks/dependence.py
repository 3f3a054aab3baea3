"""How often the tests of independence reject a true null, and how long the dependence checks take."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.harness import Row, print_rows, print_table, seconds
from reclink_core.linkage.dependence import samples
from reclink_core.linkage.dependence.independence import LEVEL, IndependenceTest, kelley_test, mixture_test
from reclink_core.linkage.dependence.rates import error_rates
from reclink_core.linkage.fit import Fit
from reclink_core.linkage.link import link
from reclink_core.simulation.population import Design, Field
from reclink_core.simulation.synthetic import generate

Draw = Callable[[np.random.Generator], pd.DataFrame]
TAMPA = np.array([0.86, 0.78, 0.83, 0.93, 0.99])
CHANCE = np.array([0.02, 0.05, 0.3, 0.1, 0.5])


@dataclass(frozen=True)
class Setting:
    """A test, and a source of samples in which fields are independent."""

    test: Callable[..., IndependenceTest]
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


def pairs_of_files(sample: Callable[[Fit, int], pd.DataFrame], *fields: Field) -> Draw:
    """Samples as the Dependence page takes them, from two linked files whose values are uneven."""

    def draw(rng: np.random.Generator) -> pd.DataFrame:
        pair = generate(Design(600, 900, 400, fields), rng)
        return sample(link(pair.a, pair.b), int(rng.integers(2**31)))

    return draw


UNEVEN = [Field(f"field {size}", 1 / np.arange(1, size + 1), accuracy=0.9) for size in (8, 20, 40, 100)]
KEY = Field("key", np.ones(800), accuracy=0.9)
SETTINGS = {
    "Matches, 5 fields, 1,000 pairs": Setting(kelley_test, independent_pairs(1000, TAMPA, CHANCE, 1)),
    "Matches, 3 fields, 200 pairs": Setting(kelley_test, independent_pairs(200, TAMPA[:3], CHANCE[:3], 1)),
    "Non-matches, 5 fields, 5,000 pairs": Setting(kelley_test, independent_pairs(5000, TAMPA, CHANCE, 0)),
    "Unlabelled, 4 fields, 2,000 pairs": Setting(
        mixture_test, independent_pairs(2000, TAMPA[:4], CHANCE[:4], 0.3)
    ),
    "Unlabelled, 5 fields, 500 pairs": Setting(mixture_test, independent_pairs(500, TAMPA, CHANCE, 0.3)),
    "Non-matches of two files": Setting(kelley_test, pairs_of_files(samples.non_matches, *UNEVEN, KEY)),
    "Unlabelled pairs of two files": Setting(mixture_test, pairs_of_files(samples.unlabelled, *UNEVEN, KEY)),
}


def null_rejections(setting: Setting, runs: int = 1000, resamples: int = 99) -> Rejections:
    """Test `runs` samples from a setting."""
    rng = np.random.default_rng(0)
    results = [setting.test(setting.draw(rng), resamples=resamples, seed=run) for run in range(1, runs + 1)]
    p_values = [[r.bootstrap_p, r.chi_square_p, r.field_pairs["p_value"].min()] for r in results]
    return Rejections(*np.mean(np.array(p_values) <= LEVEL, axis=0))


def timings() -> list[Row]:
    """Each check on a small and on the largest input."""
    rows = []
    for n_fields, n_pairs, target in [(5, 1000, 0.1), (12, 100_000, 3.0)]:
        m, u = np.linspace(0.8, 0.98, n_fields), np.geomspace(0.01, 0.5, n_fields)
        for name, test, match_share in [("T test", kelley_test, 1), ("Mixture test", mixture_test, 0.3)]:
            sample = independent_pairs(n_pairs, m, u, match_share)(np.random.default_rng(0))
            size = f"{n_fields} fields, {n_pairs:,} pairs"
            rows.append(Row(name, "Python", size, seconds(partial(test, sample), 3), target))
    for n_fields in (3, 16):
        m, u = np.linspace(0.8, 0.98, n_fields), np.geomspace(0.01, 0.5, n_fields)
        work = partial(error_rates, m, u, 0.02, 0.001, rho=0.005, psi=0.001)
        rows.append(Row("Error rates", "Python", f"{n_fields} fields", seconds(work), 0.1))
    return rows


if __name__ == "__main__":
    print("True nulls rejected at the 5% level, of 1,000 samples (Monte Carlo error 0.7 points)\n")
    print_table(
        ["Sample", "Bootstrap", "χ²", "Any pair of fields named"],
        (
            [name, *(f"{rate:.1%}" for rate in vars(null_rejections(setting)).values())]
            for name, setting in SETTINGS.items()
        ),
    )
    print_rows(timings())
