import re

import pandas as pd
import pytest

from pages.common.uploads import Upload, _Slot
from reclink_core import Plan, size_study
from reclink_core.identifiers.appraisal import appraiser_for
from reclink_core.planning.storage import from_token, to_token
from tests.pages.helpers import go_to, open_page, run, text

TABS = ["Side by side", "Minimum necessary", "Least identifying set", "Threshold", "Assumptions"]


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def press(app, label):
    return run(labelled(app.button, label).click())


def inputs(app):
    return app.session_state.plan.identifiers


@pytest.mark.parametrize("tab", TABS)
@pytest.mark.parametrize("meaning", ["is_outcome", "brings_outcome"])
def test_every_tab_opens_on_an_answer(tab, meaning):
    app = open_page("identifiers", Plan(meaning=meaning), identifiers_tab_last=tab)
    assert not app.error
    assert re.search("people available, the study (needs|does not need) names", text(app))
    asked = "identifiers.overlap" in [box.key for box in app.number_input]
    assert asked == (meaning == "brings_outcome")


def test_ticking_a_coarser_identifier_replaces_the_finer_one():
    app = open_page("identifiers")
    app = run(app.pills(key="ticked").select("birth_year"))
    app = run(app.pills(key="ticked").select("initials"))
    assert inputs(app).ticked == ("sex", "birth_year", "zip5", "initials")
    assert go_to(go_to(app, "report"), "identifiers").pills(key="ticked").value == list(inputs(app).ticked)


def test_the_forecast_becomes_the_plans_accuracy_until_the_request_changes():
    app = press(open_page("identifiers"), "Use in the plan")
    plan = app.session_state.plan
    assert plan.source == "forecast"
    assert size_study(plan).actual.n == appraiser_for(plan).appraise(plan.identifiers.ticked).needed
    assert app.button(key="adopt").disabled
    assert not run(app.pills(key="ticked").unselect("surname")).button(key="adopt").disabled


@pytest.mark.parametrize(
    ("changes", "message"), [({"identifiers.ticked": []}, "tick at least"), ({"identifiers.youngest": 95}, "youngest")]
)
def test_a_mistake_gives_one_message_and_keeps_the_inputs(changes, message):
    app = open_page("identifiers", Plan().changed(changes))
    assert [message in error.value for error in app.error] == [True]
    assert app.number_input(key="identifiers.youngest")


def test_the_least_identifying_set_can_be_requested():
    app = press(open_page("identifiers", identifiers_tab_last=TABS[2]), "Request this set instead")
    assert "is the request itself" in text(app)


def test_other_sets_can_be_compared():
    app = run(open_page("identifiers").multiselect(key="comparison_0").set_value(["ssn"]))
    assert inputs(app).comparisons[0] == ("ssn",)
    assert "With set 2 the study needs" in text(app)
    assert inputs(press(app, "Go back to the usual alternatives")).comparisons == ()


def test_an_own_identifier_is_added_edited_restored_from_a_link_and_removed():
    name = "![x](http://localhost/x)"
    app = open_page("identifiers", identifiers_tab_last="Assumptions")
    app.text_input(key="own_name").set_value(name)
    app = run(press(app, "Add it").number_input(key="edit_error").set_value(7.0))
    plan = app.session_state.plan
    assert appraiser_for(plan).catalogue.identifier(name).accuracy == pytest.approx(0.93)
    assert from_token(to_token(plan)) == plan
    said = text(open_page("identifiers", plan))
    assert name in said
    assert name not in re.sub("`.*?`", "", said)
    assert inputs(press(app, "Remove it")) == Plan().identifiers


def test_a_typed_frequency_stays_as_typed():
    app = open_page("identifiers", identifiers_tab_last="Assumptions")
    assert app.number_input(key="edit_one_in").value == 2
    app = run(app.number_input(key="edit_one_in").set_value(12_345.0))
    assert app.number_input(key="edit_one_in").value == 12_345


def test_a_pilot_column_leaves_only_bins_in_the_plan():
    upload = Upload("pilot.csv", pd.DataFrame({"sex": ["Female"] * 900 + ["Male"] * 97 + ["Rare"] * 3}))
    app = open_page("identifiers", identifiers_tab_last="Assumptions", private_upload_identifier_pilot=_Slot(upload))
    app = press(app, "Use this column's frequencies")
    assert [each.share for each in inputs(app).edits[0].pilot] == [0.1, 0.9]
    assert "male" not in app.session_state.plan.model_dump_json().lower()
    assert inputs(press(app, "Go back to its defaults")).edits == ()


def test_the_report_page_previews_the_summary_and_offers_both_formats():
    app = press(open_page("identifiers"), "Get the report")
    assert "the study needs names" in text(app)
    assert [button.label for button in app.get("download_button")] == ["Download the PDF", "Download for Word"]


def test_the_report_page_can_use_the_forecast_or_leave_identifiers_out():
    assert "figures differ" not in text(press(open_page("report"), "Use the forecast throughout"))
    assert "need names" not in text(run(open_page("report").toggle(key="identifiers.in_report").set_value(False)))
