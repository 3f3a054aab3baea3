import pytest
from streamlit.testing.v1 import AppTest

import reclink_core as rc
from reclink_core.simulation import synthetic
from tests.pages.helpers import run, text


def panel(n_shared, **options):
    pair = synthetic.generate(synthetic.in_hospitals(200, 3_000, n_shared))
    drop = options.pop("drop", [])
    app = AppTest.from_string(
        "import streamlit as st\n"
        "from pages.common.state import enter_page\n"
        "from pages.fit_parts.hospitals import show_hospitals\n"
        "enter_page('fit')\n"
        "show_hospitals(st.session_state.fit)"
    )
    app.session_state.fit = rc.link(pair.a.drop(columns=drop), pair.b, cluster="hospital", **options)
    return run(app)


def test_the_panel_shows_hospitals_gain_and_decisions():
    app = panel(160)
    assert "10 of file A's 10 hospitals" in text(app) and "with Fellegi-Sunter" in text(app)
    assert len(app.dataframe[0].value) == 10
    assert "Undecided, for review: 0." in text(run(app.slider[0].set_value((0.5, 0.5))))


@pytest.mark.parametrize(
    ("n_shared", "options", "words"),
    [(0, {}, "0 of file A's 10 hospitals"), (160, {"drop": ["sex", "hospital_name"]}, "fewer than three fields")],
)
def test_the_panel_says_when_there_is_nothing_to_show(n_shared, options, words):
    assert words in text(panel(n_shared, **options))
