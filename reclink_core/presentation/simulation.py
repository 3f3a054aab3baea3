"""Simulated studies in words, charts and tables, always with their Monte Carlo error."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from reclink_core.presentation.figures import BLUE, GREEN, GREY, ORANGE, Trace, axis, bars, figure, points
from reclink_core.presentation.threshold import rule_name
from reclink_core.presentation.words import MISSING, listed, people, percent

ERROR_NOTE = "± is one Monte Carlo standard error, and any whiskers reach two. Four times the replicates halves it."
_POWER_SLACK, _LEVEL_SLACK = 0.01, 0.1  # Gaps too small to matter: absolute for power, relative for level.
_LARGEST_ERROR = 0.015
_RATES = {"false_non_match": ("False non-match rate", BLUE), "false_match": ("False match rate", ORANGE)}


def with_error(row: Mapping[str, Any], name: str, style: str) -> str:
    """A simulated mean and its Monte Carlo error, both in the format `style`."""
    parts = [format(value, style) for value in (row[name], row[f"{name}_error"]) if math.isfinite(value)]
    return " ± ".join(parts) or MISSING


def _bars(x: Sequence[str], table: pd.DataFrame, column: str, name: str, colour: str, **more: Any) -> Trace:
    whiskers = {"type": "data", "array": 2 * table[f"{column}_error"].to_numpy(), "color": GREY}
    return bars(list(x), table[column].to_numpy(), name, colour, error_y=whiskers, **more)


def _categories(title: str) -> dict[str, Any]:
    return {"title": {"text": title}, "type": "category", "automargin": True}


def thresholds_answer(table: pd.DataFrame) -> str:
    """The recommended rule against the strictest and the loosest, for one analysis."""
    rules = table.set_index("rule")
    power, npp = rules["power"].map(percent), rules.loc["NPP"]
    if not npp["n_linked"]:
        return "No record of file A shares a hospital and birth year with one of file B: simulate larger files."
    return (
        f"Linking at the most efficient threshold (NPP) gives {power['NPP']} power, with "
        f"{percent(npp['precision'])} of its links right; linking only near-certain pairs (P99) gives "
        f"{power['P99']}, and linking everything (ALL) {power['ALL']}."
    )


def thresholds_chart(table: pd.DataFrame) -> go.Figure:
    """Each rule's power and true precision."""
    return figure(
        [
            _bars(table["rule"], table, "power", "Power", BLUE),
            points(list(table["rule"]), table["precision"].to_numpy(), "Precision", ORANGE, "diamond"),
        ],
        _categories("Threshold rule"),
        axis("Power and precision", percent=True, range=[0, 1.05]),
    )


def thresholds_table(table: pd.DataFrame) -> pd.DataFrame:
    """What each rule links, and what that does to the estimate."""
    columns = {
        "Links": ("n_linked", ",.0f"),
        "Precision": ("precision", ".2%"),
        "Attenuation": ("attenuation", ".2f"),
        "Mean squared error": ("mse", ".4f"),
        "Power": ("power", ".0%"),
        "Sign error": ("sign_error", ".1%"),
    }
    return pd.DataFrame(
        {"Rule": rule_name(row["rule"].lower())}
        | {title: with_error(row, *column) for title, column in columns.items()}
        for row in table.to_dict("records")
    )


def blocked_answer(table: pd.DataFrame) -> str:
    """The error rates under independence, which is the first row, and at their worst."""
    changes = [
        f"the {name.lower()} from {percent(table[rate].iloc[0])} to as much as {percent(table[rate].max())}"
        for rate, (name, _) in _RATES.items()
    ]
    return f"In blocks with one-to-one assignment, correlated fields take {listed(changes)}, both per pair."


def blocked_chart(table: pd.DataFrame) -> go.Figure:
    """Both simulated rates at each pair of correlations."""
    x = [f"{rho:g}, {psi:g}" for rho, psi in zip(table["rho"], table["psi"], strict=True)]
    return figure(
        [_bars(x, table, rate, name, colour) for rate, (name, colour) in _RATES.items()],
        _categories("Correlation among matches, and among non-matches"),
        axis("Error rate per pair", percent=True, rangemode="tozero"),
    )


def blocked_table(table: pd.DataFrame) -> pd.DataFrame:
    """The simulated rates beside Kelley's shortcut and the rates without blocks."""
    rows = []
    for row in table.to_dict("records"):
        rows.append({"Among matches (ρ)": f"{row['rho']:g}", "Among non-matches (ψ)": f"{row['psi']:g}"})
        for rate, (name, _) in _RATES.items():
            rows[-1][name] = with_error(row, rate, ".2%")
            rows[-1][f"{name}: shortcut / no blocks"] = (
                f"{row[f'{rate}_shortcut']:.2%} / {row[f'{rate}_unblocked']:.2%}"
            )
    return pd.DataFrame(rows)


def plan_answer(table: pd.DataFrame) -> str:
    """Simulated power and type I error beside the formula's, and whether the formula holds."""
    planned = table[table["analysis"] == table["analysis"].iloc[0]]
    power, level = planned.to_dict("records")
    slack = np.array([_POWER_SLACK, _LEVEL_SLACK * level["formula"]])
    holds = (abs(planned["simulated"] - planned["formula"]) <= slack + 3 * planned["simulated_error"]).all()
    verdict = "the formula holds" if holds else "the two disagree"
    if not 0 < level["simulated_error"] < _LARGEST_ERROR:
        verdict = "run more replicates to judge the formula"
    text = (
        f"With {people(power['people'])} people, simulated power is {percent(power['simulated'])} against "
        f"the formula's {percent(power['formula'])}, and type I error is {percent(level['simulated'])} "
        f"against {percent(level['formula'])}: {verdict}."
    )
    if len(table) > len(planned):
        power, level = table.drop(planned.index)["simulated"].map(percent)
        text += f" Adjusted for hospital, power is {power} and type I error {level}."
    return text


def plan_chart(table: pd.DataFrame) -> go.Figure:
    """Power and type I error by the formula and under each simulated analysis."""
    formula = table.drop_duplicates("quantity")
    simulated = (
        _bars(rows["quantity"], rows, "simulated", f"Simulated, {analysis.lower()}", colour)
        for (analysis, rows), colour in zip(table.groupby("analysis", sort=False), (BLUE, GREEN), strict=False)
    )
    return figure(
        [bars(list(formula["quantity"]), formula["formula"].to_numpy(), "Formula", ORANGE), *simulated],
        _categories("With the planned effect, and with none"),
        axis("Share of studies that reject", percent=True, range=[0, 1.05]),
    )


def plan_table(table: pd.DataFrame) -> pd.DataFrame:
    """The formula beside the simulation."""
    return pd.DataFrame(
        {
            "Quantity": row["quantity"],
            "Analysis": row["analysis"],
            "Formula": f"{row['formula']:.1%}",
            "Simulated": with_error(row, "simulated", ".1%"),
        }
        for row in table.to_dict("records")
    )
