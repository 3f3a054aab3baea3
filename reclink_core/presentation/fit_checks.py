"""The checks on a fit, and the analysis of its links, as sentences, charts and tables."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from reclink_core.hints import Array
from reclink_core.linkage.analysis import Interval, LinkedStudy, Result
from reclink_core.linkage.diagnostics import Truth, is_linked
from reclink_core.linkage.fit import Fit
from reclink_core.linkage.regression import Family
from reclink_core.planning.curve import Choice
from reclink_core.presentation.figures import BLUE, GREY, ORANGE, axis, bars, figure, guide, label, line, points
from reclink_core.presentation.words import (
    MISSING,
    SCORE_NAMES,
    capitalised,
    listed,
    number,
    people,
    percent,
    probability,
)

FAMILY_NAMES: dict[Family, str] = {"linear": "Linear", "logistic": "Logistic", "poisson": "Poisson"}
_EFFECTS: dict[Family, str] = {"linear": "difference in means", "logistic": "odds ratio", "poisson": "rate ratio"}
_IMBALANCE = 0.1  # The usual mark for a standardised difference that matters.


def truth_answer(truth: Truth, choice: Choice, *, error_rates: bool) -> str:
    """The measured accuracy at a threshold, beside the estimate, with sensitivity and FPF if asked."""
    if not choice.n_linked:
        return "No record reaches that threshold, so there is nothing to measure."
    measured = truth.curve(choice.score_name).at(choice.threshold)
    names = {"sensitivity": "sensitivity", "fpf": "FPF"} if error_rates else {}
    figures = [
        f"{words} is {percent(getattr(measured, name), 3)} (estimated {percent(getattr(choice, name), 3)})"
        for name, words in (names | {"precision": "precision"}).items()
    ]
    f1 = f"F1, which balances false and missed links, is {truth.f1(choice):.3f}."
    return f"Against the {people(truth.n_matched)} true matches, {listed(figures)}. {f1}"


def calibration_chart(truth: Truth) -> go.Figure:
    """How often best candidates are right, against how often the model says that they are."""
    bands = truth.calibration
    claimed = bands["claimed"].to_numpy()
    chance = 1.96 * np.sqrt(claimed * (1 - claimed) / bands["records"].to_numpy())
    marks = points(claimed, bands["measured"].to_numpy(), "Records, with the margin due to chance", BLUE)
    return figure(
        [
            line([0, 1], [0, 1], "Perfect calibration", GREY, "dot"),
            marks | {"error_y": {"array": chance, "color": BLUE}, "hovertext": bands["records"].map(people).tolist()},
        ],
        axis("Link probability", percent=True, range=[-0.02, 1.02]),
        axis("Share that are right", percent=True, range=[-0.02, 1.02]),
    )


def pairs_table(fit: Fit, a: pd.DataFrame, b: pd.DataFrame, rows: Array, choice: Choice) -> pd.DataFrame:
    """Rows of `fit.links` with their decision, and each field's two values side by side."""
    links = fit.links.iloc[rows]
    table = {
        "Decision": np.where(is_linked(fit, choice)[rows], "Linked", "Not linked"),
        capitalised(SCORE_NAMES[choice.score_name]): links[choice.score_name].map(probability).to_numpy(),
        "ID in A": links["id_a"].astype("str").to_numpy(),
        "ID in B": links["id_b"].astype("str").to_numpy(),
    }
    for field in fit.fields:
        values = zip(a[field.column_a].iloc[fit.row_a[rows]], b[field.column_b].iloc[fit.row_b[rows]], strict=True)
        table[f"{field.name} (A | B)"] = np.array(
            [x if x == y else f"{x or MISSING} | {y or MISSING}" for x, y in values]
        )
    return pd.DataFrame(table)


