"""Samples of record pairs, in the form that the tests of independence take.

Here a field agrees when its cleaned values are equal. Pairs that share a record are not independent,
and can make the tests reject too often, so drawn pairs share none, or too few to matter.
"""

import numpy as np
import pandas as pd

from reclink_core.errors import require
from reclink_core.files.numbers import parse_numbers
from reclink_core.files.scores import id_columns
from reclink_core.hints import Array
from reclink_core.linkage.dependence.independence import MOST_TESTED_FIELDS
from reclink_core.linkage.fit import Fit
from reclink_core.linkage.records import EncodedField, Records

_MOST_PAIRS, _INFLATION = 200_000, 0.05
_LEAST_COMPLETE = 0.5  # A field that most pairs lack would leave few complete pairs to test.


def typed(table: pd.DataFrame) -> pd.DataFrame:
    """A user's table of agreements, without the columns that are not yes and no, such as IDs."""
    numbers = pd.DataFrame({name: parse_numbers(column, name=f'"{name}"') for name, column in table.items()})
    return numbers.loc[:, (numbers.isin([0, 1]) | numbers.isna()).all() & numbers.notna().any()]


def known_matches(fit: Fit, truth: pd.DataFrame, ids_a: pd.Series, ids_b: pd.Series) -> pd.DataFrame:
    """The agreement of the pairs in a truth file. `ids_a` and `ids_b` are the two files' ID columns."""
    records, columns = fit.records, id_columns(list(truth.columns)) or truth.columns
    rows_a, rows_b = (
        pd.Index(ids.astype("str").iloc[position]).get_indexer(truth[column])
        for ids, position, column in [
            (ids_a, records.position_a, columns[0]),
            (ids_b, records.position_b, columns[1]),
        ]
    )
    found = (rows_a >= 0) & (rows_b >= 0)
    return _agreement(list(records.fields), rows_a[found], rows_b[found])


def non_matches(fit: Fit, seed: int = 0) -> pd.DataFrame:
    """The agreement of random pairs, without the odd one that the fit takes to be a match."""
    records = fit.records
    n_pairs, rng = _harmless_pairs(records), np.random.default_rng(seed)
    if n_pairs > min(fit.n_a, fit.n_b):
        rows_a, rows_b = np.divmod(rng.choice(fit.n_a * fit.n_b, n_pairs, replace=False), fit.n_b)
    else:
        rows_a, rows_b = _disjoint_pairs(np.zeros(fit.n_a, int), np.zeros(fit.n_b, int), seed)
    likely = fit.links["probability"].to_numpy() > 0.5
    partner = np.full(fit.n_a, -1)
    partner[fit.row_a[likely]] = fit.row_b[likely]
    kept = partner[records.position_a[rows_a]] != records.position_b[rows_b]
    return _agreement(list(records.fields), rows_a[kept], rows_b[kept])


def _harmless_pairs(records: Records) -> int:
    """How many random pairs can be drawn before shared records matter. Rare agreements need many.

    Two pairs with a record in common agree on a field together as far as its values are uneven. Each
    such neighbour inflates a correlation's variance by the product of that for the two fields.
    """
    together = [0.0, 0.0]
    for one in records.fields:
        a, b = (np.bincount(codes[codes >= 0], minlength=one.n_values) for codes in (one.a, one.b))
        a, b = a / max(a.sum(), 1), b / max(b.sum(), 1)
        u = a @ b
        together.append((max(a @ b**2, b @ a**2) - u**2) / max(u * (1 - u), 1e-12))
    per_pair = np.prod(sorted(together)[-2:]) * (1 / records.n_a + 1 / records.n_b)
    return int(min(_INFLATION / max(per_pair, 1e-300), _MOST_PAIRS, records.n_a * records.n_b))


def unlabelled(fit: Fit, seed: int = 0) -> pd.DataFrame:
    """A mixture of matches and non-matches: pairs that share the most varied field, which is left out."""
    fields = list(fit.records.fields)
    require(
        len(fields) >= 5,
        "Testing unlabelled pairs needs five fields, one to pair the records and four to test: "
        "add a truth file on the Fit files page to test the matches instead.",
    )
    key = max(fields, key=lambda one: len(np.intersect1d(one.a, one.b)))
    return _agreement([one for one in fields if one is not key], *_disjoint_pairs(key.a, key.b, seed))


def _disjoint_pairs(key_a: Array, key_b: Array, seed: int) -> tuple[Array, Array]:
    """Pair at random the records that share a key, using each at most once."""
    rng = np.random.default_rng(seed)

    def queued(key: Array) -> pd.DataFrame:
        rows = rng.permutation(np.flatnonzero(key >= 0))
        table = pd.DataFrame({"key": key[rows], "row": rows})
        return table.assign(turn=table.groupby("key").cumcount())

    pairs = queued(key_a).merge(queued(key_b), on=["key", "turn"], suffixes=("_a", "_b"))
    return pairs["row_a"].to_numpy(), pairs["row_b"].to_numpy()


def _agreement(fields: list[EncodedField], rows_a: Array, rows_b: Array) -> pd.DataFrame:
    """1, 0 or nan for the fields that are most often present, as many as can be tested."""
    values = {one.name: (one.a[rows_a], one.b[rows_b]) for one in fields}
    table = pd.DataFrame(
        {name: np.where((x < 0) | (y < 0), np.nan, x == y) for name, (x, y) in values.items()}
    )
    present = table.notna().mean().nlargest(MOST_TESTED_FIELDS)
    return table.loc[:, table.columns.isin(present.index[present >= _LEAST_COMPLETE])]
