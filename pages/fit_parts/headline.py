"""The answer and the main chart: choosing a threshold, taking the links, and carrying it into the plan."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from pages.common import state
from pages.common.fields import bind, field
from pages.common.layout import answer, as_typed, chart, download, guard
from pages.common.pilot import Pilot
from pages.common.uploads import PRIVATE
from pages.fit_parts.carry import carry_button, registry_inputs, show_carried
from pages.fit_parts.study import linked_study
from reclink_core.errors import InputError
from reclink_core.linkage.diagnostics import is_linked
from reclink_core.linkage.fit import Fit
from reclink_core.planning.curve import Choice, Rule
from reclink_core.planning.thresholds import Consequences, consequences
from reclink_core.presentation import fit as view
from reclink_core.presentation.threshold import rule_name, threshold_answer, threshold_chart

_BY_HAND = "own"
_WITHOUT_POWER: tuple[Rule, ...] = ("p50", "npp", "p99", "all")


@dataclass(frozen=True)
class Chosen:
    """The threshold in use. `rule` is None if it was set by hand, and `found` if the fit gives no power."""

    choice: Choice
    rule: Rule | None
    found: Consequences | None


def show_headline(pilot: Pilot) -> Chosen | None:
    """Draw the top of the page. None if nothing can be linked."""
    fit, plan = pilot.fit, state.plan()
    if not len(fit.links):
        answer(view.NO_OVERLAP)
        _warnings(fit)
        return None
    top = st.container()
    left, right = st.columns([1, 1.7], gap="medium")
    found, obstacle = _consequences(fit)
    with left:
        field("meaning", label_visibility="collapsed")
        chosen = _threshold_inputs(pilot, found)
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
        answer(threshold_answer(plan, found, choice) if found else view.links_answer(fit, choice))
    with right:
        if found:
            chart(threshold_chart(found, "power", choice), "Power against the threshold", height=350)
        else:
            st.info(as_typed(obstacle))
            figure = view.curve_chart(fit.curve, choice, ["share", "precision"])
            chart(figure, "Accuracy against the threshold", height=260)
    with left:
        corrected = "corrected with your labels" if fit is not pilot.as_fitted else "the model's own estimate"
        st.caption(f"Accuracy is {corrected}.")
    _warnings(fit)
    return chosen


def _warnings(fit: Fit) -> None:
    if fit.warnings:
        st.warning("  \n".join(map(as_typed, fit.warnings)))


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


def _threshold_inputs(pilot: Pilot, found: Consequences | None) -> Chosen:
    """A rule, and a slider that leaves the rules. Each meaning of a link remembers its own."""
    plan = state.plan()
    curve = found.curve if found else pilot.fit.curve
    choices = dict(found.choices) if found else {rule: curve.choose(rule) for rule in _WITHOUT_POWER}
    key = f"{PRIVATE}threshold_{pilot.work.source}_{plan.meaning}"
    wanted: Any = st.session_state.get(key)
    by_hand = isinstance(wanted, int | float)
    rule = None if by_hand else wanted if wanted in choices else next(iter(choices))
    if rule in ("ppv", "mev") and pilot.work.setup.treatment and pilot.work.setup.outcome:
        with suppress(InputError):  # The Analysis tab says why; the plan's formula stands in.
            choices |= {one: linked_study(pilot).choose(one) for one in ("ppv", "mev")}
    choice = choices[rule] if rule else curve.at(wanted)
    rounded = math.floor(100 * choice.threshold) / 100 if choice.n_linked else 1.0
    shown = wanted if by_hand else rounded

    def store(entered: object) -> None:
        st.session_state[key] = shown if entered == _BY_HAND else entered

    names = {one: rule_name(one) for one in choices} | {_BY_HAND: "By hand"}
    st.selectbox(
        "Threshold", names, format_func=names.__getitem__, **bind("fit_rule", rule or _BY_HAND, store)
    )
    slider = bind("fit_threshold", shown, store)
    st.slider("Move the threshold", 0.0, 1.0, step=0.01, label_visibility="collapsed", **slider)
    if found and choice.n_linked and choice not in found.choices.values():
        found = replace(consequences(plan, pilot.fit.curve, also=choice.threshold), choices=choices)
    return Chosen(choice, rule, found)
