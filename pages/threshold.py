"""Which cut-off on the link probability gives the most power."""

from functools import partial

import streamlit as st

from pages.common import state
from pages.common.curves import choose_source, source_inputs
from pages.common.fields import field
from pages.common.layout import answer, chart, download, guard, header, page_link, table
from reclink_core.planning.thresholds import consequences
from reclink_core.presentation import threshold as view
from reclink_core.presentation.words import RULE_MEANINGS

header("Which threshold gives the most power?")
plan = state.plan()
top = st.container()
left, right = st.columns([1, 2.2], gap="medium")
with left:
    source = choose_source()
with guard(top):
    offer = source_inputs(source)
    if offer is None:
        top.info("Add the file below to see its thresholds.")
        st.stop()
    found = consequences(plan, offer.curve)
    with left:
        names = {rule: f"{rule.upper()}: {RULE_MEANINGS[rule].lower()}" for rule in found.choices}
        names = {**names, "own": "My own threshold"}
        if offer.threshold is not None:
            names = {"plan": "The plan's threshold", **names}
        rule = st.selectbox(
            "Rule", names, format_func=names.get, key=f"rule_{source}_{plan.meaning}", persist_state="session"
        )
        threshold = offer.threshold
        if rule == "own":
            threshold = st.number_input(
                "Threshold", value=0.5, step=0.05, format="%g", key="own_threshold", persist_state="session"
            )
        if rule in found.choices:
            choice = found.choices[rule]
        else:
            found = consequences(plan, offer.curve, also=threshold)
            choice = found.curve.at(threshold)
        field("design.n")
        measure = st.selectbox(
            "Show", view.measures(plan), format_func=view.MEASURES.get, key="measure", persist_state="session"
        )
        use = partial(offer.adopt, threshold=choice.threshold)
        usable = bool(choice.n_linked) and offer.curve.calibrated
        if st.button(
            "Use this threshold in the plan",
            type="primary",
            disabled=not usable,
            on_click=state.replace,
            args=(use,),
        ):
            page_link("sample_size", "See the sample size")
    with top:
        if offer.curve.calibrated:
            answer(view.threshold_answer(plan, found, choice))
        else:
            st.warning(view.UNCALIBRATED)
    with right:
        chart(
            view.threshold_chart(found, measure, choice),
            "The chosen measure against the threshold",
            height=400,
        )
    if offer.curve.calibrated:
        table(view.rules_table(plan, found))
        st.caption(view.GLOSSARY)
        download("Download the curve", lambda: view.curve_table(plan, found), "threshold-curve.csv")
