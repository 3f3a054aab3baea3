import gc
import re
import weakref

import pytest

from pages.common.pilot import OWN, SOURCE_KEY
from pages.fit_parts import setup
from reclink_core.planning.examples import example
from reclink_core.planning.sizing import power_of
from reclink_core.simulation import synthetic
from tests.pages.helpers import go_to, open_page, run, text

PAIR = synthetic.generate(synthetic.crude(600, 3000, n_hospitals=10), seed=1)
TABS = {
    "Thresholds": "Attenuation is",
    "Fields": "evidence for a match",
    "Scores": "converged after",
    "Pairs": "nearest the threshold",
    "Who is linked": "Linked and unlinked records",
    "Truth and review": "true matches",
    "Analysis": "corrected for that",
    "Splink": "full linkage in Splink",
}


@pytest.fixture
def fits(monkeypatch):
    made, link = [], setup.link
    monkeypatch.setattr(setup, "link", lambda *args, **options: made.append(options) or link(*args, **options))
    return made


def upload(app, position, frame):
    file = ("table.csv", frame.to_csv(index=False).encode(), "text/csv")
    return run(app.file_uploader[position].set_value(file))


def own_files(a=PAIR.a, b=PAIR.b, plan=None):
    app = open_page("fit", plan or example("claims"), **{SOURCE_KEY: OWN})
    return upload(upload(app, 0, a), 1, b)


def fitted(**files):
    return run(own_files(**files).button("fit").click())


def answer(app):
    return next((one.value for one in app.main.markdown if " or more" in one.value), None)


def pick(app, name, value):
    return run(app.selectbox(f"private_setup_own_{name}").set_value(value))


def open_tab(app, label):
    app.session_state["fit_tab"] = label
    return run(app)


def test_it_opens_on_a_fitted_example_and_every_tab_works_from_that_one_fit(fits):
    app = open_page("fit", example("claims"))
    assert answer(app).startswith("It is best to link records whose link probability")
    for label, words in TABS.items():
        assert words in text(open_tab(app, label))
        assert not app.error
    assert len(fits) == 1


def test_when_a_link_is_the_outcome_the_threshold_is_on_the_chance_of_any_match():
    app = fitted(plan=example("registry"))
    assert "chance of any match" in answer(app)
    plan = run(app.button("carry").click()).session_state.plan
    assert (plan.source, plan.curve.score_name) == ("pilot", "any_match")


def test_moving_the_threshold_never_refits_and_hides_the_estimate(fits):
    app = pick(pick(fitted(), "treatment", "treatment"), "outcome", "outcome")
    assert "difference in means" in text(open_tab(app, "Analysis"))
    app.number_input("threshold_value").set_value(0.9)
    open_tab(app, "Analysis")
    assert answer(app).startswith("Linking records whose link probability is 0.9")
    assert "difference in means" not in text(app) and "only at a rule's threshold" in text(app)
    app.selectbox("threshold_rule").set_value("ppv")
    assert "difference in means" in text(open_tab(app, "Analysis"))
    assert len(fits) == 1


def test_a_larger_registry_carries_a_worse_accuracy_into_the_plan():
    app = fitted()
    pilot = run(app.button("carry").click()).session_state.plan
    run(app.number_input("private_setup_own_registry_size").set_value(300_000))
    real = run(app.button("carry").click()).session_state.plan
    assert real.curve.pilot.registry_size == 300_000
    assert real.accuracy.share * real.accuracy.precision**2 < pilot.accuracy.share * pilot.accuracy.precision**2
    there = re.search(r"real registry of 300,000 records, expect ([\d.]+)% power", answer(app))
    assert float(there[1]) == pytest.approx(100 * power_of(real, {}), abs=2)
    assert "other hospitals" not in text(app)
    run(app.number_input("private_setup_own_registry_size").set_value(5))
    assert "registry must hold" in app.error[0].value


def test_work_survives_other_pages_and_the_examples(fits):
    app = run(fitted().number_input("threshold_value").set_value(0.8))
    before = answer(app)
    go_to(go_to(app, "sample_size"), "fit")
    assert answer(app) == before
    assert answer(run(app.segmented_control("fit_source").set_value("named"))) != before
    assert answer(run(app.segmented_control("fit_source").set_value(OWN))) == before
    assert len(fits) == 2


