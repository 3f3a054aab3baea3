"""Correcting probabilities with a truth file or a reviewed sample."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from reclink_core.errors import require
from reclink_core.files.labels import BANDS, Labels, band_of, match_labels
from reclink_core.files.read import Source, read_table
from reclink_core.files.scores import Scores, links_curve
from reclink_core.hints import Array
from reclink_core.planning.curve import ThresholdCurve

if TYPE_CHECKING:
    from reclink_core.linkage.fit import Fit

FEWEST_LABELS = 30
_FEWEST_WRONG, _SHARE_ANSWERED = 10, 0.8
_LARGEST_SHARE_UNSEEN = 0.1
_LARGEST_SMALL_COUNT, _TYPICAL_SMALL_COUNT = 10, 5.5

# The correction is linear between fixed knots, on a scale that draws in extreme log odds.
_KNOTS = np.arange(-8.0, 9.0)
_INTERCEPT_SD, _SLOPE_SD, _BEND_SD = 4.0, 2.0, 0.5
_STEPS = 50  # positions per unit of that scale at which labels are pooled


@dataclass(frozen=True, eq=False)
class Recalibration:
    """Corrected probabilities.

    Attributes
    ----------
    curve
        Its thresholds are on the original probability, so they apply in the tool that scored the pairs.
    links
        The links with `probability` corrected, the original as `score`, and `any_match` if known.
    table
        For each band of the original probability: its records, the labelled and correct ones, and the
        mean claimed and corrected probability. It holds small counts, so it stays out of plans.
    from_truth
        Whether the labels were a list of all true pairs rather than a sample.
    """

    curve: ThresholdCurve = field(repr=False)
    links: pd.DataFrame = field(repr=False)
    table: pd.DataFrame = field(repr=False)
    n_labelled: int
    from_truth: bool
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class _Correction:
    log_odds: Array

    def __call__(self, probability: Array) -> Array:
        return expit(np.interp(_position(probability), _KNOTS, self.log_odds))


def _position(probability: Array) -> Array:
    return 2 * np.arcsinh(logit(np.clip(probability, 1e-15, 1 - 1e-15)) / 2)


def _basis(position: Array) -> Array:
    """A constant, then how far each position has come from 0 through each stretch between knots."""
    starts, ends = _KNOTS[:-1], _KNOTS[1:]
    return np.column_stack(
        [np.ones(len(position)), np.clip(position[:, None], starts, ends) - np.clip(0, starts, ends)]
    )


def _blurred(count: float) -> float:
    """Every count from 1 to 10 as the same number, so that none can be read back."""
    return _TYPICAL_SMALL_COUNT if 0 < count <= _LARGEST_SMALL_COUNT else count


def _fit(probability: Array, yes: Array, no: Array, *, rising: bool, blur: bool) -> _Correction:
    """Penalised logistic regression of the labels on a spline of their probability.

    With `blur`, a small total of either answer is rescaled, since the fitted values add up to it.
    """
    from scipy.optimize import minimize

    steps, group = np.unique(np.round(_position(probability) * _STEPS), return_inverse=True)
    yes, no = np.bincount(group, yes), np.bincount(group, no)
    if blur:
        yes, no = (counts * _blurred(counts.sum()) / max(counts.sum(), 1) for counts in (yes, no))
    # Half a contrary label at each end: no false links among those seen is not a rate of zero.
    yes[0], no[-1] = yes[0] + 0.5, no[-1] + 0.5
    design, identity = _basis(steps / _STEPS), np.eye(len(_KNOTS))
    prior = np.vstack(
        [identity[:1] / _INTERCEPT_SD, identity[1:] / _SLOPE_SD, np.diff(identity[1:], axis=0) / _BEND_SD]
    )
    precision, centre = prior.T @ prior, np.r_[0.0, np.full(len(_KNOTS) - 1, float(rising))]

    def loss(terms: Array) -> tuple[float, Array]:
        log_odds, pull = design @ terms, precision @ (terms - centre)
        misfit = yes @ np.logaddexp(0, -log_odds) + no @ np.logaddexp(0, log_odds)
        return misfit + (terms - centre) @ pull / 2, design.T @ ((yes + no) * expit(log_odds) - yes) + pull

    bounds = [(None, None), *[(0 if rising else None, None)] * (len(_KNOTS) - 1)]
    best = minimize(loss, centre, jac=True, bounds=bounds, method="L-BFGS-B", options={"ftol": 1e-13})
    return _Correction(_basis(_KNOTS) @ best.x)


def _check_coverage(labels: Labels, probability: Array, count: Array) -> None:
    require(
        labels.reviewed.sum() >= FEWEST_LABELS,
        f"Fewer than {FEWEST_LABELS} pairs are labelled, which is too few to correct the scores: label more.",
    )
    unseen = (probability < labels.probability.min() - 0.1) | (probability > labels.probability.max() + 0.1)
    require(
        count @ unseen <= _LARGEST_SHARE_UNSEEN * count.sum(),
        "The labels cover only part of the range of scores: label both high and low ones, as the review sample does.",
    )


def _band_table(labels: Labels, claimed: Array, corrected: Array, count: Array) -> pd.DataFrame:
    def by_band(band: Array, amount: Array) -> Array:
        return np.bincount(band, amount, len(BANDS))

    band, labelled_band = band_of(claimed), band_of(labels.probability)
    records = by_band(band, count)
    table = pd.DataFrame(
        {
            "from": BANDS,
            "records": records,
            "labelled": by_band(labelled_band, labels.reviewed),
            "correct": by_band(labelled_band, labels.correct),
            "claimed": by_band(band, count * claimed),
            "corrected": by_band(band, count * corrected),
        }
    )
    table[["claimed", "corrected"]] = table[["claimed", "corrected"]].div(records, axis="index")
    return table[records > 0].reset_index(drop=True)


@dataclass(frozen=True, eq=False)
class _OtherMatches:
    """Each record's chance of a match if its best candidate is wrong, and matches with no candidate."""

    chance: Array | None
    unlisted: float
    note: str = ""


