"""Carry a pilot to the real registry, where more people agree with each record by chance.

The pilot shows how much evidence true matches carry. That also fixes how often chance supplies the
same evidence: a likelihood ratio of L is L times rarer among other people than among matches. So the
real linkage can be simulated from the pilot's matches alone, for any size and overlap.
"""

import numpy as np

from reclink_core.errors import require
from reclink_core.hints import Array
from reclink_core.linkage.fit import Fit
from reclink_core.planning.curve import ThresholdCurve
from reclink_core.planning.efficiency import proportion

_MOST_GROUPS, _MATCHES_PER_GROUP = 8, 50
_SIMULATED = 12_000
_STEPS_PER_BIT, _FEWEST_BITS, _MOST_BITS = 2, -4, 60
_LARGEST_REGISTRY = 1e10


def rescale(
    fit: Fit, registry_size: float, overlap: float, *, cohort_size: float | None = None, seed: int = 0
) -> ThresholdCurve:
    """The curve that a pilot's file A would have against the real registry.

    Parameters
    ----------
    registry_size
        People in the real file B.
    overlap
        The share of file A that is in it.
    cohort_size
        People in the real file A; as many as in the pilot by default. The curve's counts are always
        for the pilot's file A.

    Examples
    --------
    >>> from reclink_core.linkage.link import link
    >>> from reclink_core.simulation.synthetic import crude, generate
    >>> pair = generate(crude(n_a=1_000, n_b=5_000), seed=1)
    >>> pilot = link(pair.a, pair.b)
    >>> real = rescale(pilot, registry_size=500_000, overlap=0.5)
    >>> bool(real.efficiency().max() < pilot.curve.efficiency().max())
    True
    """
    overlap = float(proportion("overlap", overlap))
    require(overlap > 0, "With no overlap nobody links: give the share of file A in the registry.")
    n_shared = overlap * (cohort_size or fit.n_a)
    require(
        n_shared <= registry_size * (1 + 1e-9) and registry_size <= _LARGEST_REGISTRY,
        "The registry must hold at least the people who are in both files, and at most ten billion: "
        "change its size or lower the overlap.",
    )
    require(
        len(fit.links) and fit.curve.calibrated,
        "This pilot has no calibrated links to carry over: use files that overlap, and the default model.",
    )
    p, q = (fit.links[column].to_numpy() for column in ("probability", "any_match"))
    steps = np.rint(np.clip(_bits(fit, p, q), _FEWEST_BITS, _MOST_BITS) * _STEPS_PER_BIT).astype(int)
    # Records that others of the cohort have surely taken cannot mislead.
    n_rivals = max(registry_size - n_shared * (p @ p) / q.sum(), 1)
    listed = q.sum() / (q.sum() + fit.curve.unlisted_matches)

    rng, parts = np.random.default_rng(seed), []
    groups = _groups(fit, q)
    for group in np.unique(groups):
        own = groups == group
        values, which = np.unique(steps[own], return_inverse=True)
        among_matches = listed * np.bincount(which, q[own]) / q[own].sum()
        n_draws = _SIMULATED // (2 * (groups.max() + 1))
        probability, any_match, share = _simulate(
            2.0 ** (values / _STEPS_PER_BIT), among_matches, n_rivals, overlap, n_draws, rng
        )
        parts.append([probability, any_match, share * fit.n_a * q[own].sum() / q.sum()])
    probability, any_match, count = np.hstack(parts)
    has_candidate = probability > 0
    return ThresholdCurve.from_table(
        probability[has_candidate].round(4),
        count[has_candidate],
        fit.n_a,
        any_match[has_candidate].round(4),
        unlisted_matches=float(count[~has_candidate] @ any_match[~has_candidate]),
    )


def _bits(fit: Fit, p: Array, q: Array) -> Array:
    """The weight of each record's best candidate."""
    if fit.model != "multilevel":
        return fit.weights.to_numpy().sum(axis=1)
    # The hospitals' share of the evidence is in the probabilities and not in the fields' weights.
    unmatched = max(1 - fit.overlap, 1 / fit.n_a)
    prior = fit.overlap / unmatched / max(fit.n_b - fit.overlap * fit.n_a, 1)
    return np.log2((p + 1e-12) / (1 - q + 1e-12) / prior)


def _groups(fit: Fit, q: Array) -> Array:
    """Group the records by how distinctive their own values are, with as many matches in each group."""
    bits = np.zeros(fit.n_a)
    for field in fit.records.fields:
        shares = np.bincount(field.b + 1, minlength=field.n_values + 1)[field.a + 1] / fit.n_b
        bits -= np.where(field.a < 0, 0, np.log2(shares + 1 / fit.n_b))
    order = np.argsort(bits[fit.records.row_at_a[fit.row_a]], kind="stable")
    n_groups = int(np.clip(q.sum() / _MATCHES_PER_GROUP, 1, _MOST_GROUPS))
    groups = np.empty(len(q), int)
    groups[order] = np.minimum(np.cumsum(q[order]) / q.sum() * n_groups, n_groups - 1)
    return groups


def _simulate(
    ratios: Array, among_matches: Array, n_rivals: float, overlap: float, n_draws: int, rng: np.random.Generator
) -> Array:
    """p, q and the share of records, for `n_draws` records with a match and as many without."""
    candidates = rng.poisson(n_rivals * among_matches / ratios, (2 * n_draws, len(ratios)))
    match = np.searchsorted(np.cumsum(among_matches), (np.arange(n_draws) + 0.5) / n_draws)
    compared = np.flatnonzero(match < len(ratios))
    candidates[compared, match[compared]] += 1
    odds = ratios * overlap / n_rivals
    somewhere = candidates @ odds + overlap * max(1 - among_matches.sum(), 0) + 1e-300
    total = somewhere + (1 - overlap)
    best = ((candidates > 0) * odds).max(axis=1)
    return np.array([best / total, somewhere / total, np.repeat([overlap, 1 - overlap], n_draws) / n_draws])
