"""What recalibration found, in words and as a table."""

import pandas as pd

from reclink_core.linkage.recalibrate import Recalibration
from reclink_core.presentation.words import people, percent

HOW_TO_REVIEW = (
    "Look up both records of each pair. Under correct, write 1 if they are the same person and 0 if not. "
    "When a link is the outcome, also fill in has_match for the wrong pairs: 1 if that person has another "
    "record in file B, and 0 if not."
)


def recalibration_answer(result: Recalibration) -> str:
    """The claimed and the corrected precision, among the likely links if there are any."""
    bands = result.table[result.table["from"] >= 0.5]
    which = "candidates scored 0.5 or more" if len(bands) else "candidates"
    bands = bands if len(bands) else result.table
    claimed, corrected = (bands[name] @ bands["records"] / bands["records"].sum() for name in ("claimed", "corrected"))
    source = "the truth file" if result.from_truth else f"{people(result.n_labelled)} reviewed pairs"
    return f"By {source}, {percent(corrected)} of the {which} are right. The scores claimed {percent(claimed)}."


def recalibration_table(result: Recalibration) -> pd.DataFrame:
    """Each band of scores: what was claimed, what the labels found and what is now used."""
    bands = result.table[::-1]
    return pd.DataFrame(
        {
            "Scores from": bands["from"].map("{:g}".format),
            "Records": bands["records"].map(people),
            "Labelled": bands["labelled"].map(people),
            "Claimed right": bands["claimed"].map(percent),
            "Labelled right": (bands["correct"] / bands["labelled"]).map(percent),
            "Corrected": bands["corrected"].map(percent),
        }
    )
