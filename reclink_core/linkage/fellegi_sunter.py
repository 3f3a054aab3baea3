"""Classic Fellegi-Sunter: a two-class mixture over agreement patterns, with each pair judged alone."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from reclink_core.hints import Array
from reclink_core.linkage import scoring
from reclink_core.linkage.chance import measure_chances
from reclink_core.linkage.comparison import Comparison
from reclink_core.linkage.coverage import Coverage, Missed
from reclink_core.linkage.fit import Estimate
from reclink_core.linkage.overlap import files_overlap

_TOLERANCE, _MOST_ITERATIONS = 1e-5, 1_000


@dataclass(frozen=True)
class PatternFit:
    """Each field's m and u by level, and each pattern's log weight and probability of being a match."""

    m: list[Array]
    u: list[Array]
    n_matches: float
    weight: Array
    probability: Array
    history: Array

    @property
    def converged(self) -> bool:
        """Whether EM settled before its limit."""
        return bool(self.history[-1] < _TOLERANCE)


@dataclass(frozen=True)
class Blocked:
    """What is known of all pairs when only candidates are counted: their number, u, and what is missed."""

    n_pairs: int
    u: list[Array]
    coverage: Coverage


def fit_patterns(levels: Array, counts: Array, most_matches: float, blocked: Blocked | None = None) -> PatternFit:
    """Fit the mixture by EM.

    Parameters
    ----------
    levels
        A row for each pattern and a column for each field. 0 is equal, and -1 is missing.
    counts
        Pairs with each pattern: all pairs, unless `blocked` is given.
    most_matches
        The most that there can be: the size of the smaller file.
    """
    by_field = levels.T.astype(np.intp)

    def fitted_u(weights: Array) -> list[Array]:
        totals = (scoring.level_counts(own, weights, max(own.max() + 1, 2)) + 0.5 for own in by_field)
        return [total / total.sum() for total in totals]

    u, n_pairs = (blocked.u, blocked.n_pairs) if blocked else (fitted_u(counts), counts.sum())
    m, n_matches, history = [scoring.starting_m(len(own)) for own in u], most_matches / 2, [np.inf]
    while history[-1] >= _TOLERANCE and len(history) <= _MOST_ITERATIONS:
        weight = scoring.pattern_weights(by_field, m, u)
        probability = expit(weight + logit(n_matches / (n_pairs + 1)))
        matches, before = counts * probability, np.hstack([*m, n_matches / most_matches])
        missed = blocked.coverage.missed(m) if blocked else Missed(0, [0 * own for own in m])
        n_matches = missed.total(matches.sum(), most_matches)
        m = scoring.updated_m(by_field, matches, [n_matches * missed.share * own for own in missed.levels])
        u = u if blocked else fitted_u(counts - matches)
        history.append(np.abs(np.hstack([*m, n_matches / most_matches]) - before).max())
    return PatternFit(m, u, n_matches, weight, probability, np.array(history[1:]))


def fit_fellegi_sunter(comparison: Comparison) -> Estimate:
    """Link with u measured on random pairs, since u fitted to candidates would be far too high."""
    pairs, people_a, people_b = comparison.pairs, comparison.people_a, comparison.people_b
    coverage = Coverage(comparison)
    fitted = fit_patterns(
        comparison.levels.T,
        np.bincount(pairs.pattern, comparison.copies(pairs)),
        min(people_a.n_people, people_b.n_people),
        Blocked(people_a.n_people * people_b.n_people, [own.u for own in measure_chances(comparison)], coverage),
    )
    weight, probability = fitted.weight[pairs.pattern], fitted.probability[pairs.pattern]
    best = scoring.choose_best(comparison, pairs, weight)
    person, partners = people_a.person[pairs.a], people_b.copies[pairs.b] * comparison.allowed[pairs.pattern]
    found = np.minimum(np.bincount(person, partners * probability)[person[best]], 1)
    levels = comparison.levels[:, pairs.pattern[best]]
    scored = scoring.Scored(
        pairs,
        probability,
        best,
        probability[best],
        found,
        [scoring.level_weights(m, u)[level] for m, u, level in zip(fitted.m, fitted.u, levels, strict=True)],
        fitted.m,
        fitted.u,
        n_matches=fitted.n_matches,
        overlaps=files_overlap(comparison, coverage, fitted.m, fitted.u),
        history=fitted.history,
        converged=fitted.converged,
    )
    return scoring.summarise(comparison, scored)
