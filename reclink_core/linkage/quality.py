"""Errors come together: a match that differs in one field is likelier to differ in another.

Matches are taken to be a mixture of well and poorly recorded ones. A `spread` of 0 makes the two alike,
and so the fields independent. Without this, matches with many errors would be thought rarer than they
are, and the sensitivity higher.
"""

from functools import reduce

import numpy as np

from reclink_core.hints import Array
from reclink_core.linkage.coverage import Coverage, Missed
from reclink_core.linkage.scoring import pattern_weights
from reclink_core.linkage.threads import dot

_POOR = 0.25
_SPREADS = (0.0, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9)
_LEAST_GAIN = 3.0


def _classes(m: list[Array], spread: float) -> list[tuple[float, list[Array]]]:
    """Each class's share of the matches, and its m. They average to `m`."""
    if not spread:
        return [(1.0, m)]
    ratio = (1 - _POOR) / _POOR
    shifts = []
    for own in m:
        gain = own[0] * min(spread * (1 - own[0]), 0.9 / ratio)
        shifts.append(gain * np.append(1, -own[1:] / own[1:].sum()))
    return [
        (share, [own + times * shift for own, shift in zip(m, shifts, strict=True)])
        for share, times in ((1 - _POOR, 1), (_POOR, -ratio))
    ]


def mixed_weights(levels: Array, m: list[Array], u: list[Array], spread: float) -> Array:
    """The log weight of each column of `levels`."""
    return reduce(np.logaddexp, [np.log(share) + pattern_weights(levels, own, u) for share, own in _classes(m, spread)])


def mixed_missed(coverage: Coverage, m: list[Array], spread: float) -> Missed:
    """What the passes miss."""
    parts = [(share, coverage.missed(own)) for share, own in _classes(m, spread)]
    shares = np.array([share * missed.share for share, missed in parts]) + 1e-300
    by_field = zip(*(missed.levels for _, missed in parts), strict=True)
    return Missed(float(shares.sum()), [shares / shares.sum() @ np.array(levels) for levels in by_field])


def likeliest_spread(levels: Array, matches: Array, coverage: Coverage, m: list[Array], u: list[Array]) -> float:
    """The spread that best explains the patterns of the `matches` that were found; 0 unless that is clear."""
    seen = matches > 1e-3
    levels, matches = levels[:, seen], matches[seen]

    def fit(spread: float) -> float:
        found = 1 - mixed_missed(coverage, m, spread).share
        return dot(matches, mixed_weights(levels, m, u, spread)) - matches.sum() * np.log(found)

    fits = [fit(0.0)]
    for spread in _SPREADS[1:]:
        fits.append(fit(spread))
        if fits[-1] < fits[-2]:
            break
    return _SPREADS[int(np.argmax(fits))] if max(fits) > fits[0] + _LEAST_GAIN else 0.0
