"""The matches that no pass can find, which must count against the sensitivity."""

from dataclasses import dataclass

import numpy as np

from reclink_core.hints import Array
from reclink_core.linkage.comparison import Comparison

_IMAGINED, _AGREE = 6_000, 0.6
_MOST_MISSED = 0.5


@dataclass(frozen=True)
class Missed:
    """The `share` of matches missed, and the shares of them that `agree` and `disagree` on each field."""

    share: float
    agree: Array
    disagree: Array


class Coverage:
    """Imagined matches that the passes would miss. They are drawn once, and reweighted to suit any m."""

    def __init__(self, comparison: Comparison) -> None:
        rng = np.random.default_rng(0)
        small, large = [field.a for field in comparison.fields], [field.b for field in comparison.fields]
        if len(small[0]) > len(large[0]):
            small, large = large, small
        rows, partners = (rng.integers(len(side[0]), size=_IMAGINED) for side in (small, large))
        has = np.array([codes[rows] >= 0 for codes in small])
        partner_has = np.array([codes[partners] >= 0 for codes in large])
        equal, compared = rng.random(has.shape) < _AGREE, has & partner_has
        together = np.where(compared, equal, has == partner_has)

        missed, matters = np.full(_IMAGINED, bool(comparison.candidates.passes)), np.zeros(has.shape, bool)
        for one in comparison.candidates.passes:
            needed = np.arange(len(one.order))[:, None] < one.depth[rows]
            missed &= (needed & ~together[one.order]).any(axis=0)
            matters[one.order] |= needed
        self._agree, self._disagree = (
            (compared & matters & state)[:, missed].astype(float) for state in (equal, ~equal)
        )

    def missed(self, m: list[Array]) -> Missed:
        """What is missed if fields agree independently, each with the first of its `m` as its chance."""
        equal = np.array([own[0] for own in m])
        weight = np.exp(
            np.log(equal / _AGREE) @ self._agree + np.log((1 - equal) / (1 - _AGREE)) @ self._disagree
        )
        share = min(weight.sum() / _IMAGINED, _MOST_MISSED)
        weight /= weight.sum() + 1e-300
        return Missed(float(share), self._agree @ weight, self._disagree @ weight)