def breakdown_chart(breakdown: pd.DataFrame) -> go.Figure:
    """What each field adds to one pair's weight."""
    weight = breakdown["weight"].to_numpy()
    colours = [BLUE if bits >= 0 else ORANGE for bits in weight]
    return figure(
        [bars(weight, [label(name) for name in breakdown["field"]], "Weight", colours, orientation="h")],
        axis(f"Weight (bits), {number(weight.sum())} in all"),
        axis("Field", type="category", autorange="reversed"),
    )


def groups_answer(groups: pd.DataFrame) -> str:
    """Whether linked and unlinked records differ on a column."""
    if groups["difference"].isna().all():
        return "Linked and unlinked records cannot be compared here: one kind is empty, or all share a value."
    worst = groups.loc[groups["difference"].abs().idxmax()]
    size = f"the largest standardised difference is {abs(worst['difference']):.2f}"
    if abs(worst["difference"]) < _IMBALANCE:
        return f"Linked and unlinked records are alike on this column: {size}."
    overall = groups["linked"].sum() / (groups["linked"] + groups["unlinked"]).sum()
    return (
        f"Linked and unlinked records differ on this column: {percent(worst['share_linked'])} of "
        f"“{worst['group']}” are linked, against {percent(overall)} of all, and {size}. If it is related to "
        "the outcome, adjust for it and report the difference."
    )


def groups_chart(groups: pd.DataFrame) -> go.Figure:
    """The share linked in each group, against that of the whole file."""
    sizes = groups["linked"] + groups["unlinked"]
    names = [f"{label(name)} ({people(size)})" for name, size in zip(groups["group"], sizes, strict=True)]
    return figure(
        [bars(groups["share_linked"].to_numpy(), names, "Share linked", orientation="h")],
        axis("Share linked", percent=True, range=[0, 1]),
        axis("Group (records)", type="category", autorange="reversed"),
        shapes=[guide(x=groups["linked"].sum() / sizes.sum())],
    )


def _interval(study: LinkedStudy, interval: Interval) -> str:
    ends = np.array([interval.value, interval.low, interval.high])
    value, low, high = map(number, ends if study.family == "linear" else np.exp(np.minimum(ends, 700)))
    return MISSING if np.isnan(interval.value) else f"{value} (95% interval {low} to {high})"


def analysis_answer(study: LinkedStudy, result: Result) -> str:
    """The estimate, raw and corrected."""
    contrast = f"for “{study.treated}”" if study.treated else "per unit of treatment"
    p_value = "p < 0.001" if result.p_value < 0.001 else f"p = {number(result.p_value, 2)}"
    raw = (
        f"In {people(result.n_analysed)} links at a threshold of {probability(result.choice.threshold)}, the "
        f"{_EFFECTS[study.family]} {contrast} is {_interval(study, result.raw)}, {p_value}."
    )
    if np.isnan(result.attenuation):
        return f"{raw} These probabilities cannot correct it for false links."
    return (
        f"{raw} False links leave about {percent(result.attenuation)} of the effect; corrected for that, "
        f"it is {_interval(study, result.corrected)}."
    )


def adjustment_note(study: LinkedStudy) -> str:
    """Which shared fields the model compares within, and why."""
    if not study.adjusted_for:
        return "No blocking or linking field predicts the treatment, so none is adjusted for."
    return (
        f"Adjusted for {listed(study.adjusted_for)}: a false link shares such fields with the person, and "
        "they predict the treatment, so they could otherwise create an effect."
    )


def standard_error_chart(study: LinkedStudy, choice: Choice) -> go.Figure:
    """The standard error along the thresholds: MEV minimises one line and PPV the other."""
    rows, known = study.curve.rows, np.isfinite(study.variances)
    threshold, error = rows.threshold[known], np.sqrt(study.variances[known])
    return figure(
        [
            line(threshold, error, "Standard error (MEV)", ORANGE, "dash"),
            line(threshold, error / rows.precision[known], "Standard error over precision (PPV)"),
        ],
        axis("Threshold on the link probability"),
        axis("Standard error", rangemode="tozero"),
        shapes=[guide(x=choice.threshold)],
    )
