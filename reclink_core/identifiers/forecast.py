"""Forecast linkage accuracy from the identifiers alone, before any record is seen.

Each person is linked to the registry record of highest weight, the weights being log₂(m/u) with that
person's own value frequencies. The distribution of a pair's weight is built by convolving one
identifier at a time on a common grid, for each of a few hundred evenly spread people.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from reclink_core.errors import require
from reclink_core.hints import Array
from reclink_core.identifiers.identifier import Identifier
from reclink_core.planning.curve import ThresholdCurve
from reclink_core.planning.efficiency import observed_rate, proportion
from reclink_core.planning.identifier_inputs import LARGEST_REGISTRY

if TYPE_CHECKING:
    import pandas as pd

MOST_IDENTIFIERS = 30
POOR_RECORD_ERRORS = 10
"""How many times likelier each error is on a poor record."""

# A Korobov lattice: it spreads people over the frequencies as Sobol points do, and needs no scipy.stats.
_PEOPLE, _GENERATOR = 251, 37
_STEP = 0.25  # bits
_WEIGHT_LIMIT = 50  # bits for one identifier: a perfect one would disagree with infinite weight
_WINDOW = 20  # bits either side of log₂(registry size); beyond it a link is certain or worthless
_NEGLIGIBLE = 1e-9


@dataclass(frozen=True, eq=False)
class Forecast:
    """What linking at each threshold would give, from the strictest to the loosest.

    Attributes
    ----------
    threshold
        The weight, in bits, that a person's best candidate must reach.
    sensitivity, fpf
        The chance of being linked to anything, for people in the registry and for people who are not.
    right
        The chance that a person in the registry is linked to their own record.
    """

    threshold: Array
    sensitivity: Array
    fpf: Array
    right: Array
    overlap: float
    cohort_size: int

    @property
    def share(self) -> Array:
        """The share of the cohort that is linked."""
        return observed_rate(self.sensitivity, self.fpf, self.overlap)

    @property
    def table(self) -> pd.DataFrame:
        """One row per threshold: threshold, sensitivity, fpf, share and precision."""
        import pandas as pd

        columns = {name: getattr(self, name) for name in ("threshold", "sensitivity", "fpf", "share")}
        return pd.DataFrame({**columns, "precision": np.minimum(self.overlap * self.right / self.share, 1)})

    @cached_property
    def curve(self) -> ThresholdCurve:
        """The same forecast for a cohort of `cohort_size`, as every threshold rule takes it."""
        linked, matched, right = np.diff([self.share, self.sensitivity, self.right], prepend=0)
        any_match = np.clip(self.overlap * matched / linked, 0, 1)
        return ThresholdCurve.from_table(
            np.clip(self.overlap * right / linked, 0, any_match),
            linked * self.cohort_size,
            self.cohort_size,
            any_match,
            score=self.threshold,
            score_name="weight",
        )


@dataclass(frozen=True)
class _Weights:
    """`mass[kind, person, i]` is the chance that a pair has weight `(lowest + i) * _STEP`.

    The kinds of pair are: two different people, a true match, and (if any) a true match with poor records.
    """

    mass: Array
    lowest: int


def forecast(
    identifiers: Sequence[Identifier],
    registry_size: float,
    overlap: float = 0.5,
    *,
    poor_records: float = 0.0,
    cohort_size: int = 10_000,
) -> Forecast:
    """Forecast the threshold curve of linking a cohort to a registry on `identifiers`.

    Parameters
    ----------
    identifiers
        Taken to be independent: give a birth date or a birth year, never both.
    registry_size
        N, the records that each person is compared with.
    overlap
        The share of the cohort that is in the registry. The share linked and the precision depend on it;
        sensitivity and FPF do not.
    poor_records
        The share of people on whose records every error is `POOR_RECORD_ERRORS` times as likely.
    cohort_size
        Scales the counts of `Forecast.curve`, and nothing else.

    Examples
    --------
    >>> code = Identifier("code", [1] * 10_000, accuracy=0.9)
    >>> forecast([code], registry_size=1_000).table[["sensitivity", "fpf"]].round(3)
       sensitivity    fpf
    0        0.828  0.095
    1        1.000  1.000
    """
    identifiers = list(identifiers) if isinstance(identifiers, Iterable) else []
    require(
        identifiers and all(isinstance(identifier, Identifier) for identifier in identifiers),
        "A forecast needs a list of one or more Identifier objects.",
    )
    # The lattice's first axes are its best, and a fixed order makes the result independent of the given one.
    ordered = sorted(identifiers, key=lambda each: (-len(each.spread.share), each.bits, each.name))
    (result,) = forecast_sets([ordered], registry_size, overlap, poor_records=poor_records, cohort_size=cohort_size)
    return result


def forecast_sets(
    sets: Iterable[Sequence[Identifier | None]],
    registry_size: float,
    overlap: float,
    *,
    poor_records: float = 0.0,
    cohort_size: int = 10_000,
) -> Iterator[Forecast]:
    """`forecast` for sets that are to be compared.

    None keeps the place of a withheld identifier, so that every set is averaged over the same people.
    Work is shared between consecutive sets that begin with the same objects.
    """
    require(
        isinstance(registry_size, Real) and 1 <= float(registry_size) <= LARGEST_REGISTRY,
        f"The registry size must be a number of records from 1 to {LARGEST_REGISTRY:,}.",
    )
    overlap = float(proportion("share of the cohort in the registry", overlap))
    poor_records = float(proportion("share of poor records", poor_records))
    steps = [_Weights(np.ones((3 if poor_records else 2, _PEOPLE, 1)), 0)]
    previous: Sequence[Identifier | None] = ()
    for current in sets:
        require(
            len(current) <= MOST_IDENTIFIERS,
            f"A forecast takes at most {MOST_IDENTIFIERS} identifiers: leave out the weakest.",
        )
        same = [one is other for one, other in zip(previous, current, strict=False)]
        shared = [*same, False].index(False)
        del steps[shared + 1 :]
        for axis, identifier in list(enumerate(current))[shared:]:
            steps.append(_with_identifier(steps[-1], identifier, axis) if identifier else steps[-1])
        previous = current
        yield _best_candidates(steps[-1], registry_size, overlap, poor_records, cohort_size)


def _with_identifier(weights: _Weights, identifier: Identifier, axis: int) -> _Weights:
    """Add one identifier's weight, for agreeing, disagreeing or being missing, to every pair's."""
    kinds, _, width = weights.mass.shape
    people = np.arange(_PEOPLE)
    frequency = identifier.frequency_at((people * pow(_GENERATOR, axis, _PEOPLE) % _PEOPLE + 0.5) / _PEOPLE)
    poor_accuracy = max(0.0, 1 - POOR_RECORD_ERRORS * (1 - identifier.accuracy))
    both_right = np.array([0.0, identifier.accuracy, poor_accuracy])[:kinds, None] ** 2
    agree = both_right + (1 - both_right) * frequency

    gain = np.rint(np.minimum(np.log2(agree[1] / frequency), _WEIGHT_LIMIT) / _STEP).astype(int)
    loss = round(-np.log2(max(1 - identifier.accuracy**2, 2.0**-_WEIGHT_LIMIT)) / _STEP)
    present = 1 - identifier.missing
    mass = np.zeros((kinds, _PEOPLE, loss + width + gain.max()))
    # Each person's row moves by their own gain: one window onto the row for each possible move.
    moved = sliding_window_view(mass, width, axis=2, writeable=True)
    moved[:, people, loss + gain] = weights.mass * (present * agree)[..., None]
    mass[..., :width] += weights.mass * (present * (1 - agree))[..., None]
    if identifier.missing:
        mass[..., loss : loss + width] += weights.mass * identifier.missing
    return _Weights(mass, weights.lowest - loss)


def _best_candidates(
    weights: _Weights, registry_size: float, overlap: float, poor_records: float, cohort_size: int
) -> Forecast:
    """From one pair's weight to the best of `registry_size` candidates, averaged over people."""
    grid = (weights.lowest + np.arange(weights.mass.shape[2])) * _STEP
    starts = np.union1d(0, np.flatnonzero(np.abs(grid - np.log2(registry_size)) <= _WINDOW))
    mass = np.add.reduceat(weights.mass, starts, axis=2)[..., ::-1]
    stranger = np.maximum(mass[0], 1e-300)
    own = (1 - poor_records) * mass[1] + poor_records * mass[2] if poor_records else mass[1]

    # Logs, because differences of powers cancel when the identifiers are strong.
    below = np.maximum(1 - np.cumsum(own, axis=1), 0)
    log_clear = np.log1p(-np.minimum(np.cumsum(stranger, axis=1), 1 - 1e-16))
    all_clear = np.expm1(registry_size * log_clear)
    fpf = -all_clear.mean(axis=0)
    sensitivity = 1 - (below * np.exp((registry_size - 1) * log_clear)).mean(axis=0)
    best_here = -np.diff(all_clear, prepend=0, axis=1)
    wins = np.minimum(best_here / (registry_size * stranger), 1)
    right = np.minimum(np.cumsum((own * wins).mean(axis=0)), sensitivity)

    rows = np.flatnonzero(np.diff(observed_rate(sensitivity, fpf, overlap), prepend=0) > _NEGLIGIBLE)
    return Forecast(grid[starts][::-1][rows], sensitivity[rows], fpf[rows], right[rows], overlap, cohort_size)
