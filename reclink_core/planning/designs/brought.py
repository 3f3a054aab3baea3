"""A link brings the outcome: a continuous, binary or count outcome in two groups.

Unlinked people are dropped, and a false link brings the outcome of a random person in file B. The
covariates act as one normal score, with variance 1 within a group.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import gammaln, stdtrit, xlogy

from reclink_core.hints import Array, Numbers
from reclink_core.planning.designs.base import DRAWS, Design, Effect, Statistic, Test, divide, generator
from reclink_core.planning.designs.proportions import risk_effects

_MOST_VALUES = 48


@dataclass(frozen=True)
class BroughtOutcome(Design):
    """`mean`, `share` and `precision` have one entry per group. `file_b_mean` None means the cohort's."""

    mean: Sequence[Numbers]
    ratio: Numbers
    share: Sequence[Numbers]
    precision: Sequence[Numbers]
    confounding: Numbers
    file_b_mean: Numbers

    @abstractmethod
    def variance(self, mean: Numbers) -> Numbers:
        """The outcome's variance among people with this mean."""

    @property
    def slope(self) -> Numbers:
        """The outcome's true coefficient on the covariate score."""
        return 0.0

    @property
    def weights(self) -> Sequence[Numbers]:
        return [1.0, self.ratio]

    @cached_property
    def gap(self) -> Numbers:
        """How much higher the covariate score is in group 2."""
        return self.confounding * (1 + self.ratio) / np.sqrt(self.ratio * (1 - self.confounding**2))

    @cached_property
    def true_means(self) -> Sequence[Numbers]:
        """Each group's mean outcome, with what the covariates add."""
        return [self.mean[0], self.mean[1] + self.slope * self.gap]

    @cached_property
    def false_link(self) -> tuple[Numbers, Numbers]:
        """The mean and variance of what a false link brings."""
        if self.file_b_mean is not None:
            return self.file_b_mean, self.variance(self.file_b_mean)
        return _mixture(1 / (1 + self.ratio), *[(mean, self.variance(mean)) for mean in self.true_means])

    @cached_property
    def observed(self) -> Sequence[tuple[Numbers, Numbers]]:
        """The mean and variance of each group's linked outcomes."""
        groups = zip(self.precision, self.true_means, strict=True)
        return [_mixture(precision, (mean, self.variance(mean)), self.false_link) for precision, mean in groups]

    @cached_property
    def linked(self) -> Sequence[Numbers]:
        """Links in each group, per person in group 1."""
        return [self.share[0], self.share[1] * self.ratio]

    @property
    def fewest_per_person(self) -> float:
        return min(self.linked)

    def _statistic(self, difference: Numbers, variances: Sequence[Numbers], assumed: Numbers) -> Statistic:
        """The adjusted difference, whose test takes everyone's variance to be `assumed`."""
        total = sum(self.linked)
        a1, a2 = (links / total for links in self.linked)
        free = 1 / (1 + self.gap**2 * a1 * a2)  # The share of the group indicator that covariates leave.
        common = a1 * a2 * free * (1 - free)
        spread = a1 * variances[0] * ((a2 * free) ** 2 + common) + a2 * variances[1] * ((a1 * free) ** 2 + common)
        information = a1 * a2 * free
        return Statistic(difference, np.sqrt(assumed / (information * total)), np.sqrt(spread / total) / information)

    def without_effect(self) -> Design:
        return replace(self, mean=[self.mean[0]] * 2)


def _mixture(
    share: Numbers, first: tuple[Numbers, Numbers], second: tuple[Numbers, Numbers]
) -> tuple[Numbers, Numbers]:
    """The mean and variance of a mixture of two distributions, each given by its own."""
    between = share * (1 - share) * (first[0] - second[0]) ** 2
    return share * first[0] + (1 - share) * second[0], share * first[1] + (1 - share) * second[1] + between


