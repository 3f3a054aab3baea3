"""Learn what particular values turn into: William into Bill, "employed" into "retired".

Agreement levels treat all unequal values alike. Here a pair's weight is corrected by how often the
other matches show the same two values, against how often the levels predict.
"""

import numpy as np

from reclink_core.hints import Array
from reclink_core.linkage.frequencies import combine

_STRENGTHS = (3.0 ** np.arange(9))[:, None]
_LEAST_GAIN = 3.0
_LIKELY = 0.02


def correction(record: Array, own: Array, other: Array, matches: Array, predicted: Array) -> Array:
    """The change to each pair's log weight in one field, seen from one file.

    Parameters
    ----------
    record
        The pair's record in that file. Its own pairs are left out, so that no pair vouches for itself.
    own, other
        That record's value, and its partner's.
    matches
        The expected number of matches that the pair stands for.
    predicted
        The chance, by the levels alone, that the record's match would hold `other`.
    """

    def total(group: Array) -> Array:
        return np.bincount(group, matches)[group]

    same = np.maximum(total(combine(own, other)) - total(combine(record, other)), 0) / predicted
    among = np.maximum(total(own) - total(record), 0)
    likely = np.flatnonzero(matches > _LIKELY)
    gains = np.log((same[likely] + _STRENGTHS) / (among[likely] + _STRENGTHS)) @ matches[likely]
    if gains.max() < _LEAST_GAIN:
        return np.zeros(len(own))
    strength = _STRENGTHS[gains.argmax()]
    return np.log((same + strength) / (among + strength))
