"""The Efficiency page's sentence and charts."""

import numpy as np
import plotly.graph_objects as go

from reclink_core.hints import Array, Numbers
from reclink_core.planning import derived
from reclink_core.planning.efficiency import are, linked_efficiency, masked_are, rule_of_thumb
from reclink_core.planning.plan import Plan
from reclink_core.presentation.figures import COLOURS, ORANGE, Trace, axis, figure, heatmap, line, points
from reclink_core.presentation.sizing_words import accuracy_clause
from reclink_core.presentation.words import number, percent

_STEPS = 41
_LARGEST_MULTIPLIER = 5


def _efficiency(plan: Plan, first: Numbers, second: Numbers) -> Numbers:
    if plan.link_is_outcome:
        return are(first, second, derived.event_rate(plan))
    return linked_efficiency(first, second)


def _accuracy(plan: Plan) -> list[float]:
    return [plan.get(f"accuracy.{name}") for name in plan.accuracy_names]


def _titles(plan: Plan) -> list[str]:
    if plan.link_is_outcome:
        return ["Sensitivity (events that are found)", "FPF (people without the event who are falsely linked)"]
    return ["Share linked", "Precision (links that are right)"]


def efficiency_answer(plan: Plan) -> str:
    """How much information the plan's linkage keeps, and what that costs."""
    efficiency = _efficiency(plan, *_accuracy(plan))
    return (
        f"When {accuracy_clause(plan)}, the study keeps {percent(efficiency)} of its information "
        f"and needs about {number(1 / efficiency)} times as many people."
    )


def _false_link_values(plan: Plan, log: bool, steps: int = _STEPS) -> Array:
    """The horizontal axis: FPFs or precisions, wide enough to hold the plan's."""
    second = _accuracy(plan)[1]
    if not plan.link_is_outcome:
        return np.linspace(min(0.4, second), 1, steps)
    if log:
        return np.geomspace(min(1e-5, second or 1), max(0.1, second), steps)
    return np.linspace(0, max(0.05, second), steps)


def _false_link_axis(plan: Plan, x: Array, log: bool) -> dict[str, object]:
    return axis(_titles(plan)[1], percent=True, log=log and plan.link_is_outcome, range=[x[0], x[-1]])


def _plan_point(plan: Plan, x: Array, y: float) -> dict[str, object]:
    """An FPF of zero is drawn at the edge of a log axis."""
    return points([max(_accuracy(plan)[1], x[0])], [y], "This plan", size=16, showlegend=True, hoverinfo="skip")


def _tidy(values: Array, digits: int) -> Array:
    """Values as a person would type them, since a click puts them in the plan."""
    return np.unique([float(f"{value:.{digits}g}") for value in values])


def efficiency_map(plan: Plan, *, log: bool = True, multiplier: bool = False) -> go.Figure:
    """Efficiency over both accuracy measures. Clicking selects a point of an invisible lattice."""
    first = _accuracy(plan)[0]
    x = _false_link_values(plan, log)
    y = np.linspace(min(0.5 if plan.link_is_outcome else 0.2, first), 1, _STEPS)
    z = _efficiency(plan, y[:, None], x)
    if multiplier:
        levels = {"start": 1.5, "end": _LARGEST_MULTIPLIER, "size": 0.5}
        style: Trace = {"contours": levels, "zmin": 1, "zmax": _LARGEST_MULTIPLIER, "reversescale": True}
        surface = heatmap(x, y, 1 / z, "Sample-size multiplier", hoverinfo="skip", **style)
    else:
        levels = {"start": 0.1, "end": 0.9, "size": 0.1}
        surface = heatmap(x, y, z, "Efficiency", percent=True, hoverinfo="skip", contours=levels, zmin=0, zmax=1)

    lattice = _tidy(x[::2] if log and plan.link_is_outcome else x, 2), _tidy(np.linspace(y[0], 1, 26), 2)
    across, up = (values.ravel() for values in np.meshgrid(*lattice))
    value = _efficiency(plan, up, across)
    usable = np.isfinite(value)
    names = [derived.spec(f"accuracy.{name}").label for name in plan.accuracy_names]
    clickable = {
        "type": "scatter",
        "mode": "markers",
        "x": across[usable],
        "y": up[usable],
        "customdata": (1 / value if multiplier else value)[usable].astype(np.float32),
        "marker": {"opacity": 0, "size": 20},
        "showlegend": False,
        "hovertemplate": f"{names[0]} %{{y}}<br>{names[1]} %{{x}}<br>"
        + ("× %{customdata:.2f} people" if multiplier else "Efficiency %{customdata:.0%}")
        + "<extra></extra>",
    }
    here = _plan_point(plan, x, first) | {"unselected": {"marker": {"opacity": 1}}}
    y_axis = axis(_titles(plan)[0], percent=True, range=[y[0], 1])
    # Streamlit would set these itself, in a second drawing that can swallow an early click.
    clicks = {"hovermode": "closest", "clickmode": "event+select", "dragmode": "pan"}
    return figure([surface, clickable, here], _false_link_axis(plan, x, log), y_axis, **clicks)


def efficiency_curves(plan: Plan, *, log: bool = True) -> go.Figure:
    """Efficiency against the false links, at several levels of the other measure."""
    x, name = _false_link_values(plan, log, 120), derived.spec(f"accuracy.{plan.accuracy_names[0]}").label
    levels = (1.0, 0.9, 0.8, 0.7, 0.5)
    traces = [
        line(x, _efficiency(plan, level, x), f"{name} {percent(level)}", colour)
        for level, colour in zip(levels, COLOURS, strict=False)
    ]
    traces.append(_plan_point(plan, x, _efficiency(plan, *_accuracy(plan))))
    return figure(traces, _false_link_axis(plan, x, log), axis("Efficiency", percent=True, range=[0, 1.02]))


def rule_of_thumb_answer(plan: Plan) -> str:
    """Sensitivity × PPV beside the exact value."""
    inputs = *_accuracy(plan), derived.event_rate(plan)
    return (
        f"Sensitivity × PPV gives {percent(rule_of_thumb(*inputs), 3)}, and the exact efficiency (the asymptotic "
        f"relative efficiency, or ARE) is {percent(are(*inputs), 3)}. PPV is the share of linked people who truly "
        "had the event. The shortcut is close when the event is rare."
    )


def rule_of_thumb_chart(plan: Plan) -> go.Figure:
    """Both against the event rate."""
    (sensitivity, fpf), rate = _accuracy(plan), derived.event_rate(plan)
    rates = np.geomspace(min(0.001, rate), max(0.5, rate), 100)
    traces = [
        line(rates, masked_are(sensitivity, fpf, rates), "Exact efficiency"),
        line(rates, rule_of_thumb(sensitivity, fpf, rates), "Sensitivity × PPV", ORANGE, "dash"),
        points([rate], [are(sensitivity, fpf, rate)], "This plan"),
    ]
    y = axis("Efficiency", percent=True, range=[0, 1.02])
    return figure(traces, axis("Event rate", percent=True, log=True), y)
