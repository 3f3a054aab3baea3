"""The multi-level model in words and charts, on simulated files and on a pilot's."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from reclink_core.linkage.fit import Fit
from reclink_core.linkage.multilevel.result import HospitalMatches
from reclink_core.presentation.figures import BLUE, ORANGE, Trace, axis, figure, line
from reclink_core.presentation.simulation import with_error
from reclink_core.presentation.words import people, percent
from reclink_core.simulation.multilevel import REPORTED_RECALLS

_MODELS = {"multilevel": ("Multi-level", BLUE), "fellegi_sunter": ("Fellegi-Sunter", ORANGE)}
_SURE, _HEADLINE_RECALL = 0.95, 0.9
_HOSPITAL_COLUMNS = {
    "probability": "Probability",
    "hospital_a": "In file A",
    "hospital_b": "In file B",
    "name_a": "Name in A",
    "name_b": "Name in B",
    "matches": "Patients in both",
    "records_a": "Records in A",
    "records_b": "Records in B",
    "names": "Names",
}


def _curves(table: pd.DataFrame, suffix: str = "", dash: str = "solid") -> list[Trace]:
    return [
        line(table["recall"].to_numpy(), 1 - table[model].to_numpy(), name + suffix, colour, dash)
        for model, (name, colour) in _MODELS.items()
        if table[model].notna().any()
    ]


def _precision_recall(traces: list[Trace]) -> go.Figure:
    return figure(
        traces,
        axis("Recall: share of true matches found", percent=True, range=[0, 1]),
        axis("Precision", percent=True, range=[0, 1.03]),
    )


def _false_links(row: pd.Series) -> list[str]:
    return [percent(round(row[model], 4)) for model in _MODELS]


def _comparison(row: pd.Series) -> str:
    own, plain = _false_links(row)
    return (
        f"To find {percent(row['recall'])} of the matches, {own} of the multi-level model's links are false, "
        f"against {plain} with Fellegi-Sunter"
    )


def multilevel_answer(table: pd.DataFrame) -> str:
    """One simulated scenario at 90% recall."""
    rows = table[table["recall"] == _HEADLINE_RECALL].set_index("hospital_names")
    own, plain = _false_links(rows.loc[True])
    return f"{_comparison(rows.loc[False])}; with hospital names it is {own} against {plain}."


def multilevel_chart(table: pd.DataFrame) -> go.Figure:
    """Precision against recall for both models, with and without hospital names."""
    named = table["hospital_names"]
    return _precision_recall(_curves(table[~named]) + _curves(table[named], ", with names", "dash"))


def multilevel_table(table: pd.DataFrame) -> pd.DataFrame:
    """False links at the published recalls."""
    return pd.DataFrame(
        {
            "Hospital names": "Compared" if row["hospital_names"] else "Not used",
            "Recall": percent(row["recall"]),
            **{f"False links, {name}": with_error(row, model, ".1%") for model, (name, _) in _MODELS.items()},
        }
        for row in table[table["recall"].isin(REPORTED_RECALLS)].to_dict("records")
    )


def hospitals_answer(hospitals: HospitalMatches) -> str:
    """How many hospitals matched, and how surely."""
    sure, likely = hospitals.n_matched(_SURE), hospitals.n_matched(0.5)
    text = (
        f"{people(sure)} of file A's {people(hospitals.n_a)} hospitals are matched among file B's "
        f"{people(hospitals.n_b)} with a probability of {percent(_SURE)} or more."
    )
    if sure < hospitals.n_a:
        text += (
            f" Likelier than not, but less sure: {people(likely - sure)}. "
            f"No convincing partner: {people(hospitals.n_a - likely)}."
        )
    return text


def hospitals_table(hospitals: HospitalMatches) -> pd.DataFrame:
    """The matched hospitals, the least sure first."""
    table = hospitals.table.sort_values("probability", kind="stable").round({"matches": 1})
    return table[[name for name in _HOSPITAL_COLUMNS if name in table]].rename(columns=_HOSPITAL_COLUMNS)


def gain_answer(hospitals: HospitalMatches) -> str:
    """Both models at 90% recall, or at the highest that both reach."""
    gain = hospitals.gain
    if gain["fellegi_sunter"].isna().all():
        return "Fellegi-Sunter cannot be fitted with fewer than three fields, so there is nothing to compare."
    reached = gain[gain["recall"] <= _HEADLINE_RECALL].dropna()
    if reached.empty:
        return "Too few matches are found for the models to be compared."
    return (
        f"{_comparison(reached.iloc[-1])} on the same fields, which sees each pair of records alone. "
        "Both figures are the multi-level model's own estimates."
    )


def gain_chart(hospitals: HospitalMatches) -> go.Figure:
    """Estimated precision against recall, for both models."""
    return _precision_recall(_curves(hospitals.gain))


def decisions_answer(fit: Fit, decisions: pd.Categorical) -> str:
    """How many records get each decision, and the errors to expect."""
    link, undecided = (np.asarray(decisions == name) for name in ("link", "undecided"))
    false = np.sum(1 - fit.links["probability"][link])
    missed = fit.links["any_match"][~link & ~undecided].sum()
    return (
        f"Links: {people(link.sum())}, about {people(false)} of them false. Undecided, for review: "
        f"{people(undecided.sum())}. Non-links: {people(fit.n_a - link.sum() - undecided.sum())}, about "
        f"{people(missed)} of them with a match somewhere."
    )
