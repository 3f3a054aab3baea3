"""The Trade-offs page's sentences, charts and tables."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from reclink_core.errors import require
from reclink_core.hints import Array
from reclink_core.planning import derived
from reclink_core.planning.efficiency import are, masked_are, ppv
from reclink_core.planning.plan import Plan
from reclink_core.planning.scenario import with_accuracy
from reclink_core.planning.sizing import people_needed
from reclink_core.planning.tradeoffs import Frontier, break_even_fpf, required_sensitivity, share_of_maximum
from reclink_core.presentation.figures import GREEN, ORANGE, axis, figure, line, points
from reclink_core.presentation.words import MISSING, false_links, one_in, people, percent

_FPF = "FPF (people without the event who are falsely linked)"


def _fpf(fpf: float) -> str:
    return f"{percent(fpf)} ({one_in(fpf)})" if fpf > 0 else "0%"


def tradeoff_answer(plan: Plan) -> str:
    """Whether the alternative linkage beats the plan's, and the FPF at which they tie."""
    now, other, rate = plan.accuracy, plan.tradeoffs, derived.event_rate(plan)
    before, after = are(now.sensitivity, now.fpf, rate), are(other.sensitivity, other.fpf, rate)
    verdict = "better" if after > before else "worse" if after < before else "no different"
    limit = break_even_fpf(now.sensitivity, now.fpf, other.sensitivity, rate)
    tie = (
        "cannot match the plan even with no false links"
        if math.isnan(limit)
        else f"breaks even at an FPF of {_fpf(limit)}"
    )
    return (
        f"The alternative is {verdict}: it keeps {percent(after, 3)} of the study's information against the "
        f"plan's {percent(before, 3)}. A sensitivity of {percent(other.sensitivity, 3)} {tie}."
    )


def break_even_chart(plan: Plan) -> go.Figure:
    """The linkages that are exactly as efficient as the plan's. Anything above the line is better."""
    now, other, rate = plan.accuracy, plan.tradeoffs, derived.event_rate(plan)
    lowest = required_sensitivity(now.sensitivity, now.fpf, 0.0, rate)
    sensitivity = np.linspace(lowest, 1, 100)
    fpf = break_even_fpf(now.sensitivity, now.fpf, sensitivity, rate)
    better = line([*fpf, 0], [*sensitivity, 1], "Better than the plan", GREEN, fill="toself", hoverinfo="skip")
    traces = [
        better | {"mode": "none", "fillcolor": "rgba(0,158,115,0.2)"},
        line(fpf, sensitivity, "Break-even", GREEN),
        points([now.fpf], [now.sensitivity], "This plan", size=14),
        points([other.fpf], [other.sensitivity], "Alternative", ORANGE, "diamond", size=14),
    ]
    return figure(traces, axis(_FPF, percent=True, rangemode="tozero"), axis("Sensitivity", percent=True))


def _grid_table(plan: Plan, heading: str, compute: Callable[[Array, Array], Array], missing: str) -> pd.DataFrame:
    sensitivities, fpfs = plan.tradeoffs.sensitivities, plan.tradeoffs.fpfs
    require(sensitivities and fpfs, "The table is empty: list at least one sensitivity and one FPF.")
    values = compute(np.array(sensitivities), np.array(fpfs)[:, None])
    columns = {
        f"Sensitivity {percent(sensitivity, 4)}": [missing if math.isnan(v) else f"{v:.1%}" for v in column]
        for sensitivity, column in zip(sensitivities, values.T, strict=True)
    }
    return pd.DataFrame({heading: [percent(fpf, 4) for fpf in fpfs], **columns})


def share_table(plan: Plan) -> pd.DataFrame:
    """The efficiency that false links leave, as a share of what no false links would."""
    rate = derived.event_rate(plan)
    return _grid_table(plan, "FPF", lambda sensitivity, fpf: share_of_maximum(sensitivity, fpf, rate), MISSING)


def required_table(plan: Plan) -> pd.DataFrame:
    """The sensitivity that makes up for moving from the plan's FPF to each other one."""
    rate, fpf = derived.event_rate(plan), plan.accuracy.fpf
    return _grid_table(plan, "New FPF", lambda old, new: required_sensitivity(old, fpf, new, rate), "Unreachable")


def _named(plan: Plan) -> tuple[list[str], Array, Array]:
    rules = plan.tradeoffs.rules
    names = ["This plan", *(rule.name or f"Rule {row}" for row, rule in enumerate(rules, start=1))]
    sensitivity, fpf = np.array(
        [(plan.accuracy.sensitivity, plan.accuracy.fpf), *((r.sensitivity, r.fpf) for r in rules)]
    ).T
    require(np.all(sensitivity > fpf), "Each rule's FPF must be below its sensitivity: correct that row.")
    return names, sensitivity, fpf


def named_rules_table(plan: Plan) -> pd.DataFrame:
    """The plan and the named rules, most efficient first."""
    (names, sensitivity, fpf), rate = _named(plan), derived.event_rate(plan)
    efficiency = are(sensitivity, fpf, rate)
    shares = {"Sensitivity": sensitivity, "FPF": fpf, "PPV": ppv(sensitivity, fpf, rate), "Efficiency": efficiency}
    table = pd.DataFrame({"Rule": names} | {name: [percent(v, 3) for v in column] for name, column in shares.items()})
    table["People needed"] = [people(n) for n in people_needed(plan, with_accuracy(plan, sensitivity, fpf))]
    return table.iloc[np.argsort(-efficiency, kind="stable")]


def frontier_of(plan: Plan) -> Frontier:
    """The sensitivity-FPF curve that the plan asks about."""
    if plan.tradeoffs.own_curve:
        return Frontier.from_points([(point.sensitivity, point.fpf) for point in plan.tradeoffs.points])
    return Frontier.from_formula(plan.tradeoffs.fpf_at_full)


def best_point_answer(plan: Plan) -> str:
    """The best point on the curve at the plan's event rate."""
    rate = derived.event_rate(plan)
    best = frontier_of(plan).best(rate)
    return (
        f"At an event rate of {percent(rate, 3)} the best point has a sensitivity of {percent(best.sensitivity, 3)}, "
        f"where {false_links(best.fpf)}. It keeps {percent(best.efficiency, 3)} of the information."
    )


def frontier_chart(plan: Plan) -> go.Figure:
    """Efficiency along the curve."""
    frontier, rate = frontier_of(plan), derived.event_rate(plan)
    best = frontier.best(rate)
    along = line(frontier.sensitivity, masked_are(frontier.sensitivity, frontier.fpf, rate), "Along the curve")
    traces = [
        along | {"mode": "lines+markers"} if plan.tradeoffs.own_curve else along,
        points([best.sensitivity], [best.efficiency], "Best point"),
    ]
    return figure(traces, axis("Sensitivity", percent=True), axis("Efficiency", percent=True))


def moving_best_chart(plan: Plan) -> go.Figure:
    """How the best point moves with the event rate."""
    rates = np.geomspace(0.0005, 0.5, 80)
    best = frontier_of(plan).best(rates)
    traces = [
        line(rates, best.sensitivity, "Best sensitivity"),
        line(rates, best.efficiency, "Its efficiency", ORANGE, "dash"),
    ]
    y = axis("Sensitivity and efficiency", percent=True, range=[0, 1.02])
    return figure(traces, axis("Event rate", percent=True, log=True), y)
