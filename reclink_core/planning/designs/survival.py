"""A link is the outcome: time to event, compared by the log-rank test.

Everyone is followed from time 0 to 1 with a constant true hazard. A missed event is censored at the
end, and a falsely linked survivor gets a uniform date.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.polynomial import legendre

from reclink_core.hints import Array, Numbers
from reclink_core.planning.designs.base import DRAWS, Design, Effect, Statistic, Test, divide, generator
from reclink_core.planning.designs.proportions import LinkedEvents


def _quadrature(n_nodes: int) -> tuple[Array, Array, Array]:
    """Times in (0, 1), weights for the whole integral, and a matrix for the integral up to each time.

    Gauss-Legendre in the square root of time, which keeps nodes early, where a high hazard acts.
    """
    x, weights = legendre.leggauss(n_nodes)
    root = (x + 1) / 2
    basis = np.linalg.inv(legendre.legvander(x, n_nodes - 1))
    running = legendre.legval(x, legendre.legint(basis, lbnd=-1))
    return root**2, weights * root, running * root[:, None]


_TIMES, _WHOLE, _RUNNING = _quadrature(16)
_MOST_INTERVALS = 40


def second_risk(risk: Numbers, hazard_ratio: Numbers) -> Numbers:
    """Group 2's risk over the follow-up, given group 1's."""
    return np.minimum(-np.expm1(hazard_ratio * np.log1p(-risk)), 1 - 1e-15)


def _over_time(value: Numbers) -> Array:
    return np.asarray(value)[..., None]


@dataclass(frozen=True)
class Survival(LinkedEvents):
    """Two groups whose `risk` is the true chance of the event by the end of follow-up."""

    enough = 40

    def _observed_curve(self, group: int, times: Array) -> tuple[Array, Array]:
        """The observed survival S*(t) and its density."""
        risk, sensitivity, fpf = (_over_time(v[group]) for v in (self.risk, self.sensitivity, self.fpf))
        hazard = -np.log1p(-risk)
        alive = np.exp(-hazard * times)
        false = fpf * (1 - risk)
        return 1 - sensitivity + sensitivity * alive - false * times, sensitivity * hazard * alive + false

    @property
    def effects(self) -> Sequence[Effect]:
        true, observed = (np.log1p(-p2) / np.log1p(-p1) for p1, p2 in (self.risk, self.observed))
        return [Effect("log hazard ratio", np.log(true), np.log(observed)), Effect("hazard ratio", true, observed)]

    @cached_property
    def statistic(self) -> Statistic:
        """The log-rank score U over √V, with the variance of that ratio from its influence function."""
        (s1, f1), (s2, f2) = self._observed_curve(0, _TIMES), self._observed_curve(1, _TIMES)
        ratio = _over_time(self.weights[1])
        at_risk, events = s1 + ratio * s2, f1 + ratio * f2
        expected = ratio * s2 / at_risk
        spread = expected * (1 - expected)
        score, information = (ratio * f2 - expected * events) @ _WHOLE, (spread * events) @ _WHOLE

        lean = _over_time(score / (2 * information))
        exposure = (1 + lean * (1 - 2 * expected)) * events / at_risk
        variance = 0.0
        for group, density in enumerate((f1, f2)):
            while_at_risk = (group - expected) * exposure
            if_event = group - expected - lean * spread - while_at_risk @ _RUNNING
            if_censored, censored = -(while_at_risk @ _WHOLE), 1 - self.observed[group]
            mean = (if_event * density) @ _WHOLE + if_censored * censored
            square = (if_event**2 * density) @ _WHOLE + if_censored**2 * censored
            variance = variance + self.weights[group] * (square - mean**2)
        return Statistic(score, np.sqrt(information), np.sqrt(np.maximum(variance, 1e-9 * information)))

    def exact_power(self, sizes: Sequence[int], test: Test, direction: float) -> float:
        """Draw each group's events in intervals short enough that few of those at risk leave in any one."""
        fine = np.linspace(0, 1, 2_001) ** 2
        alive = np.array([self._observed_curve(group, fine)[0] for group in (0, 1)])
        lost = 2 - alive.sum(axis=0)
        steps = np.linspace(0, lost[-1], int(np.ceil(_MOST_INTERVALS * lost[-1] / 2)) + 2)
        edges = np.maximum([np.interp(steps, lost, curve) for curve in alive], 1e-300)

        random = generator()
        n1, n2 = (np.full(DRAWS, size) for size in sizes)
        score, information = np.zeros(DRAWS), np.zeros(DRAWS)
        for chance_1, chance_2 in np.clip(1 - edges[:, 1:] / edges[:, :-1], 0, 1).T:
            d1, d2 = random.binomial(n1, chance_1), random.binomial(n2, chance_2)
            # Those at risk at an interval's average event: half of the other events have come before it.
            earlier = 0.5 * (1 - 1 / np.maximum(d1 + d2, 1))
            expected = (n2 - earlier * d2) / np.maximum(n1 + n2 - earlier * (d1 + d2), 0.5)
            score += d2 - expected * (d1 + d2)
            information += expected * (1 - expected) * (d1 + d2)
            n1, n2 = n1 - d1, n2 - d2
        return float(test.rejects(direction * divide(score, np.sqrt(information))).mean())

    def without_effect(self) -> Design:
        return replace(self, risk=[self.risk[0]] * 2)
