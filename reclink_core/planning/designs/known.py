"""A sample size that the user has already calculated without linkage error."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from reclink_core.hints import Numbers
from reclink_core.planning.designs.base import Design, Effect, Statistic, Test


@dataclass(frozen=True)
class KnownSize(Design):
    """A z test for which `n` people give `planned_power`, so that linkage error needs `n / efficiency`."""

    n: Numbers
    planned_power: Numbers
    test: Test
    efficiency: Numbers
    attenuation: Numbers
    multiple: Numbers = 1.0

    @property
    def weights(self) -> Sequence[Numbers]:
        return [1.0]

    @property
    def effects(self) -> Sequence[Effect]:
        return [Effect("multiple of the planned effect", self.multiple, self.multiple * self.attenuation)]

    @cached_property
    def statistic(self) -> Statistic:
        z = self.test.critical
        shift = z + ndtri(self.planned_power)
        for _ in range(60 if self.test.sides == 2 else 0):  # Take off what the far tail contributes.
            shift = z + ndtri(self.planned_power - ndtr(-shift - z))
        return Statistic(self.multiple * shift * np.sqrt(self.efficiency / self.n), 1.0, 1.0)

    @property
    def fewest_per_person(self) -> float:
        """Unbounded: no counts are known, so the normal method is always used."""
        return np.inf

    def exact_power(self, sizes: Sequence[int], test: Test, direction: float) -> float:
        return float(self.normal_power(sizes[0], test, direction))

    def without_effect(self) -> Design:
        return replace(self, multiple=0.0)
