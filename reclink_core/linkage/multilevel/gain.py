"""Compare the multi-level model with Fellegi-Sunter, which sees each pair of records alone."""

import numpy as np

from reclink_core.hints import Array
from reclink_core.linkage.fellegi_sunter import fit_patterns
from reclink_core.linkage.multilevel.counts import as_levels
from reclink_core.linkage.multilevel.model import Pairs
from reclink_core.linkage.multilevel.names import NOT_COMPARED
from reclink_core.planning.curve import ThresholdCurve

RECALLS = np.arange(1, 100) / 100
"""The shares of true matches at which the models are compared."""
_NAME_STATES = NOT_COMPARED + 1


def false_share(score: Array, pairs: Array, matches: Array, all_matches: float) -> Array:
    """The share of links that are false, at the strictest threshold that reaches each of `RECALLS`.

    Groups of `pairs` record pairs, `matches` of them true, are linked in order of `score`. The share is
    nan where no threshold finds that many of `all_matches`.

    Examples
    --------
    >>> shares = false_share(np.array([0.9, 0.2]), np.array([60, 100]), np.array([60, 20]), 100)
    >>> shares[[49, 79, 89]].tolist()
    [0.0, 0.5, nan]
    """
    if not (pairs.sum() and all_matches):
        return np.full(len(RECALLS), np.nan)
    precision = np.minimum(matches / np.maximum(pairs, 1), 1)
    rows = ThresholdCurve.from_table(precision, pairs, score=score).rows
    recall = np.maximum.accumulate(rows.n_linked * rows.precision) / all_matches
    return np.append(1 - rows.precision, np.nan)[np.searchsorted(recall, RECALLS - 1e-9)]


def by_name_level(pairs: Pairs, names: Array | None, pattern: Array, hospital_pair: Array, count: Array) -> Array:
    """Total `count` by pattern (rows) and by how the hospitals' names compare (columns)."""
    level = NOT_COMPARED if names is None else names.ravel()[hospital_pair]
    return np.bincount(pattern * _NAME_STATES + level, count, len(pairs.patterns) * _NAME_STATES).reshape(
        -1, _NAME_STATES
    )


def fellegi_sunter_false_share(pairs: Pairs, names: Array | None, matches: Array) -> Array:
    """`false_share` for Fellegi-Sunter on all pairs, with the hospital's name as one more field.

    `matches` holds the true or expected matches, laid out as by `by_name_level`.
    """
    totals = by_name_level(pairs, names, pairs.cells.row, pairs.cells.col, pairs.cells.data)
    pattern, name_level = np.nonzero(totals)
    levels = as_levels(pairs.patterns[pattern])
    if names is not None:
        levels = np.column_stack([levels, NOT_COMPARED - 1 - name_level])  # Closest first.
    counts = totals[pattern, name_level]
    fitted = fit_patterns(levels, counts, min(len(pairs.a.hospital), len(pairs.b.hospital)))
    return false_share(fitted.weight, counts, matches[pattern, name_level], matches.sum())
