import pytest

import reclink_core as rc
from pages.common.layout import as_typed
from reclink_core.planning import storage
from reclink_core.planning.examples import EXAMPLES, example
from tests.pages.helpers import go_to, new_app, open_page, run, text
from tests.planning.reviews import review

PAGES = ["study", "efficiency", "tradeoffs", "sample_size", "threshold"]
SIZE_TABS = ["Results", "Uncertain accuracy", "Errors by group", "Cost", "Scenarios", "Protocol and link"]
DESIGNS = [
    *({"design.test": test} for test in ("proportions", "survival", "contrast", "known_n")),
    *({"meaning": "brings_outcome", "design.outcome": kind} for kind in ("continuous", "binary", "count", "known_n")),
]


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_page_opens_on_an_answer_and_a_chart(name):
    app = new_app(example(name))
    for page in PAGES:
        go_to(app, page)
        assert app.title[0].value.endswith("?") and app.get("plotly_chart") and not app.error
        assert "80% power" in app.sidebar.markdown[0].value


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize(("solve_for", "kind"), [("n", "review"), ("power", "range"), ("effect", "none")])
def test_every_tab_of_every_design(design, solve_for, kind):
    app = open_page("sample_size", rc.Plan().changed(design | {"design.solve_for": solve_for} | review(kind=kind)))
    for tab in SIZE_TABS:
        app.session_state["sample_size_tab"] = tab
        assert not run(app).error, tab
    assert f"RecLink Planner {rc.__version__}" in text(app)


@pytest.mark.parametrize(
    ("tab", "shown"),
    [("Share of maximum", "88.9%"), ("Required sensitivity", "Unreachable"), ("Named rules", "Strict")],
)
def test_the_trade_off_tables(tab, shown):
    app = open_page("tradeoffs", tradeoffs_tab_last=tab)
    run(app.number_input(key="design.event_rate").set_value(1))
    assert shown in app.table[0].value.to_numpy()


@pytest.mark.parametrize(("own", "sensitivity"), [(False, "71.7%"), (True, "80%")])
def test_the_best_point_on_a_curve(own, sensitivity):
    app = open_page(
        "tradeoffs", rc.Plan().changed({"tradeoffs.own_curve": own}), tradeoffs_tab_last="Best point on a curve"
    )
    assert f"sensitivity of {sensitivity}" in text(run(app.number_input(key="design.event_rate").set_value(1)))


def test_a_grid_is_edited_as_a_list_and_a_slip_keeps_the_old_one():
    app = open_page("tradeoffs")
    run(app.text_input(key="tradeoffs.fpfs").set_value("0.5%; 2.0,3"))
    run(app.text_input(key="tradeoffs.fpfs").set_value("0,5"))
    assert "list of percentages" in app.error[0].value
    assert app.session_state["plan"].tradeoffs.fpfs == (0.005, 0.02, 0.03)


def test_a_value_set_on_one_page_holds_on_all():
    app = open_page("efficiency")
    run(app.number_input(key="accuracy.fpf").set_value(1))
    go_to(app, "sample_size")
    assert app.number_input(key="accuracy.fpf").value == 1
    assert f"needs {2 * rc.two_proportions(0.02, 0.03, 0.9, 0.01, power=0.8).n1:,} people" in text(app)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("accuracy.fpf", 95, "FPF must be below"),
        ("design.risk_2", 2, "do not differ"),
        ("design.power", 150, "10% to 99.99%"),
    ],
)
def test_impossible_input_gets_one_message_and_keeps_the_other_entries(path, value, message):
    app = open_page("sample_size")
    run(app.number_input(key="accuracy.sensitivity").set_value(83))
    run(app.number_input(key=path).set_value(value))
    assert [message in error.value for error in app.error] == [True]
    assert app.number_input(key="accuracy.sensitivity").value == 83


def test_an_invalid_test_leads_the_page_and_offers_no_size():
    plan = rc.Plan().changed({"accuracy.differs": True, "accuracy.fpf_2": 0.01})
    app = open_page("sample_size", plan, sample_size_tab_last="Errors by group")
    assert [error.value[:19] for error in app.error] == ["The test is invalid"]
    assert "needs" not in text(app) and "invalid" in app.sidebar.markdown[0].value
    assert app.table[0].value["Observed"][0] == "0.00784"  # (1% − 0.2%) of the 98% without the event.


@pytest.mark.parametrize(("length", "opened", "errors"), [(None, "cancer", 0), (50, "registry", 1)])
def test_a_link_opens_its_plan_or_says_that_it_is_damaged(length, opened, errors):
    app = new_app()
    app.query_params["plan"] = storage.to_token(example("cancer"))[:length]
    assert len(run(app).error) == errors
    assert app.session_state["plan"] == example(opened)


@pytest.mark.parametrize(("rate", "message"), [(0, "must be a number from"), (90, "one group's risk")])
def test_a_refused_entry_stays_in_its_box_until_it_is_corrected(rate, message):
    app = open_page("efficiency")
    run(run(app.number_input(key="design.event_rate").set_value(rate)))
    assert message in app.error[0].value and app.number_input(key="design.event_rate").value == rate
    assert not run(app.number_input(key="design.event_rate").set_value(5)).error


def test_loading_an_example_can_be_undone():
    mine = rc.Plan(title="Mine")
    app = run(open_page("study", mine).button(key="example_claims").click())
    assert app.session_state["plan"] == example("claims")
    assert run(app.button[-1].click()).session_state["plan"] == mine


@pytest.mark.parametrize("source", ["published", "typed"])
@pytest.mark.parametrize("name", ["registry", "claims"])
def test_a_threshold_is_carried_into_the_plan(name, source):
    app = open_page("threshold", example(name), curve_source=source)
    run(app.number_input(key="threshold_value").set_value(0.75))
    plan = run(app.button[0].click()).session_state["plan"]
    assert plan.source == "table" and plan.curve.threshold >= 0.75
    go_to(app, "sample_size")
    assert "taken from a table" in app.sidebar.caption[0].value
    assert go_to(app, "threshold").number_input(key="threshold_value").value >= 0.75


def test_users_text_cannot_act_as_markdown():
    assert as_typed("Plain words, 5% (1 in 20).") == "Plain words, 5% (1 in 20)."
    assert as_typed("![a b](http://x) `q` :red[x]") == "` ![a ` ` b](http://x) ` `` `q` `` ` :red[x] `"
