"""Whether correlated fields undermine the error rates."""

from functools import partial

import streamlit as st

from pages.common import state
from pages.common.layout import answer, chart, guard, header, tabs
from pages.dependence_parts import details
from pages.dependence_parts.inputs import choose_source, main_inputs, offer_nearest_feasible
from reclink_core.linkage.dependence.setting import AMONG
from reclink_core.presentation import dependence as view

header("Do correlated fields undermine the error rates?")
with guard():
    check = choose_source()
    top = st.container()
    left, *charts = st.columns([1, 1.15, 1.15], gap="medium")
    with left:
        main_inputs(check)
    with guard(top):
        offer_nearest_feasible(check, charts[0])
        rates = check.setting.rates()
        found = [view.findings_answer(check.findings)] if check.findings else []
        with top:
            answer(*found, view.dependence_answer(state.plan(), check.setting, rates))
        for place, (among, name) in zip(charts, AMONG.items(), strict=True):
            with place:
                chart(view.growth_chart(check.setting, rates, among), f"Error rate among {name}", height=350)
    contents = {
        "Per pair and per person": details.show_rates,
        "Tests": details.show_tests,
        "Fields": details.show_fields,
        "Pairs of fields": details.show_field_pairs,
        "Three-way rule": details.show_rule,
        "Blocked data": details.show_blocked,
    }
    tabs("dependence_tab", {label: partial(show, check) for label, show in contents.items()})
