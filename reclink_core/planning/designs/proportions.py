"""A link is the outcome: two proportions, and a contrast over several."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import gammaln, xlog1py, xlogy

from reclink_core.hints import Array, Numbers
from reclink_core.planning.designs.base import DRAWS, Design, Effect, Statistic, Test, divide, generator
from reclink_core.planning.efficiency import observed_rate

_MOST_CELLS = 4_000_000


def risk_effects(true: Sequence[Numbers], observed: Sequence[Numbers]) -> list[Effect]:
    """The difference, ratio and odds ratio of two risks."""
    (p1, p2), (q1, q2) = true, observed
    with np.errstate(divide="ignore", invalid="ignore"):
        return [
            Effect("risk difference", p2 - p1, q2 - q1),
            Effect("risk ratio", np.divide(p2, p1), np.divide(q2, q1)),
            Effect("odds ratio", np.divide(p2 * (1 - p1), p1 * (1 - p2)), np.divide(q2 * (1 - q1), q1 * (1 - q2))),
        ]


def _likely_counts(n: int, p: float) -> Array:
    """The values of a binomial count that hold all but a billionth of its probability."""
    reach = 6.5 * np.sqrt(n * p * (1 - p)) + 10
    return np.arange(max(int(n * p - reach), 0), min(int(n * p + reach), n) + 1, dtype=float)


def _binomial_pmf(k: Array, n: int, p: float) -> Array:
    pmf = np.exp(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1) + xlogy(k, p) + xlog1py(n - k, -p))
    return pmf / pmf.sum()


@dataclass(frozen=True)
class LinkedEvents(Design):
    """Groups whose observed event is being linked. Each field has one entry per group."""

    risk: Sequence[Numbers]
    size: Sequence[Numbers]
    sensitivity: Sequence[Numbers]
    fpf: Sequence[Numbers]

    @property
    def weights(self) -> Sequence[Numbers]:
        return [size / self.size[0] for size in self.size]

    @cached_property
    def observed(self) -> Sequence[Numbers]:
        """The share of each group that is linked."""
        return list(map(observed_rate, self.sensitivity, self.fpf, self.risk))

    @property
    def fewest_per_person(self) -> float:
        return min(w * min(p, 1 - p) for w, p in zip(self.weights, self.observed, strict=True))


@dataclass(frozen=True)
class TwoProportions(LinkedEvents):
    """The z test of two proportions, with the variance pooled under the null."""

    enumerated = True

    @property
    def effects(self) -> Sequence[Effect]:
        return risk_effects(self.risk, self.observed)

    @cached_property
    def statistic(self) -> Statistic:
        (p1, p2), ratio = self.observed, self.weights[1]
        pooled = (p1 + ratio * p2) / (1 + ratio)
        null_variance = pooled * (1 - pooled) * (1 + 1 / ratio)
        return Statistic(p2 - p1, np.sqrt(null_variance), np.sqrt(p1 * (1 - p1) + p2 * (1 - p2) / ratio))

    def exact_power(self, sizes: Sequence[int], test: Test, direction: float) -> float:
        (n1, n2), (p1, p2) = sizes, self.observed
        k1, k2 = _likely_counts(n1, p1), _likely_counts(n2, p2)
        stride = int(np.sqrt(len(k1) * len(k2) / _MOST_CELLS)) + 1  # Above 1 only for counts in the millions.
        k1, k2 = (k[:: stride if len(k) > 2_000 else 1] for k in (k1, k2))
        pooled = (k1[:, None] + k2) / (n1 + n2)
        z = divide(k2 / n2 - k1[:, None] / n1, np.sqrt(pooled * (1 - pooled) * (1 / n1 + 1 / n2)))
        return float(_binomial_pmf(k1, n1, p1) @ test.rejects(direction * z) @ _binomial_pmf(k2, n2, p2))

    def without_effect(self) -> Design:
        return replace(self, risk=[self.risk[0]] * 2)


@dataclass(frozen=True)
class Contrast(LinkedEvents):
    """The Wald test of Σ cⱼμⱼ = 0, with each group's own variance."""

    contrast: Sequence[float]

    def _sum(self, values: Sequence[Numbers]) -> Numbers:
        return sum(c * value for c, value in zip(self.contrast, values, strict=True))

    def _sd(self, rates: Sequence[Numbers], sizes: Sequence[Numbers]) -> Numbers:
        return np.sqrt(sum(c**2 * p * (1 - p) / n for c, p, n in zip(self.contrast, rates, sizes, strict=True)))

    @property
    def effects(self) -> Sequence[Effect]:
        return [Effect("contrast", np.round(self._sum(self.risk), 14), self._sum(self.observed))]

    @cached_property
    def statistic(self) -> Statistic:
        sd = self._sd(self.observed, self.weights)
        return Statistic(self._sum(self.observed), sd, sd)

    def exact_power(self, sizes: Sequence[int], test: Test, direction: float) -> float:
        random = generator()
        rates = [random.binomial(n, p, DRAWS) / n for n, p in zip(sizes, self.observed, strict=True)]
        return float(test.rejects(direction * divide(self._sum(rates), self._sd(rates, sizes))).mean())

    def scaled(self, multiple: Numbers) -> "Contrast":
        """The same study with its risks moved along the contrast until the effect is `multiple` of its own."""
        step = (multiple - 1) * self._sum(self.risk) / self._sum(self.contrast)
        risks = [np.clip(p + step * c, 1e-9, 1 - 1e-9) for p, c in zip(self.risk, self.contrast, strict=True)]
        return replace(self, risk=risks)

    def without_effect(self) -> Design:
        return self.scaled(0)
