import json
import zlib
from base64 import urlsafe_b64encode
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import reclink_core as rc
from reclink_core.planning import derived, storage
from reclink_core.planning.adopt import adopt
from reclink_core.planning.editing import edit
from reclink_core.planning.examples import EXAMPLES, example
from reclink_core.planning.stored_curve import PilotSummary
from reclink_core.presentation.protocol import protocol_paragraph

json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.floats(0, 1) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=5,
)


def piloted(meaning="is_outcome"):
    p = np.random.default_rng(0).beta(0.2, 0.4, 2_000)
    curve = rc.ThresholdCurve.from_table(p, n_records=2_004, any_match=p)
    return adopt(
        rc.Plan(meaning=meaning), curve, source="pilot", pilot=PilotSummary(model="one-to-one", n_b=2_003, n_fields=4)
    )


def leaves(document, path=()):
    for name, value in document.items() if isinstance(document, dict) else enumerate(document):
        yield (*path, name)
        if isinstance(value, dict | list):
            yield from leaves(value, (*path, name))


@pytest.mark.parametrize("plan", [*map(example, EXAMPLES), piloted(), rc.Plan(title="Étude “A” <b>&")])
def test_a_file_and_a_link_restore_the_plan(plan):
    assert storage.from_json(storage.to_json(plan)) == storage.from_token(storage.to_token(plan)) == plan
    assert len(storage.to_token(plan)) < 6_000


def test_a_plan_and_a_link_of_format_1_open_whole():
    saved = Path(__file__).with_name("format_1")
    plan = rc.load_plan(saved / "plan.json")
    assert json.loads(storage.to_json(plan)) == json.loads((saved / "plan.json").read_bytes())
    assert storage.from_token((saved / "link.txt").read_text().strip()) == plan


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_plan_saved_again_by_notepad_opens(encoding):
    assert storage.from_json(storage.to_json(rc.Plan()).decode().replace("\n", "\r\n").encode(encoding)) == rc.Plan()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "newer"),
        ('"power": 0.8', '"power": 80', "“Power” must be a number from 10% to 99.99%"),
        ('"power": 0.8,', "", "lacks “design.power”"),
        ('"power"', '"powr"', "spelling"),
        ("reclink-plan", "other", "not a saved plan"),
    ],
)
def test_a_damaged_plan_says_what_is_wrong(old, new, message):
    with pytest.raises(rc.InputError, match=message):
        storage.from_json(storage.to_json(rc.Plan()).decode().replace(old, new, 1).encode())


@pytest.mark.parametrize(
    "token", ["", "é", storage.to_token(rc.Plan())[:-9], urlsafe_b64encode(zlib.compress(b" " * 10**7)).decode()]
)
def test_a_damaged_link_is_refused(token):
    with pytest.raises(rc.InputError, match="cut short or damaged"):
        storage.from_token(token)


@given(st.binary() | st.just(b"[" * 100_000))
def test_any_bytes_give_a_message(data):
    with pytest.raises(rc.InputError):
        storage.from_json(data)


@given(st.data(), json_values)
def test_any_value_anywhere_gives_an_answer_or_a_message(data, value):
    document = inner = json.loads(storage.to_json(piloted()))
    *path, last = data.draw(st.sampled_from([path for path in leaves(document) if len(path) < 3 or path[0] != "curve"]))
    for name in path:
        inner = inner[name]
    inner[last] = value
    try:
        assert "RecLink Planner" in protocol_paragraph(storage.from_json(json.dumps(document).encode()))
    except rc.InputError as error:
        assert str(error).endswith(".")


@given(
    st.lists(st.tuples(st.floats(0.01, 1), st.integers(1, 30)), min_size=1, max_size=150),
    st.integers(0, 30),
    st.floats(0, 1),
)
def test_no_small_cell_can_be_derived_from_an_adopted_curve(table, unlisted, quantile):
    p, count = np.array(table).T
    curve = rc.ThresholdCurve.from_table(p, count, count.sum() + unlisted)
    try:
        plan = adopt(rc.Plan(meaning="brings_outcome"), curve, source="pilot", threshold=np.quantile(p, quantile))
    except rc.InputError:
        assert count.sum() < 11
        return
    known = [0, *np.cumsum(plan.curve.count), plan.curve.n_records, plan.accuracy.share * plan.curve.n_records]
    assert np.diff(np.unique(np.round(known))).min() >= 11
    assert plan.accuracy.precision == pytest.approx(curve.at(plan.curve.threshold).precision, rel=10 / count.sum())


def test_merging_keeps_the_best_threshold_and_rounds_file_b():
    plan = piloted("brings_outcome")
    p = np.random.default_rng(0).beta(0.2, 0.4, 2_000)
    best = rc.ThresholdCurve.from_table(p, n_records=2_004).choose("npp")
    assert (plan.accuracy.share, plan.accuracy.precision) == pytest.approx((best.share, best.precision))
    assert plan.curve.pilot.n_b == 2_000


def test_typed_counts_are_kept_and_uncalibrated_curves_refused():
    plan, table = rc.Plan(meaning="brings_outcome"), ([0.9, 0.6], [100, 3])
    assert adopt(plan, rc.ThresholdCurve.from_table(*table), source="table", typed=True).curve.count == (100, 3)
    with pytest.raises(rc.InputError, match="not calibrated"):
        adopt(plan, rc.ThresholdCurve.from_table(*table, calibrated=False), source="imported")


def test_a_source_is_claimed_only_for_the_numbers_that_it_gave():
    plan = piloted()
    assert plan.source == "pilot" and edit(plan, {"design.power": 0.9}).curve_in_use
    for changes in ({"accuracy.fpf": 0.01}, {"accuracy.ppv": 0.9}, {"meaning": "brings_outcome"}):
        assert (edit(plan, changes).source, edit(plan, changes).curve_in_use) == ("assumed", None)


@pytest.mark.parametrize("test", ["proportions", "survival", "contrast", "known_n"])
def test_the_event_rate_can_be_set_for_any_design(test):
    plan = edit(rc.Plan().changed({"design.test": test}), {"design.event_rate": 0.3})
    assert derived.event_rate(plan) == pytest.approx(0.3)


def test_the_effect_and_the_false_links_keep_the_form_that_they_were_entered_in():
    plan = edit(rc.Plan(), {"design.effect_as": "odds_ratio", "design.odds_ratio": 2, "accuracy.false_links_as": "ppv"})
    plan = edit(edit(plan, {"accuracy.ppv": 0.5}), {"design.risk": 0.5, "accuracy.sensitivity": 0.78})
    assert (plan.design.risk_2, plan.accuracy.fpf) == pytest.approx((2 / 3, 0.02))
