"""u, the chance that two different people agree. It is measured on the files, never fitted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reclink_core.hints import Array
from reclink_core.linkage.comparison import Comparison
from reclink_core.linkage.frequencies import find_contexts, value_counts, value_frequencies
from reclink_core.linkage.levels import EQUAL
from reclink_core.linkage.records import SWAPPED, EncodedField
from reclink_core.linkage.reference import Reference
from reclink_core.linkage.threads import dot, in_parallel

_SAMPLED_VALUES = 300
_LEADING_GAIN, _RARE_SLIP = 0.2, 1e-3


@dataclass(frozen=True, eq=False)
class Chance:
    """How one field agrees by chance.

    Attributes
    ----------
    in_a, in_b
        How many people hold each value.
    u
        The share of random pairs at each level.
    scale
        At levels where the value matters, u for a pair is its value's frequency times this.
    """

    field: EncodedField
    in_a: Array
    in_b: Array
    frequency: Array
    either_name: Array
    u: Array
    scale: Array

    def rarity(self, level: Array, x: Array, y: Array) -> Array:
        """For pairs of values, the log of how much rarer their agreement is than is usual at its level.

        One of two values that differ by a slip is probably the true one, so the commoner counts.
        """
        commoner = self._log_frequency.take(x)
        if n_slips := self.field.comparison.n_slips:
            commoner = np.maximum(commoner, self._log_frequency.take(y))
        usual = np.log(self.u / self.scale, dtype=np.float32).take(level)
        rarity = (usual - commoner) * ((level >= EQUAL) & (level <= n_slips))
        if SWAPPED in self.field.levels:
            swapped = self.field.levels.index(SWAPPED)
            pairs = np.flatnonzero(level == swapped)
            rarity[pairs] = np.log(self.u[swapped] / self.either_name[x[pairs]])
        return rarity

    @cached_property
    def _log_frequency(self) -> Array:
        return np.log(self.frequency, dtype=np.float32)


def _sample(counts: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Values and weights that stand for a file: all its values if they are few."""
    values = np.flatnonzero(counts)
    if len(values) <= _SAMPLED_VALUES:
        return values, counts[values] / counts.sum()
    draws = np.searchsorted(np.cumsum(counts), rng.random(_SAMPLED_VALUES) * counts.sum(), "right")
    values, times = np.unique(draws, return_counts=True)
    return values, times / _SAMPLED_VALUES


def _measure(field: EncodedField, copies_a: Array, copies_b: Array) -> Chance:
    in_a, in_b = (value_counts(field.a, copies_a, field.n_values), value_counts(field.b, copies_b, field.n_values))
    frequency = either_name = value_frequencies(in_a, in_b)
    rng = np.random.default_rng(0)
    (x, weight_x), (y, weight_y) = _sample(in_a, rng), _sample(in_b, rng)
    level = field.comparison.compare(np.repeat(x, len(y)), np.tile(y, len(x)))
    weight = np.outer(weight_x, weight_y).ravel()
    n_levels, unseen = len(field.comparison.levels), 0.5 / _SAMPLED_VALUES**2

    u = np.bincount(level, weight, n_levels) + unseen
    u[EQUAL] = (dot(in_a, in_b) + 0.5) / (in_a.sum() * in_b.sum() + 1)
    commoner = np.maximum.outer(frequency[x], frequency[y]).ravel()
    scale = np.bincount(level, weight / commoner, n_levels) + unseen / np.median(frequency[x])
    scale[EQUAL] = 1
    if field.other_b is not None:
        in_other = value_counts(field.other_b, copies_b, field.n_values)
        either_name = np.maximum(frequency, in_other / in_other.sum())
        swapped = field.levels.index(SWAPPED)
        u = np.insert(u, swapped, dot(in_a, in_other) / (in_a.sum() * in_other.sum()) + unseen)
        scale = np.insert(scale, swapped, 1)
    return Chance(field, in_a, in_b, frequency, either_name, u / u.sum(), scale)


def measure_chances(comparison: Comparison) -> list[Chance]:
    """Each field's `Chance`."""
    copies = comparison.people_a.copies, comparison.people_b.copies
    return in_parallel(lambda field: _measure(field, *copies), comparison.fields, len(comparison.pairs.a))


@dataclass(frozen=True, eq=False)
class Lift:
    """The log of how much likelier each record's value is, given that record's values of other fields.

    Attributes
    ----------
    a, b
        A row for each of the field's contexts, after a row of zeros for no context.
    row
        For each agreement pattern, the best context on which it agrees.
    despite_slips
        For each pattern that a slip keeps from any such row, roughly how often two people who share
        the context would share the value; 0 for the other patterns.
    leader
        The field that best predicts this one, if it does so well.
    """

    a: Array
    b: Array
    row: Array
    despite_slips: Array
    leader: int | None


def measure_lifts(comparison: Comparison, chances: list[Chance], reference: Reference) -> list[Lift | None]:
    """Each field's `Lift`, or None if no other field predicts it."""
    fields, people_a, people_b = comparison.fields, comparison.people_a, comparison.people_b
    n_a = len(people_a.row)
    contexts = find_contexts(reference.columns, reference.repeated)
    singles = [[one for one in own if len(one.fields) == 1] for own in contexts]
    columns = [np.concatenate([field.a, field.b]) for field in fields]
    copies = np.concatenate([people_a.copies, people_b.copies]).astype(float)

    def despite_slips(k: int) -> Array:
        level, shared = comparison.levels[k], np.zeros(comparison.levels.shape[1], np.float32)
        alike = (level >= EQUAL) & (level <= fields[k].comparison.n_slips)
        if SWAPPED in fields[k].levels:
            alike |= level == fields[k].levels.index(SWAPPED)
        for context in singles[k]:
            j, strength = context.fields[0], context.strengths[0]
            given, u = comparison.levels[j], chances[j].u
            # Two addresses that differ by a slip may well be one address. Two short postcodes often do so.
            slipped = (given == 1) & (fields[j].comparison.n_slips > 0) & (u[1] < _RARE_SLIP)
            applies = alike & (slipped | ((given == EQUAL) & (level > EQUAL)))
            shared[applies] = np.maximum(shared[applies], 1 / (1 + strength))
        return shared

    def measure(k: int) -> Lift | None:
        if not contexts[k]:
            return None
        overall = chances[k].frequency.astype(np.float32)[columns[k]]
        lifts = np.zeros((len(contexts[k]) + 1, len(copies)), np.float32)
        row = np.zeros(comparison.levels.shape[1], np.intp)
        for number, context in enumerate(contexts[k], start=1):
            lifts[number] = np.log(context.frequency(columns, columns[k], copies, overall) / overall)
            row[(row == 0) & comparison.alike[list(context.fields)].all(axis=0)] = number
        leader = next((one.fields[0] for one in singles[k] if one.gain > _LEADING_GAIN), None)
        return Lift(lifts[:, :n_a].copy(), lifts[:, n_a:], row, despite_slips(k), leader)

    return in_parallel(measure, range(len(fields)), len(copies))
