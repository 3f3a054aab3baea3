"""What a linkage model estimates, and the result that users see."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np
import pandas as pd

from reclink_core.hints import Array
from reclink_core.planning.curve import ThresholdCurve

if TYPE_CHECKING:
    from reclink_core.linkage.fields import Field, SetAside
    from reclink_core.linkage.multilevel.result import HospitalMatches
    from reclink_core.linkage.records import Records

Model = Literal["one-to-one", "fellegi-sunter", "multilevel"]
MODELS: tuple[Model, ...] = get_args(Model)
Status = Literal["converged", "not converged", "no evidence of overlap", "not identified"]


@dataclass(frozen=True, eq=False)
class Estimate:
    """A model's answer, with rows numbered as in `Records`.

    Attributes
    ----------
    row_a, row_b
        Each record of file A that has a candidate, and its best candidate.
    probability, any_match
        p and q for each of those records.
    parameters
        One row per field and agreement level, with columns field, level, m, u and weight (log₂ m/u).
    weights
        For each record, the bits of evidence from each field. A row sums to the pair's weight.
    history
        The largest change in any parameter at each iteration.
    overlap
        The share of file A that has a match in file B.
    n_pairs
        Pairs compared.
    never_compared
        The share of matches that were not among those pairs.
    blocking
        Sets of fields: a typical record was compared with all those that agree with it on every field
        of one set. Empty if all pairs were compared.
    patterns
        The compared pairs by agreement pattern: each field's level ("missing" if either record lacks
        it), then the number of `pairs` and the expected `matches` among them.
    clusters
        The multi-level model's pairs of clusters.
    """

    row_a: Array
    row_b: Array
    probability: Array
    any_match: Array
    parameters: pd.DataFrame
    weights: pd.DataFrame
    history: Array
    status: Status
    overlap: float
    n_pairs: int
    never_compared: float = 0.0
    blocking: tuple[tuple[str, ...], ...] = ()
    patterns: pd.DataFrame | None = None
    clusters: HospitalMatches | None = None
    warnings: tuple[str, ...] = ()

    def take(self, order: Array) -> Estimate:
        """The estimate with its records in another order."""
        return replace(
            self,
            row_a=self.row_a[order],
            row_b=self.row_b[order],
            probability=self.probability[order],
            any_match=self.any_match[order],
            weights=self.weights.take(order).reset_index(drop=True),
        )


@dataclass(frozen=True, eq=False)
class Fit:
    """The result of `link`. Attributes that are not listed here are those of `Estimate`.

    Attributes
    ----------
    links
        Each record of file A that has a candidate, with its best one: id_a, id_b, probability (p)
        and any_match (q), in the order of id_a. Keep the rows at or above a threshold.
    curve
        What each threshold links, and how well by the model's own estimate.
    warnings
        Plain sentences on anything that makes the result less sure. They name columns, never values.
    row_a, row_b
        For each row of `links`, the positions of its records in the files as they were given.
    grouped_by
        File A's `block_on` and cluster columns, which a false link shares with the person.
    records
        Both files as the model saw them.
    """

    model: Model
    status: Status
    links: pd.DataFrame = field(repr=False)
    curve: ThresholdCurve = field(repr=False)
    warnings: list[str]
    overlap: float
    never_compared: float
    n_pairs: int
    blocking: tuple[tuple[str, ...], ...] = field(repr=False)
    parameters: pd.DataFrame = field(repr=False)
    weights: pd.DataFrame = field(repr=False)
    history: Array = field(repr=False)
    row_a: Array = field(repr=False)
    row_b: Array = field(repr=False)
    patterns: pd.DataFrame | None = field(repr=False)
    clusters: HospitalMatches | None = field(repr=False)
    grouped_by: tuple[str, ...] = field(repr=False)
    records: Records = field(repr=False)

    @property
    def converged(self) -> bool:
        """Whether the estimates settled before the iteration limit."""
        return self.status != "not converged"

    @property
    def n_a(self) -> int:
        """Records in file A."""
        return self.records.n_a

    @property
    def n_b(self) -> int:
        """Records in file B."""
        return self.records.n_b

    @property
    def fields(self) -> tuple[Field, ...]:
        """The pairs of columns that were compared."""
        return tuple(encoded.field for encoded in self.records.fields)

    @property
    def set_aside(self) -> tuple[SetAside, ...]:
        """The columns that were not compared, and why."""
        return self.records.set_aside

    @property
    def completeness(self) -> pd.DataFrame:
        """For each field, the share of file A (`a`) and of file B (`b`) with a usable value."""
        return pd.DataFrame(
            [(f.name, np.mean(f.a >= 0), np.mean(f.b >= 0)) for f in self.records.fields], columns=["field", "a", "b"]
        )


def parameter_table(names: list[str], levels: list[tuple[str, ...]], m: list[Array], u: list[Array]) -> pd.DataFrame:
    """`Estimate.parameters`, from each field's name, level names, m and u."""
    all_m, all_u = np.concatenate(m), np.concatenate(u)
    return pd.DataFrame(
        {
            "field": np.repeat(names, [len(own) for own in levels]),
            "level": np.concatenate(levels),
            "m": all_m,
            "u": all_u,
            "weight": np.log2(all_m / all_u),
        }
    )
