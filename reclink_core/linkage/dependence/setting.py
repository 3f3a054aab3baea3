"""Everything that a dependence check starts from, with two worked examples."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd

from reclink_core.errors import require
from reclink_core.hints import Array
from reclink_core.linkage.dependence.bahadur import Bahadur, patterns
from reclink_core.linkage.dependence.rates import ErrorRates, error_rates

Among = Literal["rho", "psi"]
"""Correlations among matches, or among non-matches."""
AMONG: dict[Among, str] = {"rho": "matches", "psi": "non-matches"}
_INSIDE = 0.999  # Projected correlations are drawn in by this much, so that rounding leaves them feasible.


@dataclass(frozen=True)
class OwnCorrelation:
    """A pair of fields whose correlation is not the common one."""

    among: Among
    first: str
    second: str
    value: float


@dataclass(frozen=True)
class Setting:
    """The arguments of `error_rates` and `per_person`, with named fields.

    `rho` and `psi` hold for every pair of fields that is not in `own`.
    """

    fields: tuple[str, ...]
    m: tuple[float, ...]
    u: tuple[float, ...]
    max_false_non_match: float
    max_false_match: float
    rho: float
    psi: float
    candidates: int
    overlap: float = 0.8
    own: tuple[OwnCorrelation, ...] = ()

    @property
    def field_pairs(self) -> list[tuple[str, str]]:
        """Every pair of fields, in the order of a matrix's upper triangle."""
        return list(combinations(self.fields, 2))

    def correlations(self, among: Among) -> Array:
        """The correlation of each of `field_pairs`."""
        own = {frozenset((one.first, one.second)): one.value for one in self.own if one.among == among}
        return np.array([own.get(frozenset(pair), getattr(self, among)) for pair in self.field_pairs])

    def model(self, among: Among) -> Bahadur:
        """The model of agreement among matches or non-matches, feasible or not."""
        require(len(self.fields) >= 2, "Dependence needs at least two fields: add one in the Fields tab.")
        matrix = np.zeros((len(self.fields),) * 2)
        matrix[np.triu_indices(len(matrix), 1)] = self.correlations(among)
        return Bahadur.of(self.m if among == "rho" else self.u, matrix)

    def rates(self, *, independent: bool = False) -> ErrorRates:
        """The rule and its error rates, with these correlations or with none."""
        rho, psi = (self.model(among).correlation * (not independent) for among in AMONG)
        return error_rates(self.m, self.u, self.max_false_non_match, self.max_false_match, rho, psi)

    def with_common(self, among: Among, value: float) -> Setting:
        """One correlation for every pair of fields."""
        common = replace(self, rho=value) if among == "rho" else replace(self, psi=value)
        return replace(common, own=tuple(one for one in self.own if one.among != among))

    def with_correlations(self, among: Among, values: Array) -> Setting:
        """A correlation for each of `field_pairs`."""
        own = [
            OwnCorrelation(among, *pair, float(value))
            for pair, value in zip(self.field_pairs, values, strict=True)
            if value != getattr(self, among)
        ]
        return replace(self, own=(*(one for one in self.own if one.among != among), *own))

    def nearest_feasible(self) -> Setting:
        """With each infeasible set of correlations moved to the nearest feasible one."""
        setting = self
        for among in AMONG:
            if not (model := self.model(among)).feasible:
                nearest = model.nearest_feasible().correlation[np.triu_indices(len(self.fields), 1)]
                setting = setting.with_correlations(among, nearest * _INSIDE)
        return setting

    def sample(self, n_pairs: int, match_share: float, seed: int = 0) -> pd.DataFrame:
        """Pairs drawn from the two models, in the form that the tests take."""
        rng = np.random.default_rng(seed)
        drawn = [self.model(among).sample(n_pairs, rng) for among in AMONG]
        rows = np.where(rng.random(n_pairs) < match_share, *drawn)
        return pd.DataFrame(patterns(len(self.fields))[rows].astype(int), columns=list(self.fields))


EXAMPLES = {
    "realistic": Setting(
        fields=("Surname", "First name", "Birth year", "Birth month", "ZIP"),
        m=(0.95, 0.92, 0.97, 0.97, 0.85),
        u=(0.005, 0.01, 0.03, 0.083, 0.01),
        max_false_non_match=0.005,
        max_false_match=0.00002,
        rho=0.1,
        psi=0.01,
        candidates=200,
    ),
    "kelley": Setting(
        fields=("Field 1", "Field 2", "Field 3"),
        m=(0.9, 0.85, 0.95),
        u=(0.05, 0.1, 0.45),
        max_false_non_match=0.03,
        max_false_match=0.03,
        rho=0.05,
        psi=0.05,
        candidates=6,
    ),
}
