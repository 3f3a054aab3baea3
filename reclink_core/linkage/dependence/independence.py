"""Tests of whether fields agree independently, for labelled and for unlabelled pairs of records."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import chdtrc, xlogy

from reclink_core.errors import require
from reclink_core.hints import Array
from reclink_core.linkage.dependence.bahadur import Bahadur, independent_probabilities, patterns

MOST_TESTED_FIELDS = 12
FEWEST_PAIRS = 30
LEVEL = 0.05
_FLOOR = 0.05  # Projected factors stay above this, or one rare pattern would take T to minus infinity.
_EM_STEPS, _EM_TOLERANCE = 2000, 1e-5

Redraw = Callable[[np.random.Generator], Mapping[str, Array]]


@dataclass(frozen=True, eq=False)
class IndependenceTest:
    """The result of `kelley_test` or `mixture_test`.

    Attributes
    ----------
    statistic, degrees_of_freedom, chi_square_p
        The statistic, and its large-sample p-value.
    bootstrap_p
        The p-value to use, from samples drawn under independence.
    n_pairs
        The pairs of records tested.
    field_pairs
        Columns first, second, correlation and p_value, the strongest evidence first. The correlation is
        what independence leaves unexplained. The p-values allow for having looked at every pair of fields.
    projected
        Whether the correlations were infeasible, so that T used the nearest feasible ones.
    """

    statistic: float
    degrees_of_freedom: int
    chi_square_p: float
    bootstrap_p: float
    n_pairs: int
    field_pairs: pd.DataFrame
    projected: bool = False

    @property
    def responsible(self) -> pd.DataFrame:
        """The rows of `field_pairs` that are dependent at the 5% level."""
        return self.field_pairs[self.field_pairs["p_value"] <= LEVEL]


def kelley_test(
    agreement: pd.DataFrame, *, redraw: Redraw | None = None, resamples: int = 199, seed: int = 0
) -> IndependenceTest:
    """Kelley's T test, on a sample of known matches or a sample of known non-matches.

    Parameters
    ----------
    agreement
        A row for each pair of records and a column for each field: 1 agrees, 0 disagrees. Rows with a
        missing value are left out. Pairs picked by a model's own threshold are not a sample of matches.
    redraw
        For pairs that share records: draws the same pairs' agreement under independence. By default
        each pair is drawn on its own, with the sample's chances of agreement.
    """
    counts, fields = _pattern_counts(agreement, fewest_fields=2)

    def expected(tables: Array) -> Array:
        return counts.sum() * independent_probabilities(tables @ patterns(len(fields)) / counts.sum())

    def statistics(tables: Array, _: Array) -> Array:
        factors = [Bahadur.estimate(table).nearest_feasible(_FLOOR).factors for table in tables]
        return 2 * xlogy(tables, factors).sum(axis=1)

    freedom = len(fields) * (len(fields) - 1) // 2
    result = _bootstrap(counts, fields, expected, statistics, freedom, resamples, seed, redraw)
    return replace(result, projected=not Bahadur.estimate(counts).feasible)


def mixture_test(agreement: pd.DataFrame, *, resamples: int = 199, seed: int = 0) -> IndependenceTest:
    """The likelihood-ratio χ² of a two-class mixture with independent fields, on unlabelled pairs.

    `agreement` is as for `kelley_test`, and needs four fields, since three fit exactly. No two pairs
    should share a record, and the tested fields must have had no part in choosing the pairs.
    """
    counts, fields = _pattern_counts(agreement, fewest_fields=4)

    def statistics(tables: Array, fitted: Array) -> Array:
        return _deviance(tables, fitted).sum(axis=1)

    freedom = len(counts) - 2 * len(fields) - 2
    return _bootstrap(counts, fields, _mixture_counts, statistics, freedom, resamples, seed)


def _pattern_counts(agreement: pd.DataFrame, fewest_fields: int) -> tuple[Array, list[str]]:
    table = pd.DataFrame(agreement).dropna()
    require(
        table.isin([0, 1]).all(axis=None),
        "Agreement must be 1 (agrees), 0 (disagrees) or empty: recode the other values.",
    )
    require(
        len(table) >= FEWEST_PAIRS,
        f"The test needs at least {FEWEST_PAIRS} pairs with no missing field: "
        "add pairs, or leave out a field that is often missing.",
    )
    table = table.loc[:, table.nunique() > 1]
    n_fields = table.shape[1]
    require(
        n_fields >= fewest_fields,
        f"The test needs at least {fewest_fields} fields that agree in some pairs and disagree in others: "
        "add fields or pairs.",
    )
    require(
        n_fields <= MOST_TESTED_FIELDS,
        f"{n_fields} fields have too many agreement patterns to test: keep at most {MOST_TESTED_FIELDS}.",
    )
    return _tally(table.to_numpy(dtype=bool).T).astype(float), list(map(str, table.columns))


def _tally(columns: Iterable[Array]) -> Array:
    """How many pairs have each of `patterns`, from each field's column of agreements."""
    first, *others = columns
    rows = first.astype(np.uint16)
    for column in others:
        rows = rows << 1 | column
    return np.bincount(rows, minlength=2 ** (1 + len(others)))


