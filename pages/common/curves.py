"""Where the Threshold page's curve comes from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from pages.common import state
from pages.common.fields import bind
from pages.common.layout import page_link
from reclink_core.planning.adopt import adopt, move_threshold
from reclink_core.planning.curve import Choice, Rule, ThresholdCurve
from reclink_core.planning.examples import published_curve
from reclink_core.planning.plan import Plan

_SOURCES = {
    "plan": "The plan's own curve",
    "published": "The published example",
    "typed": "A table that I type",
    "imported": "An uploaded table or Splink's scores",
    "fit": "The fit on the Fit files page",
}
_START = {"probability": [0.99, 0.8, 0.4, 0.05], "any_match": [0.995, 0.85, 0.5, 0.06], "count": [150, 80, 60, 400]}
_CHANCE: dict[str, Any] = {"min_value": 0.0, "max_value": 1.0, "format": "%g"}


@dataclass(frozen=True)
class Offer:
    """A curve, and what draws the controls that carry a choice on it into the plan."""

    curve: ThresholdCurve
    carry: Callable[[Rule | None, Choice], None]


def _carry_button(make: Callable[..., Plan], rule: Rule | None, choice: Choice) -> None:
    use = partial(make, threshold=choice.threshold)
    st.button("Use in the plan", type="primary", disabled=not choice.n_linked, on_click=state.replace, args=(use,))
    stored = state.plan().curve_in_use
    if make is move_threshold and stored and stored.threshold == choice.threshold:
        page_link("sample_size", "In the plan. See the sample size")


def choose_source() -> str:
    """The plan's own curve whenever it has gained one, and otherwise the last choice."""
    stored, memory = state.plan().curve_in_use, st.session_state
    if stored and memory.get("curve_seen") != stored:
        memory.curve_source = "plan"
    memory.curve_seen = stored
    sources = [name for name in _SOURCES if stored or name != "plan"]
    source = memory.curve_source if memory.get("curve_source") in sources else sources[0]
    widget = bind("curve_source_box", source, lambda chosen: memory.update(curve_source=chosen))
    st.selectbox("Curve", sources, format_func=_SOURCES.__getitem__, **widget)
    return source


def _typed_curve() -> ThresholdCurve:
    memory = st.session_state
    if "typed_editor" not in memory:  # The widget holds edits to its starting table, and loses them off screen.
        memory.typed_start = memory.get("typed_table", pd.DataFrame(_START))
    columns = {
        "probability": st.column_config.NumberColumn("Link probability", **_CHANCE),
        "any_match": st.column_config.NumberColumn("Chance of any match", **_CHANCE),
        "count": st.column_config.NumberColumn("Records", min_value=0),
    }
    left, right = st.columns([2, 1], gap="medium")
    edited = left.data_editor(
        memory.typed_start, key="typed_editor", num_rows="dynamic", hide_index=True, column_config=columns
    )
    memory.typed_table = edited.reset_index(drop=True)
    n_records = right.number_input(
        "Records in file A",
        1,
        value=10_000,
        help="Those without a candidate included.",
        key="typed_records",
        persist_state="session",
    )
    right.caption(
        "Each row is a group of records. Link probability is the chance that a record's best candidate is right. "
        "The chance that it has any match is needed only when a link is the outcome."
    )
    rows = edited.dropna(subset=["probability", "count"])
    any_match = rows["any_match"] if rows["any_match"].notna().all() else None
    return ThresholdCurve.from_table(rows["probability"], rows["count"], n_records, any_match)


def _fit_offer() -> Offer | None:
    from pages.common.pilot import current_pilot
    from pages.fit_parts.carry import carry_button, registry_inputs, show_carried

    pilot = current_pilot()
    if pilot is None:
        page_link("fit", "Go to Fit files")
        return None

    def carry(rule: Rule | None, choice: Choice) -> None:
        registry_inputs(pilot)
        carry_button(pilot, rule, choice, possible=bool(choice.n_linked))
        show_carried(pilot, choice)

    return Offer(pilot.fit.curve, carry)


def offer_from(source: str) -> Offer | None:
    """Draw the source's own inputs. None until it has a curve."""
    plan = state.plan()
    if source == "fit":
        return _fit_offer()
    if source == "imported":
        from pages.common.scores import imported_curve

        imported = imported_curve()
        if imported is None:
            return None
        return Offer(imported, partial(_carry_button, partial(adopt, curve=imported, source="imported")))
    if source == "plan" and plan.curve:
        return Offer(plan.curve.restore(), partial(_carry_button, move_threshold))
    curve = _typed_curve() if source == "typed" else published_curve(plan)
    return Offer(curve, partial(_carry_button, partial(adopt, curve=curve, source="table", typed=True)))
