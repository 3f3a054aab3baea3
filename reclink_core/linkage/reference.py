"""People who are known to be different from each other: those of the larger file."""

from dataclasses import dataclass

import numpy as np

from reclink_core.hints import Array
from reclink_core.linkage.comparison import Comparison
from reclink_core.linkage.levels import EQUAL
from reclink_core.linkage.records import EncodedField

_SAMPLE = 60_000
_KEYS, _RARELY = 4, 0.05


@dataclass(frozen=True, eq=False)
class Reference:
    """Records of the larger file in random order, and each field's codes for them.

    `share` is the part of that file that was sampled, and `repeated` roughly the part of it that nearly
    duplicates other records.
    """

    in_b: bool
    records: Array
    columns: list[Array]
    share: float
    repeated: float


def neighbours(first: Array, second: Array | None = None) -> Array:
    """Two rows of positions: records that share a value of `first`, adjacent when sorted by `second`."""
    within = 0 if second is None else second.astype(np.int64) + 1
    order = np.sort(first.astype(np.int64) << 40 | within << 16 | np.arange(len(first)))
    same = np.flatnonzero((np.diff(order >> 40) == 0) & (order[1:] >= 0))
    return np.array([order[same], order[same + 1]]) & 0xFFFF


def _repeats(fields: list[EncodedField], columns: list[Array], n_people: int) -> Array:
    """Records that are probably an earlier one again, with a slip or a gap.

    They agree by more than chance, and on more names and dates than they have personal differences,
    which relatives do not.
    """
    if not any(field.field.kind in ("name", "date") for field in fields):
        return np.empty(0, int)
    keys = sorted(range(len(fields)), key=lambda k: -np.count_nonzero(np.bincount(columns[k] + 1)))[:_KEYS]
    turns = zip(keys, keys[1:] + keys[:1], strict=True)
    first, second = np.hstack([neighbours(columns[j], columns[k]) for j, k in turns])
    expected = np.full(len(first), float(n_people))
    for codes in columns:
        x = codes[first]
        expected *= np.where((x == codes[second]) & (x >= 0), np.bincount(codes + 1)[x + 1] / len(codes), 1)
    first, second = first[expected < _RARELY], second[expected < _RARELY]
    balance = np.zeros(len(first), int)
    for field, codes in zip(fields, columns, strict=True):
        if field.is_personal:
            level = field.comparison.compare(codes[first], codes[second])
            balance += (
                (level >= EQUAL)
                & (level <= field.comparison.n_slips)
                & (field.field.kind in ("name", "date"))
            )
            balance -= level > field.comparison.n_slips
    return np.maximum(first, second)[balance > 0]


def draw_reference(comparison: Comparison) -> Reference:
    """Sample the larger file without its near-duplicates, which make every field seem to predict all."""
    in_b = comparison.people_b.n_people >= comparison.people_a.n_people
    everyone = (comparison.people_b if in_b else comparison.people_a).one_row_each()
    records = np.random.default_rng(0).choice(everyone, min(len(everyone), _SAMPLE), replace=False)
    columns = [(field.b if in_b else field.a)[records] for field in comparison.fields]
    repeats = _repeats(comparison.fields, columns, len(everyone))
    columns = [np.delete(codes, repeats) for codes in columns]
    share, kept = len(records) / len(everyone), np.delete(records, repeats)
    return Reference(in_b, kept, columns, share, min((1 - len(kept) / len(records)) / share, 1))
