"""Whether more sensitivity is worth more false links."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reclink_core.errors import require
from reclink_core.hints import Array, Numbers
from reclink_core.planning.efficiency import are, masked_are, proportion

_ROUNDING = 1e-12


def _gap_for(efficiency: Numbers, fpf: Numbers, event_rate: Numbers) -> Numbers:
    """The φ − ψ at which the ARE equals `efficiency`: the positive root of a quadratic."""
    square = event_rate * (1 - event_rate) + efficiency * event_rate**2
    linear = efficiency * event_rate * (1 - 2 * fpf)
    return (linear + np.sqrt(linear**2 + 4 * square * efficiency * fpf * (1 - fpf))) / (2 * square)


def required_sensitivity(sensitivity: Numbers, fpf: Numbers, new_fpf: Numbers, event_rate: Numbers) -> Numbers:
    """The sensitivity that keeps the ARE when the FPF becomes `new_fpf`; nan if even 1 does not.

    Examples
    --------
    >>> round(float(required_sensitivity(sensitivity=0.8, fpf=0.001, new_fpf=0.002, event_rate=0.01)), 3)
    0.874
    """
    efficiency, new_fpf = are(sensitivity, fpf, event_rate), proportion("new FPF", new_fpf)
    needed = new_fpf + _gap_for(efficiency, new_fpf, np.asarray(event_rate))
    return np.where((needed <= 1 + _ROUNDING) & (new_fpf < 1), np.minimum(needed, 1), np.nan)[()]


def break_even_fpf(sensitivity: Numbers, fpf: Numbers, new_sensitivity: Numbers, event_rate: Numbers) -> Numbers:
    """The FPF at which `new_sensitivity` has the same ARE; nan if even 0 does not.

    Examples
    --------
    >>> round(float(break_even_fpf(sensitivity=0.8, fpf=0.001, new_sensitivity=0.9, event_rate=0.01)), 4)
    0.0024
    """
    efficiency, new = are(sensitivity, fpf, event_rate), proportion("new sensitivity", new_sensitivity)
    # Swapping events with non-events swaps the two kinds of error and leaves the ARE as it is.
    allowed = new - _gap_for(efficiency, 1 - new, 1 - np.asarray(event_rate))
    return np.where((allowed >= -_ROUNDING) & (new > 0), np.maximum(allowed, 0), np.nan)[()]


def share_of_maximum(sensitivity: Numbers, fpf: Numbers, event_rate: Numbers) -> Numbers:
    """The ARE as a share of what the same sensitivity gives without false links."""
    return are(sensitivity, fpf, event_rate) / are(sensitivity, 0.0, event_rate)


@dataclass(frozen=True)
class Frontier:
    """The pairs of sensitivity and FPF that one set of identifiers can achieve."""

    sensitivity: Array
    fpf: Array

    @classmethod
    def from_formula(cls, fpf_at_full: float, n_points: int = 1_001) -> "Frontier":
        """The curve ψ = c^(1/φ) for φ from 0.5 to 1, where c is `fpf_at_full`."""
        sensitivity = np.linspace(0.5, 1, n_points)
        return cls(sensitivity, fpf_at_full ** (1 / sensitivity))

    @classmethod
    def from_points(cls, points: Sequence[tuple[float, float]]) -> "Frontier":
        """The user's own pairs of sensitivity and FPF."""
        require(points, "The curve has no points: add at least one sensitivity and FPF.")
        sensitivity, fpf = np.array(sorted(points)).T
        require(np.all(sensitivity > fpf), "Each point's FPF must be below its sensitivity: correct that row.")
        return cls(sensitivity, fpf)

    def best(self, event_rate: Numbers) -> "BestPoint":
        """The point with the highest ARE at each event rate."""
        efficiency = masked_are(self.sensitivity, self.fpf, np.asarray(event_rate)[..., None])
        best = np.nanargmax(efficiency, axis=-1)
        return BestPoint(self.sensitivity[best], self.fpf[best], np.nanmax(efficiency, axis=-1))


@dataclass(frozen=True)
class BestPoint:
    """Where on a `Frontier` the ARE is highest."""

    sensitivity: Numbers
    fpf: Numbers
    efficiency: Numbers
