"""Synthetic files to try the Fit page, or another linkage tool, on."""

from functools import partial

import pandas as pd
import streamlit as st

from pages.common.layout import download, say
from pages.simulate_parts.settings import count, kept
from reclink_core.simulation import synthetic

_MOST_ROWS = 1_000_000
_KINDS = {
    "named": "Names, sex, birth date and ZIP",
    "crude": "Hospital, birth year, sex, birth day and ZIP",
    "hospitals": "Sex, age and admission date, in hospitals without shared IDs",
}
_FILES = {"a": "file A", "b": "file B", "truth": "the true matches"}


def _made(design: synthetic.Design, seed: int, part: str) -> pd.DataFrame:
    return getattr(synthetic.generate(design, seed), part)


def synthetic_files() -> None:
    """Choose a pair of files and download it."""
    say("Two files of invented people, with recording errors, and a list of who is really who.")
    kind = st.selectbox("Identifiers", list(_KINDS), format_func=_KINDS.__getitem__, **kept("file_kind"))
    inputs = [
        ("Records in file A", "file_a", 1_000, 1),
        ("Records in file B", "file_b", 20_000, 1),
        ("People in both files", "file_shared", 500, 0),
        ("Seed", "file_seed", 0, 0),
    ]
    values = []
    for column, arguments in zip(st.columns(len(inputs)), inputs, strict=True):
        with column:
            values.append(count(*arguments, most=_MOST_ROWS))
    n_a, n_b, n_shared, seed = values
    design = synthetic.KINDS[kind](n_a, n_b, n_shared)
    with st.container(horizontal=True):
        for part, name in _FILES.items():
            download(f"Download {name}", partial(_made, design, seed, part), f"synthetic_{part}.csv")
