"""Copying text, and saving the plan as a file or a link."""

import streamlit as st

from pages.common import state
from reclink_core.planning import storage


def copyable(text: str, label: str, key: str) -> None:
    """`text`, and a button that copies it. Turning off Streamlit's unsafe table export removes its own."""
    st.container(key=key).text(text, width="stretch")
    st.html(f'<button class="copy" data-copies="{key}">{label}</button>')  # Worked by assets/buttons.js.


def share_plan() -> None:
    """A link that opens this page with every input restored, and the same plan as a file."""
    plan = state.plan()
    st.caption("This link holds the whole plan and no records. It opens wherever the dashboard has this address.")
    link = f"{st.context.url or ''}?{state.LINK_PARAMETER}={storage.to_token(plan)}"
    copyable(link, "Copy the link", "plan_link")
    contents = storage.to_json(plan)
    st.download_button("Save the plan as a file", contents, "plan.json", "application/json", on_click="ignore")
