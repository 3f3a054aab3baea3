"""Monte Carlo studies, and synthetic files."""

import os
from functools import partial

import pandas as pd
import streamlit as st

from pages.common.layout import answer, chart, download, guard, header, say, table, tabs
from pages.simulate_parts.downloads import synthetic_files
from pages.simulate_parts.job import Job
from pages.simulate_parts.settings import count, kept
from pages.simulate_parts.studies import PAGE_STUDIES
from reclink_core.presentation.simulation import ERROR_NOTE
from reclink_core.simulation.runner import MOST_REPLICATES, Run
from reclink_core.simulation.studies import STUDIES


def figures() -> None:
    if result is None:
        say("The figures appear here after a run.")
        return
    table(study.table(result))
    st.caption(ERROR_NOTE)
    download("Download every figure", result.copy, f"simulation_{name}.csv", type="tertiary")


header("Does the approximation hold for a study like mine?")
top = st.container()
left, right = st.columns([1, 2.2], gap="medium")
result: pd.DataFrame | None = None
with left:
    name = st.radio("Study", list(PAGE_STUDIES), format_func=lambda n: PAGE_STUDIES[n].title, **kept("study"))
    study = PAGE_STUDIES[name]
    replicates = count("Replicates", f"replicates_{name}", STUDIES[name], 2, MOST_REPLICATES)
    pressed = st.button("Run", type="primary", width="stretch")
    options = st.expander("Settings")
    st.caption(study.about)

jobs: dict[str, Job] = st.session_state.setdefault("simulations", {})
for other in jobs.keys() - {name}:
    jobs[other].stop()
with guard(top):
    with options:
        seed = count("Seed", "seed", 0, 0, 2**31)
        cores = os.cpu_count() or 1
        workers = count("Processor cores to use", "workers", min(cores, 2), most=cores)
        settings = study.settings()
    inputs = (settings, replicates, seed)
    if name in jobs and (pressed or jobs[name].inputs != inputs):
        jobs[name].stop()
    if pressed or name not in jobs:
        jobs[name] = Job(partial(study.run, settings), Run(replicates, seed, workers), inputs)
    job = jobs[name]
    with top:
        if job.inputs != inputs:
            answer("The settings have changed since the last run: press Run.")
        else:
            result = job.result()
            answer(study.answer(result))
    if result is not None:
        with right:
            chart(study.chart(result), study.title, height=400)
            stopped = f" Stopped before all {job.asked:,} were done." if job.done < job.asked else ""
            st.caption(f"From {job.done:,} replicates with seed {seed}.{stopped}")
tabs("simulate_tab", {"Figures": figures, "Synthetic files": synthetic_files})
