"""One identifier: how common its values are, and how well it is recorded."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from reclink_core.errors import InputError, require
from reclink_core.hints import Array
from reclink_core.planning.efficiency import proportion


@dataclass(frozen=True)
class Spread:
    """Groups of people, commonest value first: a share of them each, and the frequency of their values."""

    share: Array
    frequency: Array


@dataclass(frozen=True, eq=False)
class Identifier:
    """A field that both files hold.

    Parameters
    ----------
    name
        What it is called.
    frequencies
        How common each value is, as counts or as proportions.
    accuracy
        a, the chance that one file records it correctly. A wrong value is somebody else's, at random.
    missing
        The share of record pairs in which it cannot be compared.
    shares
        Describes the values in groups instead of one by one: `shares[i]` of the people hold values
        that each have the proportion `frequencies[i]`.

    Examples
    --------
    >>> round(Identifier("blood group", [45, 40, 11, 4], accuracy=0.98).chance_agreement, 3)
    0.376
    """

    name: str
    frequencies: ArrayLike
    accuracy: float = 1.0
    missing: float = 0.0
    shares: ArrayLike | None = None

    def __post_init__(self) -> None:
        for label, rate in (("accuracy", self.accuracy), ("missing rate", self.missing)):
            require(np.ndim(proportion(label, rate)) == 0, f"Give one {label} for each identifier.")
        _ = self.spread

    @cached_property
    def spread(self) -> Spread:
        """The frequencies as groups of people."""
        frequency = _amounts("frequencies", self.frequencies)
        if self.shares is None:
            share = frequency = frequency / frequency.sum()
        else:
            share = _amounts("shares", self.shares)
            require(
                share.shape == frequency.shape and np.all((frequency > 0) & (frequency <= 1)),
                "With shares, give one frequency for each share, above 0 and at most 1.",
            )
        falling, group = np.unique(-frequency[share > 0], return_inverse=True)
        return Spread(np.bincount(group, share[share > 0]) / share.sum(), -falling)

    @property
    def chance_agreement(self) -> float:
        """The chance that two different people have the same value."""
        return float(self.spread.share @ self.spread.frequency)

    @property
    def bits(self) -> float:
        """How much a value reveals about who someone is: its entropy."""
        return float(self.spread.share @ -np.log2(self.spread.frequency))

    def frequency_at(self, quantile: Array) -> Array:
        """The frequency of the value held by the person at each quantile, commonest first."""
        return self.spread.frequency[np.searchsorted(np.cumsum(self.spread.share)[:-1], quantile)]


def _amounts(label: str, values: ArrayLike) -> Array:
    message = f"An identifier's {label} must be a list of numbers, none negative and at least one above 0."
    try:
        amounts = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise InputError(message) from None
    require(amounts.ndim == 1 and np.all(amounts >= 0) and 0 < amounts.sum() < np.inf, message)
    return amounts
