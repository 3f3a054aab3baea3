"""Widgets for the plan's inputs, built from each input's one declaration."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import pandas as pd
import streamlit as st

from pages.common import state
from reclink_core.errors import InputError, require
from reclink_core.planning import derived, editing
from reclink_core.planning.inputs import Section, Spec, spec_of
from reclink_core.planning.plan import Plan
from reclink_core.presentation.sizing_words import EQUAL_ERRORS


def bind(key: str, shown: Any, store: Callable[[Any], object]) -> dict[str, Any]:
    """Keywords that make a widget show `shown` and pass what the user enters to `store`."""
    memory = st.session_state
    # Setting an unchanged value would wipe what the user is typing meanwhile. But a widget that was not
    # on the screen just now is new to the browser, and knows no value until it is given one.
    known = key in memory and key in state.drawn().earlier_widgets
    if not (known and (memory[key] == shown or memory.get("refused") == key)):
        memory[key] = shown
    state.drawn().widgets.add(key)

    def changed() -> None:
        if memory[key] == shown and memory.get("refused") != key:  # An echo of a rounded value is no edit.
            return
        state.clear_problem()
        store(memory[key])
        if "problem" in memory:  # Leave the entry in its box, to be corrected.
            memory.refused = key

    return {"key": key, "on_change": changed}


def _displayed(spec: Spec, value: Any) -> Any:
    return float(f"{value * spec.scale:.9g}") if isinstance(value, float) else value


def _stored(spec: Spec, entered: Any) -> Any:
    return float(f"{entered / spec.scale:.15g}") if isinstance(entered, float) else entered


def field(path: str, *, label: str | None = None, radio: bool = False, key: str = "", **widget: Any) -> None:
    """The widget for the input at `path`. Give a `key` to show one input twice on a page."""
    spec, value = derived.spec(path), derived.value(state.plan(), path)

    def store(entered: Any) -> None:
        if entered is not None or spec.optional:
            state.update({path: _stored(spec, entered)})

    title = f"{label} (%)" if label and spec.percent else label or spec.title
    shown = _displayed(spec, value)
    if isinstance(value, float) and value != _stored(spec, shown):  # Calculated rather than typed.
        shown = float(f"{shown:.{4 if shown < 99 or not spec.percent else 6}g}")
    widget = {"help": spec.help or None, **bind(key + path, shown, store), **widget}
    if spec.options:
        choose: Any = st.radio if radio else st.selectbox
        choose(title, list(spec.options), format_func=spec.options.get, **widget)
    elif isinstance(value, bool):
        st.toggle(title, **widget)
    elif isinstance(value, str):
        st.text_input(title, max_chars=spec.max_length, **widget)
    else:  # The plan checks the range, so that every refusal is worded alike.
        whole = isinstance(spec.step, int)
        step = spec.step if whole else _displayed(spec, float(spec.step or 0.01))
        st.number_input(
            title, None, None, None if spec.optional else "min", step, format="%d" if whole else "%g", **widget
        )


def fields(*paths: str) -> None:
    """Widgets side by side."""
    for column, path in zip(st.columns(len(paths), vertical_alignment="bottom"), paths, strict=True):
        with column:
            field(path)


def accuracy_fields(*, as_entered: bool = False) -> None:
    """The two accuracy inputs for the plan's meaning of a link, with false links as FPF unless `as_entered`."""
    plan = state.plan()
    first, second = plan.accuracy_names
    second = plan.accuracy.false_links_as if as_entered and plan.link_is_outcome else second
    fields(f"accuracy.{first}", f"accuracy.{second}")
    if second == "ppv":
        field("accuracy.ppv_event_rate")


def note_unequal_errors() -> None:
    """For a page whose figures leave out a difference in accuracy between the groups."""
    if state.plan().accuracy.differs:
        st.warning(EQUAL_ERRORS)


def percent_list(path: str) -> None:
    """A text box for a list of percentages."""
    spec = derived.spec(path)

    def changed(plan: Plan, text: str) -> Plan:
        unclear = f"“{spec.label}” must be a list of percentages with a space after each comma, like 0.5, 1, 2."
        require(not re.search(r"(?<![\d.,])\d+,\d+(?![\d.,])", text), unclear)  # 0,5 may be one number or two.
        try:
            values = [float(word) for word in re.split(r"[\s;%,]+", text) if word]
        except ValueError:
            raise InputError(unclear) from None
        return editing.edit(plan, {path: [_stored(spec, value) for value in values]})

    shown = ", ".join(f"{_displayed(spec, value):g}" for value in state.plan().get(path))
    st.text_input(spec.title, **bind(path, shown, lambda text: state.replace(lambda plan: changed(plan, text))))


def _column(spec: Spec) -> Any:
    if spec.max_length:
        return st.column_config.TextColumn(spec.title, max_chars=spec.max_length)
    low, high = (_displayed(spec, end) for end in (spec.low, spec.high))
    return st.column_config.NumberColumn(spec.title, help=spec.help or None, min_value=low, max_value=high, format="%g")


def _complete_rows(frame: pd.DataFrame, specs: dict[str, Spec]) -> list[dict[str, Any]]:
    needed = [name for name, spec in specs.items() if not (spec.optional or spec.max_length)]
    return [
        {name: _stored(specs[name], cell) for name, cell in row.items() if pd.notna(cell)}
        for row in frame.dropna(subset=needed).to_dict("records")
    ]


@dataclass
class _Editor:
    """Streamlit's widget holds edits to `start`, so that stays fixed until the plan's `rows` change elsewhere."""

    key: str
    start: pd.DataFrame
    rows: tuple[Section, ...]
    entered: list[dict[str, Any]]


def rows_editor(path: str, row_type: type[Section], columns: list[str], key: str = "") -> None:
    """An editable table for the rows at `path`. A row joins the plan once its numbers are filled in."""
    specs = {name: spec for name, declared in row_type.model_fields.items() if (spec := spec_of(declared))}
    rows, editor = state.plan().get(path), st.session_state.get(key + path)
    if editor is None or editor.rows != rows or editor.key not in st.session_state:
        cells = [[_displayed(spec, getattr(row, name)) for name, spec in specs.items()] for row in rows]
        kinds = {name: "str" if spec.max_length else "float" for name, spec in specs.items()}
        start = pd.DataFrame(cells, columns=list(specs)).astype(kinds)
        editor = st.session_state[key + path] = _Editor(uuid4().hex, start, rows, _complete_rows(start, specs))
    config = {name: _column(spec) for name, spec in specs.items()}
    edited = st.data_editor(
        editor.start, key=editor.key, num_rows="dynamic", hide_index=True, column_order=columns, column_config=config
    )
    if (entered := _complete_rows(edited, specs)) != editor.entered:
        state.update({path: entered})
        editor.rows, editor.entered = state.plan().get(path), entered
        st.rerun()
