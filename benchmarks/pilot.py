"""What an analyst does with a fit, through Python, on a small and a large synthetic pair."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import reclink_core as rc
from benchmarks.dependence import independent_pairs
from benchmarks.harness import Row, print_rows, seconds
from reclink_core.linkage.analysis import prepare
from reclink_core.linkage.dependence.independence import kelley_test, mixture_test
from reclink_core.linkage.dependence.survey import examine_fit
from reclink_core.linkage.recalibrate import recalibrate
from reclink_core.linkage.rescale import rescale
from reclink_core.linkage.splink_export import export_splink
from reclink_core.planning.adopt import adopt
from reclink_core.simulation import synthetic


def _steps(pair: synthetic.Pair) -> dict[str, Callable[[], object]]:
    a, b, left_out = pair.a, pair.b, ["treatment", "covariate", "outcome"]
    fit = rc.link(a, b, exclude=left_out)
    return {
        "Link, Fellegi-Sunter": lambda: rc.link(a, b, exclude=left_out, model="fellegi-sunter"),
        "Dependence tests": lambda: examine_fit(fit, None),
        "GLM along the thresholds": lambda: prepare(fit, a, b, treatment="treatment", outcome="outcome").analyse("ppv"),
        "Carry to a larger registry": lambda: adopt(rc.Plan(), rescale(fit, 10**7, 0.1), source="pilot"),
        "Recalibrate from a truth file": lambda: recalibrate(fit, pair.truth),
        "Export to Splink": lambda: export_splink(fit),
    }


def _m_and_u(n_fields: int) -> tuple[np.ndarray, np.ndarray]:
    return np.linspace(0.8, 0.98, n_fields), np.geomspace(0.01, 0.5, n_fields)


def rows() -> Iterator[Row]:
    for n_a, n_b, budget in ((1_000, 5_000, 1.0), (10_000, 250_000, 3.0)):
        for feature, step in _steps(synthetic.generate(synthetic.named(n_a, n_b), seed=12)).items():
            yield Row(feature, "Python", f"{n_a:,} × {n_b:,}", seconds(step, 3), budget, "budget")
    for n_fields, n_pairs, budget in ((5, 1_000, 0.1), (12, 100_000, 3.0)):
        for feature, test, match_share in (("T test", kelley_test, 1), ("Mixture test", mixture_test, 0.3)):
            sample = independent_pairs(n_pairs, *_m_and_u(n_fields), match_share)(np.random.default_rng(0))
            size = f"{n_fields} fields, {n_pairs:,} pairs"
            yield Row(feature, "Python", size, seconds(partial(test, sample), 3), budget, "budget")
    for n_fields in (3, 16):
        work = partial(rc.error_rates, *_m_and_u(n_fields), 0.02, 0.001, rho=0.005, psi=0.001)
        yield Row("True error rates", "Python", f"{n_fields} fields", seconds(work), 0.1, "budget")


if __name__ == "__main__":
    print_rows(rows())
