"""Checks on a fit: against known matches, around the threshold, and linked against unlinked."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reclink_core.errors import InputError, require
from reclink_core.files.columns import find_column
from reclink_core.files.labels import match_labels
from reclink_core.files.numbers import parse_numbers
from reclink_core.files.read import Source, read_table
from reclink_core.hints import Array
from reclink_core.linkage.fit import Fit
from reclink_core.planning.curve import Choice, ScoreName, ThresholdCurve

MISSING = "(missing)"
OTHER = "(other)"
_CALIBRATION_EDGES = (0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95)
_MOST_GROUPS = 12
_QUANTILES = 5


def is_linked(fit: Fit, choice: Choice) -> Array:
    """Which rows of `fit.links` reach the threshold."""
    return fit.links[choice.score_name].to_numpy() >= choice.threshold


@dataclass(frozen=True, eq=False)
class Truth:
    """A fit, marked against a complete list of the true matches.

    Attributes
    ----------
    correct, has_match
        For each row of `fit.links`: whether the candidate is right, and whether the record has any match.
    n_matched
        Records of file A that have a match.
    """

    fit: Fit
    correct: Array
    has_match: Array
    n_matched: int

    def curve(self, score_name: ScoreName = "probability") -> ThresholdCurve:
        """The measured curve, with its threshold on that column of `fit.links`."""
        return ThresholdCurve.from_table(
            self.correct,
            n_records=self.fit.n_a,
            any_match=self.has_match,
            unlisted_matches=self.n_matched - self.has_match.sum(),
            score=self.fit.links[score_name],
            score_name=score_name,
        )

    def f1(self, choice: Choice) -> float:
        """The harmonic mean of precision and the share of true matches that are correctly linked."""
        linked = is_linked(self.fit, choice)
        return float(2 * self.correct[linked].sum() / (linked.sum() + self.n_matched))

    @property
    def calibration(self) -> pd.DataFrame:
        """For bands of link probability: the `records`, and their `claimed` and `measured` precision."""
        marked = pd.DataFrame({"claimed": self.fit.links["probability"].to_numpy(), "measured": self.correct})
        bands = marked.groupby(np.digitize(marked["claimed"], _CALIBRATION_EDGES))
        return bands.mean().assign(records=bands.size()).reset_index(drop=True)


def mark(fit: Fit, truth: Source) -> Truth:
    """Mark a fit against a list of every true match: columns id_a and id_b, or just two in that order."""
    labels = match_labels(fit.links, read_table(truth))
    if labels.has_match is None or labels.unlisted_matches is None:
        raise InputError("A reviewed sample cannot measure a whole curve: give a list of all the true pairs.")
    n_matched = int(labels.has_match.sum() + labels.unlisted_matches)
    return Truth(fit, labels.correct > 0, labels.has_match > 0, n_matched)


def row_of(fit: Fit, id_a: str) -> int:
    """The row of `fit.links` for a record of file A."""
    rows = np.flatnonzero(fit.links["id_a"].astype("str") == id_a.strip())
    require(len(rows), "No record with that ID has a candidate: check the ID, or choose another.")
    return int(rows[0])


def around_threshold(fit: Fit, choice: Choice, each_side: int = 10) -> Array:
    """The rows of `fit.links` that are nearest the threshold on either side, best first."""
    order = np.argsort(-fit.links[choice.score_name].to_numpy(), kind="stable")
    n_linked = int(is_linked(fit, choice).sum())
    return order[max(n_linked - each_side, 0) : n_linked + each_side]


def pair_breakdown(fit: Fit, a: pd.DataFrame, b: pd.DataFrame, row: int) -> pd.DataFrame:
    """One row of `fit.links`, field by field: the values `a` and `b`, and their `weight` in bits."""
    return pd.DataFrame(
        [
            (
                field.name,
                a[field.column_a].iloc[fit.row_a[row]],
                b[field.column_b].iloc[fit.row_b[row]],
                fit.weights[field.name].iloc[row],
            )
            for field in fit.fields
        ],
        columns=["field", "a", "b", "weight"],
    )


def linked_by_group(fit: Fit, a: pd.DataFrame, column: str, choice: Choice) -> pd.DataFrame:
    """Linked against unlinked records of file A, on one of its columns.

    Returns
    -------
    For each `group` (a value, or a fifth of a numeric column), the records `linked` and `unlinked`,
    the `share_linked`, and the standardised `difference` between the group's shares of the two.
    """
    linked = np.zeros(len(a), dtype=bool)
    linked[fit.row_a[is_linked(fit, choice)]] = True
    groups = pd.Series(linked).groupby(_groups(a[find_column(a, column, label="file A")]), observed=True)
    table = pd.DataFrame({"linked": groups.sum(), "unlinked": groups.size() - groups.sum()})
    shares = table / table.sum()
    spread = np.sqrt((shares * (1 - shares)).mean(axis="columns"))
    table["share_linked"] = groups.mean()
    table["difference"] = (shares["linked"] - shares["unlinked"]) / spread
    return table.rename(index=str).reset_index(names="group")


def _groups(values: pd.Series) -> pd.Categorical:
    counts = values[values != ""].value_counts()
    if len(counts) > _MOST_GROUPS and pd.to_numeric(counts.index, errors="coerce").notna().all():
        numbers = pd.Series(parse_numbers(values, name=str(values.name)))
        bands = numbers.groupby(pd.qcut(numbers, _QUANTILES, labels=False, duplicates="drop"))
        names = {band: f"{part.min():.10g} to {part.max():.10g}" for band, part in bands}
        labels, kept = bands.ngroup().map(names).fillna(MISSING), list(names.values())
    else:
        kept = sorted(counts.index[:_MOST_GROUPS].difference([OTHER, MISSING]))
        labels = values.where(values.isin(kept), OTHER).mask(values == "", MISSING)
    return pd.Categorical(labels, categories=[*kept, OTHER, MISSING])
