"""Widgets for the choices in a `Setup`, which outlive page switches and replaced files."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from pages.common.fields import bind
from pages.common.pilot import Work, change_setup
from pages.common.uploads import PRIVATE


def bound(work: Work, name: str, place: str = "setup") -> dict[str, Any]:
    """Keywords that tie a widget to one choice. Give a `place` to show one choice twice on the page."""

    def store(entered: Any) -> None:
        change_setup(**{name: tuple(entered) if isinstance(entered, list) else entered})

    value = getattr(work.setup, name)
    shown = list(value) if isinstance(value, tuple) else value
    return bind(f"{PRIVATE}{place}_{work.source}_{name}", shown, store)


def choice(work: Work, name: str, label: str, options: Mapping[Any, str], **widget: Any) -> None:
    """One of `options`, which maps values to their names. The name of None shows while nothing is chosen."""
    values = [value for value in options if value is not None]
    empty: dict[str, Any] = {"index": None, "placeholder": options[None]} if None in options else {}
    keywords = bound(work, name, widget.pop("place", "setup")) | empty | widget
    st.selectbox(label, values, format_func=options.__getitem__, **keywords)


def column(work: Work, name: str, label: str, columns: Sequence[str], none: str = "None", **widget: Any) -> None:
    """One of a file's columns, or none."""
    choice(work, name, label, {None: none} | {one: one for one in columns}, **widget)


def study_columns(work: Work, place: str) -> None:
    """The treatment and the outcome, side by side."""
    left, right = st.columns(2)
    why = "It is never compared, since links that depended on it would bias the analysis."
    with left:
        column(work, "treatment", "Treatment in file A", work.files.a.columns, place=place, help=why)
    with right:
        column(work, "outcome", "Outcome in file B", work.files.b.columns, place=place, help=why)
