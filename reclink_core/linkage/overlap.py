"""Whether two files share anybody at all."""

import numpy as np

from reclink_core.hints import Array
from reclink_core.linkage.comparison import Comparison
from reclink_core.linkage.coverage import Coverage
from reclink_core.linkage.scoring import HEAVIEST, pattern_weights, starting_m
from reclink_core.linkage.threads import dot

_LEAST_EVIDENCE = 5.0
_USUAL_AGREEMENT = (0.95, 0.7)
_DISTRUST, _CAUTION = 100.0, 1.5


def files_overlap(
    comparison: Comparison, coverage: Coverage, m: list[Array], u: list[Array], rarity: Array | float = 0.0
) -> bool:
    """Whether some overlap explains the pairs far better than none, by a likelihood ratio.

    With nobody to find, the fitted `m` bends to whatever different people have in common. So it is
    believed only if it would convince were chance agreement a hundred times likelier. Values of m
    that are fixed beforehand need only allow for u being slightly off.
    """
    pairs = comparison.pairs
    (own, own_records), (other, other_records) = sorted(
        [(comparison.people_a, pairs.a), (comparison.people_b, pairs.b)], key=lambda side: side[0].n_people
    )
    usual = [([starting_m(len(levels), equal) for levels in u], _CAUTION) for equal in _USUAL_AGREEMENT]
    for trial, discount in [(m, _DISTRUST), *usual]:
        weight = np.minimum(pattern_weights(comparison.levels, trial, u)[pairs.pattern] + rarity, HEAVIEST)
        total = np.bincount(own_records, np.exp(weight) * other.copies[other_records], len(own.row))
        ratio = total / (other.n_people * discount) + coverage.missed(trial).share
        shares = 0.9 / 2.0 ** np.arange(np.log2(own.n_people) + 1)
        if any(dot(own.copies, np.log1p(share * (ratio - 1))) > _LEAST_EVIDENCE for share in shares):
            return True
    return False
