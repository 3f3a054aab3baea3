"""How many people a set of identifiers singles out."""

from collections.abc import Iterable

import numpy as np

from reclink_core.hints import Array
from reclink_core.identifiers.identifier import Identifier

_STEP = 0.02  # of the natural logarithm of a frequency


def share_unique(identifiers: Iterable[Identifier], population: float) -> float:
    """The share of `population` people whose values nobody else shares, E[(1 − Πf)^(population − 1)].

    Examples
    --------
    >>> round(share_unique([Identifier("birthday", [1] * 365)], population=23), 2)
    0.94
    """
    rarity: Array = np.zeros(1, dtype=int)
    share: Array = np.ones(1)
    for identifier in identifiers:
        own = np.rint(-np.log(identifier.spread.frequency) / _STEP).astype(int)
        mass = np.bincount(np.add.outer(rarity, own).ravel(), np.outer(share, identifier.spread.share).ravel())
        rarity = np.flatnonzero(mass)
        share = mass[rarity]
    twin = np.minimum(np.exp(-_STEP * rarity), 1 - 1e-16)
    return min(float(share @ np.exp(max(population - 1, 0) * np.log1p(-twin))), 1.0)
