"""Link people one by one and count the mistakes: the yardstick for the identifier forecast.

Nothing here uses the forecast's formulas. The weights are the textbook ones, with the disagreement
rate counted among the true pairs, and every person is compared with every registry record.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reclink_core.hints import Array
from reclink_core.identifiers.identifier import Identifier


@dataclass(frozen=True)
class Column:
    """A field's codes in both files (-1 is missing), and the frequency of each of file A's values."""

    a: Array
    b: Array
    frequency: Array


@dataclass(frozen=True)
class Outcome:
    """For each person in file A: the best candidate's weight, and the truth."""

    weight: Array
    in_registry: Array
    right: Array

    def best_efficiency(self, event_rate: float | None) -> float:
        """The highest squared correlation of link with event or, without a rate, share × precision²."""
        order = np.argsort(-self.weight)
        ends = np.flatnonzero(np.diff(self.weight[order], append=-np.inf) < -1e-6)
        if event_rate is None:
            return float(np.max(np.cumsum(self.right[order])[ends] ** 2 / (ends + 1)) / len(order))
        event = self.in_registry[order]
        person = np.where(event, event_rate / event.sum(), (1 - event_rate) / (~event).sum())
        linked, both = np.cumsum(person)[ends[:-1]], np.cumsum(person * event)[ends[:-1]]
        variances = linked * (1 - linked) * event_rate * (1 - event_rate)
        return float(np.max((both - linked * event_rate) ** 2 / variances, initial=0))


def link_all(columns: Sequence[Column], partner: Array, rng: np.random.Generator) -> Outcome:
    """Find each person's best candidate; `partner` is their true row of file B, or -1."""
    matched = np.flatnonzero(partner >= 0)
    penalties, gains, rows_of = [], [], []
    for column in columns:
        mine, theirs = column.a[matched], column.b[partner[matched]]
        compared = (mine >= 0) & (theirs >= 0)
        slip = (np.sum(compared & (mine != theirs)) + 0.5) / (compared.sum() + 1)
        penalty = min(np.log2(slip / max(1 - column.frequency[column.a >= 0].mean(), 1e-9)), 0)
        penalties.append((penalty * (column.b >= 0)).astype(np.float32))
        gains.append(np.log2((1 - slip) / column.frequency) - penalty)
        order = np.argsort(column.b)
        spans = (np.searchsorted(column.b[order], column.a, side) for side in ("left", "right"))
        rows_of.append([order[start:end] for start, end in zip(*spans, strict=True)])

    all_disagree = np.sum(penalties, axis=0)
    weight, chosen = np.zeros(len(partner)), np.zeros(len(partner), dtype=int)
    for person in range(len(partner)):
        scores = all_disagree.copy()
        for column, by_row, gain, rows in zip(columns, penalties, gains, rows_of, strict=True):
            if column.a[person] < 0:
                scores -= by_row
            else:
                scores[rows[person]] += gain[person]
        weight[person] = scores.max()
        chosen[person] = rng.choice(np.flatnonzero(scores == weight[person]))
    return Outcome(weight.round(3), partner >= 0, chosen == partner)


def simulate(
    identifiers: Sequence[Identifier], registry_size: int, each: int, seed: int, poor_records: float = 0.0
) -> Outcome:
    """Invent a registry, and a cohort with `each` people in it and `each` outside it; then link them."""
    rng = np.random.default_rng(seed)
    everyone = registry_size + each
    cohort = np.concatenate([rng.choice(registry_size, each, replace=False), np.arange(registry_size, everyone)])
    error_factor = np.where(rng.random(everyone) < poor_records, 10, 1)
    columns = [_recorded(identifier, cohort, registry_size, error_factor, rng) for identifier in identifiers]
    return link_all(columns, np.where(cohort < registry_size, cohort, -1), rng)


def _recorded(
    identifier: Identifier, cohort: Array, registry_size: int, error_factor: Array, rng: np.random.Generator
) -> Column:
    share, everyone = identifier.spread.share, len(error_factor)
    values = np.maximum(np.rint(share / identifier.spread.frequency), 1).astype(np.int64)
    first = np.cumsum(values) - values

    def draw() -> Array:
        group = rng.choice(len(share), everyone, p=share)
        return first[group] + rng.integers(values[group])

    truth = draw()
    a, b = (np.where(rng.random(everyone) < (1 - identifier.accuracy) * error_factor, draw(), truth) for _ in "ab")
    b[rng.random(everyone) < identifier.missing] = -1
    return Column(a[cohort], b[:registry_size], (share / values)[np.searchsorted(first, a[cohort], "right") - 1])
