"""The answer and the main chart: choosing a threshold, taking the links, and carrying it into the plan."""

import streamlit as st

from pages.common import state
from pages.common.fields import field
from pages.common.layout import answer, as_typed, chart, download, guard
from pages.common.pilot import Pilot
from pages.common.rules import Chosen
from pages.fit_parts.carry import carry_button, real_registry_answer, registry_inputs, show_carried
from pages.fit_parts.study import pilot_threshold
from reclink_core.errors import InputError
from reclink_core.linkage.diagnostics import is_linked
from reclink_core.linkage.fit import Fit
from reclink_core.planning.thresholds import Consequences, consequences
from reclink_core.presentation import fit as view
from reclink_core.presentation.threshold import threshold_answer, threshold_chart


def show_headline(pilot: Pilot) -> Chosen | None:
    """Draw the top of the page. None if nothing can be linked."""
    fit, plan = pilot.fit, state.plan()
    if not len(fit.links):
        answer(view.NO_OVERLAP)
        _notes(fit)
        return None
    top = st.container()
    left, right = st.columns([1, 1.7], gap="medium")
    found, obstacle = _consequences(fit)
    with left:
        field("meaning", label_visibility="collapsed")
        chosen = pilot_threshold(pilot, found)
        choice, found = chosen.choice, chosen.found
        if found:
            registry_inputs(pilot)
        with st.container(horizontal=True):
            carry_button(pilot, chosen.rule, choice, possible=bool(found and choice.n_linked))
            download("Download links", lambda: fit.links[is_linked(fit, choice)], "links.csv")
        if found:
            with guard():
                show_carried(pilot, choice)
    with top:
        if found:
            answer(threshold_answer(plan, found, choice), real_registry_answer(pilot, chosen))
        else:
            answer(view.links_answer(fit, choice))
    with right:
        if found:
            chart(threshold_chart(found, "power", choice), "Power against the threshold", height=340)
        else:
            st.info(as_typed(obstacle))
            figure = view.curve_chart(fit.curve, choice, ["share", "precision"])
            chart(figure, "Accuracy against the threshold", height=260)
        _notes(fit, view.accuracy_basis(labelled=fit is not pilot.as_fitted, link_is_outcome=plan.link_is_outcome))
    return chosen


def _notes(fit: Fit, *first: str) -> None:
    """The model's notes, as a warning only if the fit did not end well."""
    show = st.caption if fit.status == "converged" else st.warning
    if notes := [*first, *fit.warnings]:
        show(as_typed(" ".join(notes)))


def _consequences(fit: Fit) -> tuple[Consequences | None, str]:
    """What each threshold does to the plan's study, or else why this fit cannot say."""
    plan = state.plan()
    if not fit.curve.calibrated:
        return None, view.FELLEGI_SUNTER if fit.model == "fellegi-sunter" else view.NOT_IDENTIFIED
    if plan.link_is_outcome and not fit.curve.has_error_rates:
        return None, view.NO_FPF
    try:
        return consequences(plan, fit.curve), ""
    except InputError as error:
        return None, str(error)
