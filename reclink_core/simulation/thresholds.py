"""The six threshold rules, compared by what each does to a regression on the linked records."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import ndtri

from reclink_core.errors import require
from reclink_core.hints import Array
from reclink_core.linkage.blocks import Blocks
from reclink_core.linkage.fellegi_sunter import fit_patterns
from reclink_core.linkage.multilevel.counts import Clustered, all_patterns, as_levels, pattern_of
from reclink_core.planning.curve import ThresholdCurve
from reclink_core.simulation import synthetic
from reclink_core.simulation.population import Design, Outcome, Records, draw, study_variables
from reclink_core.simulation.runner import MOST_RECORDS, Run, estimate, replicate

RULES = ("NPP", "P50", "PPV", "MEV", "P99", "ALL")
MEASURES = ("threshold", "n_linked", "precision", "attenuation", "variance", "mse", "power", "sign_error")
MOST_PAIRS = 20_000_000
_COMPARED = ("sex", "birth_day", "zip")
_CELLS = np.array([[1, 0, 0], [1, 0, 1], [1, 1, 0], [1, 1, 1]])  # Intercept, treatment, covariate.
_CRITICAL = ndtri(0.975)


@dataclass(frozen=True)
class ThresholdSettings:
    """The study. The defaults are the published ones, for Table 2.2.

    Attributes
    ----------
    n_a, n_b, n_shared, n_hospitals
        The files' sizes, the people in both, and the hospitals that they attend.
    sex_accuracy, birth_day_accuracy, zip_accuracy
        The chance that each file records the field correctly.
    birth_day_missing, zip_missing
        The share of file B without the field.
    effect
        β₁, the treatment's effect in standard deviations of the noise.
    correlations, ratios
        The values of a and of β₂/β₁ to try. Each combination is analysed on the same links.
    """

    n_a: int = 10_000
    n_b: int = 250_000
    n_shared: int = 5_000
    n_hospitals: int = 1_100
    sex_accuracy: float = synthetic.SEX.accuracy
    birth_day_accuracy: float = synthetic.BIRTH_DAY.accuracy
    zip_accuracy: float = synthetic.LOCAL_ZIP.accuracy
    birth_day_missing: float = synthetic.BIRTH_DAY.missing_b
    zip_missing: float = synthetic.LOCAL_ZIP.missing_b
    effect: float = 0.1
    correlations: tuple[float, ...] = (0.4,)
    ratios: tuple[float, ...] = (1, 10, 20)

    def __post_init__(self) -> None:
        require(self.effect != 0, "Attenuation and sign errors need an effect: set one other than 0.")
        require(
            all(abs(each) < 1 for each in self.correlations),
            "The correlation of treatment and covariate must be between −1 and 1.",
        )
        require(1 <= self.n_hospitals <= MOST_RECORDS, f"Give from 1 to {MOST_RECORDS:,} hospitals.")

    @property
    def design(self) -> Design:
        """The pair of files, without the variables of the analysis."""
        fields = [
            synthetic.BIRTH_YEAR,
            replace(synthetic.SEX, accuracy=self.sex_accuracy),
            replace(synthetic.BIRTH_DAY, accuracy=self.birth_day_accuracy, missing_b=self.birth_day_missing),
            replace(synthetic.LOCAL_ZIP, accuracy=self.zip_accuracy, missing_b=self.zip_missing),
        ]
        return Design(self.n_a, self.n_b, self.n_shared, fields, synthetic.uneven_hospitals(self.n_hospitals))

    @property
    def n_pairs(self) -> float:
        """About how many pairs share a hospital and a birth year."""
        same_hospital = synthetic.Field("hospital", synthetic.uneven_hospitals(self.n_hospitals).sizes).u
        return self.n_a * self.n_b * same_hospital * synthetic.BIRTH_YEAR.u


@dataclass(frozen=True)
class _Links:
    row_a: Array
    row_b: Array
    probability: Array


def _link(records: Records, rng: np.random.Generator) -> _Links:
    """Each record's best candidate by Fellegi-Sunter within blocks, with ties broken at random."""
    a, b = (Clustered(file["hospital"], [file[name] for name in _COMPARED]) for file in (records.a, records.b))
    blocks = Blocks.by(a.hospital, b.hospital).split(records.a["birth_year"], records.b["birth_year"])
    row_a, row_b = np.divmod(blocks.pairs(), 2**32)
    if not len(row_a):
        return _Links(row_a, row_b, np.empty(0))
    pattern, patterns = pattern_of(a, row_a, b, row_b), all_patterns(len(_COMPARED))
    counts = np.bincount(pattern, minlength=len(patterns))
    probability = fit_patterns(
        as_levels(patterns), counts, min(len(a.hospital), len(b.hospital), len(row_a))
    ).probability
    merit = np.unique(probability, return_inverse=True)[1][pattern] + rng.random(len(pattern))
    starts = np.flatnonzero(np.diff(row_a, prepend=-1))
    best = merit == np.repeat(np.maximum.reduceat(merit, starts), np.diff(starts, append=len(merit)))
    return _Links(row_a[best], row_b[best], probability[pattern[best]])


