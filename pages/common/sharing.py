"""Saving the plan as a file or a link."""

import streamlit as st

from pages.common import state
from reclink_core.planning import storage


def share_plan() -> None:
    """A download button, and a link that opens this page with every input restored."""
    plan = state.plan()
    st.download_button(
        "Save the plan as a file",
        lambda: storage.to_json(plan),
        "plan.json",
        "application/json",
        on_click="ignore",
    )
    st.caption(
        "Or copy this link. It holds the whole plan and no records, and opens wherever this dashboard runs at the same address."
    )
    with st.container(key="plan_link"):
        st.code(f"{st.context.url or ''}?{state.LINK_PARAMETER}={storage.to_token(plan)}", language=None)
