"""Fit the multi-level mixture by EM on each hospital pair's pattern counts.

A pair of hospitals matches with probability π*. Within a matching pair, two records match with
probability π; otherwise never. M is a product over fields, and U is a free multinomial.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from reclink_core.hints import Array
from reclink_core.linkage.accelerate import fixed_point
from reclink_core.linkage.multilevel.counts import (
    AGREE,
    DISAGREE,
    MISSING,
    Clustered,
    Commonness,
    all_patterns,
    commonness,
    count_patterns,
)
from reclink_core.linkage.multilevel.names import NOT_COMPARED

_PRIOR_M = 0.9
_LEAST_M = 0.5  # Below this, a class of “matches” can form from people who merely share common values.
_PRIOR_NAMES = np.array([0.2, 0.2, 0.6])
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Pairs:
    """Every record pair of two files, as counts. Hospital pairs are numbered with file A's varying slowest.

    A cell is one pattern in one hospital pair, and only cells that hold a record pair are listed.
    """

    a: Clustered
    b: Clustered

    @cached_property
    def cells(self) -> sparse.coo_array:
        """Each cell's pattern (`row`), hospital pair (`col`) and record pairs (`data`)."""
        return count_patterns(self.a, self.b).tocoo()

    @cached_property
    def patterns(self) -> Array:
        """Each field's state in every pattern."""
        return all_patterns(len(self.a.codes))

    @cached_property
    def totals(self) -> Array:
        """Record pairs of each pattern."""
        return self.cells.sum(axis=1)

    @cached_property
    def common(self) -> list[Commonness]:
        """How common each field's values are in file B."""
        return [commonness(self.b, field) for field in range(len(self.b.codes))]

    @cached_property
    def larger(self) -> Array:
        """The size of the larger hospital of each pair."""
        return np.maximum.outer(self.a.sizes, self.b.sizes).ravel()

    @cached_property
    def smaller(self) -> Array:
        """The size of the smaller hospital of each pair, which is the most matches that it can hold."""
        return np.minimum.outer(self.a.sizes, self.b.sizes).ravel()

    def given_missing(self, counts: Array) -> Array:
        """Counts by pattern, as shares of the patterns that lack the same fields."""
        group = (self.patterns == MISSING) @ 2 ** np.arange(self.patterns.shape[1])
        return counts / np.bincount(group, counts)[group]

    def agreement(self, counts: Array, prior: float = _PRIOR_M, prior_pairs: float = 2) -> Array:
        """Each field's agreement rate among the pairs that have it, from counts by pattern."""
        agree, known = counts @ (self.patterns == AGREE), counts @ (self.patterns != MISSING)
        return (agree + prior * prior_pairs) / (known + prior_pairs)

    def independent(self, agree: Array) -> Array:
        """Each pattern's probability when fields agree independently, given which are missing."""
        return np.select([self.patterns == AGREE, self.patterns == DISAGREE], [agree, 1 - agree], 1).prod(1)


@dataclass(frozen=True, eq=False)
class Mixture:
    """A fitted multi-level model.

    Attributes
    ----------
    prior_log_odds, log_odds
        That each hospital pair matches, before and after its patients are seen.
    filled
        The share of the smaller hospital's records that have a match when hospitals do, so that π is
        this over the larger hospital's size.
    m, u
        Each field's agreement among matches, and among other pairs within a hospital.
    ratio
        M/U for each pattern.
    evidence
        The log-likelihood gained over a model in which no records match.
    """

    pairs: Pairs
    prior_log_odds: Array
    log_odds: Array
    filled: float
    m: Array
    u: Array
    ratio: Array
    evidence: float
    history: Array
    converged: bool

    @property
    def cell_probability(self) -> Array:
        """λ, the chance that a record pair matches, for each of `pairs.cells`."""
        cells = self.pairs.cells
        prior = self.filled / self.pairs.larger[cells.col]
        matched = prior * self.ratio[cells.row]
        return expit(self.log_odds)[cells.col] * matched / (matched + 1 - prior)


@dataclass(frozen=True, eq=False)
class _Parameters:
    hospital_prior: float
    filled: float
    m: Array
    names_matched: Array
    u_patterns: Array

    def packed(self) -> Array:
        """On a scale without bounds, where steps can be extrapolated."""
        shares = np.r_[self.hospital_prior, self.filled, self.m].clip(_TINY, 1 - _TINY)
        return np.r_[logit(shares), np.log(self.names_matched), np.log(self.u_patterns)]

    @classmethod
    def unpacked(cls, packed: Array, n_fields: int) -> "_Parameters":
        shares, names, u_patterns = np.split(packed.clip(-100, 25), [2 + n_fields, 5 + n_fields])
        shares, names = expit(shares), np.exp(names)
        return cls(shares[0], shares[1], shares[2:], names / names.sum(), np.exp(u_patterns))


