"""Speed up EM by squared extrapolation."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reclink_core.hints import Array

TOLERANCE, _MOST_CYCLES = 1e-4, 200


@dataclass(frozen=True, eq=False)
class Solution:
    """Where the steps settled, and the largest change in any parameter at each cycle."""

    point: Array
    history: Array

    @property
    def converged(self) -> bool:
        """Whether they settled before the limit on cycles."""
        return bool(self.history[-1] < TOLERANCE)


def fixed_point(step: Callable[[Array], Array], start: Array, tolerance: float = TOLERANCE) -> Solution:
    """Iterate `step`, leaping along each two steps' path. A leap that unsettles the steps is undone."""
    point, longest, history = start, 1.0, []
    once = step(point)
    for _ in range(_MOST_CYCLES):
        twice = step(once)
        change, bend = once - point, twice - 2 * once + point
        history.append(np.abs(twice - once).max())
        if history[-1] < tolerance:
            break
        length = np.clip(np.linalg.norm(change) / (np.linalg.norm(bend) + 1e-300), 1, longest)
        point = step(point + 2 * length * change + length**2 * bend)
        once = step(point)
        if np.linalg.norm(once - point) <= 2 * np.linalg.norm(change):
            longest *= 2 if length == longest else 1
        else:
            point, once, longest = twice, step(twice), max(1, longest / 4)
    return Solution(twice, np.array(history))
