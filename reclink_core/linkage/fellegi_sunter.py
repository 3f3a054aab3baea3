"""Classic Fellegi-Sunter: a two-class mixture over agreement patterns, with each pair judged alone."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from reclink_core.hints import Array
from reclink_core.linkage import scoring
from reclink_core.linkage.chance import measure_chances
from reclink_core.linkage.comparison import Comparison
from reclink_core.linkage.coverage import Coverage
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


def fit_patterns(
    levels: Array,
    counts: Array,
    most_matches: float,
    *,
    u: list[Array] | None = None,
    n_pairs: float | None = None,
) -> PatternFit:
    """Fit the mixture by EM.

    Parameters
    ----------
    levels
        A row for each pattern and a column for each field. 0 is equal, and -1 is missing.
    counts
        Pairs with each pattern.
    most_matches
        The most that there can be: the size of the smaller file.
    u, n_pairs
        When `counts` covers only candidates, the measured u and the number of all pairs. The other
        pairs are taken not to match. By default u is fitted.
    """
    by_field, n_pairs = levels.T.astype(np.intp), n_pairs or counts.sum()
    sizes = [max(level.max() + 1, 2) for level in by_field] if u is None else [len(own) for own in u]
    m = start = [scoring.starting_m(size) for size in sizes]

    def shares(weights: Array, prior: list[Array]) -> list[Array]:
        totals = (scoring.level_counts(by_field[k], weights, len(own)) + own for k, own in enumerate(prior))
        return [total / total.sum() for total in totals]

    flat, believed = [np.full(size, 0.5) for size in sizes], [scoring.PRIOR_MATCHES * own for own in start]
    chance = u or shares(counts, flat)
    n_matches, history = most_matches / 2, [np.inf]
    while history[-1] >= _TOLERANCE and len(history) <= _MOST_ITERATIONS:
        weight = scoring.pattern_weights(by_field, m, chance)
        probability = expit(weight + logit(n_matches / (n_pairs + 1)))
        matches, before = counts * probability, np.hstack([*m, n_matches / most_matches])
        m, chance = shares(matches, believed), u or shares(counts - matches, flat)
        n_matches = min(matches.sum(), most_matches)
        history.append(np.abs(np.hstack([*m, n_matches / most_matches]) - before).max())
    return PatternFit(m, chance, n_matches, weight, probability, np.array(history[1:]))


def fit_fellegi_sunter(comparison: Comparison) -> Estimate:
    """Link with u measured on random pairs, since u fitted to candidates would be far too high."""
    pairs, people_a, people_b = comparison.pairs, comparison.people_a, comparison.people_b
    fitted = fit_patterns(
        comparison.levels.T,
        np.bincount(pairs.pattern, comparison.copies(pairs)),
        min(people_a.n_people, people_b.n_people),
        u=[chance.u for chance in measure_chances(comparison)],
        n_pairs=people_a.n_people * people_b.n_people,
    )
    weight, probability = fitted.weight[pairs.pattern], fitted.probability[pairs.pattern]
    best = scoring.choose_best(comparison, pairs, weight)
    person, partners = people_a.person[pairs.a], people_b.copies[pairs.b] * comparison.allowed[pairs.pattern]
    none_matches = np.bincount(person, partners * np.log1p(1e-15 - probability))
    found = -np.expm1(np.minimum(none_matches[person[best]], 0))
    n_people = min(fitted.n_matches, people_a.copies[pairs.a[best]] @ found)
    if not comparison.allowed.all():
        n_people = fitted.n_matches
    coverage, levels = Coverage(comparison), comparison.levels[:, pairs.pattern[best]]
    scored = scoring.Scored(
        pairs,
        probability,
        best,
        probability[best],
        found,
        [scoring.level_weights(m, u)[level] for m, u, level in zip(fitted.m, fitted.u, levels, strict=True)],
        fitted.m,
        fitted.u,
        n_matches=n_people / (1 - coverage.missed(fitted.m).share),
        overlaps=files_overlap(comparison, coverage, fitted.m, fitted.u),
        history=fitted.history,
        converged=fitted.converged,
    )
    return scoring.summarise(comparison, scored)
