"""A fit as sentences, charts and tables."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from reclink_core.hints import Array
from reclink_core.linkage.fields import Field, Suggestion
from reclink_core.linkage.fit import Fit, Model
from reclink_core.linkage.setup import Pairing
from reclink_core.planning.curve import Choice, ThresholdCurve
from reclink_core.planning.thresholds import Consequences
from reclink_core.presentation.figures import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    Trace,
    axis,
    bars,
    figure,
    guide,
    label,
    line,
)
from reclink_core.presentation.threshold import MEASURES
from reclink_core.presentation.words import SCORE_NAMES, listed, number, people, percent, probability

MODEL_NAMES: dict[Model, str] = {
    "one-to-one": "One-to-one (recommended)",
    "fellegi-sunter": "Fellegi-Sunter (for comparison)",
    "multilevel": "Multi-level (hospitals without shared IDs)",
}
NO_OVERLAP = (
    "There is no evidence that these files share any people, so nothing is linked. Check that the right "
    "columns are paired, and that both files cover the same population."
)
FELLEGI_SUNTER = (
    "Fellegi-Sunter is here for comparison. It scores each pair on its own, so its probabilities are not "
    "calibrated for this and cannot set a sample size: use the one-to-one model for that."
)
NOT_IDENTIFIED = (
    "These files do not pin the model down, so its probabilities cannot set a sample size: add a field, or "
    "recalibrate them with a truth file or a reviewed sample."
)
NO_FPF = (
    "Almost everyone in file A has a match, so these files cannot tell the FPF that a study needs when a "
    "link is the outcome. If a link brings the outcome in your study, choose that meaning."
)
_SAME_HOSPITALS = "If the registry's added records are in other hospitals, this forecast is too low."
_CURVE_POINTS, _MOST_NAMED = 300, 12
_TITLES = MEASURES | {"share": "Share linked"}
_COLOURS = {"precision": BLUE, "share": ORANGE, "sensitivity": GREEN, "fpf": PINK}


def accuracy_basis(*, labelled: bool, link_is_outcome: bool) -> str:
    """What the accuracy on the page rests on."""
    if labelled:
        return "Accuracy is corrected with your labels."
    leans = " Its sensitivity leans high, as a match with most fields changed goes unseen." * link_is_outcome
    return f"Accuracy is the model's own estimate.{leans}"


def links_answer(fit: Fit, choice: Choice) -> str:
    """What a threshold links, for a fit that can give no power."""
    if not choice.n_linked:
        return "No record reaches that threshold: choose a lower one."
    return (
        f"At a {SCORE_NAMES[choice.score_name]} of {probability(choice.threshold)} or more, "
        f"{people(choice.n_linked)} of file A's {people(fit.n_a)} records are linked, and by the model's own "
        f"estimate {percent(choice.precision)} of those links are right."
    )


def fit_summary(fit: Fit) -> str:
    """What was compared, and how the fitting ended."""
    widest = [one for one in fit.blocking if not any(set(other) < set(one) for other in fit.blocking)]
    joins = "; or on ".join(map(listed, widest))
    compared = f"pairs (those that agree on {joins})" if joins else "pairs"
    ended = "converged after" if fit.converged else "had not converged at the limit of"
    return (
        f"The model compared {people(fit.n_pairs)} {compared}, and {ended} {len(fit.history)} iterations. "
        f"It estimates that {percent(fit.overlap)} of file A is in file B, and that "
        f"{percent(round(fit.never_compared, 4))} of the matches were never compared."
    )


def set_aside_notes(suggestion: Suggestion, pairings: list[Pairing], jobs: Mapping[str, str]) -> list[str]:
    """For each file, the columns that are not compared and why. `jobs` names the user's own reasons."""
    used = {("A", one.column_a) for one in pairings if one.compare}
    used |= {("B", str(one.column_b)) for one in pairings if one.compare}
    by_file: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for one in suggestion.set_aside:
        if (one.file, one.column) not in used:
            reason = f"it is {jobs[one.column]}" if one.column in jobs else one.reason
            by_file[one.file][reason].append(one.column)
    return [
        f"Set aside in file {file}: {'; '.join(f'{_some(names)} ({why})' for why, names in reasons.items())}."
        for file, reasons in by_file.items()
    ]


def dropped_notes(fit: Fit, given: Sequence[Field]) -> list[str]:
    """Why the model left out any of the fields that it was given."""
    asked = {one.column_a for one in given}
    return [
        f"{one.column} was not compared, because {one.reason}."
        for one in fit.set_aside
        if one.file == "A" and one.column in asked
    ]


def _some(names: list[str]) -> str:
    return listed(names if len(names) <= _MOST_NAMED else [*names[:_MOST_NAMED], "others"])


