"""Panels for importing another tool's scores, and for correcting any scores with labels."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

from pages.common.layout import download, guard, say, table
from pages.common.uploads import PRIVATE, kept, upload_file
from reclink_core.files.labels import REVIEW_SIZE, WITHOUT_IDS, review_sample, with_records
from reclink_core.files.scores import Scores, read_scores
from reclink_core.linkage.recalibrate import FEWEST_LABELS, Recalibration, recalibrate
from reclink_core.planning.curve import ThresholdCurve
from reclink_core.presentation.recalibration import HOW_TO_REVIEW, recalibration_answer, recalibration_table
from reclink_core.presentation.words import people

if TYPE_CHECKING:
    from reclink_core.linkage.fit import Fit


def _read_each_side(data: bytes, **options: Any) -> list[Scores]:
    """The file is not kept, so both choices of file A are prepared as it arrives."""
    left = read_scores(data, **options)
    one_sided = not left.has_ids or "any_match" in left.links
    return [left] if one_sided else [left, read_scores(data, swap=True, **options)]


def _sample(scored: Scores | Fit, size: int, a: pd.DataFrame | None, b: pd.DataFrame | None) -> pd.DataFrame:
    sample = review_sample(scored.links.reset_index(drop=True), size)
    if isinstance(scored, Scores) or a is None or b is None:
        return sample
    return with_records(
        sample,
        a[[field.column_a for field in scored.fields]].iloc[scored.row_a[sample.index]],
        b[[field.column_b for field in scored.fields]].iloc[scored.row_b[sample.index]],
    )


def recalibration_panel(
    scored: Scores | Fit, key: str, table_a: pd.DataFrame | None = None, table_b: pd.DataFrame | None = None
) -> Recalibration | None:
    """Offer a review sample and take labels back. None until there are labels that can be used.

    Given the tables of a fit, the sample shows each pair's fields side by side.
    """
    out, back = st.columns(2, gap="medium")
    with out:
        if "id_a" in scored.links:
            size = st.number_input(
                "Pairs to review",
                min_value=FEWEST_LABELS,
                max_value=100_000,
                value=REVIEW_SIZE,
                step=100,
                key=f"review_size_{key}",
                persist_state="session",
            )
            name = f"review-sample-{key}.csv"
            download("Download the review sample", lambda: _sample(scored, size, table_a, table_b), name)
            st.caption(HOW_TO_REVIEW)
        else:
            say(WITHOUT_IDS)
    with back:
        labels = upload_file(
            "The reviewed sample, or a truth file",
            f"labels_{key}",
            help="A truth file lists every true pair, in columns `id_a` and `id_b`.",
        )
    if labels is None:
        st.session_state.pop(f"{PRIVATE}recalibration_{key}", None)
        return None
    with guard():
        inputs = (scored.curve, labels.token)
        result = kept(f"recalibration_{key}", inputs, lambda: recalibrate(scored, labels.content))
        say(recalibration_answer(result), *result.notes)
        table(recalibration_table(result))
        return result
    return None


def _choose_side(sides: list[Scores], token: str) -> Scores:
    names = [
        f"{own.datasets[0] if own.datasets else place}: {people(own.n_scored)} records with a candidate"
        for own, place in zip(sides, ("The first ID", "The second ID"), strict=False)
    ]
    side = st.selectbox(
        "Which is file A, the study's people?",
        range(len(sides)),
        format_func=names.__getitem__,
        key=f"{PRIVATE}side_{token}",
        persist_state="session",
    )
    return sides[side]


def imported_curve() -> ThresholdCurve | None:
    """Take in scores and labels. The curve is None without scores, and uncalibrated without labels."""
    file, about = st.columns(2, gap="medium")
    with file:
        upload = upload_file(
            "Scored pairs, or a table of probabilities and counts",
            "scores",
            read=_read_each_side,
            help="Splink's predictions as CSV or Parquet; any tool's `id_a`, `id_b` and `probability`; "
            "or `probability` and `count`.",
        )
    if upload is None:
        for derived in ("scores", "recalibration_scores"):
            st.session_state.pop(PRIVATE + derived, None)
        return None
    with about:
        side = _choose_side(upload.content, upload.token) if len(upload.content) > 1 else upload.content[0]
        n_records = st.number_input(
            "Records in file A",
            min_value=1,
            value=None,
            placeholder=f"{people(side.n_scored)} or more",
            help="Count those without a candidate too: they lower the share linked.",
            key=f"{PRIVATE}records_{upload.token}",
            persist_state="session",
        )
    if n_records is None:
        about.info("Enter the number of records in file A to go on to recalibration.")
        return side.curve
    scores = kept("scores", (side, n_records), lambda: side.among(n_records))
    result = recalibration_panel(scores, "scores")
    return scores.curve if result is None else result.curve