def test_a_changed_setting_hides_the_result_everywhere_until_it_is_undone(fits):
    app = fitted()
    before = answer(app)
    assert answer(pick(app, "treatment", "sex")) is None
    assert "My fit" not in go_to(app, "dependence").segmented_control("dependence_start").options
    assert answer(pick(go_to(app, "fit"), "treatment", None)) == before
    assert len(fits) == 1


def test_replacing_a_file_drops_its_fit_and_labels_and_keeps_the_settings():
    app = open_tab(pick(fitted(), "treatment", "treatment"), "Truth and review")
    assert "corrected with your labels" in text(upload(app, 2, PAIR.truth))
    old = weakref.ref(app.session_state.private_work_own.fit)
    run(upload(app, 1, PAIR.b[:2000]))  # Streamlit keeps the previous state for one run.
    gc.collect()
    assert answer(app) is None and old() is None
    assert app.selectbox("private_setup_own_treatment").value == "treatment"
    assert "the model's own estimate" in text(run(app.button("fit").click()))


def test_forgetting_the_files_frees_them_and_the_fit_and_keeps_the_plan():
    app = run(pick(fitted(), "treatment", "treatment").button("carry").click())
    for label in TABS:
        open_tab(app, label)
    go_to(go_to(app, "dependence"), "fit")
    work = app.session_state.private_work_own
    held = [weakref.ref(one) for one in (work.files.a, work.files.b, work.fit, work.fit.links)]
    del work
    run(app.button("forget_files").click())
    gc.collect()
    assert [one() for one in held] == [None] * 4
    assert "Add both files" in text(app) and app.session_state.plan.source == "pilot"


def test_fellegi_sunter_links_but_cannot_set_the_sample_size():
    app = run(pick(own_files(), "model", "fellegi-sunter").button("fit").click())
    assert "records are linked" in answer(app) and "cannot set a sample size" in text(app)
    assert app.button("carry").disabled


def test_files_in_which_everyone_matches_give_links_but_no_fpf():
    pair = synthetic.generate(synthetic.named(300, 300, n_shared=300))
    app = fitted(a=pair.a, b=pair.b, plan=example("registry"))
    assert "cannot tell the FPF" in text(app) and app.button("carry").disabled
    assert not run(app.selectbox("meaning").set_value("brings_outcome")).button("carry").disabled


def test_files_that_share_nobody_say_so():
    pair = synthetic.generate(synthetic.named(300, 600, n_shared=0))
    assert "no evidence that these files share" in text(fitted(a=pair.a, b=pair.b))


def test_files_with_no_shared_column_get_one_message_and_stay_loaded():
    app = own_files(PAIR.a[["id", "sex"]], PAIR.b[["id", "outcome"]])
    assert ["no columns in common" in error.value for error in app.error] == [True]
    assert "600 rows" in text(app)


def test_the_hospitals_example_shows_its_hospitals():
    app = open_page("fit", **{SOURCE_KEY: "hospitals"})
    assert "Hospitals" in [tab.label for tab in app.tabs]
    assert answer(app).startswith("It is best")
    assert "not compared, because it describes" in text(open_tab(app, "Fields"))
    run(app.number_input("private_setup_hospitals_registry_size").set_value(400_000))
    assert "records in these hospitals" in answer(app) and "this forecast is too low" in text(app)


def test_a_fit_has_one_threshold_on_both_pages():
    app = run(fitted().number_input("threshold_value").set_value(0.8))
    before = answer(app)
    run(go_to(app, "threshold").selectbox("curve_source_box").set_value("fit"))
    assert answer(app) == before
    run(app.selectbox("threshold_rule").set_value("p99"))
    assert go_to(app, "fit").selectbox("threshold_rule").value == "p99"


def test_a_routine_note_is_not_a_warning():
    app = open_page("fit")
    assert "candidates are tied" in text(app) and not app.warning


def test_a_level_that_no_match_shows_is_not_listed_as_evidence():
    app = open_tab(open_page("fit", **{SOURCE_KEY: "named"}), "Fields")
    shown = next(one.value for one in app.dataframe if "Level" in one.value)
    assert set(shown["Level"][shown["Weight (bits)"] > 0]) >= {"equal", "one typo"}
    assert not {"day and month swapped", "in the other name's place"} & set(shown["Level"])
