"""The document for the board or the protocol."""

from functools import partial

import pandas as pd
import streamlit as st

from pages.common import state
from pages.common.fields import field
from pages.common.layout import answer, as_typed, header, page_link, say, table
from reclink_core.identifiers.editing import adopt_forecast
from reclink_core.presentation.report import document
from reclink_core.presentation.report.content import outline, summary
from reclink_core.presentation.report.findings import why_sizes_differ
from reclink_core.presentation.report.render import MEDIA_TYPES, render

header("What goes to the board?")
plan = state.plan()
sections = [title.lower() for title in outline(plan)]
answer(f"A one-page summary in plain words, then {len(sections)} sections that back it up. It holds no patient record.")
with st.container(horizontal=True):
    for extension, label in (("pdf", "Download the PDF"), ("docx", "Download for Word")):
        st.download_button(
            label,
            partial(render, plan, extension),
            f"linkage-report.{extension}",
            MEDIA_TYPES[extension],
            key=f"report_{extension}",
            on_click="ignore",
            type="primary" if extension == "pdf" else "secondary",
        )
left, right = st.columns([1, 2.8], gap="medium")
with left:
    field("title")
    field("identifiers.in_report")
    page_link("identifiers", "Change the identifiers")
    if why_sizes_differ(plan):
        st.caption("The report gives two sample sizes: one from the plan's accuracy, one from the forecast.")
        st.button(
            "Use the forecast throughout",
            help="Replaces the plan's accuracy with the forecast for the requested identifiers.",
            on_click=state.replace,
            args=(adopt_forecast,),
        )
    st.caption(f"After the summary: {'; '.join(sections)}.")
with right.container(border=True):
    for block in summary(plan):
        match block:
            case document.Heading(text):
                st.markdown(f"**{text}**")
            case document.Callout(text):
                st.info(as_typed(text))
            case document.Paragraph(text):
                say(text)
            case document.Table(_, names, rows):
                table(pd.DataFrame(rows, columns=names))
