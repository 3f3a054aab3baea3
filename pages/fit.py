"""What happens when the user's own two files are linked."""

from functools import partial

import streamlit as st

from pages.common.layout import header, tabs
from pages.common.pilot import current_pilot
from pages.fit_parts import analysis, details, labels, records
from pages.fit_parts.headline import show_headline
from pages.fit_parts.hospitals import show_hospitals
from pages.fit_parts.setup import show_setup

header("What happens when I link my own two files?")
with show_setup():
    pilot = current_pilot()
    chosen = show_headline(pilot) if pilot else None
if pilot is None or chosen is None:
    st.stop()

hospitals = {"Hospitals": partial(show_hospitals, pilot.as_fitted)} if pilot.fit.clusters is not None else {}
tabs(
    "fit_tab",
    {
        "Thresholds": partial(details.show_thresholds, pilot, chosen),
        **hospitals,
        "Fields": partial(details.show_fields, pilot),
        "Scores": partial(details.show_scores, pilot, chosen),
        "Pairs": partial(records.show_pairs, pilot, chosen),
        "Who is linked": partial(records.show_groups, pilot, chosen),
        "Truth and review": partial(labels.show_labels, pilot, chosen),
        "Analysis": partial(analysis.show_analysis, pilot, chosen),
        "Splink": partial(details.show_splink, pilot),
    },
)
