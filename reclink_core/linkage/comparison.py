"""Candidate pairs and their agreement levels: the work that the pairwise models share."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from reclink_core.hints import Array
from reclink_core.linkage.candidates import Candidates, find_candidates
from reclink_core.linkage.levels import EQUAL
from reclink_core.linkage.people import People
from reclink_core.linkage.records import EncodedField, Records
from reclink_core.linkage.threads import in_parallel


@dataclass(frozen=True)
class Pairs:
    """Pairs of records, in the order of file A's, and each one's agreement pattern."""

    a: Array
    b: Array
    pattern: Array

    def take(self, which: Array) -> "Pairs":
        """A selection of the pairs."""
        return replace(self, a=self.a[which], b=self.b[which], pattern=self.pattern[which])


@dataclass(frozen=True, eq=False)
class Comparison:
    """The two files' different records, compared.

    Attributes
    ----------
    fields
        The fields, with one row for each different record.
    levels
        A row of agreement levels for each field, with a column for each pattern.
    allowed
        Whether each pattern is within the user's blocks, and so may be linked.
    blocking
        As in `Estimate`.
    """

    fields: list[EncodedField]
    people_a: People
    people_b: People
    candidates: Candidates
    pairs: Pairs
    levels: Array
    allowed: Array
    blocking: tuple[tuple[str, ...], ...]

    @cached_property
    def alike(self) -> Array:
        """Where `levels` is equal or, for a number, off by one: people born a year apart are much alike."""
        is_number = np.array([field.field.kind == "number" for field in self.fields])
        return (self.levels >= EQUAL) & (self.levels <= is_number[:, None])

    def copies(self, pairs: Pairs) -> Array:
        """How many pairs of people each of `pairs` stands for."""
        return self.people_a.copies[pairs.a] * self.people_b.copies[pairs.b]


def _distinct_patterns(levels: list[Array], fields: list[EncodedField]) -> tuple[Array, Array]:
    key, room = np.zeros(len(levels[0]), np.int64), 1
    for level, field in zip(levels, fields, strict=True):
        states = len(field.levels) + 1
        if room * states > 2**62:
            key, room = pd.factorize(key)[0], len(key)
        key *= states
        key += level
        room *= states
    pattern, distinct = pd.factorize(key)
    example = np.empty(len(distinct), np.intp)
    example[pattern] = np.arange(len(pattern))
    return np.array([level[example] for level in levels]), pattern


def compare(records: Records, people_a: People, people_b: People, blocks: list[list[int]]) -> Comparison:
    """Find candidate pairs and compare them on every field.

    Only pairs that agree on all the fields of one of the user's `blocks` may be linked. Promising
    pairs outside them are compared all the same, to learn how many matches the blocks lose.
    """
    fields = [field.take(people_a.row, people_b.row) for field in records.fields]
    candidates = find_candidates(fields, blocks)
    a, b = candidates.a, candidates.b
    levels, pattern = _distinct_patterns(in_parallel(lambda field: field.compare(a, b), fields, len(a)), fields)
    allowed = np.full(levels.shape[1], not blocks)
    for block in blocks:
        allowed |= (levels[block] == EQUAL).all(axis=0)
    keys = blocks or [sorted(one.order[: int(np.median(one.depth))]) for one in candidates.passes if one.end is None]
    blocking = tuple(dict.fromkeys(tuple(fields[k].name for k in key) for key in keys))
    return Comparison(fields, people_a, people_b, candidates, Pairs(a, b, pattern), levels, allowed, blocking)