def _bootstrap(
    counts: Array,
    fields: list[str],
    expected: Callable[[Array], Array],
    statistics: Callable[[Array, Array], Array],
    freedom: int,
    resamples: int,
    seed: int,
    redraw: Redraw | None = None,
) -> IndependenceTest:
    """Rank `counts` among tables drawn from its `expected` counts, each of them fitted afresh."""
    require(resamples >= 19, "A 5% test needs at least 19 resamples: ask for more.")
    n_pairs, null = int(counts.sum()), expected(counts[None])[0]
    rng = np.random.default_rng(seed)
    if redraw:
        drawn = np.array([_tally(map(redraw(rng).__getitem__, fields)) for _ in range(resamples)])
    else:
        drawn = rng.multinomial(n_pairs, null / null.sum(), resamples)
    tables = np.vstack([counts, drawn])
    fitted = expected(tables)
    overall = statistics(tables, fitted)
    by_pair = _deviance(_two_by_two(tables), _two_by_two(fitted)).sum(axis=0)

    def p_value(observed: Array, reference: Array) -> Array:
        return (1 + (reference >= observed[..., None] - 1e-9).sum(axis=-1)) / (1 + resamples)

    first, second = np.triu_indices(len(fields), 1)
    unexplained = Bahadur.estimate(counts).correlation - Bahadur.estimate(null).correlation
    field_pairs = pd.DataFrame(
        {
            "first": np.take(fields, first),
            "second": np.take(fields, second),
            "correlation": unexplained[first, second],
            "p_value": p_value(by_pair[0], by_pair[1:].max(axis=1)),
        }
    )
    return IndependenceTest(
        statistic=float(overall[0]),
        degrees_of_freedom=freedom,
        chi_square_p=float(chdtrc(freedom, max(overall[0], 0))),
        bootstrap_p=float(p_value(overall[0], overall[1:])),
        n_pairs=n_pairs,
        field_pairs=field_pairs.iloc[np.argsort(-by_pair[0], kind="stable")].reset_index(drop=True),
    )


def _deviance(observed: Array, expected: Array) -> Array:
    return 2 * xlogy(observed, observed / np.maximum(expected, 1e-300))


def _two_by_two(tables: Array) -> Array:
    """The four cells, for each table and each pair of fields."""
    agrees = patterns(tables.shape[1].bit_length() - 1)
    first, second = (agrees[:, side] for side in np.triu_indices(agrees.shape[1], 1))
    return np.array([tables @ (x * y) for x in (first, 1 - first) for y in (second, 1 - second)])


def _mixture_counts(tables: Array) -> Array:
    """Expected counts under the two-class mixture, fitted to all the tables at once by EM."""
    n_fields = tables.shape[1].bit_length() - 1
    seen = tables.any(axis=0)
    agrees, counts, total = patterns(n_fields)[seen], tables[:, seen], tables.sum(axis=1, keepdims=True)
    agreeing = counts @ agrees
    # Start from "pairs that agree on more fields than the average pair are the matches".
    above_average = agrees.sum(axis=1) > agreeing.sum(axis=1, keepdims=True) / total
    matches = counts * np.where(above_average, 0.95, 0.05)
    share, m, u = np.zeros_like(total), np.zeros_like(agreeing), np.zeros_like(agreeing)
    moving = np.arange(len(tables))
    for _ in range(_EM_STEPS):
        n_matches, among_matches = matches.sum(axis=1, keepdims=True), matches @ agrees
        new = [
            np.clip(part / np.maximum(whole, 1e-9), 1e-9, 1 - 1e-9)
            for part, whole in [
                (n_matches, total[moving]),
                (among_matches, n_matches),
                (agreeing[moving] - among_matches, total[moving] - n_matches),
            ]
        ]
        change = np.abs(np.hstack(new) - np.hstack([share, m, u])[moving]).max(axis=1)
        share[moving], m[moving], u[moving] = new
        moving = moving[change > _EM_TOLERANCE]
        if not moving.size:
            break
        disagree = np.log((1 - m[moving]) / (1 - u[moving]))
        log_odds = (np.log(m[moving] / u[moving]) - disagree) @ agrees.T
        log_odds += disagree.sum(axis=1, keepdims=True) + np.log(share[moving] / (1 - share[moving]))
        matches = counts[moving] / (1 + np.exp(-log_odds))
    return total * (share * independent_probabilities(m) + (1 - share) * independent_probabilities(u))
