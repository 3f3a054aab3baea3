"""How much information linkage error destroys."""

import streamlit as st

from pages.common import state
from pages.common.fields import accuracy_fields, field, note_unequal_errors
from pages.common.layout import answer, chart, guard, header, say, tabs
from reclink_core.presentation import efficiency as view


def move_to_click() -> None:
    if clicked := st.session_state.efficiency_map.selection.points:
        first, second = state.plan().accuracy_names
        state.update({f"accuracy.{first}": clicked[0]["y"], f"accuracy.{second}": clicked[0]["x"]})


def curves() -> None:
    chart(view.efficiency_curves(plan, log=log), "Efficiency against false links")


def rule_of_thumb() -> None:
    say(view.rule_of_thumb_answer(plan))
    chart(view.rule_of_thumb_chart(plan), "Exact efficiency and the rule of thumb")


header("How much information does linkage error destroy?")
note_unequal_errors()
plan = state.plan()
top = st.container()
left, right = st.columns([1, 2.2], gap="medium")
log = st.session_state.get("fpf_axis", "Log") == "Log"
multiplier = st.session_state.get("map_shows", "Efficiency") != "Efficiency"
with guard(top):
    with top:
        answer(view.efficiency_answer(plan))
    with right:
        clicks = {"key": "efficiency_map", "on_select": move_to_click, "selection_mode": "points"}
        chart(view.efficiency_map(plan, log=log, multiplier=multiplier), "Efficiency map", height=450, **clicks)
with left:
    accuracy_fields()
    if plan.link_is_outcome:
        field("design.event_rate")
        st.radio("FPF axis", ["Log", "Linear"], horizontal=True, key="fpf_axis", persist_state="session")
    st.radio("Show", ["Efficiency", "Sample-size multiplier"], key="map_shows", persist_state="session")
    st.caption("Efficiency is the share of the information that is kept. Click the map to move the plan.")
tabs("efficiency_tab", ({"Rule of thumb": rule_of_thumb} if plan.link_is_outcome else {}) | {"Curves": curves})
