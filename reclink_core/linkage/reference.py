"""People who are known to be different from each other: those of the larger file."""

from dataclasses import dataclass

import numpy as np

from reclink_core.hints import Array
from reclink_core.linkage.comparison import Comparison
from reclink_core.linkage.levels import EQUAL
from reclink_core.linkage.records import EncodedField

_SAMPLE = 60_000
_KEYS, _RARELY = 4, 0.05
_MOST_SEARCHES, _FEW = 8, 0.005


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


def likeness(fields: list[EncodedField], columns: list[Array], first: Array, second: Array) -> Array:
    """For pairs of one file's records: how many identifying fields agree, and personal ones differ."""
    counts = np.zeros((2, len(first)), int)
    names = [k for k, field in enumerate(fields) if field.other_b is not None]
    other_name = dict(zip(names, names[::-1], strict=True))
    for k, field in enumerate(fields):
        if field.is_personal:
            x = columns[k][first]
            level = field.comparison.compare(x, columns[k][second])
            if k in other_name:
                level[(x >= 0) & (x == columns[other_name[k]][second])] = EQUAL
            differs = level > field.comparison.n_slips
            counts += (level >= EQUAL) & ~differs & field.is_identifying, differs
    return counts


def _near_duplicates(columns: list[Array], n_people: int, step: int) -> Array:
    """Pairs of records that agree by more than chance. Each `step` looks along other pairs of fields."""
    varied = sorted(range(len(columns)), key=lambda k: -np.count_nonzero(np.bincount(columns[k] + 1)))
    keys = varied[: _KEYS + step - 1]
    turns = zip(keys, np.roll(keys, -step), strict=True)
    pairs = np.hstack([neighbours(columns[j], columns[k]) for j, k in turns])
    expected = np.full(pairs.shape[1], float(n_people))
    for codes in columns:
        x, y = codes[pairs]
        expected *= np.where((x == y) & (x >= 0), np.bincount(codes + 1)[x + 1] / len(codes), 1)
    return pairs[:, expected < _RARELY]


def _without_repeats(fields: list[EncodedField], columns: list[Array], n_people: int) -> Array:
    """The positions of the records that are not an earlier one again, with a slip or a gap.

    Relatives also agree by more than chance, but clearly differ in something personal, as twins do in
    their first names. A repeat does so only now and then. So records with such a difference are taken
    for repeats only in a file where they are outnumbered by those without.
    """
    kept = np.arange(len(columns[0]))
    if not any(field.is_identifying for field in fields):
        return kept
    for step in range(1, _MOST_SEARCHES + 1):
        pairs = kept[_near_duplicates([codes[kept] for codes in columns], n_people, step)]
        agree, differ = likeness(fields, columns, *pairs)
        plain, likely = (agree > 0) & (differ == 0), agree > differ
        if step == 1:
            has_repeats = plain.sum() > likely.sum() / 2
        repeats = np.unique(pairs.max(axis=0)[likely if has_repeats else plain])
        kept = np.setdiff1d(kept, repeats, assume_unique=True)
        if len(repeats) <= _FEW * len(kept):
            break
    return kept


def draw_reference(comparison: Comparison) -> Reference:
    """Sample the larger file without its near-duplicates, which make every field seem to predict all."""
    in_b = comparison.people_b.n_people >= comparison.people_a.n_people
    everyone = (comparison.people_b if in_b else comparison.people_a).one_row_each()
    records = np.random.default_rng(0).choice(everyone, min(len(everyone), _SAMPLE), replace=False)
    columns = [(field.b if in_b else field.a)[records] for field in comparison.fields]
    kept = _without_repeats(comparison.fields, columns, len(everyone))
    share = len(records) / len(everyone)
    repeated = min((1 - len(kept) / len(records)) / share, 1)
    return Reference(in_b, records[kept], [codes[kept] for codes in columns], share, repeated)
