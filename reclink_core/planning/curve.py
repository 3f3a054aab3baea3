"""The threshold curve: what is linked, and how well, at each threshold."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from reclink_core.errors import InputError, require
from reclink_core.hints import Array
from reclink_core.planning.efficiency import linked_efficiency, masked_are, proportion

if TYPE_CHECKING:
    import pandas as pd

Rule = Literal["npp", "p50", "ppv", "p99", "mev", "all", "are"]
RULES: tuple[Rule, ...] = get_args(Rule)
ScoreName = Literal["probability", "any_match", "weight", "score"]

# With fewer unmatched records than this, in number and as a share, an FPF would be noise.
_FEWEST_UNMATCHED, _SMALLEST_UNMATCHED_SHARE = 10, 0.01


@dataclass(frozen=True)
class Choice:
    """One threshold and what it links. Records scoring at or above `threshold` are linked.

    A rule that finds no threshold has `n_linked` 0 and nan elsewhere. `sensitivity` and `fpf` are
    nan when the curve cannot tell them.
    """

    threshold: float
    n_linked: float
    share: float
    precision: float
    sensitivity: float
    fpf: float
    score_name: ScoreName


@dataclass(frozen=True)
class Rows:
    """A curve's columns, from the strictest threshold to the loosest."""

    threshold: Array
    n_linked: Array
    share: Array
    precision: Array
    sensitivity: Array
    fpf: Array


