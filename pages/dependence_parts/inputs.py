"""Where the Dependence page's numbers come from, and its main controls."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.common import state
from pages.common.fields import bind
from pages.common.pilot import OWN, Pilot, current_pilot
from pages.common.uploads import kept
from reclink_core.linkage.dependence import samples
from reclink_core.linkage.dependence.setting import AMONG, EXAMPLES, Among, Setting
from reclink_core.linkage.dependence.survey import Finding, examine_fit, setting_of
from reclink_core.presentation.dependence import MILLION

_FIT, _SOURCE = "fit", "dependence_source"
_SOURCES = {"realistic": "A realistic example", "kelley": "Kelley's example", _FIT: "My fit"}
_CORRELATION_HELP: dict[Among, str] = {
    "rho": "How strongly fields go wrong together in one person's two records, as when people move.",
    "psi": "How strongly two different people who share one field also share another, as with town and ZIP.",
}


@dataclass(eq=False)
class Check:
    """One source's setting as the user has edited it. A fit comes with the `findings` of its tests."""

    source: str
    setting: Setting
    findings: list[Finding] = field(default_factory=list)

    def change(self, **changes: Any) -> None:
        """Edit the setting."""
        self.setting = replace(self.setting, **changes)


def _check_of(pilot: Pilot) -> Check:
    files, setup, pairs, known = pilot.work.files, pilot.work.setup, pilot.true_pairs, None
    if pilot.truth and pairs is not None and setup.id_a and setup.id_b:
        known = samples.known_matches(pilot.as_fitted, pairs, files.a[setup.id_a], files.b[setup.id_b])
    findings = examine_fit(pilot.as_fitted, known)
    return Check(_FIT, setting_of(pilot.as_fitted, findings), findings)


def choose_source() -> Check:
    """The chosen source. Someone who has fitted their own files starts on that fit."""
    pilot = current_pilot()
    offered = [name for name in _SOURCES if pilot or name != _FIT]
    source = st.session_state.get(_SOURCE, _FIT if pilot and pilot.work.source == OWN else None)
    source = source if source in offered else offered[0]
    st.segmented_control(
        "Start from",
        offered,
        format_func=_SOURCES.__getitem__,
        required=True,
        label_visibility="collapsed",
        **bind("dependence_start", source, lambda name: st.session_state.update({_SOURCE: name})),
    )
    if pilot and source == _FIT:
        return kept(f"{pilot.work.source}_dependence", (pilot.as_fitted, pilot.truth), partial(_check_of, pilot))
    return st.session_state.setdefault(f"dependence_{source}", Check(source, EXAMPLES[source]))


def _number(name: str, label: str, shown: float | None, store: Callable[[float], None], **widget: Any) -> None:
    def entered(value: float | None) -> None:
        if value is not None:
            store(value)

    whole = isinstance(shown, int)
    keywords = bind(f"dependence_input_{name}", shown if whole or not shown else float(f"{shown:.9g}"), entered)
    st.number_input(label, value=None, format="%d" if whole else "%g", **keywords, **widget)


def _scaled(check: Check, name: str, label: str, scale: float, **widget: Any) -> None:
    def store(value: float) -> None:
        check.change(**{name: value / scale})

    _number(name, label, getattr(check.setting, name) * scale, store, min_value=0.0, max_value=scale, **widget)


def main_inputs(check: Check) -> None:
    """The two correlations, and the candidates that turn rates per pair into rates per person."""
    setting = check.setting

    def set_common(among: Among, value: float) -> None:
        check.setting = check.setting.with_common(among, value)

    for among, name in AMONG.items():
        _number(
            among,
            f"Correlation among {name}",
            None if any(one.among == among for one in setting.own) else getattr(setting, among),
            partial(set_common, among),
            min_value=-1.0,
            max_value=1.0,
            step=0.01 if among == "rho" else 0.005,
            placeholder="Differs by pair of fields",
            help=f"{_CORRELATION_HELP[among]} A value here holds for every pair of fields.",
        )
    _number(
        "candidates",
        "Candidates per person",
        setting.candidates,
        lambda value: check.change(candidates=value),
        min_value=1,
        step=100,
        help="The records of file B that each person is compared with. Each is a chance of a false link.",
    )
    if not state.plan().link_is_outcome:
        _scaled(check, "overlap", "People with a match in file B (%)", 100.0, step=5.0)


def limit_inputs(check: Check) -> None:
    """The error limits that set the rule's two cut-offs."""
    left, right, _ = st.columns([1, 1, 0.6])
    with left:
        _scaled(check, "max_false_non_match", "Limit on matching pairs rejected (%)", 100.0, step=0.5)
    with right:
        _scaled(check, "max_false_match", "Limit on other pairs linked (per million)", MILLION, step=10.0)


def offer_nearest_feasible(check: Check, place: DeltaGenerator) -> None:
    """A way out of infeasible correlations."""
    if not all(check.setting.model(among).feasible for among in AMONG):
        place.button(
            "Use the nearest feasible correlations",
            key="nearest_feasible",
            on_click=lambda: check.change(own=check.setting.nearest_feasible().own),
        )
