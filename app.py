"""The dashboard's entry point: navigation and the plan sidebar."""

from pathlib import Path

import streamlit as st

from pages.common import state
from pages.common.sidebar import show_sidebar

ROOT = Path(__file__).parent
PAGES = {
    "Plan": {
        "study": "Study",
        "efficiency": "Efficiency",
        "tradeoffs": "Trade-offs",
        "sample_size": "Sample size",
        "threshold": "Threshold",
        "identifiers": "Identifiers",
        "report": "Report",
    },
    "Pilot": {"fit": "Fit files"},
    "Check": {"dependence": "Dependence", "simulate": "Simulate"},
}
SLOW_PAGES = ("fit", "simulate")


def main() -> None:
    """Draw the page that was asked for."""
    st.set_page_config("RecLink Planner", ROOT / "assets/icon.svg", layout="wide", initial_sidebar_state=235)
    st.html(ROOT / "assets/style.css")
    groups = {
        group: [st.Page(ROOT / f"pages/{name}.py", title=title) for name, title in pages.items()]
        for group, pages in PAGES.items()
    }
    page = st.navigation(groups, expanded=True)
    state.open_link()
    state.enter_page(page.url_path)
    steps = [show_sidebar, page.run]
    for draw in steps if page.url_path in SLOW_PAGES else reversed(steps):  # The answer first, if it is instant.
        draw()


# A callable keeps Streamlit from treating the pages folder as its older kind of multipage app.
app = st.App(main)
