"""The Analysis tab: the treatment's effect in the linked records."""

import streamlit as st

from pages.common import state
from pages.common.layout import as_typed, chart, say
from pages.common.pilot import Pilot
from pages.common.rules import Chosen
from pages.common.uploads import kept
from pages.fit_parts import widgets
from pages.fit_parts.study import linked_study
from reclink_core.presentation import fit_checks as view


def show_analysis(pilot: Pilot, chosen: Chosen) -> None:
    """Set up the GLM, and show its estimate if a rule chose the threshold."""
    if state.plan().link_is_outcome:
        say("This analysis takes an outcome from file B. To use it, choose “A link brings the outcome” above.")
        return
    widgets.study_columns(pilot.work, "analysis")
    left, right = st.columns(2)
    left.multiselect("Covariates in file A", pilot.work.files.a.columns, **widgets.bound(pilot.work, "covariates"))
    with right:
        widgets.choice(pilot.work, "family", "Regression", {None: "To suit the outcome"} | view.FAMILY_NAMES)
    rule = chosen.rule
    if not (pilot.work.setup.treatment and pilot.work.setup.outcome):
        say("Choose a treatment and an outcome. The PPV and MEV rules then work from your data.")
    elif rule is None:
        say("The estimate is shown only at a rule's threshold, since trying thresholds would break the test.")
    else:
        study = linked_study(pilot)
        with st.spinner("Fitting the model"):
            result = kept(f"{pilot.work.source}_estimate", (study, rule), lambda: study.analyse(rule))
            figure = view.standard_error_chart(study, result.choice)
        say(view.analysis_answer(study, result))
        st.caption(as_typed(view.adjustment_note(study)) + " Fix the rule before you look at the estimate.")
        chart(figure, "Standard error against the threshold", height=320)