class _Steps:
    """The E and M steps. Hospital pairs of one size share their weights, so an E step is one product."""

    def __init__(self, pairs: Pairs, names: Array | None) -> None:
        self.pairs, cells = pairs, pairs.cells
        self.names = np.full(len(pairs.larger), NOT_COMPARED) if names is None else names.ravel()
        self.name_totals = np.bincount(self.names, minlength=4)[:NOT_COMPARED]
        # Pairs that share a record are not independent. Left free, π* can grow to explain that instead.
        self.one_partner_each = 1 / max(len(pairs.a.sizes), len(pairs.b.sizes))
        sizes, size_class = np.unique(pairs.larger, return_inverse=True)
        self.sizes = sizes[:, None]
        self.counts = sparse.csr_array(
            (cells.data, (size_class[cells.col] * len(pairs.patterns) + cells.row, cells.col)),
            shape=(len(sizes) * len(pairs.patterns), len(pairs.larger)),
        )
        overall = pairs.agreement(pairs.totals, 0.5, 1)
        self.independent = pairs.independent(overall)
        # Neighbours share a ZIP code without being one person, so U is tilted to rates within a hospital.
        self.u = expit(logit(overall) + [logit(field.within) - logit(field.overall) for field in pairs.common])
        self.to_local = pairs.independent(self.u) / self.independent

    def free_u(self, matches: Array | float) -> Array:
        """Non-matches by pattern. One pair's worth of independence keeps unseen patterns possible."""
        pairs = self.pairs
        others = np.maximum(pairs.totals - matches, 0)
        expected = self.independent * (others + _TINY) / pairs.given_missing(others + _TINY)
        return pairs.given_missing((others + 1) / (1 + 1 / expected) * self.to_local)

    def ratio(self, now: _Parameters) -> Array:
        return self.pairs.independent(now.m) / now.u_patterns

    def prior_log_odds(self, now: _Parameters) -> Array:
        """That each hospital pair matches, before its patients are seen."""
        unmatched = (self.name_totals + 1) / (self.name_totals + 1).sum()
        return logit(now.hospital_prior) + np.r_[np.log(now.names_matched / unmatched), 0][self.names]

    def patient_evidence(self, now: _Parameters) -> Array:
        """Σ C log(M̃/U) for each hospital pair."""
        return np.log1p(now.filled / self.sizes * (self.ratio(now) - 1)).ravel() @ self.counts

    def step(self, packed: Array) -> Array:
        pairs = self.pairs
        now = _Parameters.unpacked(packed, len(self.u))
        q = expit(self.prior_log_odds(now) + self.patient_evidence(now))
        matched = now.filled / self.sizes * self.ratio(now)
        in_matching = (self.counts @ q).reshape(matched.shape)
        matches = (in_matching * matched / (matched + 1 - now.filled / self.sizes)).sum(axis=0)
        room = np.sum(q * pairs.smaller)  # A BLAS product would wake threads that cost more than it does.
        names = np.bincount(self.names, q, 4)[:NOT_COMPARED] + _PRIOR_NAMES
        return _Parameters(
            hospital_prior=min((q.sum() + 0.5) / (len(q) + 1), self.one_partner_each),
            filled=(min(matches.sum(), room) + 0.5) / (room + 1),
            m=np.maximum(pairs.agreement(matches), np.maximum(self.u, _LEAST_M)),
            names_matched=names / names.sum(),
            u_patterns=self.free_u(matches),
        ).packed()


def fit_mixture(pairs: Pairs, names: Array | None = None) -> Mixture:
    """Fit the model, with or without each hospital pair's level of name agreement."""
    steps = _Steps(pairs, names)
    start = _Parameters(
        hospital_prior=steps.one_partner_each,
        filled=0.5,
        m=np.maximum(_PRIOR_M, steps.u),
        names_matched=_PRIOR_NAMES,
        u_patterns=steps.free_u(0),
    )
    solution = fixed_point(steps.step, start.packed())
    best = _Parameters.unpacked(solution.point, len(steps.u))
    prior = steps.prior_log_odds(best)
    log_odds = prior + steps.patient_evidence(best)
    evidence = float(np.sum(np.logaddexp(0, log_odds) - np.logaddexp(0, prior)))
    return Mixture(
        pairs,
        prior,
        log_odds,
        best.filled,
        best.m,
        steps.u,
        steps.ratio(best),
        evidence,
        solution.history,
        solution.converged,
    )
