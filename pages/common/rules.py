"""Choosing a threshold by a rule or by hand."""

import streamlit as st

from pages.common import state
from pages.common.fields import bind
from reclink_core.planning.curve import Choice, Rule, ThresholdCurve
from reclink_core.planning.thresholds import Consequences, consequences
from reclink_core.presentation.threshold import rule_name

_BY_HAND = "by hand"


def choose_threshold(
    curve: ThresholdCurve, key: str, start: float | None
) -> tuple[Consequences, Rule | None, Choice]:
    """A list of rules and a box for any other threshold. It opens on `start`, or else on the best rule."""
    key = f"threshold_{key}_{start}"
    wanted = st.session_state.get(key, start)
    by_hand = wanted if isinstance(wanted, float) else None
    found = consequences(state.plan(), curve, also=by_hand)
    if by_hand is None:
        rule: Rule | None = wanted if wanted in found.choices else next(iter(found.choices))
    else:
        rule = (
            None
            if key in st.session_state
            else next((r for r, c in found.choices.items() if c.threshold == by_hand), None)
        )
    choice = found.choices[rule] if rule else found.curve.at(wanted)
    exact = by_hand if by_hand is not None else choice.threshold if choice.n_linked else 1.0

    def store(entered: object) -> None:
        st.session_state[key] = exact if entered == _BY_HAND else entered

    names = {rule: rule_name(rule) for rule in found.choices} | {_BY_HAND: "By hand"}
    st.selectbox(
        "Rule", names, format_func=names.__getitem__, **bind("threshold_rule", rule or _BY_HAND, store)
    )
    st.number_input("Threshold", step=0.05, format="%.4g", **bind("threshold_value", exact, store))
    return found, rule, choice
