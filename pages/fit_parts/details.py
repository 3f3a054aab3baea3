"""The tabs that describe the model: its thresholds, fields and scores, and its settings for Splink."""

import streamlit as st

from pages.common import state
from pages.common.fields import field
from pages.common.layout import as_typed, chart, download, say, table
from pages.common.pilot import Pilot
from pages.common.rules import Chosen
from pages.fit_parts.widgets import bound
from reclink_core.linkage.diagnostics import is_linked
from reclink_core.linkage.splink_export import Dialect, export_splink
from reclink_core.presentation import fit as view
from reclink_core.presentation.threshold import GLOSSARY, rules_table


def show_thresholds(pilot: Pilot, chosen: Chosen) -> None:
    """Each rule's threshold, and the curve behind them."""
    if chosen.found:
        with st.columns(3)[0]:
            field("design.n")
        table(rules_table(state.plan(), chosen.found))
        st.caption(GLOSSARY)
        figure = view.curve_chart(chosen.found.curve, chosen.choice, state.plan().accuracy_names)
        chart(figure, "Accuracy against the threshold", height=320)
    curve = chosen.found.curve if chosen.found else pilot.fit.curve
    with st.container(horizontal=True):
        download("Download the curve", lambda: curve.table, "threshold-curve.csv")
        download("Download every record's best candidate", lambda: pilot.fit.links, "best-candidates.csv")


def show_fields(pilot: Pilot) -> None:
    """What each field is worth, and how often it is filled in."""
    fit = pilot.fit
    say(
        "m is how often one person's two records agree this closely, and u how often two different people "
        "do. The weight, log₂(m/u), is the evidence for a match; a missing value has none.",
        *view.dropped_notes(fit, pilot.work.options["fields"]),
    )
    left, right = st.columns(2, gap="medium")
    with left:
        chart(view.weights_chart(fit), "Weights by field", height=max(260, 110 + 28 * len(fit.fields)))
        table(view.completeness_table(fit))
    with right:
        st.dataframe(view.parameters_table(fit), hide_index=True, height=480)
        st.caption("Rare levels of near agreement that no match shows are listed only in the download.")
        download("Download m, u and weights", lambda: fit.parameters, "parameters.csv", type="tertiary")


def show_scores(pilot: Pilot, chosen: Chosen) -> None:
    """How well the scores separate, and whether the fitting settled."""
    say(view.fit_summary(pilot.fit))
    left, right = st.columns([1.6, 1], gap="medium")
    with left:
        chart(view.score_histogram(pilot.fit, is_linked(pilot.fit, chosen.choice)), "Match weights", height=320)
    with right:
        chart(view.convergence_chart(pilot.fit), "Convergence", height=320)


def show_splink(pilot: Pilot) -> None:
    """The pilot as Splink settings."""
    say(
        "For files too large for one machine, run the full linkage in Splink with this pilot's fields, "
        "blocking and parameters. Then import its scored pairs on the Threshold page."
    )
    left, right, _ = st.columns(3)
    backends: dict[Dialect, str] = {"duckdb": "DuckDB", "spark": "Spark"}
    dialect = left.selectbox(
        "Back end", backends, format_func=backends.__getitem__, key="splink_dialect", persist_state="session"
    )
    size = right.number_input(
        "Records in the registry",
        min_value=1,
        value=None,
        placeholder=f"{pilot.fit.n_b:,}",
        **bound(pilot.work, "registry_size", "splink"),
    )
    export = export_splink(
        pilot.as_fitted, registry_size=size, missing_codes=pilot.work.setup.missing_codes, dialect=dialect
    )
    st.download_button(
        "Download Splink settings", export.to_json, "splink-settings.json", "application/json", on_click="ignore"
    )
    for note in export.notes:
        st.caption(as_typed(note))
