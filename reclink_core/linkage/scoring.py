"""What the pairwise models have in common: weights from m and u, and the way from pairs to a result."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reclink_core.hints import Array
from reclink_core.linkage.comparison import Comparison, Pairs
from reclink_core.linkage.fit import Estimate, Status, parameter_table
from reclink_core.linkage.threads import dot

_PRIOR_MATCHES = 5.0
"""How many matches' worth of belief there is in `starting_m`."""

HEAVIEST = 300.0
"""The limit on a log weight, which keeps odds within floating point."""

_DECIMALS = 12


def starting_m(n_levels: int, equal: float = 0.8) -> Array:
    """Where EM starts: a field is equal in most matches, and half of the others are near misses."""
    n_near, rest = n_levels - 2, 1 - equal
    return np.array([equal, *[rest / 2 / n_near] * n_near, rest / 2] if n_near else [equal, rest])


def level_weights(m: Array, u: Array) -> Array:
    """log(m/u) at each level, with a last entry of zero that the level for missing indexes.

    Being different is never evidence of a match, however rare it is.
    """
    weights = np.log(m / u)
    return np.append(weights[:-1], [min(weights[-1], 0), 0])


def pattern_weights(levels: Array, m: list[Array], u: list[Array]) -> Array:
    """The log weight of each column of `levels`."""
    return np.sum([level_weights(m[k], u[k])[level] for k, level in enumerate(levels)], axis=0)


def level_counts(level: Array, weights: Array, n_levels: int) -> Array:
    """The sum of `weights` at each level, leaving out missing values."""
    return np.bincount(level + 1, weights, n_levels + 1)[1:]


def updated_m(levels: Array, matches: Array, unseen: list[Array]) -> list[Array]:
    """The M-step, from each pattern's expected `matches` and, for each field and level, the `unseen` ones."""
    counts = (
        level_counts(level, matches, len(own)) + own + _PRIOR_MATCHES * starting_m(len(own))
        for level, own in zip(levels, unseen, strict=True)
    )
    return [own / own.sum() for own in counts]


def best_of_each(group: Array, score: Array) -> Array:
    """The position of each group's highest score; the earliest of any that tie."""
    highest = np.full(group.max(initial=-1) + 1, -np.inf)
    np.maximum.at(highest, group, score)
    top = np.flatnonzero(score == highest[group])
    return top[np.unique(group[top], return_index=True)[1]]


@dataclass(frozen=True)
class Scored:
    """A pairwise model's fit.

    Attributes
    ----------
    pairs
        The pairs that are worth reporting.
    probability
        The chance that the pair's person in file A matches its record in file B.
    best
        For each person of file A who has one, the position in `pairs` of the best candidate.
    best_probability, found
        For each of those, p, and the chance that any allowed candidate is the match.
    weights
        For each of those, the log weight in each field.
    n_matches
        People of file A with a match, those never compared with it included.
    overlaps
        Whether there is evidence that the files share anybody.
    """

    pairs: Pairs
    probability: Array
    best: Array
    best_probability: Array
    found: Array
    weights: list[Array]
    m: list[Array]
    u: list[Array]
    n_matches: float
    overlaps: bool
    history: Array
    converged: bool
    warnings: tuple[str, ...] = ()


def choose_best(comparison: Comparison, pairs: Pairs, score: Array) -> Array:
    """`Scored.best`, from the log of each pair's odds. Rounding error does not break ties."""
    allowed = np.flatnonzero(comparison.allowed[pairs.pattern])
    return allowed[best_of_each(comparison.people_a.person[pairs.a[allowed]], score[allowed].round(5))]


def summarise(comparison: Comparison, scored: Scored) -> Estimate:
    """Give every row of file A its person's best candidate."""
    people_a, people_b, fields = comparison.people_a, comparison.people_b, comparison.fields
    overlaps = scored.overlaps
    best = scored.pairs.take(scored.best)
    of_person = np.full(len(people_a.row), -1)
    if overlaps:
        of_person[people_a.person[best.a]] = np.arange(len(best.a))
    of_row = of_person[people_a.person[people_a.record]]
    row_a = np.flatnonzero(of_row >= 0)
    which = of_row[row_a]

    n_found = float(dot(people_a.copies[best.a], scored.found))
    n_unfound = max(scored.n_matches - n_found, 0)
    elsewhere = min(n_unfound / max(people_a.n_people - n_found, 1e-9), 1)
    probability = np.minimum(scored.best_probability, 1)[which].round(_DECIMALS)
    any_match = np.minimum(scored.found + (1 - scored.found) * elsewhere, 1)[which].round(_DECIMALS)
    n_matched_rows = any_match.sum() + (len(of_row) - len(row_a)) * elsewhere

    names = [field.name for field in fields]
    matches = np.bincount(
        scored.pairs.pattern, scored.probability * comparison.copies(scored.pairs), len(comparison.allowed)
    )
    n_pairs = np.bincount(comparison.pairs.pattern, comparison.copies(comparison.pairs)).astype(int)
    n_compared = float(matches[comparison.allowed].sum())
    bits = np.concatenate([level_weights(m, u)[:-1] for m, u in zip(scored.m, scored.u, strict=True)]) / np.log(2)
    status: Status = "converged" if scored.converged else "not converged"
    return Estimate(
        row_a,
        people_b.row[best.b[which]],
        probability,
        np.maximum(any_match, probability),
        parameters=parameter_table(names, [field.levels for field in fields], scored.m, scored.u).assign(weight=bits),
        weights=pd.DataFrame(np.transpose(scored.weights)[which] / np.log(2), columns=names),
        history=scored.history,
        status=status if overlaps else "no evidence of overlap",
        overlap=float(n_matched_rows / len(of_row)) if overlaps else 0.0,
        n_pairs=int(n_pairs[comparison.allowed].sum()),
        never_compared=float(max(1 - n_compared / (scored.n_matches + 1e-9), 0)) if overlaps else 0.0,
        blocking=comparison.blocking,
        patterns=_pattern_table(comparison, n_pairs, matches),
        warnings=comparison.candidates.notes + (scored.warnings if overlaps else ()),
    )


def _pattern_table(comparison: Comparison, n_pairs: Array, matches: Array) -> pd.DataFrame:
    levels = [
        pd.Categorical.from_codes(level + 1, ["missing", *field.levels], validate=False)
        for field, level in zip(comparison.fields, comparison.levels, strict=True)
    ]
    table = pd.DataFrame(dict(enumerate([*levels, n_pairs, matches])), copy=False)
    table.columns = [*(field.name for field in comparison.fields), "pairs", "matches"]
    return table
