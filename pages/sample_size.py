"""How many people the study needs, given linkage error."""

import streamlit as st

from pages.common import state
from pages.common.layout import answer, chart, guard, header, tabs
from pages.sample_size_parts import details, inputs
from reclink_core.planning.sizing import size_study
from reclink_core.planning.solver import InvalidTest
from reclink_core.presentation import sizing_charts, sizing_words

header("How many people does the study need?")
plan = state.plan()
top = st.container()
left, right = st.columns([2, 3], gap="medium")

with guard(top):
    try:
        sizing = size_study(plan)
    except InvalidTest as invalid:
        with right:
            chart(sizing_charts.type_1_chart(plan, invalid), "Real type I error against the people enrolled")
        raise
    with top:
        answer(sizing_words.full_answer(plan, sizing))
    with right:
        chart(sizing_charts.power_chart(plan, sizing), "Power against the people enrolled", height=350)

with left:
    inputs.main_inputs(plan)
more = st.expander("More options: alpha, allocation, dropout, ratios, PPV, covariates", key="more", on_change="rerun")
if more.open:
    with more:
        inputs.more_inputs(plan)
tabs(
    "sample_size_tab",
    {
        "Results": details.results,
        "Uncertain accuracy": details.uncertain_accuracy,
        "Errors by group": details.errors_by_group,
        "Cost": details.cost,
        "Scenarios": details.scenarios,
        "Protocol and link": details.protocol,
    },
)
