"""The three-way Fellegi-Sunter rule, and its true error rates when fields are correlated.

Every rate here is per pair of records. `per_person` turns them into rates per person.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from reclink_core.errors import require
from reclink_core.hints import Array
from reclink_core.linkage.dependence.bahadur import Bahadur
from reclink_core.planning.efficiency import proportion

_WEIGHT_DECIMALS = 9  # Weights that differ only by rounding error are ties, and share a decision.
_SLACK = 1 + 1e-9  # A rate that equals its limit meets it.


@dataclass(frozen=True, eq=False)
class ThreeWayRule:
    """Link at or above `upper`, reject at or below `lower`, and send the rest to clerical review.

    `weight` holds log₂(M/U) for each of `bahadur.patterns`. A cut-off that nothing meets is infinite.
    """

    weight: Array
    lower: float
    upper: float

    @property
    def link(self) -> Array:
        """Which patterns are linked."""
        return self.weight >= self.upper

    @property
    def non_link(self) -> Array:
        """Which patterns are rejected."""
        return self.weight <= self.lower

    @property
    def review(self) -> Array:
        """Which patterns go to clerical review."""
        return ~self.link & ~self.non_link


@dataclass(frozen=True, eq=False)
class ErrorRates:
    """How a rule that was set assuming independent fields really performs, per pair of records.

    Attributes
    ----------
    false_non_match, false_match
        λ, the share of true matches rejected, and μ, the share of non-matches linked.
    nominal_false_non_match, nominal_false_match
        λ₀ and μ₀: the same under independence.
    false_non_match_coefficients, false_match_coefficients
        λⱼₖ and μⱼₖ, with λ = λ₀ + Σρⱼₖλⱼₖ and μ = μ₀ + Σψⱼₖμⱼₖ over pairs of fields j < k.
    matches_reviewed, non_matches_reviewed
        The share of each that goes to clerical review.
    rule, matched, unmatched
        The rule, and the models of agreement among matches and among non-matches.
    """

    false_non_match: float
    false_match: float
    nominal_false_non_match: float
    nominal_false_match: float
    false_non_match_coefficients: Array
    false_match_coefficients: Array
    matches_reviewed: float
    non_matches_reviewed: float
    rule: ThreeWayRule
    matched: Bahadur
    unmatched: Bahadur

    def share_reviewed(self, match_share: float) -> float:
        """The share of all compared pairs sent to review, when `match_share` of them are matches."""
        return match_share * self.matches_reviewed + (1 - match_share) * self.non_matches_reviewed

    def blocked(self, false_non_match: float, false_match: float) -> "PairRates":
        """Kelley's shortcut: the rates for blocked data, given those that it has at zero correlation."""
        return PairRates(
            float(np.clip(false_non_match + self.false_non_match - self.nominal_false_non_match, 0, 1)),
            float(np.clip(false_match + self.false_match - self.nominal_false_match, 0, 1)),
        )


@dataclass(frozen=True)
class PairRates:
    """The two error rates per pair of records."""

    false_non_match: float
    false_match: float


def _three_way_rule(
    matched: Array, unmatched: Array, max_false_non_match: float, max_false_match: float
) -> ThreeWayRule:
    weight = np.round(np.log2(matched) - np.log2(unmatched), _WEIGHT_DECIMALS)
    levels, level = np.unique(weight, return_inverse=True)
    missed = np.cumsum(np.bincount(level, matched))
    false = np.cumsum(np.bincount(level, unmatched)[::-1])[::-1]
    upper = levels[false <= max_false_match * _SLACK].min(initial=np.inf)
    lower = levels[(missed <= max_false_non_match * _SLACK) & (levels < upper)].max(initial=-np.inf)
    return ThreeWayRule(weight, float(lower), float(upper))


def error_rates(
    m: ArrayLike,
    u: ArrayLike,
    max_false_non_match: float,
    max_false_match: float,
    rho: ArrayLike = 0.0,
    psi: ArrayLike = 0.0,
) -> ErrorRates:
    """Set the three-way rule as if fields were independent, and find its true error rates.

    Parameters
    ----------
    m, u
        Each field's chance of agreeing, among matches and among non-matches.
    max_false_non_match, max_false_match
        The limits on λ and μ, per pair. If the two cut-offs would cross, the upper one serves as both
        and nothing is reviewed.
    rho, psi
        The correlation between fields' agreement, among matches and among non-matches: one value for
        every pair of fields, or a matrix.

    Examples
    --------
    >>> rates = error_rates([0.9, 0.85, 0.95], [0.05, 0.1, 0.45], 0.03, 0.03, rho=0.05)
    >>> round(rates.nominal_false_non_match, 3), round(rates.false_non_match, 3)
    (0.026, 0.036)
    """
    matched, unmatched = Bahadur.of(m, rho), Bahadur.of(u, psi)
    require(len(matched.agreement) == len(unmatched.agreement), "Give one m and one u for each field.")
    matched.require_feasible("matches")
    unmatched.require_feasible("non-matches")
    nominal_m, nominal_u = Bahadur.of(m).probabilities, Bahadur.of(u).probabilities
    rule = _three_way_rule(
        nominal_m,
        nominal_u,
        proportion("limit on the false non-match rate", max_false_non_match),
        proportion("limit on the false match rate", max_false_match),
    )
    true_m, true_u = np.maximum(matched.probabilities, 0), np.maximum(unmatched.probabilities, 0)
    return ErrorRates(
        false_non_match=float(true_m @ rule.non_link),
        false_match=float(true_u @ rule.link),
        nominal_false_non_match=float(nominal_m @ rule.non_link),
        nominal_false_match=float(nominal_u @ rule.link),
        false_non_match_coefficients=matched.coefficients(rule.non_link),
        false_match_coefficients=unmatched.coefficients(rule.link),
        matches_reviewed=float(true_m @ rule.review),
        non_matches_reviewed=float(true_u @ rule.review),
        rule=rule,
        matched=matched,
        unmatched=unmatched,
    )
