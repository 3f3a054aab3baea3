"""EM for m and the overlap, when each person has at most one match."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reclink_core.hints import Array
from reclink_core.linkage import quality, scoring
from reclink_core.linkage.accelerate import TOLERANCE, Solution, fixed_point
from reclink_core.linkage.changes import Parts
from reclink_core.linkage.comparison import Comparison, Pairs
from reclink_core.linkage.coverage import Coverage, Missed
from reclink_core.linkage.frequencies import combine
from reclink_core.linkage.levels import MISSING
from reclink_core.linkage.matching import Side, propagate
from reclink_core.linkage.threads import dot


@dataclass(frozen=True)
class Parameters:
    """The m of each of the `Parts`, the number of matches among the candidates, and the `quality` spread."""

    m: list[Array]
    n_found: float
    coverage: Coverage
    spread: float = 0.0

    @cached_property
    def missed(self) -> Missed:
        """The matches that the passes miss."""
        return quality.mixed_missed(self.coverage, self.m, self.spread)


class Matching:
    """The model, on the pairs that `focus` picks. `solutions` holds each run of `fit`."""

    def __init__(self, comparison: Comparison, parts: Parts, many_to_one: bool) -> None:
        self.comparison, self.parts, self.u, self.many_to_one = comparison, parts, parts.u, many_to_one
        self.coverage = Coverage(comparison)
        self.n_a, self.n_b = comparison.people_a.n_people, comparison.people_b.n_people
        self.most = self.n_a if many_to_one else min(self.n_a, self.n_b)
        self.start = Parameters([scoring.starting_m(len(own)) for own in self.u], self.most / 2, self.coverage)
        self.solutions: list[Solution] = []

    def n_matches(self, parameters: Parameters) -> float:
        """All matches, those that the passes missed included."""
        return parameters.missed.total(parameters.n_found, self.most)

    def prior(self, parameters: Parameters) -> float:
        """The odds that a pair matches, before it is compared, against both its records having no match."""
        free_b = self.n_b if self.many_to_one else self.n_b - parameters.n_found + 1
        return (self.n_matches(parameters) + 1e-3) / ((self.n_a - parameters.n_found + 1) * free_b)

    def weight(self, parameters: Parameters, pairs: Pairs, rarity: Array) -> Array:
        """Each pair's log likelihood ratio."""
        by_pattern = quality.mixed_weights(self.parts.levels, parameters.m, self.u, parameters.spread)
        return np.minimum(by_pattern.take(pairs.pattern) + rarity, scoring.HEAVIEST)

    def contenders(self, parameters: Parameters, pairs: Pairs, weight: Array, least: float) -> Array:
        """Which pairs have odds above `least`, or are their person's best. Two people make one pair."""
        people_a, people_b = self.comparison.people_a, self.comparison.people_b
        # Few records left unmatched would make every pair a contender, though hardly any is free.
        cautious = replace(parameters, n_found=min(parameters.n_found, 0.9 * self.most))
        kept = weight > np.log(least / self.prior(cautious) / self.comparison.copies(pairs))
        kept[scoring.choose_best(self.comparison, pairs, weight)] = True
        which = np.flatnonzero(kept)
        if people_a.has_variants or people_b.has_variants:
            couple = combine(people_a.person[pairs.a[which]], people_b.person[pairs.b[which]])
            merit = weight[which] + 2 * scoring.HEAVIEST * self.comparison.allowed[pairs.pattern[which]]
            which = np.sort(which[scoring.best_of_each(couple, merit)])
        return which

    def focus(self, pairs: Pairs, rarity: Array) -> None:
        """Take these pairs from now on."""
        people_a, people_b = self.comparison.people_a, self.comparison.people_b
        self.a = Side(people_a.person[pairs.a], people_a.copies[pairs.a].astype(float))
        self.b = Side(people_b.person[pairs.b], people_b.copies[pairs.b].astype(float))
        self.copies, self.free = self.a.copies * self.b.copies, np.ones(len(rarity))
        present = np.bincount(pairs.pattern, minlength=self.comparison.levels.shape[1]) > 0
        self._pattern = (np.cumsum(present) - 1)[pairs.pattern]
        self._levels = self.parts.levels[:, present].astype(np.intp)
        self.reweigh(rarity)

    def reweigh(self, rarity: Array) -> None:
        """Give the pairs these weights beyond their patterns'."""
        self._rarity = np.exp(np.minimum(rarity, scoring.HEAVIEST), dtype=float)

    def probability(self, parameters: Parameters, sweeps: int) -> Array:
        """The E-step."""
        by_pattern = np.minimum(
            quality.mixed_weights(self._levels, parameters.m, self.u, parameters.spread), scoring.HEAVIEST
        )
        odds = (np.exp(by_pattern) * self.prior(parameters)).take(self._pattern) * self._rarity
        probability, self.free = propagate(odds, self.a, self.b, self.free, 0 if self.many_to_one else sweeps)
        return probability

    def _matches(self, parameters: Parameters, sweeps: int) -> Array:
        """The expected matches with each pattern."""
        matches = self.probability(parameters, sweeps) * self.copies
        return np.bincount(self._pattern, matches, self._levels.shape[1])

    def _step(self, parameters: Parameters) -> Parameters:
        matches = self._matches(parameters, sweeps=1)
        n_found, missed = min(matches.sum(), self.most), parameters.missed
        n_missed = missed.total(n_found, self.most) - n_found
        unseen = [n_missed * own for own in missed.levels]
        unseen += [0 * own for own in self.u[len(unseen) :]]
        return replace(parameters, m=scoring.updated_m(self._levels, matches, unseen), n_found=n_found)

    def m_by_field(self, parameters: Parameters) -> list[Array]:
        """Each field's m: that of its parts, by the share of the matches that each applies to."""
        by_field = [0 * own for own in parameters.m[: len(self.comparison.fields)]]
        if len(by_field) == len(parameters.m):
            return parameters.m
        sizes = dot(self._levels != MISSING, self._matches(parameters, sweeps=0)) + 1e-9
        for k, size, own in zip(self.parts.field, sizes, parameters.m, strict=True):
            by_field[k] += size * own
        return [own / own.sum() for own in by_field]

    def with_spread(self, parameters: Parameters) -> Parameters:
        """`parameters` with the spread that suits the matches that they imply."""
        matches = self._matches(parameters, sweeps=1)
        spread = quality.likeliest_spread(self._levels, matches, self.coverage, parameters.m, self.u)
        return replace(parameters, spread=spread)

    def fit(self, start: Parameters, tolerance: float = TOLERANCE) -> Parameters:
        """Run EM from `start`. It is accelerated on square roots, which no leap can make negative."""
        ends = np.cumsum([len(own) for own in self.u])

        def pack(parameters: Parameters) -> Array:
            return np.sqrt(np.hstack([*parameters.m, parameters.n_found / self.most]))

        def unpack(point: Array) -> Parameters:
            *m, share = np.split(point**2 + 1e-12, ends)
            return replace(start, m=[own / own.sum() for own in m], n_found=min(share[0], 1) * self.most)

        self.probability(start, sweeps=3)
        self.solutions.append(fixed_point(lambda point: pack(self._step(unpack(point))), pack(start), tolerance))
        return unpack(self.solutions[-1].point)
