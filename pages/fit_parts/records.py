"""The tabs that look at records: pairs near the threshold, and who is linked."""

import streamlit as st

from pages.common.layout import chart, say
from pages.common.pilot import Pilot
from pages.common.rules import Chosen
from pages.common.uploads import PRIVATE
from reclink_core.linkage import diagnostics
from reclink_core.presentation import fit_checks as view


def show_pairs(pilot: Pilot, chosen: Chosen) -> None:
    """The pairs on either side of the threshold, and the weight of any one pair, field by field."""
    fit, files = pilot.fit, pilot.work.files
    say("These pairs are nearest the threshold. If the linked ones look wrong, raise it.")
    rows = diagnostics.around_threshold(fit, chosen.choice, each_side=5)
    near = view.pairs_table(fit, files.a, files.b, rows, chosen.choice)
    st.dataframe(near, hide_index=True)
    left, right = st.columns(2, gap="medium")
    with left:
        wanted = st.selectbox(
            "Explain the best candidate of",
            near["ID in A"],
            accept_new_options=True,
            help="Choose one of the pairs above, or type any ID of file A.",
            key=f"{PRIVATE}{pilot.work.source}_explained",
        )
        breakdown = diagnostics.pair_breakdown(fit, files.a, files.b, diagnostics.row_of(fit, str(wanted)))
        shown = breakdown.round(1).set_axis(["Field", "File A", "File B", "Weight (bits)"], axis="columns")
        st.dataframe(shown, hide_index=True)
    with right:
        chart(view.breakdown_chart(breakdown), "One pair's weight", height=max(260, 90 + 28 * len(breakdown)))
        if fit.clusters is not None:
            st.caption("The link probability also counts the evidence of the hospitals, which is not shown.")


def show_groups(pilot: Pilot, chosen: Chosen) -> None:
    """Linked against unlinked records, on a column of the user's choice."""
    a = pilot.work.files.a
    columns = sorted(a.columns, key=lambda name: (name == pilot.work.setup.id_a, name != pilot.work.setup.treatment))
    with st.columns(3)[0]:
        key = f"{PRIVATE}{pilot.work.source}_grouped"
        column = st.selectbox("Column of file A", columns, key=key, persist_state="session")
    groups = diagnostics.linked_by_group(pilot.fit, a, column, chosen.choice)
    say(view.groups_answer(groups))
    chart(view.groups_chart(groups), "Share linked by group", height=max(240, 90 + 28 * len(groups)))
