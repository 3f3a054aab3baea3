"""The study's own analysis on the linked records: a treatment in file A against an outcome in file B.

The estimate is only ever returned at a threshold that a rule chose without seeing it. Along the
thresholds there are variances alone, so there is no p-value to shop for.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from reclink_core.errors import require
from reclink_core.files.columns import find_column
from reclink_core.files.numbers import parse_numbers
from reclink_core.files.read import Source, read_table
from reclink_core.files.values import clean_text
from reclink_core.hints import Array
from reclink_core.linkage.fit import Fit
from reclink_core.linkage.levels import Dates, Quantities
from reclink_core.linkage.regression import (
    FAMILIES,
    FEWEST_RECORDS,
    Coefficient,
    Family,
    outcome_variance,
    predictors_of,
    regress,
    varies_within,
)
from reclink_core.planning.curve import Choice, ThresholdCurve

_THRESHOLDS = 12  # Evenly spaced by records linked, and as many again by probability.
_MOST_CATEGORIES = 30
_BANDS = 30  # A date or number with more than twice this many values is adjusted for in bands.
_NUMERIC_SHARE = 0.8


@dataclass(frozen=True)
class Interval:
    """An estimate on the model's link scale, with its standard error."""

    value: float
    error: float

    @property
    def low(self) -> float:
        """The lower 95% confidence limit."""
        return float(self.value - ndtri(0.975) * self.error)

    @property
    def high(self) -> float:
        """The upper 95% confidence limit."""
        return float(self.value + ndtri(0.975) * self.error)


@dataclass(frozen=True)
class Result:
    """The treatment's effect at one rule's threshold.

    `corrected` is `raw` divided by `attenuation`, the share of the effect that false links leave. Both
    have the same `p_value`. `n_analysed` counts the links with no missing treatment, covariate or outcome.
    """

    choice: Choice
    n_analysed: int
    raw: Interval
    corrected: Interval
    attenuation: float
    p_value: float


@dataclass(frozen=True, eq=False)
class LinkedStudy:
    """The analysis, ready to run at any rule's threshold. `prepare` makes one.

    Attributes
    ----------
    adjusted_for
        The blocking and linking fields within whose values the treatment is compared.
    treated
        For a treatment given as two labels, the one whose effect is estimated.
    """

    family: Family
    adjusted_for: tuple[str, ...]
    treated: str | None = field(repr=False)
    curve: ThresholdCurve = field(repr=False)
    score: Array = field(repr=False)
    outcome: Array = field(repr=False)
    regressors: Array = field(repr=False)
    groupings: tuple[Array, ...] = field(repr=False)
    mean_in_b: float = field(repr=False)

    def _at(self, threshold: float) -> Coefficient:
        kept = self.score >= threshold
        groupings = [group[kept] for group in self.groupings]
        return regress(self.outcome[kept], self.regressors[kept], groupings, self.family)

    @cached_property
    def variances(self) -> Array:
        """The estimate's sandwich variance at a spread of the curve's rows, and nan at the others."""
        rows, steps = self.curve.rows, np.linspace(0, 1, _THRESHOLDS + 1)[1:]
        linked = [self.curve.choose(rule).n_linked for rule in ("npp", "p50", "p99")]
        linked += [self.curve.at(step).n_linked for step in steps] + list(steps * rows.n_linked[-1])
        variances = np.full(len(rows.threshold), np.nan)
        for row in np.unique(np.searchsorted(rows.n_linked, linked)):
            variances[row] = self._at(rows.threshold[row]).variance
        return variances

    def choose(self, rule: str) -> Choice:
        """The threshold of one of the six rules. PPV and MEV use `variances`."""
        return self.curve.choose(rule, variance=self.variances if rule.lower() in ("ppv", "mev") else None)

    def analyse(self, rule: str = "npp") -> Result:
        """Estimate the treatment's effect at the threshold of `rule`, which should be fixed beforehand."""
        choice = self.choose(rule)
        found = self._at(choice.threshold)
        require(
            found.variance > 0,
            "The effect cannot be estimated from the links at this rule's threshold: it needs at least "
            f"{FEWEST_RECORDS} with complete data, and outcomes that vary in each treatment group. "
            "Use a rule that links more, or fewer covariates.",
        )
        kept, error = self.score >= choice.threshold, float(np.sqrt(found.variance))
        attenuation = self._attenuation(choice.precision, self.outcome[kept].mean())
        return Result(
            choice=choice,
            n_analysed=int(kept.sum()),
            raw=Interval(found.value, error),
            corrected=Interval(found.value / attenuation, error / attenuation),
            attenuation=attenuation,
            p_value=float(2 * ndtr(-abs(found.value) / error)),
        )

    def _attenuation(self, precision: float, observed: float) -> float:
        """P for a linear model. Otherwise it depends on what false links bring: file B's mean outcome."""
        true = (observed - (1 - precision) * self.mean_in_b) / precision
        slopes = outcome_variance(self.family, np.array([true, observed]))
        return float(precision * slopes[0] / slopes[1]) if slopes[0] > 0 and self.curve.calibrated else np.nan


