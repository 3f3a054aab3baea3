"""The tab that measures the fit against known matches, and corrects it with labels."""

import streamlit as st

from pages.common import state
from pages.common.layout import chart, say
from pages.common.pilot import Pilot
from pages.common.rules import Chosen
from pages.common.scores import recalibration_panel
from reclink_core.presentation import fit_checks as view
from reclink_core.presentation.fit import curve_chart


def show_labels(pilot: Pilot, chosen: Chosen) -> None:
    """The model's own claims against the truth if it is known, then the way to add labels."""
    if truth := pilot.truth:
        # Corrected probabilities keep their thresholds on the original scale.
        curve = truth.fit.curve.for_outcome if chosen.choice.score_name == "any_match" else truth.fit.curve
        choice = curve.at(chosen.choice.threshold)
        names = state.plan().accuracy_names if chosen.found else ("share", "precision")
        say(view.truth_answer(truth, choice, error_rates="fpf" in names))
        if pilot.fit is not pilot.as_fitted:
            st.caption("The answer above is smoothed from these counts, so it differs where errors are few.")
        left, right = st.columns([1, 1.3], gap="medium")
        with left:
            chart(view.calibration_chart(truth), "Calibration", height=340)
        with right:
            measured = truth.curve(curve.score_name)
            chart(curve_chart(curve, choice, names, measured), "Measured and estimated accuracy", height=340)
    say("A truth file measures the accuracy. It, or a reviewed sample, also corrects the probabilities above.")
    recalibration_panel(pilot.as_fitted, pilot.work.source, pilot.work.files.a, pilot.work.files.b)
