"""What the tool is for, what a link means, and opening or saving a plan."""

import streamlit as st

from pages.common import state
from pages.common.fields import field
from pages.common.layout import answer, chart, guard, header, page_link
from pages.common.sharing import share_plan
from reclink_core.planning import storage
from reclink_core.planning.examples import EXAMPLES, example
from reclink_core.planning.sizing import size_study
from reclink_core.presentation import sizing_words
from reclink_core.presentation.sizing_charts import power_chart


def open_file() -> None:
    if file := st.session_state.plan_file:
        state.open_plan(lambda: storage.from_json(file.getvalue()))


header("What will linkage error cost this study?")
st.markdown(
    "Some studies get their outcome by linking people to another file, such as a death index, with no shared ID.  \n"
    "Some links will be missed and some will be wrong, and both cost statistical power.  \n"
    "RecLink Planner says how much, and what to do about it. It sends nothing to anyone."
)
plan = state.plan()
top = st.container()
left, right = st.columns([2, 3], gap="large")
with left:
    captions = [
        "As with a death index or a cancer registry: unlinked people count as event-free.",
        "As with claims costs or lab values: unlinked people are dropped.",
    ]
    field("meaning", radio=True, captions=captions)
    page_link("identifiers", "**Board member:** does the study need names?")
    page_link("sample_size", "**Biostatistician:** how many people?")
    page_link("fit", "**Analyst:** where to set the threshold?")
with guard(top):
    sizing = size_study(plan)
    with top:
        answer(sizing_words.answer(plan, sizing))
    with right:
        chart(power_chart(plan, sizing), "Power against the people enrolled", height=300)

with st.container(horizontal=True, vertical_alignment="center"):
    st.markdown("Load an example:", width="content")
    for name in EXAMPLES:
        st.button(
            example(name).title, key=f"example_{name}", on_click=state.open_plan, args=(lambda n=name: example(n),)
        )
    if "plan_before" in st.session_state:
        st.button("Back to my earlier plan", type="tertiary", on_click=state.undo_open)

left, right = st.columns(2, gap="large")
with left:
    field("title")
    st.file_uploader("Open a saved plan", ["json"], key="plan_file", on_change=open_file, max_upload_size=1)
with right:
    share_plan()
