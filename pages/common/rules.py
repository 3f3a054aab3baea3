"""Choosing a threshold by a rule or by hand."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import streamlit as st

from pages.common import state
from pages.common.fields import bind
from reclink_core.planning.curve import Choice, Rule, ThresholdCurve
from reclink_core.planning.thresholds import Consequences, consequences
from reclink_core.presentation.threshold import rule_name

_BY_HAND = "by hand"
_WITHOUT_POWER: tuple[Rule, ...] = ("p50", "npp", "p99", "all")


@dataclass(frozen=True)
class Chosen:
    """The threshold in use. `rule` is None if it was set by hand, and `found` if the curve gives no power."""

    choice: Choice
    rule: Rule | None
    found: Consequences | None


def choose_threshold(
    curve: ThresholdCurve,
    found: Consequences | None,
    key: str,
    *,
    start: float | None = None,
    from_data: Callable[[], Mapping[Rule, Choice]] = dict,
) -> Chosen:
    """A list of rules and a box for any other threshold. It opens on `start`, or else on the best rule.

    The choice is remembered for each `key` and meaning of a link. `from_data` gives the PPV and MEV rules'
    choices from a real analysis, and is called only when one of them is picked.
    """
    plan = state.plan()
    curve = found.curve if found else curve
    choices = dict(found.choices) if found else {rule: curve.choose(rule) for rule in _WITHOUT_POWER}
    key = f"{key}_{plan.meaning}_{start}"
    opening = next((rule for rule, picked in choices.items() if picked.threshold == start), start)
    wanted = st.session_state.get(key, opening)
    rule = None if isinstance(wanted, float) else wanted if wanted in choices else next(iter(choices))
    if rule in ("ppv", "mev"):
        choices |= from_data()
    choice = choices[rule] if rule else curve.at(wanted)
    shown = wanted if rule is None else choice.threshold if choice.n_linked else 1.0

    def store(entered: object) -> None:
        st.session_state[key] = shown if entered == _BY_HAND else entered

    names = {one: rule_name(one) for one in choices} | {_BY_HAND: "By hand"}
    st.selectbox("Rule", names, format_func=names.__getitem__, **bind("threshold_rule", rule or _BY_HAND, store))
    st.number_input("Threshold", step=0.01, format="%.6g", **bind("threshold_value", shown, store))
    if found and choice.n_linked and choice.threshold not in found.column("threshold"):
        found = consequences(plan, curve, also=choice.threshold)
    return Chosen(choice, rule, found and replace(found, choices=choices))
