"""The matches that no pass can find, which must count against the sensitivity."""

from dataclasses import dataclass

import numpy as np

from reclink_core.hints import Array
from reclink_core.linkage.comparison import Comparison
from reclink_core.linkage.records import EncodedField
from reclink_core.linkage.threads import dot

_IMAGINED, _EQUAL, _SLIP = 6_000, 0.6, 0.15
_END_SPARED = 0.5
_MOST_MISSED = 0.5
_BELIEVED = 0.9
"""How far missed matches count towards m. Where the files cannot tell, this keeps them from multiplying."""


@dataclass(frozen=True)
class Missed:
    """The `share` of matches missed, and for each field the share of those at each level."""

    share: float
    levels: list[Array]

    def total(self, n_found: float, most: float) -> float:
        """All matches, given the number among the candidates and the most that there can be."""
        return min(n_found / (1 - self.share), most)


class Coverage:
    """Imagined matches that the passes would miss. They are drawn once, and reweighted to suit any m.

    Each field of an imagined match is equal, has a slip, or is otherwise different.
    """

    def __init__(self, comparison: Comparison) -> None:
        rng, fields = np.random.default_rng(0), comparison.fields
        sides = (comparison.people_a, [f.a for f in fields]), (comparison.people_b, [f.b for f in fields])
        (own, small), (others, large) = sorted(sides, key=lambda side: len(side[0].row))
        rows, partners = (rng.choice(people.one_row_each(), _IMAGINED) for people in (own, others))
        has = np.array([codes[rows] >= 0 for codes in small])
        partner_has = np.array([codes[partners] >= 0 for codes in large])
        compared, draw = has & partner_has, rng.random(has.shape, np.float32)

        slip = _SLIP * np.array([field.comparison.has_ends for field in fields])
        state = (draw > _EQUAL) * (2 - (draw < _EQUAL + slip[:, None]))
        whole = np.where(compared, state == 0, has == partner_has)
        together: dict[int | None, Array] = {None: whole}
        for end in (0, 1):
            together[end] = whole | (compared & (state == 1) & (rng.random(has.shape, np.float32) < _END_SPARED))

        missed, matters = np.full(_IMAGINED, bool(comparison.candidates.passes)), np.zeros(has.shape, bool)
        for one in comparison.candidates.passes:
            needed = np.arange(len(one.order))[:, None] < one.depth[rows]
            missed &= (needed & ~together[one.end][one.order]).any(axis=0)
            matters[one.order] |= needed

        # Each field's three states are numbered on from those of the field before.
        numbered = np.where(compared & matters, state + 3 * np.arange(len(fields))[:, None], -1)[:, missed]
        self._states = np.zeros((3 * len(fields) + 1, missed.sum()))
        np.put_along_axis(self._states, numbered, 1, axis=0)
        self._states = self._states[:-1]
        self._drawn = np.column_stack([0 * slip + _EQUAL, slip, 1 - _EQUAL - slip]).ravel() + 1e-300
        self._state_of_level = np.concatenate([3 * k + _states(field) for k, field in enumerate(fields)])
        self._ends = np.cumsum([len(field.levels) for field in fields])[:-1]

    def missed(self, m: list[Array]) -> Missed:
        """What is missed if fields agree independently, each at its levels with the chances in `m`.

        Any further `Parts` in `m` are passed over: after a change, few passes depend on the field.
        """
        by_level = np.concatenate(m[: len(self._ends) + 1])
        by_state = np.bincount(self._state_of_level, by_level, len(self._drawn)) + 1e-300
        weight = np.exp(dot(self._states.T, np.log(by_state / self._drawn)))
        share = min(weight.sum() / _IMAGINED, _MOST_MISSED)
        among_missed = _BELIEVED * dot(self._states, weight) / (weight.sum() + 1e-300)
        levels = by_level * (among_missed / by_state)[self._state_of_level]
        return Missed(float(share), np.split(levels, self._ends))


def _states(field: EncodedField) -> Array:
    """0, 1 or 2 for each level: equal, a slip, or otherwise different."""
    level = np.arange(len(field.levels))
    return np.sign(level) + (level > field.comparison.n_slips * field.comparison.has_ends)
