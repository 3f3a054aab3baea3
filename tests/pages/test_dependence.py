import pandas as pd
import pytest

from reclink_core.linkage.dependence.setting import EXAMPLES
from reclink_core.planning.examples import example
from tests.pages.helpers import go_to, open_page, run, text

TABS = {
    "Per pair and per person": "not a rate per person",
    "Tests": "Fields are dependent among matches",
    "Fields": "chance of agreeing",
    "Pairs of fields": "negative probability",
    "Three-way rule": "review the rest",
    "Blocked data": "Enter both blocked rates",
}


def enter(app, name, value):
    return run(app.number_input(f"dependence_input_{name}").set_value(value))


def start_from(app, source):
    return run(app.segmented_control("dependence_start").set_value(source))


@pytest.mark.parametrize(("label", "words"), TABS.items())
def test_each_tab_opens_on_the_worked_example(label, words):
    app = open_page("dependence", dependence_tab_last=label)
    assert "people rather than" in text(app) and words in text(app)
    assert not app.error


def test_kelleys_example_is_one_click_away_and_edits_outlive_a_page_switch():
    app = start_from(open_page("dependence", example("claims")), "kelley")
    assert "3.6% of matching pairs are rejected rather than 2.6%" in text(app)
    go_to(go_to(enter(app, "rho", 0.15), "study"), "dependence")
    assert "5.7% of matching pairs" in text(app)


def test_infeasible_correlations_get_a_message_and_a_way_out():
    app = enter(open_page("dependence"), "rho", 0.9)
    assert ["infeasible" in error.value for error in app.error] == [True]
    assert app.number_input("dependence_input_rho").value == 0.9
    run(app.button("nearest_feasible").click())
    assert not app.error and "With these correlations" in text(app)


def test_too_many_candidates_leave_no_sample_size():
    assert "no sample size suits" in text(enter(open_page("dependence"), "candidates", 10**9))


def test_a_fit_brings_its_own_tests():
    app = start_from(go_to(open_page("fit"), "dependence"), "fit")
    assert "non-matches (hospital with zip" in text(app)
    assert "20,000 candidates a person" in text(app)


def test_uploaded_pairs_are_tested():
    pairs = EXAMPLES["realistic"].with_common("rho", 0).sample(500, match_share=1)
    pairs = pd.concat([pd.Series(range(500), name="pair"), pairs.assign(Town=pairs["ZIP"])], axis=1)
    app = open_page("dependence", dependence_tab_last="Tests")
    run(app.file_uploader[0].set_value(("pairs.csv", pairs.to_csv(index=False).encode(), "text/csv")))
    assert "ZIP with Town" in text(app)


def test_the_shortcut_adds_the_correlations_to_the_blocked_rates():
    app = start_from(open_page("dependence", dependence_tab_last="Blocked data"), "kelley")
    app.number_input("blocked_kelley_Matching pairs rejected (%)").set_value(6.5)
    app.number_input("blocked_kelley_Other pairs linked (per million)").set_value(9_400)
    app.session_state["dependence_tab"] = "Blocked data"
    assert "rejects about 7.5% of matching pairs and links about 1 in 64" in text(run(app))
