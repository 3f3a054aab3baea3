"""A treatment's coefficient in a GLM, within groups such as hospitals, with its sandwich variance.

A grouping can have a thousand values, too many for indicator columns. Each regressor's fitted value
from the groupings enters the model instead. In a linear model that is exactly the fixed-effects
estimate, and in the others it keeps the test valid without a parameter for each small group.
"""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from scipy.special import fdtrc

from reclink_core.hints import Array

Family = Literal["linear", "logistic", "poisson"]
FAMILIES: tuple[Family, ...] = get_args(Family)
FEWEST_RECORDS = 30
_PREDICTS = 0.01  # The p-value below which a grouping is taken to predict the treatment.
_MOST_SWEEPS, _TOLERANCE = 500, 1e-8


@dataclass(frozen=True)
class Coefficient:
    """The treatment's coefficient on the link scale, and its variance. Both are nan if inestimable."""

    value: float = np.nan
    variance: float = np.nan


def outcome_variance(family: Family, mean: Array) -> Array:
    """The family's variance function, which is also the slope of the mean on the link scale."""
    return {"linear": np.ones_like(mean), "logistic": mean * (1 - mean), "poisson": mean}[family]


def _group_means(values: Array, group: Array) -> Array:
    return (np.bincount(group, values) / np.maximum(np.bincount(group), 1))[group]


def _within(values: Array, groupings: Sequence[Array]) -> Array:
    """The residuals of `values` on every grouping's indicators, by alternating projections."""
    residual, small = values.astype(float), _TOLERANCE * values.std()
    for _ in range(_MOST_SWEEPS if len(groupings) > 1 else 1):
        before = residual
        for group in groupings:
            residual = residual - _group_means(residual, group)
        if np.abs(residual - before).max() <= small:
            break
    return residual


def varies_within(treatment: Array, groupings: Sequence[Array]) -> bool:
    """Whether `treatment` has any variation that the groupings do not explain."""
    return bool(_within(treatment, groupings).var() > 1e-6 * treatment.var())


def predictors_of(treatment: Array, groupings: Mapping[str, Array]) -> list[str]:
    """The groupings that predict `treatment`, chosen forwards by F tests. The outcome plays no part.

    Each grouping holds a code from 0 up for each record.
    """
    chosen: list[str] = []
    residual, freedom = treatment - treatment.mean(), len(treatment) - 1
    levels = {name: len(np.unique(group)) - 1 for name, group in groupings.items()}
    while (total := residual @ residual) > _TOLERANCE * treatment.var() * len(treatment):
        evidence = {}
        for name, group in groupings.items():
            # A nearly unique field would leave no one to compare within its groups.
            if name not in chosen and 0 < levels[name] <= freedom / 2:
                explained, left = np.sum(_group_means(residual, group) ** 2), freedom - levels[name]
                ratio = explained / levels[name] / (max(total - explained, _TOLERANCE * total) / left)
                evidence[name] = (fdtrc(levels[name], left, ratio), -ratio)
        best = min(evidence, key=evidence.__getitem__, default=None)
        if best is None or evidence[best][0] >= _PREDICTS:
            break
        chosen.append(best)
        residual, freedom = _within(treatment, [groupings[name] for name in chosen]), freedom - levels[best]
    return chosen


def regress(outcome: Array, regressors: Array, groupings: Sequence[Array], family: Family) -> Coefficient:
    """Fit the GLM with its canonical link. The treatment is the first column of `regressors`."""
    if len(outcome) < max(FEWEST_RECORDS, 3 * regressors.shape[1]) or np.ptp(outcome) == 0:
        return Coefficient()
    from statsmodels.genmod import families
    from statsmodels.genmod.generalized_linear_model import GLM

    spread = np.where(np.ptp(regressors, axis=0) > 0, regressors.std(axis=0), np.inf)
    columns = list(((regressors - regressors.mean(axis=0)) / spread).T)
    between = [column - _within(column, groupings) for column in columns] if groupings else []
    treatment, others = columns[0], np.column_stack([*columns[1:], *between, np.ones(len(outcome))])
    if np.var(_unexplained(treatment, others, np.ones(len(outcome)))) < 1e-6:
        return Coefficient()

    distribution = {"linear": families.Gaussian, "logistic": families.Binomial, "poisson": families.Poisson}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Separation is recognised below.
        model = GLM(outcome, np.column_stack([treatment, others]), distribution[family]())
        fitted = model.fit(maxiter=50)
    weight = outcome_variance(family, fitted.mu)
    contrast = _unexplained(treatment, others, weight)
    information = weight @ contrast**2
    if not fitted.converged or information < 1e-3:
        return Coefficient()

    # The estimate depends only on residuals within groups, each shrunk by its leverage (HC2).
    residual = outcome - fitted.mu
    kept = np.prod([1 - 1 / np.bincount(group)[group] for group in groupings], axis=0)
    squares = np.where(kept > 0, _within(residual, groupings) ** 2 / np.maximum(kept, 1e-9), residual**2)
    variance = contrast**2 @ squares / information**2 * len(outcome) / (len(outcome) - len(columns) - 1)
    return Coefficient(float(fitted.params[0] / spread[0]), float(variance / spread[0] ** 2))


def _unexplained(column: Array, others: Array, weight: Array) -> Array:
    root = np.sqrt(weight)
    return column - others @ np.linalg.lstsq(others * root[:, None], column * root, rcond=1e-7)[0]
