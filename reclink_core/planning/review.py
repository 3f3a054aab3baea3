"""The accuracy that a clerical review's counts imply."""

from collections.abc import Callable
from typing import Any

import numpy as np

from reclink_core.errors import require
from reclink_core.hints import Numbers
from reclink_core.planning.accuracy_inputs import AccuracyInputs, UncertaintyInputs
from reclink_core.planning.efficiency import fpf_from_ppv

Beta = Callable[[float, float], Numbers]
_JEFFREYS = 0.5


def _posterior_mean(a: float, b: float) -> float:
    """Half a record in each cell keeps this from ever being 0 or 1."""
    return a / (a + b)


def has_counts(review: UncertaintyInputs, link_is_outcome: bool) -> bool:
    """Whether a review is chosen and every count that it needs has been entered."""
    counts = [review.links_reviewed, review.false_links]
    if link_is_outcome:
        counts.append(review.non_links_reviewed)
    if link_is_outcome and review.non_links_reviewed:
        counts.append(review.missed_links)
        counts += [review.all_links, review.all_non_links] if review.sampling == "separately" else []
    return review.kind == "review" and None not in counts


def from_review(
    counts: UncertaintyInputs, accuracy: AccuracyInputs, link_is_outcome: bool, beta: Beta = _posterior_mean
) -> tuple[Numbers, Numbers]:
    """The two accuracy measures, with `beta(a, b)` standing for each Beta posterior."""
    assert has_counts(counts, link_is_outcome)
    review: Any = counts
    require(review.links_reviewed > 0, "The review has no links: enter how many links were reviewed.")
    require(
        review.false_links <= review.links_reviewed,
        "There are more false links than links reviewed: correct one of the two counts.",
    )
    right = beta(review.links_reviewed - review.false_links + _JEFFREYS, review.false_links + _JEFFREYS)
    if not link_is_outcome:
        return accuracy.share, right
    if review.non_links_reviewed == 0:
        fpf = fpf_from_ppv(accuracy.sensitivity, right, accuracy.ppv_event_rate)
        return accuracy.sensitivity, np.minimum(fpf, 1)[()]

    require(
        review.missed_links <= review.non_links_reviewed,
        "There are more missed links than non-links reviewed: correct one of the two counts.",
    )
    missed = beta(review.missed_links + _JEFFREYS, review.non_links_reviewed - review.missed_links + _JEFFREYS)
    links, non_links = review.links_reviewed, review.non_links_reviewed
    if review.sampling == "separately":
        require(
            review.all_links >= links and review.all_non_links >= non_links,
            "More records were reviewed than the whole file holds: enter the whole file's links and non-links.",
        )
        links, non_links = review.all_links, review.all_non_links
    linked = beta(links + 2 * _JEFFREYS, non_links + 2 * _JEFFREYS)
    found, false = linked * right, linked * (1 - right)
    return found / (found + (1 - linked) * missed), false / (false + (1 - linked) * (1 - missed))
