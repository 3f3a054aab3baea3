"""Every test of independence that a source of pairs allows, and the setting that a fit implies."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, get_args

import pandas as pd

from reclink_core.errors import InputError
from reclink_core.linkage.dependence import samples
from reclink_core.linkage.dependence.bahadur import MOST_FIELDS
from reclink_core.linkage.dependence.independence import IndependenceTest, kelley_test, mixture_test
from reclink_core.linkage.dependence.setting import Among, OwnCorrelation, Setting

if TYPE_CHECKING:
    from reclink_core.linkage.fit import Fit

Kind = Literal["matches", "non-matches", "unlabelled pairs"]
KINDS: tuple[Kind, ...] = get_args(Kind)
_AMONG: dict[Kind, Among] = {"matches": "rho", "non-matches": "psi"}
_CERTAIN = 1e-9
_MISSED, _FALSELY_LINKED = 0.02, 0.005  # The shares of people that a fit's first limits allow.


@dataclass(frozen=True)
class Finding:
    """The test of one kind of sample, or the `obstacle` to it."""

    kind: Kind
    test: IndependenceTest | None
    obstacle: str = ""


def independence_of(sample: pd.DataFrame | samples.NonMatches, kind: Kind, **options: int) -> IndependenceTest:
    """Test a sample in the way that suits it. `options` are the test's resamples and seed."""
    if isinstance(sample, samples.NonMatches):
        return kelley_test(sample.agreement, redraw=sample.redraw, **options)
    return (
        mixture_test(sample, **options) if kind == "unlabelled pairs" else kelley_test(sample, redraw=None, **options)
    )


def examine(kind: Kind, draw: Callable[[], pd.DataFrame | samples.NonMatches]) -> Finding:
    """Test the sample that `draw` returns, or say why that cannot be done."""
    try:
        return Finding(kind, independence_of(draw(), kind))
    except InputError as error:
        return Finding(kind, None, str(error))


def examine_setting(setting: Setting, n_pairs: int) -> list[Finding]:
    """What the tests find in samples that are drawn from a setting's own models."""
    return [
        examine("matches", lambda: setting.sample(n_pairs, match_share=1)),
        examine("non-matches", lambda: setting.sample(n_pairs, match_share=0)),
        examine("unlabelled pairs", lambda: setting.sample(n_pairs, match_share=0.5)),
    ]


def examine_fit(fit: Fit, known_matches: pd.DataFrame | None = None) -> list[Finding]:
    """Test a fit's non-matches, and its `samples.known_matches` or else its unlabelled pairs."""
    non_matches = examine("non-matches", lambda: samples.non_matches(fit))
    if known_matches is None:
        return [non_matches, examine("unlabelled pairs", lambda: samples.unlabelled(fit))]
    return [examine("matches", lambda: known_matches), non_matches]


def setting_of(fit: Fit, findings: list[Finding]) -> Setting:
    """A fit's m and u for exact agreement, with the correlations of the pairs of fields that tests named."""
    equal = fit.parameters[fit.parameters["level"] == "equal"].nlargest(MOST_FIELDS, "weight").sort_index()
    m, u = (tuple(equal[name].clip(_CERTAIN, 1 - _CERTAIN)) for name in "mu")
    own = tuple(
        OwnCorrelation(_AMONG[found.kind], pair.first, pair.second, pair.correlation)
        for found in findings
        if found.test and found.kind in _AMONG
        for pair in found.test.responsible.itertuples()
    )
    limits = _MISSED, float(f"{_FALSELY_LINKED / fit.n_b:.2g}")
    overlap = min(max(round(fit.overlap, 2), 0.01), 1.0)
    return Setting(tuple(equal["field"]), m, u, *limits, 0.0, 0.0, fit.n_b, overlap, own).nearest_feasible()
