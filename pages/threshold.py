"""Which cut-off on the link probability gives the most power."""

import streamlit as st

from pages.common import state
from pages.common.curves import choose_source, offer_from
from pages.common.fields import field, note_unequal_errors
from pages.common.layout import answer, chart, download, guard, header, table
from pages.common.rules import choose_threshold
from reclink_core.presentation import threshold as view

header("Which threshold gives the most power?")
note_unequal_errors()
plan = state.plan()
top = st.container()
left, right = st.columns([1, 2], gap="medium")
with left:
    source = choose_source()
with guard(top):
    offer = offer_from(source)
    if offer is None:
        top.info(view.NO_CURVE)
        st.stop()
    with left:
        own = plan.curve.threshold if source == "plan" and plan.curve else None
        found, rule, choice = choose_threshold(offer.curve, f"{source}_{plan.meaning}", own)
        people, shown = st.columns(2)
        with people:
            field("design.n")
        measures = view.measures(plan, found)
        measure = shown.selectbox(
            "Show", measures, format_func=view.MEASURES.__getitem__, key="measure", persist_state="session"
        )
        if offer.curve.calibrated:
            offer.carry(rule, choice)
    with top:
        if offer.curve.calibrated:
            answer(view.threshold_answer(plan, found, choice))
        else:
            st.warning(view.UNCALIBRATED)
    with right:
        chart(
            view.threshold_chart(found, measure, choice),
            "The chosen measure against the threshold",
            height=360,
        )
    table(view.rules_table(plan, found))
    st.caption(view.GLOSSARY)
    download("Download the curve", lambda: view.curve_table(plan, found), "threshold-curve.csv")
