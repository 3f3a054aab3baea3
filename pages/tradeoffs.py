"""Whether more sensitivity is worth more false links."""

import streamlit as st

from pages.common import state
from pages.common.fields import field, fields, note_unequal_errors, percent_list, rows_editor
from pages.common.layout import answer, chart, guard, header, say, table, tabs
from reclink_core.planning.tradeoff_inputs import NamedRule, Point
from reclink_core.presentation import tradeoffs as view
from reclink_core.presentation.words import percent


def grid_inputs() -> None:
    for column, path in zip(st.columns(2), ("tradeoffs.sensitivities", "tradeoffs.fpfs"), strict=True):
        with column:
            percent_list(path)


def share_of_maximum() -> None:
    say("The efficiency that is left at each FPF, as a share of what the same sensitivity gives with no false links.")
    grid_inputs()
    table(view.share_table(plan), "share-of-maximum.csv")


def required_sensitivity() -> None:
    say(
        f"The sensitivity that keeps the efficiency when the FPF moves from the plan's {percent(plan.accuracy.fpf, 3)}."
    )
    grid_inputs()
    table(view.required_table(plan), "required-sensitivity.csv")


def named_rules() -> None:
    inputs, results = st.columns([2, 3], gap="medium")
    with inputs:
        rows_editor("tradeoffs.rules", NamedRule, ["name", "sensitivity", "fpf"])
    with results:
        table(view.named_rules_table(plan), "linkage-rules.csv")


def best_point() -> None:
    inputs, along, moving = st.columns([2, 3, 3], gap="medium")
    with inputs:
        field("tradeoffs.own_curve")
        if plan.tradeoffs.own_curve:
            rows_editor("tradeoffs.points", Point, ["sensitivity", "fpf"])
        else:
            field("tradeoffs.fpf_at_full")
        say(view.best_point_answer(plan))
    with along:
        chart(view.frontier_chart(plan), "Efficiency along the curve")
    with moving:
        chart(view.moving_best_chart(plan), "Best point against the event rate")


header("Is more sensitivity worth more false links?")
note_unequal_errors()
plan = state.plan()
if not plan.link_is_outcome:
    st.info(
        "In this plan a link brings the outcome, so its trade-off is on the Threshold page. "
        "What follows is for a study in which a link is the outcome."
    )
    plan = plan.changed({"meaning": "is_outcome"})
top = st.container()
left, right = st.columns([1, 2.2], gap="medium")
with guard(top):
    with top:
        answer(view.tradeoff_answer(plan))
    with right:
        chart(view.break_even_chart(plan), "Linkages as efficient as the plan", height=360)
with left:
    fields("accuracy.sensitivity", "accuracy.fpf")
    fields("tradeoffs.sensitivity", "tradeoffs.fpf")
    field("design.event_rate")
    st.caption("The rarer the event, the more each false link costs.")
contents = {
    "Share of maximum": share_of_maximum,
    "Required sensitivity": required_sensitivity,
    "Named rules": named_rules,
    "Best point on a curve": best_point,
}
tabs("tradeoffs_tab", contents)
