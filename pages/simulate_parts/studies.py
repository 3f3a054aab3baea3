"""What the page needs to know about each study."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from pages.common import state
from pages.simulate_parts import settings
from reclink_core.planning.plan import Plan
from reclink_core.presentation import simulation as view
from reclink_core.presentation import simulation_hospitals as hospitals
from reclink_core.simulation import blocked, multilevel, plan_check, thresholds
from reclink_core.simulation.runner import Run


@dataclass(frozen=True)
class Study:
    """A study's inputs, the function that runs it on them, and how its table is shown."""

    title: str
    about: str
    settings: Callable[[], Any]
    run: Callable[[Any, Run], pd.DataFrame]
    answer: Callable[[pd.DataFrame], str]
    chart: Callable[[pd.DataFrame], go.Figure]
    table: Callable[[pd.DataFrame], pd.DataFrame]


@dataclass(frozen=True)
class _PlanSettings:
    plan: Plan
    share_hospital: bool


def _plan_settings() -> _PlanSettings:
    plan = state.plan()
    st.caption("The design, sample size and linkage accuracy are those of the current plan.")
    share_hospital = not plan.link_is_outcome and st.toggle(
        "False links share the person's hospital",
        help="As when linkage blocks on hospital, and hospitals differ in treatment and outcome.",
        **settings.kept("share_hospital"),
    )
    return _PlanSettings(plan, share_hospital)


def _check_plan(chosen: _PlanSettings, run: Run) -> pd.DataFrame:
    return plan_check.study(chosen.plan, run, share_hospital=chosen.share_hospital)


PAGE_STUDIES = {
    "thresholds": Study(
        "Threshold rules",
        "Two files are linked on hospital, birth date, sex and ZIP. Each rule picks a threshold, and a "
        "treatment's effect is then tested on its links.",
        settings.threshold_settings,
        thresholds.study,
        view.thresholds_answer,
        view.thresholds_chart,
        view.thresholds_table,
    ),
    "multilevel": Study(
        "Hospitals without IDs",
        "Patients are linked on sex, age and admission date. The multi-level model also works out which "
        "hospitals match; Fellegi-Sunter does not.",
        settings.multilevel_settings,
        multilevel.study,
        hospitals.multilevel_answer,
        hospitals.multilevel_chart,
        hospitals.multilevel_table,
    ),
    "blocked": Study(
        "Correlated fields",
        "Kelley's experiment: cut-offs that assume independent fields are used on small blocks of records "
        "whose fields are correlated.",
        settings.blocked_settings,
        blocked.study,
        view.blocked_answer,
        view.blocked_chart,
        view.blocked_table,
    ),
    "plan": Study(
        "Check my plan",
        "The planned study is run many times, linkage errors included: with the planned effect for its "
        "power, and with none for its type I error.",
        _plan_settings,
        _check_plan,
        view.plan_answer,
        view.plan_chart,
        view.plan_table,
    ),
}
