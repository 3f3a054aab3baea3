"""How closely two values agree: the comparison levels that all the models share.

Values are compared by their positions (codes) in a field's list of distinct values. Level 0 is
always "equal" and the last level is always "different".
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import OSA, JaroWinkler
from rapidfuzz.process import cpdist

from reclink_core.hints import Array

MISSING = -1
"""The code of a missing value, and the level of a comparison that involves one."""

EQUAL = 0
_LONGEST = 120


@dataclass(frozen=True, eq=False)
class Categories:
    """Values that are equal or not. The other comparisons refine this one.

    Attributes
    ----------
    values
        The distinct values.
    levels
        The names of the levels, closest first.
    n_slips
        How many of the levels after "equal" are slips of the pen. Like equality, a slip counts for
        more when the value is rare.
    has_ends
        Whether a slip at one end of a value leaves the other end to find it by.
    """

    values: pa.Array
    levels: ClassVar[tuple[str, ...]] = ("equal", "different")
    n_slips: ClassVar[int] = 0
    has_ends: ClassVar[bool] = False
    _end_length: ClassVar[int] = 3

    def compare(self, x: Array, y: Array) -> Array:
        """The level of each pair of codes."""
        level = (x != y) * np.int8(len(self.levels) - 1)
        level[(x < 0) | (y < 0)] = MISSING
        if len(self.levels) > 2:
            unequal = np.flatnonzero(level > EQUAL)
            x, y, size = x[unequal], y[unequal], len(self.values)
            level[unequal] = self._table[x * size + y] if size**2 < len(x) else self._grade(x, y)
        return level

    def shortened(self, end: int) -> Array | None:
        """For each code, and lastly for missing, a code for the value's first (0) or last (1) characters."""
        if not self.has_ends:
            return None
        start, stop = (-self._end_length, None) if end else (0, self._end_length)
        ends = pc.utf8_slice_codeunits(self.values, start, stop).dictionary_encode()
        return np.append(ends.indices.to_numpy(), np.int32(MISSING))

    @cached_property
    def _table(self) -> Array:
        return self._grade(*np.divmod(np.arange(len(self.values) ** 2), len(self.values)))

    def _grade(self, x: Array, y: Array) -> Array:
        """The level of each pair of unequal values."""
        return _first_true(np.zeros(len(x), bool))


def _first_true(*tests: Array) -> Array:
    """One more than the position of the first test that holds; past the last test if none does."""
    level = np.ones(len(tests[0]), np.int8)
    undecided = np.ones(len(level), bool)
    for test in tests:
        undecided &= ~test
        level += undecided
    return level


@dataclass(frozen=True)
class _Spelling:
    """Each value as a string, its first byte, and its adjacent pairs of bytes hashed into 128 bits."""

    strings: Array
    initial: Array
    low: Array
    high: Array
    n_bits: Array
    is_ascii: Array

    @classmethod
    def of(cls, values: pa.Array) -> "_Spelling":
        values = pc.utf8_slice_codeunits(values, 0, _LONGEST)
        padded = pc.binary_join_element_wise(" ", values.cast(pa.string()), " ", "")
        starts = np.frombuffer(padded.buffers()[1], np.int32, len(padded) + 1)
        text = np.frombuffer(padded.buffers()[2], np.uint8, starts[-1]).astype(np.uint32)
        bit = ((text[:-1] << 8 | text[1:]) * np.uint32(0x9E3779B1)) >> 25
        mask = np.uint64(1) << (bit & 63)
        mask[starts[1:-1] - 1] = 0
        low, high = (np.bitwise_or.reduceat(mask * half, starts[:-1]) for half in (bit < 64, bit >= 64))
        initial = text[starts[:-1] + 1].astype(np.uint8)
        strings = values.to_numpy(zero_copy_only=False)
        is_ascii = pc.string_is_ascii(values).to_numpy(zero_copy_only=False)
        return cls(strings, initial, low, high, np.bitwise_count(low) + np.bitwise_count(high), is_ascii)

    def likeness(self, x: Array, y: Array) -> Array:
        """The share of their pairs of letters that two values have in common."""
        shared = np.bitwise_count(self.low[x] & self.low[y]) + np.bitwise_count(self.high[x] & self.high[y])
        return shared / (self.n_bits[x] + self.n_bits[y].astype(np.float32)) * 2

    def edits(self, x: Array, y: Array, likeness: Array, most: int) -> Array:
        """The edit distance where it could be `most` or less, and a larger number elsewhere."""
        bits_x, bits_y = self.n_bits[x], self.n_bits[y]
        # An edit spoils at most three pairs of ASCII letters, so the rest need not be measured.
        lost = np.maximum(bits_x, bits_y) - likeness * (bits_x / 2 + bits_y / 2)
        near = np.flatnonzero((lost < 3 * most + 0.5) | ~(self.is_ascii[x] & self.is_ascii[y]))
        edits = np.full(len(x), most + 1)
        edits[near] = self.score(OSA.distance, x[near], y[near])
        return edits

    def score(self, scorer: Callable[..., float], x: Array, y: Array) -> Array:
        return cpdist(self.strings[x], self.strings[y], scorer=scorer)


