"""Carrying the pilot's threshold into the plan, at the real registry's size and overlap."""

from contextlib import suppress

import streamlit as st

from pages.common import state
from pages.common.layout import page_link
from pages.common.pilot import Pilot, current_pilot
from pages.common.rules import Chosen
from pages.common.uploads import PRIVATE
from pages.fit_parts.widgets import bound
from reclink_core.errors import InputError
from reclink_core.planning.adopt import adopt
from reclink_core.planning.curve import Choice, Rule
from reclink_core.planning.plan import Plan
from reclink_core.planning.thresholds import consequences
from reclink_core.presentation import fit as view

_CARRIED = f"{PRIVATE}carried"


def registry_inputs(pilot: Pilot) -> None:
    """Ask how the real linkage differs from the pilot."""
    left, right = st.columns(2)
    left.number_input(
        "Records in the registry",
        min_value=1,
        value=None,
        placeholder=f"{pilot.fit.n_b:,}",
        help="Fill this in if file B is only a sample. A pilot flatters: in a larger registry more people "
        "agree by chance, so the plan gets the whole curve recomputed for this size.",
        **bound(pilot.work, "registry_size"),
    )
    right.number_input(
        "Share in the registry (%)",
        min_value=0.001,
        max_value=100.0,
        value=None,
        format="%g",
        placeholder=f"{100 * pilot.fit.overlap:.3g}",
        help="The share of the study's people who are in the real registry. Empty: as estimated here.",
        **bound(pilot.work, "overlap_percent"),
    )


def _real_threshold(plan: Plan, pilot: Pilot, rule: Rule | None, choice: Choice) -> float:
    """For another registry, a rule chooses again on its curve. A threshold set by hand stays."""
    again = consequences(plan, pilot.curve).choices if pilot.curve is not pilot.fit.curve else {}
    return (again.get(rule, choice) if rule else choice).threshold


def real_registry_answer(pilot: Pilot, chosen: Chosen) -> str:
    """The power that the plan would get in the real registry, if that is not file B."""
    plan = state.plan()
    with suppress(InputError):  # `show_carried` says why.
        if pilot.curve is not pilot.fit.curve:
            threshold = _real_threshold(plan, pilot, chosen.rule, chosen.choice)
            found = consequences(plan, pilot.curve, also=threshold)
            return view.real_power_answer(pilot.fit, found, found.curve.at(threshold), pilot.registry_size)
    return ""


def _carried(plan: Plan, rule: Rule | None, choice: Choice) -> Plan:
    """The plan with the pilot's accuracy."""
    pilot = current_pilot()
    if pilot is None:
        raise InputError("The fit has changed since that threshold was chosen: fit the files again.")
    threshold = _real_threshold(plan, pilot, rule, choice)
    adopted = adopt(plan, pilot.curve, source="pilot", threshold=threshold, pilot=pilot.summary)
    st.session_state[_CARRIED] = adopted.curve, pilot.fit.curve, pilot.summary, choice.threshold
    return adopted


def carry_button(pilot: Pilot, rule: Rule | None, choice: Choice, *, possible: bool) -> None:
    """The one button that makes this threshold the plan's."""
    st.button(
        "Use in the plan",
        key="carry",
        type="primary",
        disabled=not (possible and pilot.fit.curve.calibrated),
        on_click=state.replace,
        args=(lambda plan: _carried(plan, rule, choice),),
    )


def show_carried(pilot: Pilot, choice: Choice) -> None:
    """What the real registry changes, and the way on while the plan holds this threshold."""
    plan = state.plan()
    if plan.curve_in_use and plan.source == "pilot":
        if st.session_state.get(_CARRIED) == (plan.curve, pilot.fit.curve, pilot.summary, choice.threshold):
            page_link("sample_size", "In the plan. See the sample size")
        else:
            st.caption("The plan still holds an earlier fit or threshold, not this one.")
    if pilot.curve is not pilot.fit.curve:
        here, there = (consequences(plan, curve).efficiency.max() for curve in (pilot.fit.curve, pilot.curve))
        st.caption(view.carried_note(pilot.fit, here, there))
