"""A threshold's consequences as a sentence, a chart and a table."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from reclink_core.planning.curve import RULES, Choice, Rule
from reclink_core.planning.plan import Plan
from reclink_core.planning.thresholds import Consequences
from reclink_core.presentation.figures import COLOURS, SYMBOLS, axis, figure, guide, line, points
from reclink_core.presentation.words import (
    MISSING,
    RULE_MEANINGS,
    SCORE_NAMES,
    false_links,
    people,
    percent,
    probability,
)

MEASURES = {
    "power": "Power",
    "efficiency": "Efficiency",
    "attenuation": "Attenuation",
    "precision": "Precision",
    "sensitivity": "Sensitivity",
    "fpf": "FPF",
    "n_linked": "Records linked",
    "sign_error": "Sign error",
    "n": "People needed",
}
_USELESS = 0.001  # At an efficiency below this, what happens to the estimate is noise.
_COUNTS = ("n_linked", "n")

GLOSSARY = (
    "Efficiency is the share of the study's information that linkage keeps. Attenuation is the observed effect "
    "as a share of the true one. Sign error is the chance that the estimate points the wrong way."
)
UNCALIBRATED = (
    "These probabilities are not calibrated, so the figures below are only claims and can be far too hopeful. "
    "They cannot set a sample size until a truth file or a reviewed sample has corrected them."
)
NO_CURVE = "There is no curve yet: supply one below."


def measures(plan: Plan, found: Consequences) -> list[str]:
    """The keys of `MEASURES` that apply to this meaning of a link and to this curve."""
    left_out = ["precision"] if plan.link_is_outcome else ["sensitivity", "fpf"]
    left_out += [] if found.curve.calibrated else ["n"]
    return [name for name in MEASURES if name not in left_out]


def rule_name(rule: Rule) -> str:
    """A rule's abbreviation and what it does."""
    return f"{rule.upper()}: {RULE_MEANINGS[rule].lower()}"


def threshold_answer(plan: Plan, found: Consequences, choice: Choice) -> str:
    """What linking at `choice` does, and how it compares with the best threshold."""
    if not choice.n_linked:
        return "No record reaches that threshold: choose a lower one."
    best = next(iter(found.choices.values()))
    power, best_power = (percent(found.power[found.position(c)]) for c in (choice, best))
    where = f"records whose {SCORE_NAMES[choice.score_name]} is {probability(choice.threshold)} or more"
    if plan.link_is_outcome:
        does = f"{percent(choice.sensitivity)} of events are found and {false_links(choice.fpf)}"
    else:
        does = f"{percent(choice.share)} of people are linked and {percent(choice.precision)} of links are right"
    if choice.threshold == best.threshold:
        return f"It is best to link {where}: {does}, which gives {power} power with {people(plan.design.n)} people."
    return f"Linking {where}, {does}: {power} power, against {best_power} at the best threshold."


def threshold_chart(found: Consequences, measure: str = "power", choice: Choice | None = None) -> go.Figure:
    """One measure against the threshold, with each rule's choice marked."""
    x, y = found.column("threshold"), found.column(measure)
    y = np.where(np.isfinite(y), y, np.nan)
    rules: dict[int, list[Rule]] = {}
    for rule, picked in found.choices.items():
        if picked.n_linked and np.isfinite(y[found.position(picked)]):
            rules.setdefault(found.position(picked), []).append(rule)
    # A threshold between two rows links what the stricter of them links.
    steps, limits = [x, y], {}
    if found.curve.score_name in ("probability", "any_match"):
        steps, limits = [np.append(x, 0), np.append(y, y[-1])], {"range": [-0.01, 1.01]}
    traces = [line(steps[0], steps[1], MEASURES[measure], shape="hv", showlegend=False)]
    for row, names in reversed(rules.items()):  # The recommended rule last, so that nothing hides it.
        style = RULES.index(names[0]) % len(COLOURS)
        name, colour = ", ".join(names).upper(), COLOURS[(style + 1) % len(COLOURS)]
        traces.append(points([x[row]], [y[row]], name, colour, SYMBOLS[style], 14, showlegend=True, legendrank=style))
    return figure(
        traces,
        axis(f"Threshold on the {SCORE_NAMES[found.curve.score_name]}") | limits,
        axis(MEASURES[measure], percent=measure not in _COUNTS, rangemode="tozero"),
        shapes=[guide(x=choice.threshold)] if choice and choice.n_linked else [],
    )


def rules_table(plan: Plan, found: Consequences) -> pd.DataFrame:
    """Each rule's threshold and what follows from it."""

    def cell(choice: Choice, measure: str) -> str:
        if not choice.n_linked:
            return MISSING
        value = found.column(measure)[found.position(choice)]
        if measure in ("attenuation", "sign_error", "n") and found.efficiency[found.position(choice)] < _USELESS:
            return MISSING
        if measure == "sign_error" and value < 0.0001:
            return "under 0.01%"
        return people(value) if measure in _COUNTS else percent(value, 3)

    return pd.DataFrame(
        {
            "Rule": rule_name(rule),
            "Threshold": probability(choice.threshold) if choice.n_linked else "None",
            **{MEASURES[measure]: cell(choice, measure) for measure in measures(plan, found)},
        }
        for rule, choice in found.choices.items()
    )


def curve_table(plan: Plan, found: Consequences) -> pd.DataFrame:
    """The numbers behind the chart."""
    names = {"threshold": "Threshold"} | {name: MEASURES[name] for name in measures(plan, found)}
    return pd.DataFrame({title: found.column(name) for name, title in names.items()})
