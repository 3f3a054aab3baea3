"""The matches that no pass can find, which must count against the sensitivity."""

from dataclasses import dataclass

import numpy as np

from reclink_core.hints import Array
from reclink_core.linkage.comparison import Comparison
from reclink_core.linkage.threads import dot

_IMAGINED, _AGREE = 6_000, 0.6
_MOST_MISSED = 0.5


@dataclass(frozen=True)
class Missed:
    """The `share` of matches missed, and for each field the share of those at each level."""

    share: float
    levels: list[Array]

    def total(self, n_found: float, most: float) -> float:
        """All matches, given the number among the candidates and the most that there can be."""
        return min(n_found / (1 - self.share), most)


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
        """What is missed if fields agree independently, each at its levels with the chances in `m`."""
        equal = np.array([own[0] for own in m])
        weight = np.exp(
            dot(self._agree.T, np.log(equal / _AGREE))
            + dot(self._disagree.T, np.log((1 - equal) / (1 - _AGREE)))
        )
        share = min(weight.sum() / _IMAGINED, _MOST_MISSED)
        weight /= weight.sum() + 1e-300
        levels = [
            np.append(agree, disagree * own[1:] / own[1:].sum())
            for own, agree, disagree in zip(
                m, dot(self._agree, weight), dot(self._disagree, weight), strict=True
            )
        ]
        return Missed(float(share), levels)