@dataclass(frozen=True)
class Regressions:
    """The treatment's coefficient and its sandwich variance at each threshold; nan if inestimable."""

    coefficient: Array
    variance: Array


def regress_at_thresholds(row: Array, treatment: Array, covariate: Array, outcome: Array) -> Regressions:
    """Least squares on the links up to each `row` of a curve, from running sums in the four cells."""
    shape = (row.max() + 1, len(_CELLS))
    cell = row * len(_CELLS) + 2 * treatment + covariate
    n, total, squares = (
        np.bincount(cell, outcome**power, np.prod(shape)).reshape(shape).cumsum(axis=0) for power in range(3)
    )
    estimable = np.count_nonzero(n > 1, axis=1) >= 3
    bread = np.linalg.pinv(np.einsum("tc,ci,cj->tij", n, _CELLS, _CELLS))
    coefficients = np.einsum("tij,tj->ti", bread, total @ _CELLS)
    fitted = coefficients @ _CELLS.T
    variance = np.sum((bread[:, 1] @ _CELLS.T) ** 2 * (squares - 2 * fitted * total + n * fitted**2), axis=1)
    return Regressions(*(np.where(estimable, each, np.nan) for each in (coefficients[:, 1], variance)))


def _once(settings: ThresholdSettings, design: Design, rng: np.random.Generator) -> Array:
    """One pair of files: `MEASURES` by analysis and rule. The variance holds the estimate itself."""
    links = _link(draw(design, rng), rng)
    analyses = list(product(settings.correlations, settings.ratios))
    # A rule that links nothing has no estimate, and so no power.
    results = np.tile([np.nan, 0, *[np.nan] * 4, 0, np.nan], (len(analyses), len(RULES), 1))
    if not len(links.row_a):
        return results
    curve = ThresholdCurve.from_table(links.probability)
    row = np.searchsorted(-curve.rows.threshold, -links.probability)
    person_b = np.where(links.row_b < design.n_shared, links.row_b, links.row_b + design.n_a)
    precision = np.bincount(row, person_b == links.row_a).cumsum() / curve.rows.n_linked
    people, person = np.unique([links.row_a, person_b], return_inverse=True)
    for measures, (correlation, ratio) in zip(results, analyses, strict=True):
        model = Outcome(settings.effect, settings.effect * ratio, correlation)
        treatment, covariate, outcome = study_variables(model, np.zeros_like(people), rng)
        fits = regress_at_thresholds(row, treatment[person[0]], covariate[person[0]], outcome[person[1]])
        for k, rule in enumerate(RULES):
            choice = curve.choose(rule, variance=fits.variance)
            if choice.n_linked:
                at = np.searchsorted(curve.rows.n_linked, choice.n_linked)
                value = fits.coefficient[at]
                z = value * np.sign(settings.effect) / np.sqrt(fits.variance[at])
                measures[k, :3] = choice.threshold, choice.n_linked, precision[at]
                measures[k, 3:6] = value / settings.effect, value, (value - settings.effect) ** 2
                measures[k, 6:] = z > _CRITICAL, np.heaviside(-z, 1)
    return results


def study(settings: ThresholdSettings, run: Run) -> pd.DataFrame:
    """How each rule does, on average over the replicates.

    Returns
    -------
    Columns correlation, ratio and rule, then each of `MEASURES` with its Monte Carlo error (`_error`).
    Attenuation is the estimate over the true effect. Power is for a two-sided 5% test, in the right
    direction. Precision is the true one.
    """
    design = settings.design
    require(
        settings.n_pairs <= MOST_PAIRS,
        f"These files have about {settings.n_pairs:,.0f} pairs to compare and the limit is {MOST_PAIRS:,}: "
        "simulate smaller files or more hospitals.",
    )
    once = partial(_once, settings, design)
    results = np.array(replicate(once, run, records=design.n_a + design.n_b, work=settings.n_pairs))
    estimates = results[..., MEASURES.index("variance")]
    estimates[:] = (estimates - estimate(estimates).mean) ** 2 * len(results) / max(len(results) - 1, 1)
    simulated = estimate(results)
    index = [settings.correlations, settings.ratios, RULES]
    table = pd.MultiIndex.from_product(index, names=["correlation", "ratio", "rule"]).to_frame(False)
    for k, name in enumerate(MEASURES):
        table[name], table[f"{name}_error"] = simulated.mean[..., k].ravel(), simulated.error[..., k].ravel()
    return table