def _gap_in_has_match(n_answered: int, n_wrong: int) -> str:
    """Why a review cannot tell who has another match, and the remedy; empty if it can."""
    question = "whether people with a wrong candidate have another match"
    if n_answered < _SHARE_ANSWERED * n_wrong:
        return f"The labels do not say {question}: fill in has_match for each wrong pair, or give a truth file."
    if n_answered < _FEWEST_WRONG:
        return (
            f"With has_match for fewer than {_FEWEST_WRONG} wrong pairs, the labels cannot show {question}: "
            "review more pairs, or give a truth file."
        )
    return ""


def _other_matches(labels: Labels, links: pd.DataFrame, n_unlisted: float, own_unlisted: float) -> _OtherMatches:
    claimed, own = links["probability"].to_numpy(), None
    if "any_match" in links:
        own = np.clip((links["any_match"].to_numpy() - claimed) / np.maximum(1 - claimed, 1e-12), 0, 1)
    wrong = labels.correct == 0
    has_match = np.full(len(wrong), np.nan) if labels.has_match is None else labels.has_match
    answered = wrong & ~np.isnan(has_match)
    from_truth = labels.unlisted_matches is not None
    if not from_truth and (gap := _gap_in_has_match(answered.sum(), wrong.sum())):
        outcome = (
            "Until then, sensitivity and FPF are unknown."
            if own is None
            else "Until then, the model's own estimate of that is kept."
        )
        return _OtherMatches(own, own_unlisted, f"{gap} {outcome}")
    chance, guide = np.zeros(len(claimed)), claimed if own is None else own
    if answered.any():
        yes = has_match[answered]
        chance = _fit(guide[labels.row][answered], yes, 1 - yes, rising=False, blur=from_truth)(guide)
    if labels.unlisted_matches is not None:
        require(
            labels.unlisted_matches <= n_unlisted,
            "The truth file names more people than file A holds: raise the size of file A, "
            "or keep only its true pairs.",
        )
        unmatched = _blurred(n_unlisted - labels.unlisted_matches)
        return _OtherMatches(chance, np.clip(_blurred(n_unlisted - unmatched), 0, n_unlisted))
    weakest = claimed <= np.quantile(claimed, 0.1)
    note = "Records without a candidate were taken to be like low scorers whose candidate is wrong."
    return _OtherMatches(chance, n_unlisted * chance[weakest].mean(), note if n_unlisted else "")


def recalibrate(scored: Scores | Fit, labels: Source, *, sheet: str | None = None) -> Recalibration:
    """Replace claimed probabilities by a smooth, rising estimate of how often they are right.

    Parameters
    ----------
    scored
        Imported scores, or a fit.
    labels
        The review sample with `correct` filled in, or a list of all the true pairs (id_a, id_b). For
        scores without IDs: probability and correct, with `reviewed` if the rows are counts.
    sheet
        As in `read_table`.
    """
    links, n_records = scored.links, scored.curve.n_records
    known = match_labels(links, read_table(labels, sheet=sheet))
    claimed = links["probability"].to_numpy()
    count = links["count"].to_numpy() if "count" in links else np.ones(len(links))
    _check_coverage(known, claimed, count)
    from_truth = known.unlisted_matches is not None
    wrong = known.reviewed - known.correct
    corrected = _fit(known.probability, known.correct, wrong, rising=True, blur=from_truth)(claimed)
    others = _other_matches(known, links, n_records - count.sum(), scored.curve.unlisted_matches)
    links = links.assign(probability=corrected, score=claimed)
    if others.chance is not None:
        links["any_match"] = np.minimum(corrected + (1 - corrected) * others.chance, 1)
    unused = f"{known.n_unused:,} labelled pairs are not best candidates and were left out."
    return Recalibration(
        curve=links_curve(links, n_records, float(others.unlisted)),
        links=links,
        table=_band_table(known, claimed, corrected, count),
        n_labelled=int(known.reviewed.sum()),
        from_truth=from_truth,
        notes=tuple(filter(None, [others.note, unused if known.n_unused else ""])),
    )
