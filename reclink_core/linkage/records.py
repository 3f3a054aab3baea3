"""Both files as integer codes, ready for any of the models."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from reclink_core.files.columns import column_key
from reclink_core.hints import Array
from reclink_core.linkage.columns import Coded, as_numbers, meaning, sorted_codes
from reclink_core.linkage.fields import Field, SetAside, Suggestion
from reclink_core.linkage.levels import MISSING, Categories, Codes, Dates, Quantities, Words

SWAPPED = "in the other name's place"


@dataclass(frozen=True, eq=False)
class EncodedField:
    """One field of both files.

    Attributes
    ----------
    a, b
        Each row's value as a position in `comparison.values`; -1 if it is missing.
    comparison
        How two values are compared.
    other_b
        For a first name, file B's surnames in the same codes, and the other way round.
    """

    field: Field
    a: Array = dataclasses.field(repr=False)
    b: Array = dataclasses.field(repr=False)
    comparison: Categories = dataclasses.field(repr=False)
    other_b: Array | None = dataclasses.field(default=None, repr=False)

    @property
    def name(self) -> str:
        """The field's column in file A."""
        return self.field.name

    @property
    def is_personal(self) -> bool:
        """Whether it is of the person, like a name or sex, and so stays the same when they move."""
        return self.is_identifying or meaning(self.name) in ("sex", "birth year")

    @property
    def is_identifying(self) -> bool:
        """Whether it is a name, a date or a personal number."""
        return self.field.kind in ("name", "date") or meaning(self.name) == "ssn"

    @property
    def n_values(self) -> int:
        """How many codes there are."""
        return len(self.comparison.values)

    @property
    def levels(self) -> tuple[str, ...]:
        """The names of the levels that `compare` gives, from "equal" to "different"."""
        *closer, different = self.comparison.levels
        return (*closer, different) if self.other_b is None else (*closer, SWAPPED, different)

    def compare(self, rows_a: Array, rows_b: Array) -> Array:
        """The level of each pair of rows, as a position in `levels`; -1 if either value is missing."""
        x = self.a.take(rows_a)
        level = self.comparison.compare(x, self.b.take(rows_b))
        if self.other_b is not None:
            swapped = self.levels.index(SWAPPED)
            level += level == swapped
            level[(x == self.other_b[rows_b]) & (x >= 0) & ((level > 1) | (level == MISSING))] = swapped
        return level

    def take(self, rows_a: Array, rows_b: Array) -> EncodedField:
        """The field in a selection of each file's rows."""
        other_b = None if self.other_b is None else self.other_b[rows_b]
        return replace(self, a=self.a[rows_a], b=self.b[rows_b], other_b=other_b)


@dataclass(frozen=True, eq=False)
class Records:
    """The fields of both files. Rows are in the order of `File`, and fields in that of their names.

    `position_a` and `position_b` give each row's position in its file as it was given.
    """

    fields: tuple[EncodedField, ...]
    set_aside: tuple[SetAside, ...]
    position_a: Array = dataclasses.field(repr=False)
    position_b: Array = dataclasses.field(repr=False)

    @property
    def n_a(self) -> int:
        """Rows in file A."""
        return len(self.position_a)

    @property
    def n_b(self) -> int:
        """Rows in file B."""
        return len(self.position_b)

    @property
    def row_at_a(self) -> Array:
        """The row here of each position in file A as it was given; -1 for a blank row."""
        return _inverse(self.position_a)

    @property
    def row_at_b(self) -> Array:
        """The same for file B."""
        return _inverse(self.position_b)


def _inverse(position: Array) -> Array:
    row = np.full(position.max() + 1, -1)
    row[position] = np.arange(len(position))
    return row


def _comparison(one: Field, values: pa.Array) -> Categories:
    if one.kind == "date":
        return Dates(values, values.cast(pa.int64()).to_numpy())
    if one.kind == "number":
        return Quantities(values, as_numbers(values))
    return {"name": Words, "text": Words, "code": Codes}.get(str(one.kind), Categories)(values)


def _swappable(names: list[Field], coded: dict[Field, Coded]) -> list[EncodedField]:
    """Two name fields in one set of codes, so that each can be found in the other's place."""
    first, second = (coded[one] for one in names)
    values, codes = sorted_codes(pa.concat_arrays([first.values, second.values]))
    to_first, to_second = (np.append(part, np.int32(MISSING)) for part in np.split(codes, [len(first.values)]))
    words, first_b, second_b = Words(values), to_first[first.b], to_second[second.b]
    return [
        EncodedField(names[0], to_first[first.a], first_b, words, second_b),
        EncodedField(names[1], to_second[second.a], second_b, words, first_b),
    ]


def encode_fields(suggestion: Suggestion) -> tuple[EncodedField, ...]:
    """Give each field its comparison."""
    coded = dict(zip(suggestion.fields, suggestion.coded, strict=True))
    fields = sorted(coded, key=lambda one: column_key(one.name))
    names = [one for one in fields if one.kind == "name"]
    names.sort(key=lambda one: meaning(one.name) not in ("first name", "surname"))
    swappable = {own.field: own for own in _swappable(names[:2], coded)} if len(names) > 1 else {}
    return tuple(
        swappable.get(one) or EncodedField(one, coded[one].a, coded[one].b, _comparison(one, coded[one].values))
        for one in fields
    )
