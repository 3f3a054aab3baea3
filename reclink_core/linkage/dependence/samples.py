"""Samples of record pairs, in the form that the tests of independence take.

Here a field agrees when its cleaned values are equal. Pairs that share a record are not independent,
and would make the tests reject too often, so a sample either shares none or comes with its own null.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from reclink_core.errors import require
from reclink_core.files.numbers import parse_numbers
from reclink_core.files.scores import id_columns
from reclink_core.hints import Array
from reclink_core.linkage.dependence.independence import MOST_TESTED_FIELDS
from reclink_core.linkage.fit import Fit
from reclink_core.linkage.records import EncodedField

_MOST_PAIRS, _MOST_RECORDS = 100_000, 5_000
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
        for ids, position, column in [(ids_a, records.position_a, columns[0]), (ids_b, records.position_b, columns[1])]
    )
    found = (rows_a >= 0) & (rows_b >= 0)
    return _agreement(list(records.fields), rows_a[found], rows_b[found])


@dataclass(frozen=True, eq=False)
class NonMatches:
    """Pairs of different people, many to a record, since rare agreements need many pairs.

    `codes` holds each field's values. Each record is paired with the `n_shifts` after it, counting round.
    """

    codes: dict[str, Array]
    n_shifts: int

    @property
    def agreement(self) -> pd.DataFrame:
        """The sample for `kelley_test`."""
        return pd.DataFrame({name: self._equal(own) for name, own in self.codes.items()}, dtype=np.int8)

    def redraw(self, rng: np.random.Generator) -> dict[str, Array]:
        """The same pairs with each field shuffled among the records, which makes fields independent."""
        return {name: self._equal(rng.permutation(own)) for name, own in self.codes.items()}

    def _equal(self, codes: Array) -> Array:
        return (codes == sliding_window_view(np.concatenate([codes, codes[: self.n_shifts]]), len(codes))[1:]).ravel()


def non_matches(fit: Fit, seed: int = 0) -> NonMatches:
    """Random pairs of file A's complete records.

    Pairs across the files would include the matches that the fit missed, and those look like dependence.
    """
    records = fit.records
    present = pd.Series([np.mean(one.a >= 0) ** 2 for one in records.fields])
    fields = [records.fields[k] for k in _best_filled(present)]
    likely = np.flatnonzero(fit.links["probability"] > 0.5)
    same_person = fit.row_a[likely[pd.Series(fit.row_b[likely]).duplicated()]]
    usable = ~np.isin(records.position_a, same_person)
    for one in fields:
        usable &= one.a >= 0
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(usable))[:_MOST_RECORDS]
    require(len(rows) > 2, "Too few records have every field: leave out a field that is often missing.")
    n_shifts = min(_MOST_PAIRS // len(rows), (len(rows) - 1) // 2)
    return NonMatches({one.name: one.a[rows] for one in fields}, n_shifts)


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
    """1, 0 or nan for each of the best filled fields."""
    values = {one.name: (one.a[rows_a], one.b[rows_b]) for one in fields}
    table = pd.DataFrame({name: np.where((x < 0) | (y < 0), np.nan, x == y) for name, (x, y) in values.items()})
    return table[_best_filled(table.notna().mean())]


def _best_filled(present: pd.Series) -> pd.Index:
    """As many fields as can be tested, given the share of pairs in which each is `present`."""
    best = present.nlargest(MOST_TESTED_FIELDS)
    return present.index[present.index.isin(best.index[best >= _LEAST_COMPLETE])]
