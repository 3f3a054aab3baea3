"""From rows to people: identical rows are compared once, and one person's rows do not compete."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from reclink_core.hints import Array
from reclink_core.linkage.threads import dot

_BY_CHANCE = 0.05
"""The largest share of identical rows that may be chance, for them to be taken as one person."""


@dataclass(frozen=True)
class People:
    """The different records of a file.

    Attributes
    ----------
    row
        The first row that holds each record.
    record
        The record that each row holds.
    person
        Whose each record is. Records share a number only when a person ID says so.
    copies
        How many people have exactly that record.
    identified
        Whether the file has a person ID.
    n_repeats
        Rows that were taken to repeat a person without a person ID to say so.
    """

    row: Array
    record: Array
    person: Array
    copies: Array
    n_people: int
    identified: bool = False
    n_repeats: int = 0

    @property
    def has_variants(self) -> bool:
        """Whether anybody has several different records."""
        return bool(self.person.max() + 1 < len(self.person))

    def one_row_each(self) -> Array:
        """A record for every person."""
        first = _first_rows(self.person)
        return np.repeat(first, self.copies[first])


def code_hashes(codes: Array, salt: int) -> Array:
    """A random 64-bit number for each code. A row's sum of them identifies its combination of codes."""
    return np.random.default_rng(salt).bit_generator.random_raw(codes.max() + 2)[codes]


def _first_rows(record: Array) -> Array:
    """Where each number first occurs, given that they first occur in increasing order."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(record), prepend=-1))


def _n_equal_pairs(hashes: Array) -> int:
    sizes = np.unique(hashes, return_counts=True)[1]
    return int(sizes @ (sizes - 1)) // 2


def _n_collisions(columns: list[Array], hashes: Array, rows: Array) -> float:
    """How many pairs of different people would have identical records by chance.

    Pairs that differ in one field alone show this without assuming that fields are independent:
    for each of them, a known number would have agreed on that field too.
    """
    estimates = []
    for salt, codes in enumerate(columns):
        shares = np.bincount(codes[rows] + 1) / len(rows)
        chance = dot(shares, shares)
        if chance < 0.7:
            estimates.append(_n_equal_pairs(hashes[rows] - code_hashes(codes, salt)[rows]) * chance / (1 - chance))
    return float(np.mean(estimates)) if estimates else np.inf


def _are_repeats(columns: list[Array], hashes: Array, row: Array, copies: Array) -> Array:
    """For each record, whether it fills several rows and chance cannot explain that."""
    repeated = np.flatnonzero(copies > 1)
    expected = np.full(len(repeated), float(len(hashes)))
    for codes in columns:
        own = codes[row[repeated]]
        expected *= np.where(own < 0, 1, np.bincount(codes[row] + 1)[own + 1] / len(row))
    repeats = np.zeros(len(row), bool)
    repeats[repeated] = expected < _BY_CHANCE * len(repeated) / len(row)
    if repeats.any() and _n_collisions(columns, hashes, row) > _BY_CHANCE * len(repeated):
        repeats[:] = False
    return repeats


def find_people(columns: list[Array], person_id: pd.Series | None) -> People:
    """Group the rows of a file, given each field's codes. A row with no person ID is a person of its own."""
    hashes = reduce(np.add, (code_hashes(codes, salt) for salt, codes in enumerate(columns)))
    if person_id is None:
        record = pd.factorize(hashes)[0]
        row, copies = _first_rows(record), np.bincount(record)
        repeats = _are_repeats(columns, hashes, row, copies)
        n_repeats = int(np.sum(copies[repeats] - 1))
        copies[repeats] = 1
        return People(row, record, np.arange(len(row)), copies, int(copies.sum()), n_repeats=n_repeats)

    person = np.where(person_id == "", len(hashes) + np.arange(len(hashes)), pd.factorize(person_id)[0])
    personal = hashes + code_hashes(person, len(columns))
    firsts = _first_rows(pd.factorize(personal)[0])
    varied = np.bincount(person[firsts])[person] > 1
    record = pd.factorize(np.where(varied, personal, hashes))[0]
    row = _first_rows(record)
    return People(
        row, record, pd.factorize(person[row])[0], np.bincount(record[firsts]), len(pd.unique(person)), identified=True
    )
