"""One study, simulated person by person and then analysed.

Only a design's inputs are read, never its power formulas, so that this can check them. Each trial
returns the upper-tail p-value of its test, which is 0.5 when the data cannot be tested.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr, stdtr

from reclink_core.hints import Array
from reclink_core.planning.designs.brought import BroughtOutcome, Continuous, Count
from reclink_core.planning.designs.proportions import Contrast, LinkedEvents
from reclink_core.planning.designs.survival import Survival

# Each hospital's share of severe cases. Those with more of them also give the treatment more often.
_CASE_MIX = np.linspace(0.05, 0.95, 20)
_HOSPITAL_CHANCE = np.array([1 - _CASE_MIX, _CASE_MIX]) / _CASE_MIX.sum()
_SEVERITY_EFFECT = 0.7


def _upper_tail(estimate: float, variance: float) -> float:
    return float(ndtr(-estimate / np.sqrt(variance))) if variance > 1e-300 else 0.5


def _log_rank(times: Sequence[Array], sizes: Sequence[int]) -> float:
    """`times` holds each group's event times. Everyone else is followed to the end."""
    second = np.argsort(np.concatenate(times)) >= len(times[0])
    share = (sizes[1] - (np.cumsum(second) - second)) / (sum(sizes) - np.arange(len(second)))
    return _upper_tail((second - share).sum(), (share * (1 - share)).sum())


def event_trial(design: LinkedEvents, sizes: Sequence[int], random: np.random.Generator) -> float:
    """A study in which a link is the outcome."""
    times = []
    for size, risk, sensitivity, fpf in zip(sizes, design.risk, design.sensitivity, design.fpf, strict=True):
        death = random.exponential(-1 / np.log1p(-risk), size)
        died = death < 1
        linked = random.random(size) < np.where(died, sensitivity, fpf)
        times.append(np.concatenate([death[linked & died], random.random(np.count_nonzero(linked & ~died))]))
    if isinstance(design, Survival):
        return _log_rank(times, sizes)
    n = np.array(sizes)
    rate = np.array([len(events) for events in times]) / n
    if isinstance(design, Contrast):
        return _upper_tail(rate @ design.contrast, (rate * (1 - rate) / n) @ np.square(design.contrast))
    pooled = rate @ n / n.sum()
    return _upper_tail(rate[1] - rate[0], pooled * (1 - pooled) * (1 / n).sum())


def _covariate(design: BroughtOutcome, group: Array, random: np.random.Generator) -> Array:
    """A normal score whose correlation with the group is the design's."""
    second = design.ratio / (1 + design.ratio)
    slope = np.tan(np.arcsin(design.confounding)) / np.sqrt(second * (1 - second))
    return slope * group + random.standard_normal(len(group))


def _outcome(
    design: BroughtOutcome, mean: Array, covariate: Array, severe: Array, random: np.random.Generator
) -> Array:
    """`severe` is −1 or 1 where hospitals differ in case mix, and 0 otherwise."""
    push = _SEVERITY_EFFECT * severe
    if isinstance(design, Continuous):
        noise = push + np.sqrt(1 - push**2) * random.standard_normal(len(mean))
        return mean + design.sd * (np.sqrt(design.explained) * covariate + np.sqrt(1 - design.explained) * noise)
    if isinstance(design, Count):
        extra, mean = design.dispersion - 1, mean * (1 + push)
        return random.poisson(random.gamma(mean / extra, extra) if extra > 0 else mean)
    return random.random(len(mean)) < mean + push * np.minimum(mean, 1 - mean)


def _regress(outcome: Array, group: Array, covariates: list[Array], strata: Array, *, t_test: bool) -> float:
    """Test the group's coefficient after removing the strata's means and the covariates."""
    count = np.bincount(strata)
    columns = np.array([group, outcome, *covariates], dtype=float)
    for column in columns:
        column -= (np.bincount(strata, column) / np.maximum(count, 1))[strata]
    products = columns @ columns.T
    coefficients, _, rank, _ = np.linalg.lstsq(products[2:, 2:], products[2:, :2])
    (gg, gy), (_, yy) = products[:2, :2] - products[:2, 2:] @ coefficients
    df = len(group) - np.count_nonzero(count) - rank - 1
    if gg < 1e-9 or yy <= 1e-20 * np.square(outcome, dtype=float).sum() or (t_test and df < 1):
        return 0.5
    if t_test:
        return float(stdtr(df, -gy / np.sqrt(max(gg * yy - gy**2, 1e-300) / df)))
    return _upper_tail(gy, gg * yy / len(group))


def brought_trial(
    design: BroughtOutcome, sizes: Sequence[int], random: np.random.Generator, *, share_hospital: bool = False
) -> list[float]:
    """A study in which a link brings the outcome: as planned and, with `share_hospital`, adjusted for it."""
    group = np.repeat([0, 1], sizes)
    group = group[random.random(len(group)) < np.take(design.share, group)]
    n = len(group)
    if not n:
        return [0.5] * (1 + share_hospital)
    false = random.random(n) >= np.take(design.precision, group)
    covariate, severe, other_severe = _covariate(design, group, random), np.zeros(n), np.zeros(n)
    other_in_second = np.full(n, design.ratio / (1 + design.ratio))
    if share_hospital:
        hospital = np.concatenate(
            [
                random.choice(len(chance), np.count_nonzero(group == j), p=chance)
                for j, chance in enumerate(_HOSPITAL_CHANCE)
            ]
        )
        severe, other_severe = np.where(random.random((2, n)) < _CASE_MIX[hospital], 1.0, -1.0)
        first, second = _HOSPITAL_CHANCE[:, hospital]
        other_in_second = design.ratio * second / (first + design.ratio * second)

    other_group = (random.random(n) < other_in_second).astype(int)
    if design.file_b_mean is None:
        other_mean, other_covariate = (np.take(design.mean, other_group), _covariate(design, other_group, random))
    else:
        other_mean, other_covariate = np.full(n, design.file_b_mean), random.standard_normal(n)
    outcome = _outcome(
        design,
        np.where(false, other_mean, np.take(design.mean, group)),
        np.where(false, other_covariate, covariate),
        np.where(false, other_severe, severe),
        random,
    )

    t_test = isinstance(design, Continuous)
    adjusted = design.confounding or (isinstance(design, Continuous) and design.explained)
    covariates, stratifications = [covariate] if adjusted else [], [np.zeros(n, dtype=int)]
    if share_hospital:
        covariates.append(severe)
        stratifications.append(hospital)
    return [_regress(outcome, group, covariates, strata, t_test=t_test) for strata in stratifications]
