"""Each record's best candidate, and the chance that it is right.

The mixture's λ treats record pairs as independent, so two identical candidates both score near 1. Here
the model is refitted with at most one match a record. A record's prior comes from what the *other*
patients say about its hospital, and its candidates then share the probability.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from reclink_core.hints import Array
from reclink_core.linkage.accelerate import fixed_point
from reclink_core.linkage.matching import Side, propagate
from reclink_core.linkage.multilevel.compare import compare
from reclink_core.linkage.multilevel.counts import Clustered
from reclink_core.linkage.multilevel.model import Mixture

_SECOND_PARTNER = 0.01  # A hospital that has one partner is this much less likely to have another.
_SWEEPS = 20


@dataclass(frozen=True, eq=False)
class Best:
    """The records of file A that have a candidate, each with its best one, p and q.

    Attributes
    ----------
    m
        Each field's agreement among matches.
    matches
        The expected matches of each pattern.
    hospital_probability
        The chance that each hospital of file A (rows) is each hospital of file B (columns).
    """

    row_a: Array
    row_b: Array
    probability: Array
    any_match: Array
    m: Array
    matches: Array
    hospital_probability: Array
    converged: bool = True


@dataclass(frozen=True, eq=False)
class _Posterior:
    """One E step.

    Attributes
    ----------
    absent
        The share of file A's hospitals that are not in file B.
    hospital_odds
        That each compared pair of hospitals matches.
    ratio, visit_odds
        A candidate's share, times its pattern's M/U and its visit's odds, is its odds against no match.
    partnered, prior, odds
        For each record: from the other patients, the chance that its hospital is in file B and that it
        has a match; and with its own evidence, the odds that it has one.
    """

    absent: float
    hospital_odds: Array
    ratio: Array
    visit_odds: Array
    partnered: Array
    prior: Array
    odds: Array


class _Refit:
    """EM for the log-odds of three things: an absent hospital, a patient having a match, and each m."""

    def __init__(self, mixture: Mixture) -> None:
        self.mixture, self.visits, pairs = mixture, compare(mixture), mixture.pairs
        self.u_patterns = pairs.independent(mixture.m) / mixture.ratio
        self.compared, self.pair = np.unique(self.visits.hospital_pair, return_inverse=True)
        self.row_a, self.record = np.unique(self.visits.row_a, return_inverse=True)
        self.room = (pairs.smaller / np.repeat(pairs.a.sizes, len(pairs.b.sizes)))[self.visits.hospital_pair]
        self.uncompared = np.exp(mixture.log_odds.clip(max=0)).reshape(len(pairs.a.sizes), -1)
        self.uncompared.flat[self.compared] = 0
        self.unseen = self.uncompared.sum(axis=1)

    def expect(self, log_odds: Array) -> _Posterior:
        shares, pairs = expit(log_odds.clip(-25, 25)), self.mixture.pairs
        absent, filled, m = shares[0], shares[1], shares[2:]
        ratio, unseen = pairs.independent(m) / self.u_patterns, self.unseen[pairs.a.hospital[self.row_a]]
        support = self.visits.by_pattern @ ratio
        own_part = np.log1p(filled * self.room * (support - 1))
        hospitals = self.mixture.prior_log_odds[self.compared] + np.bincount(self.pair, own_part)
        without_self = np.exp((hospitals[self.pair] - own_part).clip(-200, 50))
        partnered = 1 - absent / (absent + np.bincount(self.record, without_self) + unseen)
        claim, prior = _saturated(without_self), filled * partnered
        per_claim = prior / (1 - prior) / (np.bincount(self.record, claim) + unseen)
        return _Posterior(
            absent,
            hospital_odds=np.exp(hospitals.clip(max=50)),
            ratio=ratio,
            visit_odds=claim * per_claim[self.record],
            partnered=partnered,
            prior=prior,
            odds=per_claim * (np.bincount(self.record, claim * support) + unseen),
        )

    def matches(self, now: _Posterior) -> Array:
        """Expected matches by pattern."""
        return now.visit_odds / (1 + now.odds[self.record]) @ self.visits.by_pattern * now.ratio

    def step(self, log_odds: Array) -> Array:
        now, pairs = self.expect(log_odds), self.mixture.pairs
        partners = np.bincount(self.compared // len(pairs.b.sizes), now.hospital_odds, len(self.unseen))
        absent = now.absent / (now.absent + partners + self.unseen)
        matched = now.odds / (1 + now.odds)
        unmatched = (1 - matched) * (now.partnered - now.prior) / (1 - now.prior)
        m = np.maximum(pairs.agreement(self.matches(now)), self.mixture.u)
        return np.r_[_log_odds(absent, 1 - absent), _log_odds(matched, unmatched), logit(m)]

    def hospital_probability(self, now: _Posterior) -> Array:
        odds = self.uncompared.copy()
        odds.flat[self.compared] = now.hospital_odds
        claims = _saturated(odds)
        return odds / (odds + now.absent + np.maximum(claims.sum(axis=1, keepdims=True) - claims, 0))


def _log_odds(yes: Array, no: Array) -> float:
    return float(np.log((yes.sum() + 0.5) / (no.sum() + 0.5)))


def _saturated(odds: Array) -> Array:
    """A hospital's claim against others. Doubtful ones compete by their odds; sure ones can coexist."""
    return odds / (1 + _SECOND_PARTNER * odds)


def _crowding(b: Clustered, rows_b: Array, probability: Array) -> Array:
    """How much likelier each free record of file B becomes, as others in its hospital are taken."""
    hospital = b.hospital[rows_b]
    free = b.sizes - np.bincount(hospital, probability, len(b.sizes))
    return (b.sizes / np.clip(free + 1, 1, b.sizes))[hospital]


def no_candidates(mixture: Mixture) -> Best:
    """The answer for files whose patients give no sign of a match."""
    rows, none = np.empty(0, int), np.empty(0)
    hospitals = np.zeros((len(mixture.pairs.a.sizes), len(mixture.pairs.b.sizes)))
    return Best(rows, rows, none, none, mixture.m, np.zeros(len(mixture.ratio)), hospitals)


def best_candidates(mixture: Mixture) -> Best:
    """Refit with at most one match a record, and keep each record's likeliest candidate."""
    refit = _Refit(mixture)
    solution = fixed_point(refit.step, logit(np.r_[0.1, mixture.filled, mixture.m]).clip(-4, 4))
    now, visits = refit.expect(solution.point), refit.visits
    record = refit.record[visits.rival_visit]
    odds = now.visit_odds[visits.rival_visit] * visits.rival_share * now.ratio[visits.rival_pattern]
    others = np.maximum(now.odds * (1 - 1e-12) - np.bincount(record, odds), 0)
    odds *= _crowding(mixture.pairs.b, visits.rival_b, odds / (1 + now.odds[record]))
    ones = np.ones(len(odds))
    sides = Side(record, ones), Side(visits.rival_b, ones)
    probability, _ = propagate(odds / (1 + others[record]), *sides, ones, _SWEEPS)
    by_record = np.lexsort((-probability, record))
    best = by_record[np.unique(record[by_record], return_index=True)[1]]
    return Best(
        refit.row_a,
        visits.rival_b[best],
        probability[best],
        any_match=1 - np.maximum(1 - np.bincount(record, probability), 0) / (1 + others),
        m=expit(solution.point[2:]),
        matches=refit.matches(now),
        hospital_probability=refit.hospital_probability(now),
        converged=solution.converged,
    )
