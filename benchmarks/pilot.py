"""What an analyst does with a fit, through Python, on a small and a large synthetic pair."""

from collections.abc import Callable, Iterator

import reclink_core as rc
from benchmarks.harness import Row, print_rows, seconds
from reclink_core.linkage.analysis import prepare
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


def rows() -> Iterator[Row]:
    for n_a, n_b, budget in ((1_000, 5_000, 1.0), (10_000, 250_000, 3.0)):
        for feature, step in _steps(synthetic.generate(synthetic.named(n_a, n_b), seed=12)).items():
            yield Row(feature, "Python", f"{n_a:,} × {n_b:,}", seconds(step, 3), budget, "budget")
    for fields in (3, 12):
        taken = seconds(lambda k=fields: rc.error_rates([0.9] * k, [0.1] * k, 0.03, 0.03, rho=0.01))
        yield Row("True error rates", "Python", f"{fields} fields", taken, 0.1, "budget")


if __name__ == "__main__":
    print_rows(rows())
