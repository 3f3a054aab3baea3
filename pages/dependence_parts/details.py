"""The Dependence page's tabs."""

from typing import Any

import pandas as pd
import streamlit as st

from pages.common import state
from pages.common.layout import download, say, table
from pages.common.uploads import PRIVATE, kept, upload_file
from pages.dependence_parts.inputs import Check, limit_inputs
from reclink_core.files.columns import distinct_names
from reclink_core.linkage.dependence import samples
from reclink_core.linkage.dependence.setting import AMONG
from reclink_core.linkage.dependence.survey import KINDS, Finding, examine, examine_setting
from reclink_core.presentation import dependence as view
from reclink_core.presentation.words import capitalised


def show_rates(check: Check) -> None:
    """The two kinds of rate, kept apart."""
    tables = view.rates_tables(state.plan(), check.setting, check.setting.rates())
    for place, rates in zip(st.columns(2, gap="medium"), tables, strict=True):
        with place:
            table(rates)
    st.caption(
        "A rate per pair is not a rate per person: each candidate is another chance of a false "
        "link. The rule counts exact agreement only, and clerical review is taken to be always right."
    )


def _typed_findings(check: Check) -> list[Finding]:
    """The tests of the user's own pairs, or else of samples drawn from the setting."""
    left, right = st.columns(2, gap="medium")
    with left:
        upload = upload_file(
            "Your own pairs",
            "pairs",
            help="A row for each pair of records and a column for each field: 1 agrees, 0 disagrees. "
            "No two pairs should share a record, and none should be picked by the model's own threshold.",
        )
    with right:
        if upload:
            kind = st.radio("They are", KINDS, format_func=capitalised, key="pairs_kind", persist_state="session")
            inputs = upload.token, kind
            return [kept("pair_tests", inputs, lambda: examine(kind, lambda: samples.typed(upload.content)))]
        n_pairs = st.number_input(
            "Or simulate this many pairs", 30, 1_000_000, 2_000, 500, key="pairs_drawn", persist_state="session"
        )
        setting = check.setting
        setting.rates()  # Refuses infeasible correlations before a download can meet them.
        download("Download simulated matches", lambda: setting.sample(n_pairs, 1), "matches.csv", type="tertiary")
    say("These samples are simulated from the numbers above, to show what a test of that size would find.")
    return kept("drawn_tests", (setting, n_pairs), lambda: examine_setting(setting, n_pairs))


def show_tests(check: Check) -> None:
    """Kelley's T and the mixture test, with the fields responsible."""
    findings = check.findings or _typed_findings(check)
    if any(found.test for found in findings):
        say(view.findings_answer(findings))
        table(view.findings_table(findings))
        st.caption("Rely on the bootstrap p-value: rare patterns and shared records throw the χ² one off.")
    for sentence in view.advice(findings):
        say(sentence)
    if len(named := view.named_pairs_table(findings)):
        st.dataframe(named, hide_index=True)


def _chance(title: str, help: str, default: float) -> Any:
    return st.column_config.NumberColumn(title, help=help, default=default, required=True, format="%.4g")


def show_fields(check: Check) -> None:
    """m and u, to edit."""
    say("m is a field's chance of agreeing among matches, and u among non-matches. Edit, add or delete rows.")
    setting = check.setting
    shown = {"fields": setting.fields, "m": setting.m, "u": setting.u}
    edited = st.data_editor(
        pd.DataFrame(shown).astype({"fields": "str", "m": float, "u": float}),
        key=f"{PRIVATE}dependence_fields_{hash(tuple(shown.values()))}",
        num_rows="dynamic",
        hide_index=True,
        column_config={
            "fields": st.column_config.TextColumn("Field", default="New field", required=True, max_chars=60),
            "m": _chance("m", "Above 0 and below 1.", 0.9),
            "u": _chance("u", "Above 0 and below 1.", 0.1),
        },
    )
    entered = {name: tuple(column) for name, column in edited.dropna().items()}
    if entered != shown:
        check.change(**entered | {"fields": tuple(distinct_names(entered["fields"]))})
        st.rerun()


def show_field_pairs(check: Check) -> None:
    """Each pair's correlations, to edit, with their coefficients and whether they are feasible."""
    say("Each error rate rises by a pair's correlation times its coefficient. Edit the correlations here.")
    shown = view.field_pairs_table(check.setting)
    correlation: dict[str, Any] = {"min_value": -1.0, "max_value": 1.0, "required": True, "format": "%.3g"}
    edited = st.data_editor(
        shown,
        key=f"{PRIVATE}dependence_pairs_{hash(check.setting)}",
        hide_index=True,
        disabled=["fields", "rho_coefficient", "psi_coefficient"],
        column_config={
            "fields": "Fields",
            "rho": st.column_config.NumberColumn("Among matches, ρ", **correlation),
            "rho_coefficient": st.column_config.NumberColumn("Coefficient in λ", format="%.3g"),
            "psi": st.column_config.NumberColumn("Among non-matches, ψ", **correlation),
            "psi_coefficient": st.column_config.NumberColumn("Coefficient in μ", format="%.3g"),
        },
    ).fillna(shown)
    if not edited.equals(shown):
        for among in AMONG:
            check.setting = check.setting.with_correlations(among, edited[among].to_numpy())
        st.rerun()
    table(view.feasibility_table(check.setting))
    st.caption(
        "Correlations are feasible when no agreement pattern gets a negative probability. Bahadur's "
        "condition is a quicker check, which many feasible correlations fail."
    )


def show_rule(check: Check) -> None:
    """Link, review or reject, for the stated limits."""
    limit_inputs(check)
    rates = check.setting.rates()
    say(view.rule_answer(rates))
    st.dataframe(view.patterns_table(check.setting, rates), hide_index=True)


def show_blocked(check: Check) -> None:
    """Kelley's shortcut."""
    say(
        "Blocking and one-to-one assignment change both rates. Kelley's shortcut starts from the blocked "
        "rates at zero correlation and adds the same coefficients. The Simulate page can give those rates."
    )
    rates = check.setting.rates()
    starts = {
        "Matching pairs rejected (%)": (rates.nominal_false_non_match, 100.0),
        "Other pairs linked (per million)": (rates.nominal_false_match, view.MILLION),
    }
    blocked = []
    for place, (label, (nominal, scale)) in zip(st.columns(3), starts.items(), strict=False):
        entered = place.number_input(
            label,
            0.0,
            scale,
            None,
            format="%g",
            placeholder=f"Without blocks: {nominal * scale:,.5g}",
            key=f"blocked_{check.source}_{label}",
            persist_state="session",
        )
        blocked.append(None if entered is None else entered / scale)
    missed, false = blocked
    if missed is None or false is None:
        say("Enter both blocked rates at zero correlation.")
    else:
        say(view.blocked_answer(rates.blocked(missed, false)))
