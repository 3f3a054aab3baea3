"""The Identifiers page's rarer inputs: other sets, the population, and each identifier's rates."""

from functools import partial
from typing import Any

import streamlit as st

from pages.common import state
from pages.common.fields import bind, fields
from pages.common.layout import guard, table
from pages.common.uploads import PRIVATE, upload_file
from reclink_core.identifiers import editing
from reclink_core.identifiers.appraisal import Appraiser
from reclink_core.identifiers.catalogue import Catalogue, label
from reclink_core.identifiers.comparison import alternatives
from reclink_core.identifiers.pilot import frequency_bins, value_counts
from reclink_core.planning import derived
from reclink_core.planning.identifier_inputs import CATALOGUE, MOST_COMPARISONS, MOST_OWN, TIER_NAMES
from reclink_core.planning.plan import Plan
from reclink_core.presentation import identifier_words as words
from reclink_core.presentation.identifier_tables import assumptions_table
from reclink_core.presentation.words import capitalised


def offered(plan: Plan) -> dict[str, str]:
    """Every identifier that can be ticked, with its name."""
    return {key: capitalised(label(key)) for key in (*CATALOGUE, *(own.name for own in plan.identifiers.own))}


def choose_comparisons(appraiser: Appraiser) -> None:
    """Up to three sets of the user's own choosing, starting from those that are shown."""
    names = offered(appraiser.plan)
    own = appraiser.plan.identifiers.comparisons
    sets = [list(keys) for keys in (own if any(own) else alternatives(appraiser))]
    sets += [[]] * (MOST_COMPARISONS - len(sets))

    def store(position: int, keys: list[str]) -> None:
        state.update({"identifiers.comparisons": [*sets[:position], keys, *sets[position + 1 :]]})

    with st.expander("Compare other sets"):
        for position, column in enumerate(st.columns(MOST_COMPARISONS)):
            chosen = bind(f"comparison_{position}", sets[position], partial(store, position))
            column.multiselect(f"Set {position + 2}", list(names), format_func=names.__getitem__, wrap=True, **chosen)
        if any(own):
            st.button(
                "Go back to the usual alternatives", on_click=state.update, args=({"identifiers.comparisons": ()},)
            )


def _change(key: str, **values: Any) -> None:
    state.replace(lambda plan: editing.change(plan, key, **values))


def _rates(catalogue: Catalogue, key: str) -> None:
    identifier = catalogue.identifier(key)
    values = {
        "error": 1 - identifier.accuracy,
        "missing": identifier.missing,
        "one_in": 1 / identifier.chance_agreement,
    }

    def store(name: str, scale: int, entered: float | None) -> None:
        _change(key, **{name: entered and entered / scale})

    for column, (name, value) in zip(st.columns(len(values)), values.items(), strict=True):
        spec = derived.spec(f"identifiers.edits.{name}")
        digits = 3 if getattr(catalogue.edit(key), name) is None else 9  # What was typed stays as typed.
        rounded = float(f"{value * spec.scale:.{digits}g}")
        shown = bind(f"edit_{name}", rounded, partial(store, name, spec.scale))
        column.number_input(spec.title, value=None, step=1.0, format="%g", help=spec.help, **shown)


def _from_pilot(key: str) -> None:
    upload = upload_file("Or take its frequencies from a pilot file", "identifier_pilot")
    if upload is None:
        return
    column = st.selectbox("Column", upload.content.columns, key=f"{PRIVATE}frequency_column")
    if st.button("Use this column's frequencies"):
        with guard():  # A refusal belongs beside the button, far below the top of the page.
            _change(key, pilot=frequency_bins(value_counts(upload.content[column])), one_in=None)
            st.rerun()
    st.caption("The plan keeps only a few rounded bins of 11 people or more, and no value.")


def _edit_one(plan: Plan) -> None:
    names = offered(plan)
    key = st.selectbox("Identifier", list(names), format_func=names.__getitem__, key="edited", persist_state="session")
    _rates(Catalogue(plan.identifiers), key)
    with st.container(horizontal=True):
        if any(edit.identifier == key for edit in plan.identifiers.edits):
            st.button("Go back to its defaults", on_click=_change, args=(key,))
        if key not in CATALOGUE:
            st.button("Remove it", on_click=state.replace, args=(partial(editing.remove_own, name=key),))
    _from_pilot(key)


def _add_own(plan: Plan) -> None:
    def add() -> None:
        name, tier = st.session_state.own_name, st.session_state.own_tier
        state.replace(lambda current: editing.add_own(current, name, tier))
        if name.strip() in offered(state.plan()):
            st.session_state.edited, st.session_state.own_name = name.strip(), ""

    with st.form("own_identifier", border=False):
        left, right = st.columns(2)
        left.text_input("Name", max_chars=derived.spec("identifiers.own.name").max_length, key="own_name")
        right.selectbox("HIPAA tier", list(TIER_NAMES), index=2, format_func=TIER_NAMES.__getitem__, key="own_tier")
        st.form_submit_button("Add it", on_click=add, disabled=len(plan.identifiers.own) >= MOST_OWN)
    st.caption(f"Up to {MOST_OWN}, each unrelated to the others. Set its rates under “Change an identifier”.")


def assumptions() -> None:
    """The population, and every identifier's rates with the means to change them."""
    plan = state.plan()
    area = ["area"] if plan.identifiers.area == "nation" else ["area", "residents"]
    fields(*(f"identifiers.{name}" for name in [*area, "youngest", "oldest", "poor_records"]))
    if plan.identifiers.youngest > plan.identifiers.oldest:
        return  # The top of the page says so.
    with st.expander("Change an identifier"):
        _edit_one(plan)
    with st.expander("Add your own identifier"):
        _add_own(plan)
    table(assumptions_table(Catalogue(plan.identifiers), tuple(offered(plan))), "identifier-assumptions.csv")
    st.caption(words.RATES)
