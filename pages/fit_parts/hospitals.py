"""The Fit page's panel for the multi-level model: which hospitals matched, and what that gained."""

import streamlit as st

from pages.common.layout import chart, download, guard, say
from reclink_core.linkage.fit import Fit
from reclink_core.linkage.multilevel.result import decide
from reclink_core.presentation import simulation_hospitals as view


def show_hospitals(fit: Fit) -> None:
    """Draw the panel for a multi-level fit."""
    hospitals = fit.clusters
    assert hospitals is not None
    say(view.hospitals_answer(hospitals))
    percent = st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1)
    st.dataframe(view.hospitals_table(hospitals), hide_index=True, height=260, column_config={"Probability": percent})
    download("Download the hospitals", lambda: hospitals.table, "hospitals.csv", type="tertiary")
    if fit.links.empty:
        return

    st.subheader("Gain over Fellegi-Sunter", anchor=False)
    say(view.gain_answer(hospitals))
    chart(view.gain_chart(hospitals), "Precision and recall of both models", height=320)

    st.subheader("Link, undecided or non-link", anchor=False)
    low, high = st.slider(
        "Undecided between these link probabilities",
        0.0,
        1.0,
        (0.1, 0.9),
        0.01,
        key="hospital_cut_offs",
        persist_state="session",
    )
    with guard():
        decisions = decide(fit.links["probability"], link_from=high, non_link_up_to=low)
        say(view.decisions_answer(fit, decisions))
        download("Download the decisions", lambda: fit.links.assign(decision=decisions), "decisions.csv")
