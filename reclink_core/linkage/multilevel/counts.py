"""Agreement patterns of every record pair, counted for each pair of hospitals without listing the pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from reclink_core.hints import Array

AGREE, DISAGREE, MISSING = range(3)


@dataclass(frozen=True, eq=False)
class Clustered:
    """One file: each record's hospital, numbered from 0, and each field's codes, −1 when missing."""

    hospital: Array
    codes: Sequence[Array]

    @cached_property
    def sizes(self) -> Array:
        """Records in each hospital."""
        return np.bincount(self.hospital)


def all_patterns(n_fields: int) -> Array:
    """Each field's state in every pattern. A pattern's number is its row, read in base 3."""
    return np.indices((3,) * n_fields).reshape(n_fields, -1).T


def as_levels(patterns: Array) -> Array:
    """Patterns as Fellegi-Sunter takes them, with −1 for missing."""
    return np.where(patterns == MISSING, -1, patterns)


def pattern_of(a: Clustered, rows_a: Array, b: Clustered, rows_b: Array) -> Array:
    """The pattern number of pairs of records. The rows broadcast."""
    pattern = np.zeros(np.broadcast_shapes(rows_a.shape, rows_b.shape), dtype=np.int16)
    for codes_a, codes_b in zip(a.codes, b.codes, strict=True):
        x, y = codes_a[rows_a], codes_b[rows_b]
        pattern *= 3
        pattern += np.where((x < 0) | (y < 0), np.int8(MISSING), x != y)
    return pattern


@dataclass(frozen=True)
class _Keyed:
    """Some of a file's records. Two records have one key when they agree on the fields chosen so far."""

    file: Clustered
    rows: Array
    key: Array

    def where(self, keep: Array) -> "_Keyed":
        return _Keyed(self.file, self.rows[keep], self.key[keep])

    def values(self, field: int) -> Array:
        return self.file.codes[field][self.rows]

    def by_hospital(self, n_keys: int) -> sparse.coo_array:
        cells = (self.file.hospital[self.rows], self.key)
        return sparse.coo_array((np.ones(len(self.rows)), cells), shape=(len(self.file.sizes), n_keys))


def count_patterns(a: Clustered, b: Clustered) -> sparse.csr_array:
    """Record pairs of each pattern (rows) in each pair of hospitals (columns, file A's varying slowest).

    Pairs that agree on a set of fields are a product of two hospital-by-key count matrices.
    Subtracting these from one another, a field at a time, leaves the exact patterns.
    """
    all_a, all_b = (_Keyed(file, np.arange(len(file.hospital)), np.zeros_like(file.hospital)) for file in (a, b))
    return _count(all_a, all_b, 0)


def _count(a: _Keyed, b: _Keyed, field: int) -> sparse.csr_array:
    shape = (3 ** (len(a.file.codes) - field), len(a.file.sizes) * len(b.file.sizes))
    if not (len(a.rows) and len(b.rows)):
        return sparse.csr_array(shape)
    if field == len(a.file.codes):
        n_keys = a.key.max() + 1
        return sparse.csr_array((a.by_hospital(n_keys) @ b.by_hospital(n_keys).T).reshape(shape))
    known_a, known_b = a.where(a.values(field) >= 0), b.where(b.values(field) >= 0)
    every = known = _count(a, b, field + 1)
    if len(known_a.rows) + len(known_b.rows) < len(a.rows) + len(b.rows):
        known = _count(*_joined(known_a, known_a.key, known_b, known_b.key), field + 1)
    key_a, key_b = (side.key + (side.values(field).astype(np.int64) << 32) for side in (known_a, known_b))
    agree = _count(*_joined(known_a, key_a, known_b, key_b), field + 1)
    return sparse.vstack([agree, known - agree, every - known], format="csr")


def _joined(a: _Keyed, key_a: Array, b: _Keyed, key_b: Array) -> tuple[_Keyed, _Keyed]:
    """Both sides under new keys, numbered from 0, without the records of B that meet nobody."""
    numbered, distinct = pd.factorize(key_a)
    found = pd.Index(distinct).get_indexer(key_b)
    return _Keyed(a.file, a.rows, numbered), _Keyed(b.file, b.rows, found).where(found >= 0)


@dataclass(frozen=True, eq=False)
class Commonness:
    """How common one field's values are in a file.

    Attributes
    ----------
    overall, within
        How often two different records agree, anywhere and in one hospital. `within` is never the lower.
    frequency
        For each record that has the field, the chance that another patient of its hospital has its value.
    """

    overall: float
    within: float
    frequency: Array


def commonness(file: Clustered, field: int) -> Commonness:
    """Measure a field. A hospital's own counts matter as far as the values cluster by hospital."""
    known = file.codes[field] >= 0
    hospital, value = file.hospital[known].astype(np.int64), file.codes[field][known]
    local_value = pd.factorize((hospital << 32) + value)[0]
    same, same_nearby, nearby = (np.bincount(key)[key] for key in (value, local_value, hospital))
    overall = (np.sum(same - 1) + 0.5) / (len(value) * (len(value) - 1) + 1)
    within = max(np.sum(same_nearby - 1) / (np.sum(nearby - 1) + 1), overall)
    clustering = (within - overall) / (1 - within)
    return Commonness(overall, within, (clustering * same_nearby + same / len(value)) / (clustering * nearby + 1))
