"""Charts of power, of the sample size under uncertainty, and of scenarios."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from reclink_core.planning import derived
from reclink_core.planning.bias import type_1_curve
from reclink_core.planning.grid import Grid
from reclink_core.planning.plan import Plan
from reclink_core.planning.sizing import Sizing, main_effect, power_curve
from reclink_core.planning.solver import InvalidTest
from reclink_core.planning.uncertainty import Assurance
from reclink_core.presentation.figures import BLUE, COLOURS, GREY, RED, axis, figure, guide, heatmap, line, points
from reclink_core.presentation.words import capitalised, people, percent

_PEOPLE = "People enrolled"


def power_chart(plan: Plan, sizing: Sizing) -> go.Figure:
    """Power against the people enrolled, with and without linkage error."""
    curve, actual, perfect = power_curve(plan), sizing.actual, sizing.perfect
    traces = [
        line(curve.n, curve.perfect, "Perfect linkage", GREY, "dash"),
        line(curve.n, curve.actual, "With linkage error"),
        points(
            [actual.n],
            [actual.power],
            "This study",
            BLUE,
            text=[f"{people(actual.n)}: {percent(actual.power)}"],
            textposition="bottom right",
        ),
    ]
    if plan.design.solve_for == "n" and sizing.extra > 0:
        traces.append(points([perfect.n], [sizing.power_if_ignored], "Error ignored", RED, "diamond"))
    y = axis("Power", percent=True, range=[0, 1.02])
    return figure(traces, axis(_PEOPLE, rangemode="tozero"), y, shapes=[guide(y=plan.design.power)])


def type_1_chart(plan: Plan, invalid: InvalidTest) -> go.Figure:
    """How the real type I error grows with the study when errors differ by group."""
    n = np.linspace(0.01, 2, 100) * invalid.n
    traces = [
        line(n, type_1_curve(plan, n), "Real type I error", RED),
        line(n[[0, -1]], [invalid.alpha] * 2, "Alpha", GREY, "dash"),
    ]
    return figure(traces, axis(_PEOPLE), axis("Chance of a false finding", percent=True, rangemode="tozero"))


def assurance_chart(plan: Plan, assurance: Assurance) -> go.Figure:
    """The chance of reaching the power against the people enrolled."""
    chance = np.linspace(0.005, 0.995, 199)
    n = np.quantile(assurance.n_draws, chance, method="inverted_cdf")
    shown = np.isfinite(n)
    traces = [line(n[shown], chance[shown], "Assurance")]
    if np.isfinite(assurance.n_assured):
        traces.append(points([assurance.n_assured], [plan.uncertainty.assurance], "Chosen assurance"))
    return figure(traces, axis(_PEOPLE), axis("Chance of reaching the power", percent=True, range=[0, 1.02]))


def _answer_name(plan: Plan, sizing: Sizing) -> str:
    effect = f"Detectable {main_effect(plan, sizing.actual.effects).name}"
    return capitalised({"n": "people needed", "power": "power", "effect": effect}[plan.design.solve_for])


def _input_axis(path: str) -> dict[str, object]:
    return axis(derived.spec(path).label, percent=derived.spec(path).percent)


def grid_chart(plan: Plan, sizing: Sizing, grid: Grid) -> go.Figure:
    """The answer over two inputs, with the plan marked."""
    is_power = plan.design.solve_for == "power"
    here = [[derived.value(plan, path)] for path in (grid.x_path, grid.y_path)]
    traces = [
        heatmap(grid.x, grid.y, grid.answer, _answer_name(plan, sizing), percent=is_power, reversescale=not is_power),
        points(here[0], here[1], "This plan", showlegend=True),
    ]
    return figure(traces, _input_axis(grid.x_path), _input_axis(grid.y_path))


def grid_curves(plan: Plan, sizing: Sizing, grid: Grid) -> go.Figure:
    """The answer against one input, at each value of another."""
    spec = derived.spec(grid.y_path)
    traces = [
        line(grid.x, answer, spec.show(float(level)), colour)
        for level, answer, colour in zip(grid.y, grid.answer, COLOURS, strict=False)
    ]
    y = axis(_answer_name(plan, sizing), percent=plan.design.solve_for == "power")
    return figure(traces, _input_axis(grid.x_path), y).update_layout(legend={"title": {"text": spec.label}})


def grid_table(plan: Plan, sizing: Sizing, grid: Grid) -> pd.DataFrame:
    """One row per scenario."""
    x, y = np.meshgrid(grid.x, grid.y)
    names = [derived.spec(grid.x_path).label, derived.spec(grid.y_path).label, _answer_name(plan, sizing)]
    return pd.DataFrame(np.column_stack([x.ravel(), y.ravel(), grid.answer.ravel()]).round(9), columns=names)