@dataclass(frozen=True, eq=False)
class ThresholdCurve:
    """The records of file A, grouped by how likely each one's best candidate is to be right.

    Build one with `from_table`, read it with `table`, and pick a threshold with `choose`.
    """

    probability: Array
    count: Array
    n_records: float
    any_match: Array | None = None
    unlisted_matches: float = 0.0
    score: Array | None = None
    score_name: ScoreName = "probability"
    calibrated: bool = True

    @classmethod
    def from_table(
        cls,
        probability: ArrayLike,
        count: ArrayLike | None = None,
        n_records: float | None = None,
        any_match: ArrayLike | None = None,
        *,
        unlisted_matches: float = 0.0,
        score: ArrayLike | None = None,
        score_name: ScoreName = "probability",
        calibrated: bool = True,
    ) -> ThresholdCurve:
        """Build a curve from groups of records, in any order.

        Parameters
        ----------
        probability
            p, the chance that a record's best candidate is the right one.
        count
            Records in each group; one each by default.
        n_records
            All records of file A, those without a candidate included. The sum of `count` by default.
        any_match
            q, the chance that a record has any match in file B. Sensitivity and FPF need it.
        unlisted_matches
            Expected matches that `any_match` leaves out, which no threshold can link.
        score, score_name
            What the threshold is put on, when that is not `probability`.
        calibrated
            Whether the probabilities may set a sample size.

        Examples
        --------
        >>> choice = ThresholdCurve.from_table([0.99, 0.7, 0.1], [600, 200, 200]).choose("npp")
        >>> choice.threshold, choice.n_linked, round(choice.precision, 4)
        (0.7, 800, 0.9175)
        """
        p = np.atleast_1d(proportion("link probability", probability))
        q = None if any_match is None else np.atleast_1d(proportion("chance of any match", any_match))
        try:
            n = np.ones(p.shape) if count is None else np.atleast_1d(np.asarray(count, dtype=float))
        except (TypeError, ValueError):
            raise InputError("Each count must be a number of records.") from None
        s = None if score is None else np.atleast_1d(np.asarray(score, dtype=float))
        require(
            p.ndim == 1 and all(column is None or column.shape == p.shape for column in (n, q, s)),
            "The table's columns differ in length: give one count for each probability.",
        )
        require(np.all(np.isfinite(n) & (n >= 0)), "Each count must be a number of records, 0 or more.")
        total = float(n.sum() if n_records is None else n_records)
        require(0 < total < np.inf, "The table has no records: give at least one row with a count above 0.")
        require(
            total >= n.sum() * (1 - 1e-9),
            "The counts add up to more than the records in file A: raise that number or lower the counts.",
        )
        require(
            q is None or np.all(q >= p - 1e-6),
            "The chance of any match cannot be below the chance that the best candidate is right: "
            "check that the two columns are not swapped.",
        )
        used = n > 0
        q, s = (None if column is None else column[used] for column in (q, s))
        return cls(p[used], n[used], total, q, unlisted_matches, s, score_name, calibrated)

    @property
    def scores(self) -> Array:
        """What the threshold is compared with, for each group of records."""
        return self.probability if self.score is None else self.score

    @cached_property
    def rows(self) -> Rows:
        """One row per distinct score. Records with equal scores enter together."""
        falling, group = np.unique(-self.scores, return_inverse=True)

        def running(per_record: Array | float) -> Array:
            return np.cumsum(np.bincount(group, self.count * per_record, len(falling)), dtype=float)

        linked = running(1.0)
        sensitivity = fpf = np.full(len(linked), np.nan)
        if self.any_match is not None:
            matched = float(self.count @ self.any_match) + self.unlisted_matches
            unmatched = self.n_records - matched
            if matched > 0:
                sensitivity = np.minimum(running(self.any_match) / matched, 1)
            if unmatched >= min(_FEWEST_UNMATCHED, _SMALLEST_UNMATCHED_SHARE * self.n_records):
                fpf = np.minimum(running(1 - self.any_match) / unmatched, 1)
        return Rows(
            threshold=-falling + 0.0,
            n_linked=linked.astype(int) if np.all(linked == np.round(linked)) else linked,
            share=np.minimum(linked / self.n_records, 1),
            precision=np.minimum(running(self.probability) / linked, 1),
            sensitivity=sensitivity,
            fpf=fpf,
        )

    @property
    def table(self) -> pd.DataFrame:
        """`rows` as a data frame, without the columns that this curve cannot tell."""
        import pandas as pd

        table = pd.DataFrame(vars(self.rows))
        return table.dropna(axis="columns", how="all") if len(table) else table

    @property
    def has_error_rates(self) -> bool:
        """Whether sensitivity and FPF are known, as a study in which a link is the outcome needs."""
        return bool(np.isfinite(self.rows.sensitivity + self.rows.fpf).any())

    @cached_property
    def for_outcome(self) -> ThresholdCurve:
        """This curve with its threshold on the chance of any match, for when a link is the outcome."""
        if self.score is not None or self.any_match is None:
            return self
        return replace(self, score=self.any_match, score_name="any_match")

    def efficiency(self, event_rate: float | None = None) -> Array:
        """At each row, the ARE for `event_rate`, or without one the share linked × precision²."""
        if event_rate is None:
            return linked_efficiency(self.rows.share, self.rows.precision)
        require(
            self.any_match is not None,
            "When a link is the outcome, the curve needs each record's chance of having any match: "
            "supply an any_match column, a truth file or a review with has_match filled in.",
        )
        require(
            self.has_error_rates,
            "This curve has no sensitivity and FPF, because it needs people both with and without a match: "
            "use files that hold both, or plan for a link that brings the outcome.",
        )
        event_rate = proportion("event rate", event_rate, strict=True)
        return np.nan_to_num(masked_are(self.rows.sensitivity, self.rows.fpf, event_rate))

    def at(self, threshold: float) -> Choice:
        """What linking every record that scores at or above `threshold` gives."""
        reached = int(np.count_nonzero(self.rows.threshold >= threshold))
        if not reached:
            return Choice(np.nan, 0, 0.0, np.nan, np.nan, np.nan, self.score_name)
        row = {name: column[reached - 1].item() for name, column in vars(self.rows).items()}
        return Choice(**row, score_name=self.score_name)

    def choose(self, rule: str, *, event_rate: float | None = None, variance: Array | None = None) -> Choice:
        """Pick a threshold without looking at the estimate.

        Parameters
        ----------
        rule
            "npp" maximises links × precision², "ppv" maximises precision² / variance, and "mev"
            minimises the variance. "p50" links above 0.5, "p99" from 0.99, and "all" everything.
            "are" is for a link that is the outcome: it maximises the ARE on `for_outcome`.
        event_rate
            The true event rate, which "are" needs.
        variance
            The estimate's variance at each row, nan where unknown. One over the links by default.
        """
        rule = rule.lower()
        require(rule in RULES, f"There is no rule of that name: choose one of {', '.join(RULES)}.")
        if rule == "are":
            require(event_rate is not None, "The ARE rule needs the event rate: pass event_rate.")
            return self.for_outcome._best(self.for_outcome.efficiency(event_rate))
        rows = self.rows
        if rule in ("p50", "p99"):
            chance = self.scores if self.score_name in ("probability", "any_match") else self.probability
            sure = chance > 0.5 if rule == "p50" else chance >= 0.99
            return self.at(self.scores[sure].min(initial=np.inf))
        variance = 1 / rows.n_linked if variance is None else variance
        merit = {"npp": self.efficiency(), "ppv": rows.precision**2 / variance, "mev": 1 / variance}
        return self._best(merit.get(rule, rows.n_linked))

    def _best(self, merit: Array) -> Choice:
        if not np.any(merit > 0):
            return self.at(np.inf)
        return self.at(self.rows.threshold[np.nanargmax(merit)])
