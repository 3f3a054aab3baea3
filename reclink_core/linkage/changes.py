"""Fields that predict each other also change together: somebody who moves has a new street and a new town.

Counted apart, one move would be several pieces of evidence against a match. So such a field is split in
two, each part with its own m: one for pairs that clearly differ on the field it follows, one for the rest.
"""

from dataclasses import dataclass

import numpy as np

from reclink_core.hints import Array
from reclink_core.linkage.comparison import Comparison
from reclink_core.linkage.levels import MISSING


@dataclass(frozen=True, eq=False)
class Parts:
    """The fields, followed by the part of each split field that applies after a change.

    Attributes
    ----------
    field
        The field that each part is of.
    levels
        As in `Comparison`, with a row for each part. A part is missing where it does not apply.
    """

    field: list[int]
    levels: Array
    u: list[Array]


def split_fields(comparison: Comparison, u: list[Array], leaders: dict[int, int]) -> Parts:
    """Split each field that is a key of `leaders`, by whether its leader clearly differs."""
    levels, field = list(comparison.levels), [*range(len(u)), *leaders]
    for k, j in leaders.items():
        changed = comparison.levels[j] > comparison.fields[j].comparison.n_slips
        levels.append(np.where(changed, levels[k], MISSING))
        levels[k] = np.where(changed, MISSING, levels[k])
    return Parts(field, np.array(levels), [u[k] for k in field])
