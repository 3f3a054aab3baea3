import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from tests.files import forms

PAIRS = pd.DataFrame({"id_l": range(400), "id_r": np.arange(400) // 2, "match_probability": 0.99})
TRUTH = pd.DataFrame({"id_a": range(0, 400, 2), "id_b": range(200)})


def page():
    import streamlit as st

    from pages.common import state
    from pages.common.layout import guard
    from pages.common.scores import imported_curve

    state.enter_page("scores")
    with guard():
        st.session_state.curve = imported_curve()


def send(app, position, frame):
    app.file_uploader[position].set_value(("table.csv", forms.csv(frame), "text/csv")).run()
    assert not app.exception
    return app.session_state.curve


@pytest.fixture
def app():
    app = AppTest.from_function(page, default_timeout=60).run()
    assert app.session_state.curve is None
    assert not send(app, 0, PAIRS).calibrated
    return app


def test_scores_are_calibrated_only_with_a_size_and_labels(app):
    assert "Enter the number of records" in app.info[0].value and len(app.file_uploader) == 1
    app.number_input[0].set_value(800).run()
    assert not app.session_state.curve.calibrated
    curve = send(app, 1, TRUTH)
    assert curve.calibrated and curve.at(0.5).share == 0.5
    assert curve.at(0.5).precision == pytest.approx(0.5, abs=0.01)
    assert "50% of the candidates scored 0.5 or more are right" in app.markdown[-1].value
    assert app.number_input[0].set_value(1600).run().session_state.curve.at(0.5).share == 0.25


def test_file_a_can_be_the_second(app):
    assert app.selectbox[0].select_index(1).run().session_state.curve.n_records == 200


def test_a_size_that_is_too_small_is_a_message(app):
    assert "fewer records than the 400" in app.number_input[0].set_value(10).run().error[0].value


def test_labels_for_other_files_leave_the_scores_uncalibrated(app):
    app.number_input[0].set_value(400).run()
    assert not send(app, 1, TRUTH + 1000).calibrated
    assert "None of the labelled pairs" in app.error[0].value
