"""What every design provides, and how that becomes a power."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy.special import ndtr, ndtri

from reclink_core.hints import Array, Numbers

DRAWS = 20_000
"""Draws of a statistic whose distribution cannot be enumerated. The standard error is at most 0.0036."""

# The normal approximation is never trusted below this count, nor when it is this far from the exact power.
_TOO_FEW, _LARGEST_GAP = 10, 0.015


@dataclass(frozen=True)
class Test:
    """A significance level, and whether one or both directions count."""

    alpha: Numbers = 0.05
    sides: int = 2

    @cached_property
    def critical(self) -> Numbers:
        """The standard normal value beyond which the test rejects."""
        return -ndtri(self.alpha / self.sides)

    def rejects(self, z: Array, critical: Numbers = None) -> Array:
        """Whether each statistic, signed so that the planned effect is positive, is significant."""
        return (np.abs(z) if self.sides == 2 else z) > (self.critical if critical is None else critical)


@dataclass(frozen=True)
class Statistic:
    """An estimate's mean, and its standard deviation with one person in group 1.

    `null_sd` is the value that the test divides by, and `sd` the true one.
    """

    mean: Numbers
    null_sd: Numbers
    sd: Numbers


@dataclass(frozen=True)
class Effect:
    """An effect on one scale, as it is and as linkage error will show it."""

    name: str
    true: Numbers
    observed: Numbers


@dataclass(frozen=True)
class Power:
    """A chance of rejecting, and whether it came from the exact distribution."""

    value: float
    exact: bool


class Design(ABC):
    """A study with its linkage errors. Inputs may be arrays wherever the normal method is used."""

    enumerated: ClassVar[bool] = False
    """Whether `exact_power` sums over every outcome, rather than over `DRAWS` draws."""

    enough: ClassVar[float] = 200
    """The smallest expected count from which the approximation is trusted without being checked."""

    @property
    @abstractmethod
    def weights(self) -> Sequence[Numbers]:
        """Each group's size relative to the first."""

    @property
    @abstractmethod
    def effects(self) -> Sequence[Effect]:
        """The effect on each scale of interest. The first is zero when there is no effect."""

    @property
    @abstractmethod
    def statistic(self) -> Statistic:
        """The large-sample distribution of the estimate."""

    @property
    @abstractmethod
    def fewest_per_person(self) -> float:
        """The smallest expected count that the approximation relies on, per person in group 1."""

    @abstractmethod
    def exact_power(self, sizes: Sequence[int], test: Test, direction: float) -> float:
        """The chance of rejecting, from the distribution of the test statistic itself."""

    @abstractmethod
    def without_effect(self) -> "Design":
        """The same study when the null hypothesis is true."""

    @cached_property
    def direction(self) -> Numbers:
        """The sign of the true effect, which is the direction of a one-sided test."""
        return np.where(self.effects[0].true < 0, -1.0, 1.0)[()]

    def sizes(self, n1: Numbers) -> list[Numbers]:
        """Each group's size, rounded up."""
        return [round_up(weight * n1) for weight in self.weights]

    def lost_to_estimation(self, test: Test) -> Numbers:
        """How many of group 1's people a small-sample test in effect spends on estimating its variance."""
        return 0.0

    def normal_power(self, n1: Numbers, test: Test, direction: Numbers = None) -> Numbers:
        """The chance of rejecting by the normal approximation, counting both tails of a two-sided test."""
        statistic = self.statistic
        shift = (self.direction if direction is None else direction) * statistic.mean
        shift = shift * np.sqrt(np.maximum(n1 - self.lost_to_estimation(test), 0))
        bar = test.critical * statistic.null_sd
        power = ndtr((shift - bar) / statistic.sd)
        return power + ndtr((-shift - bar) / statistic.sd) if test.sides == 2 else power

    def power(self, n1: float, test: Test, method: str = "auto", direction: float | None = None) -> Power:
        """The chance of rejecting by `method`. "auto" is exact where the approximation would mislead."""
        direction = self.direction if direction is None else direction
        normal = Power(float(self.normal_power(n1, test, direction)), exact=False)
        fewest = self.fewest_per_person * n1
        if method == "normal" or fewest == np.inf or (method == "auto" and fewest >= self.enough):
            return normal
        sizes = [int(size) for size in self.sizes(max(np.floor(n1 + 1e-9), 1))]
        exact = Power(self.exact_power(sizes, test, direction), exact=True)
        trusted = method == "auto" and fewest >= _TOO_FEW and abs(exact.value - normal.value) <= _LARGEST_GAP
        return normal if trusted else exact


def round_up(people: Numbers) -> Numbers:
    """Round up to whole people, ignoring the last digits of floating-point error."""
    return np.ceil(people * (1 - 1e-12))


def generator() -> np.random.Generator:
    """The same stream every time, so that a plan always gives the same answer."""
    return np.random.default_rng(0)


def divide(top: Numbers, bottom: Numbers) -> Array:
    """`top / bottom`, and zero where there is nothing to divide by: such a sample never rejects."""
    return np.where(bottom > 0, top, 0) / np.where(bottom > 0, bottom, 1)
