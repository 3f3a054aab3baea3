"""Which cut-off on the link probability gives the most power."""

import streamlit as st

from pages.common import state
from pages.common.curves import Offer, choose_source, offer_from
from pages.common.fields import field, note_unequal_errors
from pages.common.layout import answer, chart, download, guard, header, table
from pages.common.rules import Chosen, choose_threshold
from reclink_core.planning.thresholds import Consequences, consequences
from reclink_core.presentation import threshold as view


def threshold_inputs(source: str, found: Consequences) -> Chosen:
    """A fit has one threshold, here and on the Fit files page. Every other source has its own."""
    if source == "fit":
        from pages.common.pilot import current_pilot
        from pages.fit_parts.study import pilot_threshold

        if pilot := current_pilot():
            return pilot_threshold(pilot, found)
    own = plan.curve.threshold if source == "plan" and plan.curve else None
    return choose_threshold(found.curve, found, f"threshold_{source}", start=own)


def show(source: str, offer: Offer) -> None:
    with left:
        found = consequences(plan, offer.curve)
        chosen = threshold_inputs(source, found)
        found, choice = chosen.found or found, chosen.choice
        people, shown = st.columns(2)
        measures, name = view.measures(plan, found), view.MEASURES.__getitem__
        measure = shown.selectbox("Show", measures, format_func=name, key="measure", persist_state="session")
    with top:
        if offer.curve.calibrated:
            answer(view.threshold_answer(plan, found, choice))
        else:
            st.warning(view.UNCALIBRATED)
    with right:
        chart(view.threshold_chart(found, measure, choice), "The chosen measure against the threshold", height=360)
    with people:
        field("design.n")
    if offer.curve.calibrated:
        with left:
            offer.carry(chosen.rule, choice)
    table(view.rules_table(plan, found))
    st.caption(view.GLOSSARY)
    download("Download the curve", lambda: view.curve_table(plan, found), "threshold-curve.csv")


header("Which threshold gives the most power?")
note_unequal_errors()
plan = state.plan()
top = st.container()
left, right = st.columns([1, 2], gap="medium")
with left:
    source = choose_source()
with guard(top):
    if offer := offer_from(source):
        show(source, offer)
    else:
        top.info(view.NO_CURVE)