@dataclass(frozen=True)
class Continuous(BroughtOutcome):
    """The t test of the group's coefficient in a linear model."""

    sd: Numbers
    explained: Numbers

    def variance(self, mean: Numbers) -> Numbers:
        return self.sd**2

    @property
    def slope(self) -> Numbers:
        return self.sd * np.sqrt(self.explained)

    @property
    def effects(self) -> Sequence[Effect]:
        return [Effect("difference in means", self.mean[1] - self.mean[0], self.statistic.mean)]

    @cached_property
    def statistic(self) -> Statistic:
        first = self.linked[0] / sum(self.linked)
        fitted = self.slope * (first * self.precision[0] + (1 - first) * self.precision[1])
        residual = [
            variance - 2 * fitted * precision * self.slope + fitted**2
            for (_, variance), precision in zip(self.observed, self.precision, strict=True)
        ]
        difference = self.observed[1][0] - self.observed[0][0] - fitted * self.gap
        return self._statistic(difference, residual, first * residual[0] + (1 - first) * residual[1])

    def lost_to_estimation(self, test: Test) -> Numbers:
        """A t test needs z²/2 more observations than a z test, and one more for the covariate score."""
        return (test.critical**2 / 2 + ((self.explained > 0) | (self.confounding != 0))) / sum(self.linked)

    def _draw_group(self, group: int, size: int, random: np.random.Generator) -> Array:
        """Draw a group's links, means and centred sums of squares: n, x̄, ȳ, Sxx, Sxy, Syy.

        True and false links are each bivariate normal, so their sums follow Bartlett's decomposition.
        """
        links = random.binomial(size, self.share[group], DRAWS)
        right = random.binomial(links, self.precision[group])
        parts = []
        for n, slope, (mean, variance) in (
            (right, self.slope, (self.true_means[group], self.sd**2 - self.slope**2)),
            (links - right, 0.0, self.false_link),
        ):
            x, y, across = random.standard_normal((3, DRAWS))
            x, y = divide(x, np.sqrt(n)), divide(y * np.sqrt(variance), np.sqrt(n))
            xx, rest = (2 * random.standard_gamma(np.maximum(n - used, 0) / 2) for used in (1, 2))
            along = slope * np.sqrt(xx) + np.sqrt(variance) * across * (n > 1)
            centre = mean - self.mean[0] + slope * x + y
            parts.append((n, x, centre, xx, along * np.sqrt(xx), along**2 + variance * rest))
        (n1, x1, y1, *first), (n2, x2, y2, *second) = parts
        between = divide(n1 * n2, links) * np.array([(x1 - x2) ** 2, (x1 - x2) * (y1 - y2), (y1 - y2) ** 2])
        means = divide(n1 * x1 + n2 * x2, links) + group * self.gap, divide(n1 * y1 + n2 * y2, links)
        return np.array([links, *means, *(np.add(first, second) + between)])

    def exact_power(self, sizes: Sequence[int], test: Test, direction: float) -> float:
        random = generator()
        first, second = (self._draw_group(group, size, random) for group, size in enumerate(sizes))
        (_, dx, dy), (n, _, _, xx, xy, yy) = (second - first)[:3], first + second
        adjusted = bool(self.explained or self.confounding)
        slope = divide(xy, xx) * adjusted
        df = np.maximum(n - 2 - adjusted, 0).astype(int)
        scale = divide(n, first[0] * second[0]) + divide(dx**2, xx) * adjusted
        variance = divide(np.maximum(yy - slope * xy, 0), df) * scale * (first[0] * second[0] > 0)
        levels, level = np.unique(np.maximum(df, 1), return_inverse=True)
        critical = -stdtrit(levels, test.alpha / test.sides)[level]
        return float(test.rejects(direction * divide(dy - slope * dx, np.sqrt(variance)), critical).mean())


