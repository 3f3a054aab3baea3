"""Link probabilities under the rule that a person has at most one partner, by belief propagation."""

from dataclasses import dataclass

import numpy as np

from reclink_core.hints import Array


@dataclass(frozen=True)
class Side:
    """One file's end of each candidate pair.

    Attributes
    ----------
    person
        The pair's person in this file. One number stands for all people with identical records.
    copies
        How many people that is.
    """

    person: Array
    copies: Array

    def total(self, values: Array) -> Array:
        """For each pair, the sum of `values` over all its person's pairs."""
        return np.bincount(self.person, values).take(self.person)

    def rivals(self, odds: Array, partners: Array) -> Array:
        """For each pair, 1 plus the odds of its person's other pairs, each `partners` times over."""
        all_odds = odds * partners
        rest = self.total(all_odds) - odds
        # Subtracting overwhelming odds from a total leaves only rounding error, so sum without them.
        overwhelming = np.flatnonzero(odds > 1e6 * (1 + rest))
        if len(overwhelming):
            all_odds[overwhelming] = 0
            rest[overwhelming] = np.bincount(self.person, all_odds)[self.person[overwhelming]]
        return 1 + rest


def propagate(odds: Array, a: Side, b: Side, free: Array, sweeps: int) -> tuple[Array, Array]:
    """Share out the records of file B among those of file A.

    Parameters
    ----------
    odds
        Each pair's odds of being a match, against both its records having none.
    free
        For each pair, the chance that no other record of A takes its record of B.
    sweeps
        How often to update `free`. With none, and `free` at 1, records of A do not compete.

    Returns
    -------
    The probability of each pair, and the updated `free`.
    """
    for _ in range(sweeps):
        free = 1 / b.rivals(odds / a.rivals(odds * free, b.copies), a.copies)
    available = odds * free
    return available / (1 + a.total(available * b.copies)), free
