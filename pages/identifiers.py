"""Which identifiers the study needs."""

import math
from collections.abc import Callable
from pathlib import Path

import streamlit as st

from pages.common import state
from pages.common.fields import bind, field, fields
from pages.common.layout import answer, as_typed, chart, guard, header, say, table, tabs
from pages.identifier_parts.inputs import assumptions, choose_comparisons, offered
from reclink_core.errors import require
from reclink_core.identifiers import editing
from reclink_core.identifiers.appraisal import Appraiser, appraiser_for
from reclink_core.identifiers.comparison import compare
from reclink_core.identifiers.search import search
from reclink_core.presentation import identifier_charts as charts
from reclink_core.presentation import identifier_tables as tables
from reclink_core.presentation import identifier_words as words
from reclink_core.presentation.threshold import rule_name, threshold_answer, threshold_chart


def study() -> Appraiser:
    require(plan.identifiers.ticked, "No identifier is requested: tick at least one.")
    return appraiser_for(plan)


def request(keys: list[str]) -> None:
    state.replace(lambda current: editing.tick(current, keys))


def side_by_side() -> None:
    rows = compare(study())
    say(words.request_answer(study()))
    st.markdown("\n".join(f"- {as_typed(line)}" for line in words.comparison_sentences(study(), rows)))
    st.caption(words.two_powers(plan))
    table(tables.comparison_table(study(), rows), "identifier-comparison.csv")
    choose_comparisons(study())
    st.caption(f"{words.TERMS} {words.accuracy_terms(plan)}")
    st.caption(" ".join([words.TIERS, *words.cautions(study(), rows)]))
    st.caption(f"{words.pessimistic_case(plan)} {words.OPTIMISM}")


def minimum_necessary() -> None:
    say(words.NECESSITY)
    table(tables.necessity_table(study()), "minimum-necessary.csv")


def least_identifying() -> None:
    found = search(study())
    say(words.search_answer(study(), found))
    chart(charts.privacy_chart(found), "Privacy against efficiency", height=420)
    st.caption(words.search_scope(found))
    if found.least and found.least.keys != study().requested:
        st.button("Request this set instead", on_click=state.update, args=({"identifiers.ticked": found.least.keys},))


def threshold() -> None:
    found, choice = study().thresholds(), study().request.choice
    say(threshold_answer(plan, found, choice))
    chart(threshold_chart(found, "efficiency", choice), "Forecast efficiency against the threshold")
    st.caption(
        "The match weight adds up the evidence, in bits, that two records are the same person. Each mark "
        f"is a rule for choosing a threshold ({'; '.join(map(rule_name, found.choices))})."
    )


header("Which identifiers does the study need?")
plan = state.plan()
top = st.container()
left, right = st.columns([1, 1.35], gap="medium")
inputs, setting = left.container(), left.container()
shown: dict[str, Callable[[], object]] = {"Assumptions": assumptions}
with guard(top):
    with top:
        answer(words.names_answer(study()))
    setting.caption(f"{words.setting(study())} {words.EQUAL_ACCURACY * plan.accuracy.differs}")
    setting.caption(words.other_accuracy(plan))
    with right:
        chart(charts.people_chart(study(), compare(study())), "People needed with each set of identifiers", height=330)
        st.caption(f"{words.POWER} {words.CHART_TERMS}")
        in_use = editing.uses_forecast(plan)
        with st.container(horizontal=True):
            if st.button("Get the report", type="primary"):
                st.switch_page(Path(__file__).with_name("report.py"))
            st.button(
                "In the plan" if in_use else "Use in the plan",
                key="adopt",
                disabled=in_use or math.isinf(study().request.needed),
                on_click=state.replace,
                args=(editing.adopt_forecast,),
            )
    shown = {
        "Side by side": side_by_side,
        "Minimum necessary": minimum_necessary,
        "Least identifying set": least_identifying,
        "Threshold": threshold,
        **shown,
    }
with inputs:
    names = offered(plan)
    st.pills(
        "Identifiers requested",
        list(names),
        selection_mode="multi",
        wrap=True,
        format_func=lambda key: as_typed(names[key]),
        **bind("ticked", list(dict.fromkeys(plan.identifiers.ticked)), request),
    )
    fields("design.n", "identifiers.registry_size")
    if not plan.link_is_outcome:
        field("identifiers.overlap")
tabs("identifiers_tab", shown)
