import threading

import pytest

from pages.simulate_parts.job import Job
from pages.simulate_parts.studies import PAGE_STUDIES
from reclink_core.planning.examples import EXAMPLES, example
from reclink_core.simulation.runner import Run, replicate
from reclink_core.simulation.studies import STUDIES
from tests.pages.helpers import go_to, open_page, run, text

QUICK = {f"simulate_replicates_{name}": 3 for name in STUDIES}


def simulate(study, plan=None, **state):
    return open_page("simulate", plan, **(QUICK | {"simulate_study": study} | state))


def press_run(app):
    return run(next(button for button in app.button if button.label == "Run").click())


@pytest.mark.parametrize(
    ("study", "words"),
    [
        ("thresholds", "(NPP) gives"),
        ("multilevel", "To find 90% of the matches"),
        ("blocked", "false non-match rate from"),
        ("plan", "simulated power is"),
    ],
)
def test_each_study_opens_on_an_answer_a_chart_and_its_error(study, words):
    app = simulate(study)
    assert words in text(app) and "From 3 replicates" in text(app)
    assert len(app.get("plotly_chart")) == 1
    assert "±" in app.main.table[0].value.to_string()
    assert PAGE_STUDIES.keys() == STUDIES.keys()


def test_a_changed_setting_hides_the_result_until_the_next_run_and_survives_a_page_switch():
    app = simulate("blocked")
    before = text(app)
    app = run(app.number_input("simulate_m0").set_value(80))
    assert "press Run" in text(app) and not app.get("plotly_chart")
    after = text(press_run(app))
    assert "press Run" not in after and after != before
    assert text(go_to(go_to(app, "efficiency"), "simulate")) == after


def test_own_hospital_sizes():
    own = {"simulate_scenario": "My own sizes", "simulate_hospitals_a": 10, "simulate_hospitals_b": 30}
    assert "To find 90%" in text(simulate("multilevel", **own))


def test_false_links_can_share_a_hospital_when_a_link_brings_the_outcome():
    plan = next(plan for plan in map(example, EXAMPLES) if not plan.link_is_outcome)
    app = simulate("plan", plan, simulate_share_hospital=True)
    assert "Adjusted for hospital" in app.main.table[0].value.to_string()
    assert "Adjusted for hospital, power is" in text(app)
    assert not simulate("plan").main.toggle


@pytest.mark.parametrize(
    ("study", "state", "message"),
    [
        ("thresholds", {"simulate_replicates_thresholds": 100_000}, "too large"),
        ("thresholds", {"simulate_n_shared": 20_000}, "More people are in both"),
        ("blocked", {"simulate_Larger": 0.9}, "infeasible"),
        ("multilevel", {"simulate_scenario": "My own sizes", "simulate_each_b": 5}, "more shared patients"),
    ],
)
def test_a_mistake_gets_one_message(study, state, message):
    (error,) = simulate(study, **state).main.error
    assert message in error.value


def test_synthetic_files_are_offered():
    app = simulate("blocked", simulate_tab_last="Synthetic files")
    assert len(app.main.get("download_button")) == 3
    assert "More people are in both" in text(run(app.number_input("simulate_file_shared").set_value(5_000)))


def test_a_stopped_job_keeps_what_it_finished():
    go = threading.Event()
    job = Job(lambda run: replicate(lambda rng: go.wait(), run, records=1), Run(1_000), inputs=None)
    job.stop()
    go.set()
    assert 0 < len(job.result()) == job.done < 1_000