@dataclass(frozen=True)
class Discrete(BroughtOutcome):
    """The score test of the group's coefficient, with the variance estimated under the null."""

    @property
    @abstractmethod
    def values(self) -> Array:
        """The values that the outcome can take."""

    @abstractmethod
    def pmf(self, mean: float) -> Array:
        """The probability of each of `values` among people with this mean."""

    @cached_property
    def statistic(self) -> Statistic:
        (mean_1, variance_1), (mean_2, variance_2) = self.observed
        _, pooled = _mixture(self.linked[0] / sum(self.linked), *self.observed)
        return self._statistic(mean_2 - mean_1, [variance_1, variance_2], pooled)

    def _draw_group(self, group: int, size: int, random: np.random.Generator) -> Array:
        """Draw a group's links, and the sum and the sum of squares of their outcomes."""
        if self.file_b_mean is None:
            false = (self.pmf(self.mean[0]) + self.ratio * self.pmf(self.mean[1])) / (1 + self.ratio)
        else:
            false = self.pmf(self.file_b_mean)
        pmf = self.precision[group] * self.pmf(self.mean[group]) + (1 - self.precision[group]) * false
        likely = np.flatnonzero(pmf > 1e-10)
        pmf, values = pmf[likely], self.values[likely]
        starts = np.unique((np.linspace(0, 1, _MOST_VALUES, endpoint=False) ** 1.5 * len(pmf)).astype(int))
        chance, *powers = (np.add.reduceat(pmf * values**power, starts) for power in (0, 1, 2))
        links = random.binomial(size, self.share[group], DRAWS)
        return np.array([links, *((powers / chance) @ random.multinomial(links, chance / chance.sum()).T)])

    def exact_power(self, sizes: Sequence[int], test: Test, direction: float) -> float:
        random = generator()
        (n1, sum_1, squares_1), (n2, sum_2, squares_2) = (
            self._draw_group(group, size, random) for group, size in enumerate(sizes)
        )
        n, balance = n1 + n2, divide(n1 * n2, n1 + n2)
        difference = divide(sum_2, n2) - divide(sum_1, n1)
        total = np.maximum(squares_1 + squares_2 - divide((sum_1 + sum_2) ** 2, n), 0)
        gg, gy, yy = balance, balance * difference, total
        if self.confounding:  # The score's parts along the group, along the rest of the outcome, and elsewhere.
            along, across = random.standard_normal((2, DRAWS))
            along += self.gap * np.sqrt(balance)
            xx = along**2 + across**2 + 2 * random.standard_gamma(np.maximum(n - 3, 0) / 2)
            gx = np.sqrt(balance) * along
            xy = gx * difference + np.sqrt(np.maximum(total - balance * difference**2, 0)) * across
            gg, gy, yy = gg - gx**2 / xx, gy - gx * xy / xx, np.maximum(yy - xy**2 / xx, 0)
        return float(test.rejects(direction * divide(gy, np.sqrt(divide(gg * yy, n)))).mean())


@dataclass(frozen=True)
class Binary(Discrete):
    """An outcome that is present or absent."""

    enough = 40

    def variance(self, mean: Numbers) -> Numbers:
        return mean * (1 - mean)

    @property
    def values(self) -> Array:
        return np.array([0.0, 1.0])

    def pmf(self, mean: float) -> Array:
        return np.array([1 - mean, mean])

    @property
    def effects(self) -> Sequence[Effect]:
        return risk_effects(self.mean, [mean for mean, _ in self.observed])

    @property
    def fewest_per_person(self) -> float:
        return min(n * min(p, 1 - p) for n, (p, _) in zip(self.linked, self.observed, strict=True))


@dataclass(frozen=True)
class Count(Discrete):
    """A Poisson count, or a negative binomial one whose variance is `dispersion` times its mean."""

    dispersion: Numbers

    def variance(self, mean: Numbers) -> Numbers:
        return self.dispersion * mean

    @cached_property
    def values(self) -> Array:
        most = max(*self.mean, self.false_link[0])
        return np.arange(most + 8 * np.sqrt(self.variance(most)) + 20 * self.dispersion)

    def pmf(self, mean: float) -> Array:
        k = self.values
        if self.dispersion < 1.0001:
            return np.exp(xlogy(k, mean) - mean - gammaln(k + 1))
        shape, failure = mean / (self.dispersion - 1), 1 - 1 / self.dispersion
        ways = gammaln(k + shape) - gammaln(shape) - gammaln(k + 1)
        return np.exp(ways + xlogy(k, failure) + shape * np.log1p(-failure))

    @property
    def effects(self) -> Sequence[Effect]:
        (m1, m2), ((o1, _), (o2, _)) = self.mean, self.observed
        return [Effect("difference in means", m2 - m1, o2 - o1), Effect("rate ratio", m2 / m1, o2 / o1)]

    @property
    def fewest_per_person(self) -> float:
        """Links, discounted when a few large counts carry the mean."""
        return min(n * min(m**2 / v, 1) for n, (m, v) in zip(self.linked, self.observed, strict=True))