def prepare(
    fit: Fit,
    a: Source,
    b: Source,
    *,
    treatment: str,
    outcome: str,
    covariates: Sequence[str] = (),
    family: Family | None = None,
    adjust_for: Sequence[str] | None = None,
) -> LinkedStudy:
    """Set up a GLM of an outcome in file B on a treatment and covariates in file A.

    Parameters
    ----------
    fit, a, b
        A linkage, made without the treatment and the outcome, and its two files.
    family
        "linear", "logistic" or "poisson". By default logistic for an outcome of 0 and 1, else linear.
    adjust_for
        Columns of file A to compare within. By default, the blocking and linking fields that predict the
        treatment: a false link shares them with the person, so they can otherwise create an effect.
    """
    a, b = read_table(a), read_table(b)
    treatment, outcome = find_column(a, treatment, "file A"), find_column(b, outcome, "file B")
    require(
        all(one.column_a != treatment and one.column_b != outcome for one in fit.fields),
        "The treatment or the outcome was used to link the files, which biases the estimate: "
        "leave it out of the fields and fit again.",
    )
    require(len(fit.links), "No record has a candidate, so there is nothing to analyse: fit other files.")
    exposure, labels = _regressors(a[treatment], most=2)
    require(
        np.nanmin(exposure) < np.nanmax(exposure), f'The treatment "{treatment}" does not vary: choose another column.'
    )
    others = [column for name in covariates if (column := find_column(a, name, "file A")) != treatment]
    regressors = np.hstack([exposure, *(_regressors(a[column])[0] for column in others)])
    outcomes = parse_numbers(b[outcome], name=f'"{outcome}"')
    family = _checked_family(outcomes[~np.isnan(outcomes)], outcome, family)

    known = ~np.isnan(exposure[:, 0])
    groupings = _shared_groupings(fit, a)
    if adjust_for is None:
        adjust_for = predictors_of(exposure[known, 0], {name: g[known] for name, g in groupings.items()})
    names = tuple(find_column(a, name, "file A") for name in adjust_for)
    chosen = [groupings[name] if name in groupings else _codes(a[name]) for name in names]
    require(
        varies_within(exposure[known, 0], [group[known] for group in chosen]),
        f"The treatment does not vary among people who share {' and '.join(names)}, so its "
        "effect cannot be told from theirs: download the links and analyse them as a clustered design.",
    )
    complete = ~np.isnan(regressors[fit.row_a].sum(axis=1) + outcomes[fit.row_b])
    row_a, row_b = fit.row_a[complete], fit.row_b[complete]
    return LinkedStudy(
        family=family,
        adjusted_for=names,
        treated=labels[-1] if labels else None,
        curve=fit.curve,
        score=fit.links[fit.curve.score_name].to_numpy()[complete],
        outcome=outcomes[row_b],
        regressors=regressors[row_a],
        groupings=tuple(group[row_a] for group in chosen),
        mean_in_b=float(np.nanmean(outcomes)),
    )


def _codes(values: pd.Series) -> Array:
    return pd.factorize(clean_text(values).to_pandas())[0]


def _regressors(values: pd.Series, most: int = _MOST_CATEGORIES) -> tuple[Array, list[str]]:
    """A column of numbers, or indicators of all its labels but the first, with those labels."""
    numbers = parse_numbers(values, name=f'"{values.name}"')
    text = clean_text(values).to_pandas()
    if np.isfinite(numbers).sum() > _NUMERIC_SHARE * (text != "").sum():
        return numbers[:, None], []
    codes, labels = pd.factorize(text.where(text != ""), sort=True)
    allowed = "just two values" if most == 2 else f"from 2 to {most} categories"
    require(
        2 <= len(labels) <= most,
        f'"{values.name}" must hold numbers, or {allowed}: recode it or choose another column.',
    )
    return np.where(codes[:, None] < 0, np.nan, codes[:, None] == np.arange(1, len(labels))), list(labels[1:])


def _checked_family(outcomes: Array, name: str, family: Family | None) -> Family:
    require(family in (None, *FAMILIES), f"The family must be one of {', '.join(FAMILIES)}.")
    require(
        len(np.unique(outcomes)) > 1,
        f'The outcome "{name}" must hold numbers that vary, or yes and no: choose another column.',
    )
    binary = np.isin(outcomes, (0, 1)).all()
    require(
        binary or family != "logistic",
        f'A logistic model needs an outcome of 0 and 1, and "{name}" has other values: choose another model.',
    )
    require(
        outcomes.min() >= 0 or family != "poisson",
        f'A Poisson model needs counts, and "{name}" has negative values: choose a linear model.',
    )
    return family or ("logistic" if binary else "linear")


def _shared_groupings(fit: Fit, a: pd.DataFrame) -> dict[str, Array]:
    """What a false link may share with the person, as a code for each record of file A."""
    groupings = {}
    for encoded in fit.records.fields:
        codes = encoded.a + 1
        if isinstance(encoded.comparison, Dates | Quantities) and len(np.unique(codes)) > 2 * _BANDS:
            numbers = np.append(np.nan, encoded.comparison.numbers)[codes]
            codes = np.nan_to_num(pd.qcut(numbers, _BANDS, labels=False, duplicates="drop") + 1).astype(int)
        groupings[encoded.name] = codes[fit.records.row_at_a]
    return groupings | {name: _codes(a[name]) for name in fit.grouped_by if name not in groupings}