@dataclass(frozen=True, eq=False)
class Words(Categories):
    """Names and other text."""

    levels: ClassVar[tuple[str, ...]] = ("equal", "one typo", "very similar", "similar", "same initial", "different")
    n_slips = 3
    has_ends = True
    _least_likeness: ClassVar[float] = 0.3

    @cached_property
    def _spelling(self) -> _Spelling:
        return _Spelling.of(self.values)

    def _grade(self, x: Array, y: Array) -> Array:
        spelling = self._spelling
        level = np.int8(len(self.levels) - 1) - (spelling.initial[x] == spelling.initial[y])
        # Most pairs have almost nothing in common, and are spared the slower string distances.
        likeness = spelling.likeness(x, y)
        alike = np.flatnonzero(likeness >= self._least_likeness)
        close = self._grade_alike(x[alike], y[alike], likeness[alike])
        level[alike] = np.where(close <= self.n_slips, close, level[alike])
        return level

    def _grade_alike(self, x: Array, y: Array, likeness: Array) -> Array:
        edits, jaro = self._spelling.edits(x, y, likeness, 1), np.ones(len(x))
        unsure = np.flatnonzero(edits > 1)
        jaro[unsure] = self._spelling.score(JaroWinkler.similarity, x[unsure], y[unsure])
        return _first_true(edits <= 1, (jaro > 0.88) | (likeness > 0.8), (jaro > 0.78) | (likeness > 0.55))


@dataclass(frozen=True, eq=False)
class Codes(Words):
    """Postcodes, phone numbers and the like, in which every character counts."""

    levels = ("equal", "one typo", "two typos", "same first character", "different")
    n_slips = 2
    _least_likeness = 0.35

    def _grade_alike(self, x: Array, y: Array, likeness: Array) -> Array:
        edits = self._spelling.edits(x, y, likeness, 2)
        return _first_true(edits <= 1, edits <= 2)


def _digits(numbers: Array) -> Array:
    """Up to eight decimal digits of each whole number, packed one to a byte."""
    places = np.arange(8)
    return (numbers[:, None] // 10**places % 10).astype(np.uint8).view(np.uint64).ravel()


def _digits_off(x: Array, y: Array) -> Array:
    """In how many places two `_digits` differ."""
    differing: Array = x ^ y
    differing |= differing >> 2
    return np.bitwise_count((differing | differing >> 1) & np.uint64(0x0101010101010101))


@dataclass(frozen=True, eq=False)
class Quantities(Categories):
    """Ages, years and measurements."""

    numbers: Array
    levels = ("equal", "off by one", "one digit off", "close", "different")
    n_slips = 1

    @cached_property
    def _packed(self) -> Array:
        return _digits(np.rint(np.abs(np.nan_to_num(self.numbers)) % 1e8).astype(np.int64))

    @cached_property
    def _rank(self) -> Array:
        return np.argsort(np.argsort(self.numbers, kind="stable"))

    def _grade(self, x: Array, y: Array) -> Array:
        gap = np.abs(self.numbers[x] - self.numbers[y])
        # Closeness in rank needs no unit of measurement.
        close = np.abs(self._rank[x] - self._rank[y]) <= max(2, len(self.values) // 30)
        slip = _digits_off(self._packed[x], self._packed[y]) == 1
        return _first_true(gap <= 1, slip & ~close, close)


@dataclass(frozen=True, eq=False)
class Dates(Categories):
    """Dates as numbers of the form yyyymmdd. A part that is unknown is zero."""

    numbers: Array
    levels = (
        "equal",
        "day and month swapped",
        "one digit off",
        "off by one",
        "year only",
        "two parts agree",
        "every part close",
        "within a year",
        "within ten years",
        "different",
    )
    n_slips = 3
    has_ends = True
    _end_length = 4

    @cached_property
    def _parts(self) -> list[Array]:
        parts = self.numbers // 10_000, self.numbers // 100 % 100, self.numbers % 100
        return [*(part.astype(np.int16) for part in parts), _digits(self.numbers)]

    def _grade(self, x: Array, y: Array) -> Array:
        (year_x, month_x, day_x, digits_x), (year_y, month_y, day_y, digits_y) = (
            [part[codes] for part in self._parts] for codes in (x, y)
        )
        years, months, days = np.abs(year_x - year_y), np.abs(month_x - month_y), np.abs(day_x - day_y)
        same_year = years == 0
        # The first of January is how an unknown day and month are usually filled in.
        vague = ((month_x <= 1) & (day_x <= 1)) | ((month_y <= 1) & (day_y <= 1))
        return _first_true(
            same_year & (month_x == day_y) & (day_x == month_y),
            _digits_off(digits_x, digits_y) == 1,
            years + months + days == 1,
            same_year & vague,
            (same_year & ((months == 0) | (days == 0))) | ((months + days == 0) & ~vague),
            ((years <= 1) | (years == 10)) & (months <= 1) & (days <= 3),
            years <= 1,
            years <= 10,
        )
