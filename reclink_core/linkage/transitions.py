"""Learn what particular values turn into: William into Bill, "employed" into "retired".

Agreement levels treat all unequal values alike. Here a pair's weight is corrected by how often the
other matches show the same two values, against how often the levels predict.
"""

from dataclasses import dataclass

import numpy as np

from reclink_core.hints import Array
from reclink_core.linkage.frequencies import combine
from reclink_core.linkage.threads import dot

_STRENGTHS = (3.0 ** np.arange(9, dtype=np.float32))[:, None]
_LEAST_GAIN = 10.0
_LIKELY = 0.05
_DISCOUNT = 0.5
"""Matches taken off every count, so that doubtful pairs cannot vouch for each other."""


@dataclass(frozen=True)
class End:
    """One file's end of each pair.

    Attributes
    ----------
    record, value
        The record, and its code in the field.
    predicted
        The chance, by the levels alone, that this record's match would hold the other end's value.
    """

    record: Array
    value: Array
    predicted: Array


def correction(a: End, b: End, matches: Array) -> Array:
    """The change to each pair's log weight in one field, given the expected `matches` it stands for.

    Counts leave out every pair of either of its records. The views from the two files are averaged.
    There is no change if the levels predict the values about as well.
    """

    def total(group: Array) -> Array:
        return np.bincount(group, matches).take(group)

    own = [total(group) - matches for group in (combine(a.record, b.value), combine(b.record, a.value))]
    same = np.maximum(total(combine(a.value, b.value)) - matches - own[0] - own[1] - _DISCOUNT, 0)
    likely = np.flatnonzero(matches > _LIKELY)
    change = np.zeros(len(matches))
    for end, others_own in zip((a, b), own[::-1], strict=True):
        among = np.maximum(total(end.value) - total(end.record) - others_own - _DISCOUNT, 0)
        ratio = same / end.predicted
        gains = dot(np.log((ratio[likely] + _STRENGTHS) / (among[likely] + _STRENGTHS)), matches[likely])
        if gains.max() > _LEAST_GAIN:
            strength = _STRENGTHS[gains.argmax()]
            change += np.log((ratio + strength) / (among + strength)) / 2
    return change
