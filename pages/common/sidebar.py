"""The plan's current answer, shown beside every page."""

from pathlib import Path

import streamlit as st

from pages.common import state
from pages.common.layout import as_typed
from pages.common.uploads import forget_button
from reclink_core.errors import InputError
from reclink_core.planning.sizing import size_study
from reclink_core.planning.solver import InvalidTest
from reclink_core.presentation import sizing_words

_SCRIPT = f"<script>{(Path(__file__).parents[2] / 'assets/buttons.js').read_text()}</script>"


def _current_answer() -> str:
    try:
        return sizing_words.short_answer(state.plan(), size_study(state.plan()))
    except InvalidTest:
        return "The test is invalid: see Sample size"
    except InputError:
        return "No answer yet: see Sample size"


def show_sidebar() -> None:
    """The plan's title, answer and accuracy."""
    plan = state.plan()
    with st.sidebar.container(key="plan_summary"):
        st.markdown(f"{as_typed(plan.title)}  \n**{_current_answer()}**")
        st.caption(sizing_words.accuracy_line(plan))
        forget_button()
        state.keep_in_address()
        st.html(_SCRIPT, unsafe_allow_javascript=True)
