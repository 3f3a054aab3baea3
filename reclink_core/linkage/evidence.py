"""The weight of each pair's own values, beyond that of its agreement pattern."""

import numpy as np

from reclink_core.hints import Array
from reclink_core.linkage.chance import measure_chances, measure_lifts
from reclink_core.linkage.comparison import Comparison, Pairs
from reclink_core.linkage.levels import EQUAL
from reclink_core.linkage.lookalikes import crowd_of, joint_excess, near_excess
from reclink_core.linkage.reference import draw_reference
from reclink_core.linkage.scoring import level_weights
from reclink_core.linkage.threads import dot
from reclink_core.linkage.transitions import End, correction

_PLAUSIBLE, _SLIP_RATE = 0.02, 0.05


class Evidence:
    """Log weights for rare values, for fields that predict each other, and for what values turn into."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._chances = measure_chances(comparison)
        self.reference = draw_reference(comparison)
        self._lifts = measure_lifts(comparison, self._chances, self.reference)
        self._near = near_excess(self.reference, self._chances, comparison.levels)
        self.u = [chance.u for chance in self._chances]
        self.leaders = {k: lift.leader for k, lift in enumerate(self._lifts) if lift and lift.leader is not None}

    def rarity(self, k: int, pairs: Pairs) -> Array:
        """What field `k` adds to log(m/u): more for a rare value, less for one that other fields predict."""
        field, lift = self._comparison.fields[k], self._lifts[k]
        level = self._comparison.levels[k].take(pairs.pattern)
        rarity = self._chances[k].rarity(level, field.a.take(pairs.a), field.b.take(pairs.b))
        rarity -= self._near[k].take(pairs.pattern)
        if lift is None:
            return rarity
        row = (lift.row * self._comparison.alike[k])[pairs.pattern]
        rarity -= lift.a.take(row * len(field.a) + pairs.a)
        if lift.despite_slips.any():
            which = np.flatnonzero((lift.despite_slips > 0).take(pairs.pattern))
            least_u = lift.despite_slips[pairs.pattern[which]] * np.where(level[which] > EQUAL, _SLIP_RATE, 1)
            rarity[which] = np.minimum(rarity[which], np.log(self.u[k][level[which]] / least_u))
        return rarity

    def joint(self, pairs: Pairs, rarities: list[Array], doubt: Array) -> Array:
        """What is added to each pair as a whole. The more `doubt` it has, the more closely it is checked."""
        equal, n_people = self._comparison.alike, len(self.reference.records) / self.reference.share
        log_expected = (np.log(n_people) + dot(equal.T, np.log([own[EQUAL] for own in self.u])))[pairs.pattern]
        for own, rarity in zip(equal, rarities, strict=True):
            log_expected -= rarity * own[pairs.pattern]
        excess = joint_excess(self.reference, self._chances, self._lifts, equal, np.bincount(pairs.pattern, doubt))
        return -excess[pairs.pattern, crowd_of(log_expected)].astype(np.float32)

    def learn(self, pairs: Pairs, m: list[Array], rarities: list[Array], matches: Array, k: int) -> Array:
        """The change to field `k`'s `rarity` from what the other expected `matches` show of the values."""
        # Most fields have nothing to learn, which the few pairs that may well match are enough to show.
        few = np.flatnonzero(matches > _PLAUSIBLE)
        if not self._change(k, pairs.take(few), m[k], rarities[k][few], matches[few]).any():
            return np.zeros(len(matches), np.float32)
        return self._change(k, pairs, m[k], rarities[k], matches)

    def _change(self, k: int, pairs: Pairs, m: Array, rarity: Array, matches: Array) -> Array:
        field, chance, lift = self._comparison.fields[k], self._chances[k], self._lifts[k]
        level = self._comparison.levels[k].take(pairs.pattern)
        known = np.flatnonzero((level >= 0) & (field.b[pairs.b] >= 0))
        pairs, matches = pairs.take(known), matches[known]
        x, y = field.a[pairs.a], field.b[pairs.b]
        weight = level_weights(m, chance.u)[level[known]] + rarity[known] + self._near[k][pairs.pattern]
        from_a, from_b = weight, weight
        if lift is not None:
            row = lift.row[pairs.pattern]
            from_a, from_b = weight + lift.b[row, pairs.b], weight + lift.a[row, pairs.a]
        forwards = np.exp(from_a) * chance.in_b[y] / chance.in_b.sum()
        backwards = np.exp(from_b) * chance.in_a[x] / chance.in_a.sum()
        change = np.zeros(len(rarity))
        change[known] = correction(End(pairs.a, x, forwards), End(pairs.b, y, backwards), matches)
        return change