def real_power_answer(fit: Fit, found: Consequences, choice: Choice, registry_size: int) -> str:
    """The power at `choice`, on the curve for the real registry."""
    power = found.power[found.position(choice)] if choice.n_linked else np.nan
    gives = f"expect {percent(power)} power" if np.isfinite(power) else "this threshold gives no power"
    where = " in these hospitals" if fit.model == "multilevel" else ""
    return f"In a real registry of {people(registry_size)} records{where}, {gives}."


def carried_note(fit: Fit, here: float, there: float) -> str:
    """The best efficiency in the pilot and in the real registry, and how far to trust the second."""
    note = f"The best efficiency is {percent(there)} in the real registry and {percent(here)} in these files."
    return f"{note} {_SAME_HOSPITALS}" if fit.model == "multilevel" else note


def _curve_lines(curve: ThresholdCurve, names: Sequence[str], suffix: str, dash: str) -> list[Trace]:
    rows = curve.rows
    thresholds = np.linspace(min(rows.threshold[0], 1), 0, _CURVE_POINTS)
    shown = np.searchsorted(-rows.threshold, -thresholds, side="right") - 1
    return [
        line(thresholds, values[shown], _TITLES[name] + suffix, _COLOURS[name], dash, shape="hv")
        for name in names
        if np.isfinite(values := getattr(rows, name)).any()
    ]


def curve_chart(
    curve: ThresholdCurve, choice: Choice, names: Sequence[str], measured: ThresholdCurve | None = None
) -> go.Figure:
    """The columns `names` against the threshold: the model's estimate, and what a truth file `measured`."""
    traces = _curve_lines(curve, names, ", estimated", "solid")
    if measured:
        traces += _curve_lines(measured, [name for name in names if name != "share"], ", measured", "dot")
    return figure(
        traces,
        axis(f"Threshold on the {SCORE_NAMES[curve.score_name]}", range=[0, 1.01]),
        axis("Accuracy", percent=True, range=[0, 1.03]),
        shapes=[guide(x=choice.threshold)] if choice.n_linked else [],
    )


def weights_chart(fit: Fit) -> go.Figure:
    """The evidence from each field when it agrees exactly, and on average when it does not."""
    equal = fit.parameters[fit.parameters["level"] == "equal"].sort_values("weight")
    unequal = np.log2(np.maximum(1 - equal["m"], 1e-12) / np.maximum(1 - equal["u"], 1e-12))
    names = [label(name) for name in equal["field"]]
    return figure(
        [
            bars(equal["weight"].to_numpy(), names, "Equal", BLUE, orientation="h"),
            bars(unequal.to_numpy(), names, "Not equal", ORANGE, orientation="h"),
        ],
        axis("Weight (bits): each one doubles the odds of a match"),
        axis("Field", type="category"),
        barmode="overlay",
    )


def parameters_table(fit: Fit) -> pd.DataFrame:
    """m, u and the weight of each level of each field.

    A level that no match shows has only the prior for its m. Where that would pass for evidence of a match,
    the level is left out.
    """
    table = fit.parameters[["field", "level", "m", "u", "weight"]].round({"weight": 1})
    if (seen := fit.patterns) is not None:
        matches = [seen["matches"][seen[row.field] == row.level].sum() for row in table.itertuples()]
        table = table[(np.array(matches) >= 0.5) | (table["weight"] < 0) | (table["level"] == "equal")]
    shown = {name: table[name].map(number) for name in "mu"}
    return table.assign(**shown).set_axis(["Field", "Level", "m", "u", "Weight (bits)"], axis="columns")


def completeness_table(fit: Fit) -> pd.DataFrame:
    """The share of each file with a usable value of each field."""
    table = fit.completeness
    return pd.DataFrame(
        {
            "Field": table["field"],
            "Filled in file A": [percent(share, 3) for share in table["a"]],
            "Filled in file B": [percent(share, 3) for share in table["b"]],
        }
    )


def score_histogram(fit: Fit, linked: Array) -> go.Figure:
    """The match weight of each record's best candidate, split by whether it is `linked`."""
    weight = fit.weights.to_numpy().sum(axis=1)
    edges = np.histogram_bin_edges(weight, 50)
    middles = (edges[:-1] + edges[1:]) / 2
    return figure(
        [
            bars(middles, np.histogram(weight[linked], edges)[0], "Linked", BLUE),
            bars(middles, np.histogram(weight[~linked], edges)[0], "Not linked", GREY),
        ],
        axis("Match weight of the best candidate (bits)"),
        axis("Records of file A"),
        barmode="stack",
        bargap=0.05,
    )


def convergence_chart(fit: Fit) -> go.Figure:
    """How much the estimates moved at each iteration."""
    steps = np.arange(1, len(fit.history) + 1)
    return figure(
        [line(steps, np.maximum(fit.history, 1e-12), "Largest change", mode="lines+markers")],
        axis("Iteration"),
        axis("Largest change in an estimate", log=True, tickformat="~e"),
    )
