"""The design's inputs: the few that every study needs, and the rest folded away."""

import streamlit as st

from pages.common.fields import accuracy_fields, field, fields, rows_editor
from reclink_core.planning.design_inputs import FILE_B_INPUT, Group
from reclink_core.planning.grid import effect_path
from reclink_core.planning.plan import Plan

_BASELINE = {"continuous": "design.sd", "count": "design.mean_count"}


def main_inputs(plan: Plan) -> None:
    """The design, its effect, the accuracy and the target."""
    field("design.test" if plan.link_is_outcome else "design.outcome")
    if plan.kind == "known_n":
        fields("design.known_n", *(["design.known_rate"] if plan.link_is_outcome else []))
    elif effect := effect_path(plan):
        fields(_BASELINE.get(plan.kind, "design.risk"), effect)
    else:
        rows_editor("design.groups", Group, ["name", "risk", "size", "weight"])
    accuracy_fields(as_entered=True)
    solve_for = plan.design.solve_for
    fields("design.solve_for", "design.power" if solve_for == "n" else "design.n")
    if solve_for == "effect" or (solve_for == "power" and plan.kind == "known_n"):
        field("design.power", label="Power that it was calculated for" if solve_for == "power" else None)
    if solve_for == "effect":
        st.caption("The effect entered above gives only the direction to look in.")


def more_inputs(plan: Plan) -> None:
    """The test, allocation, dropout, other ways to enter the inputs, and covariates."""
    two_groups = effect_path(plan) is not None
    fields("design.alpha", "design.sides", *(["design.ratio"] if two_groups else []), "design.dropout")
    entry = ["design.effect_as"] if plan.kind in ("proportions", "binary") else []
    entry += ["accuracy.false_links_as"] if plan.link_is_outcome else []
    fields("meaning", *entry, *([] if plan.kind == "known_n" else ["design.method"]))
    if plan.kind in FILE_B_INPUT:
        own = {"continuous": ["design.explained", "design.mean"], "count": ["design.dispersion"]}
        fields("design.confounding", *own.get(plan.kind, []), f"design.{FILE_B_INPUT[plan.kind]}")
