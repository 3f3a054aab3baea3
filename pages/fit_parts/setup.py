"""Choosing the files, confirming the fields, and fitting."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.common.fields import bind
from pages.common.layout import as_typed, guard
from pages.common.pilot import OWN, SOURCE_KEY, SOURCES, Work, change_setup, current_work, source
from pages.common.uploads import PRIVATE, kept, upload_file
from pages.fit_parts import widgets
from reclink_core.errors import InputError
from reclink_core.linkage.columns import KINDS
from reclink_core.linkage.fields import Suggestion, suggest_fields
from reclink_core.linkage.link import link
from reclink_core.linkage.setup import Pairing
from reclink_core.presentation.fit import MODEL_NAMES, set_aside_notes


def show_setup() -> DeltaGenerator:
    """The choice of files, then the set-up. Returns the place between them, which is for the result."""
    st.segmented_control(
        "Files",
        list(SOURCES),
        format_func=SOURCES.__getitem__,
        required=True,
        label_visibility="collapsed",
        **bind("fit_source", source(), lambda name: st.session_state.update({SOURCE_KEY: name})),
    )
    result = st.container()
    work, own = current_work(), source() == OWN
    options = work and _check(work)
    with st.expander("Files, fields and model", expanded=own and not (work and work.up_to_date)):
        if own:
            _uploaders()
        else:
            st.caption("These people are synthetic. Changing a setting fits them again at once.")
        action = _settings(work) if work else None
    if work is None or action is None:
        st.info("Add both files to go on. They stay on the computer that runs this dashboard.")
    elif not work.up_to_date:
        with action if own else result, guard():
            if isinstance(options, InputError):
                raise options
            if options and (not own or _fit_button(work)):
                _fit(work, options)
    return result


def _suggestion(work: Work) -> Suggestion:
    files, options = work.files, work.setup.suggestion_options
    # Only the names are needed here, so the coded columns are let go.
    return kept(
        f"{work.source}_suggestion",
        (files.token, options),
        lambda: replace(suggest_fields(files.a, files.b, **options), coded=()),
    )


def _check(work: Work) -> dict[str, Any] | InputError:
    """The options for `link`, or what is wrong with the set-up. Notes whether the fit was made with them."""
    try:
        options = work.setup.link_options(work.setup.pairings(work.files.a, _suggestion(work)))
    except InputError as error:
        work.up_to_date = False
        return error
    work.up_to_date = options == work.options
    return options


def _fit_button(work: Work) -> bool:
    pressed = st.button("Confirm the fields and fit", type="primary", key="fit")
    if work.fit:
        st.caption("The settings have changed, so the earlier result is hidden. Undo the change to see it.")
    return pressed


def _fit(work: Work, options: dict[str, Any]) -> None:
    bar = st.progress(0.0, "Starting")

    def report(share: float, step: str) -> None:
        bar.progress(min(share, 1.0), step)

    try:
        work.fit = link(work.files.a, work.files.b, **options, progress=report)
        work.options, work.up_to_date = options, True
    finally:
        bar.empty()
    if work.source == OWN:
        st.rerun()  # To fold the set-up away.


def _uploaders() -> None:
    left, right = st.columns(2)
    with left:
        upload_file("File A: the study's people", "a")
    with right:
        upload_file("File B: the registry", "b")


def _settings(work: Work) -> DeltaGenerator:
    """Draw the set-up, and return the place for the button that fits it."""
    left, right = st.columns([1.3, 1], gap="medium")
    with right:
        widgets.choice(work, "model", "Model", MODEL_NAMES)
        if work.setup.model == "multilevel":
            _for_each_file(work, "cluster", "Hospital", "Choose a column")
        _for_each_file(work, "id", "ID", "Row number")
        widgets.study_columns(work, "setup")
        with st.popover("More options"):
            _rare_options(work, list(work.files.a.columns))
    with left, suppress(InputError):  # Said once, where the button would be.
        suggestion = _suggestion(work)
        pairings = work.setup.pairings(work.files.a, suggestion)
        _pairing_table(work, pairings, list(work.files.b.columns))
        for note in set_aside_notes(suggestion, pairings, work.setup.jobs):
            st.caption(as_typed(note))
        for note in suggestion.notes:
            st.warning(as_typed(note))
    return right.container()


def _for_each_file(work: Work, name: str, label: str, none: str) -> None:
    for place, side, table in zip(st.columns(2), "AB", (work.files.a, work.files.b), strict=True):
        with place:
            widgets.column(work, f"{name}_{side.lower()}", f"{label} in file {side}", table.columns, none)


def _rare_options(work: Work, columns_a: list[str]) -> None:
    if work.setup.model != "multilevel":
        st.multiselect(
            "Block on",
            columns_a,
            placeholder="Automatic",
            help="Only pairs that agree on all of these are compared.",
            **widgets.bound(work, "block_on"),
        )
        _for_each_file(work, "person", "Person ID", "One row a person")
        st.toggle("Several records of file A may link to one of file B", **widgets.bound(work, "many_to_one"))
    st.multiselect(
        "Codes that mean a missing value",
        work.setup.missing_codes,
        accept_new_options=True,
        placeholder="Type a code, such as -9",
        **widgets.bound(work, "missing_codes"),
    )
    orders = {None: "Tell from the files", True: "1 February", False: "2 January"}
    widgets.choice(work, "day_first", "The date 01/02/1980 means", orders)


def _pairing_table(work: Work, pairings: list[Pairing], columns_b: list[str]) -> None:
    """Each edit moves into the set-up at once, and the table starts afresh from there."""
    key = f"{PRIVATE}{work.source}_pairing_{hash(tuple(pairings))}"
    earlier = work.setup.edits

    def store() -> None:
        edits = {one.column_a: one for one in earlier}
        for row, cells in st.session_state[key]["edited_rows"].items():
            implied = {"compare": bool(cells["column_b"])} if "column_b" in cells else {}
            edited = replace(pairings[int(row)], **(implied | cells))
            edits[edited.column_a] = edited
        change_setup(edits=tuple(edits.values()))

    st.data_editor(
        pd.DataFrame(map(vars, pairings), columns=["compare", "column_a", "column_b", "kind"]).astype(
            {"column_b": object, "kind": object}
        ),
        key=key,
        on_change=store,
        hide_index=True,
        placeholder="",
        disabled=["column_a"],
        column_config={
            "compare": st.column_config.CheckboxColumn("Use"),
            "column_a": "File A",
            "column_b": st.column_config.SelectboxColumn("File B", options=columns_b),
            "kind": st.column_config.SelectboxColumn("Kind", options=KINDS, help="How values are compared."),
        },
    )
