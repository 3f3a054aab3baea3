"""From error rates per pair of records to the rates per person that set a sample size."""

from dataclasses import dataclass

import numpy as np

from reclink_core.errors import require
from reclink_core.linkage.dependence.rates import ErrorRates


@dataclass(frozen=True)
class PersonRates:
    """A linkage's accuracy per person of file A, for either meaning of a link."""

    sensitivity: float
    fpf: float
    share: float
    precision: float


def per_person(rates: ErrorRates, candidates: float, overlap: float = 1.0) -> PersonRates:
    """Accuracy when each person is compared with `candidates` records and keeps the best link.

    Clerical review is taken to decide every pair correctly, and a person's pairs to be independent.

    Parameters
    ----------
    candidates
        The records of file B that each person is compared with, the true match included.
    overlap
        The share of file A that has a match, on which the share linked and the precision depend.
    """
    require(1 <= candidates < np.inf, "Each person needs at least one candidate: enter 1 or more.")
    rivals = candidates - 1
    clear = max(1 - rates.false_match, 0.0)
    sensitivity = 1 - rates.false_non_match * clear**rivals
    fpf = 1 - clear**candidates

    # The true match is kept unless a false link outweighs it; it wins ties at random.
    _, level = np.unique(-rates.rule.weight, return_inverse=True)
    false = np.bincount(level, np.maximum(rates.unmatched.probabilities, 0) * rates.rule.link)
    true = np.bincount(level, np.maximum(rates.matched.probabilities, 0) * ~rates.rule.non_link)
    unbeaten = np.maximum(1 - np.cumsum(false) + false, 1e-300)
    tied = np.clip(false / unbeaten, 1e-300, 1 - 1e-16)
    wins_tie = -np.expm1(candidates * np.log1p(-tied)) / (candidates * tied)
    right = float(true @ (unbeaten**rivals * wins_tie))

    share = overlap * sensitivity + (1 - overlap) * fpf
    return PersonRates(sensitivity, fpf, share, min(overlap * right / share, 1.0) if share else 0.0)
