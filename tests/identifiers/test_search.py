import numpy as np
import pytest

from reclink_core import InputError, Plan, size_study
from reclink_core.identifiers.appraisal import Appraiser
from reclink_core.identifiers.comparison import alternatives, compare, names_question, reductions
from reclink_core.identifiers.editing import adopt_forecast, uses_forecast
from reclink_core.identifiers.search import search
from reclink_core.planning.adopt import adopt
from reclink_core.planning.examples import EXAMPLES, example

CRUDE = ("sex", "birth_date", "zip5")


def appraiser(**changes):
    changes = {"design__risk": 0.05, "design__risk_2": 0.065} | changes
    return Appraiser(Plan().changed({path.replace("__", "."): value for path, value in changes.items()}))


@pytest.mark.parametrize("name", EXAMPLES)
def test_adopting_a_forecast_gives_the_sample_size_that_was_shown(name):
    plan = example(name).changed({"accuracy.differs": True, "accuracy.sensitivity_2": 0.5})
    shown = Appraiser(plan).appraise(CRUDE)
    assert size_study(adopt(plan, shown.curve, source="forecast")).actual.n == shown.needed


def test_when_a_link_is_the_outcome_the_registry_holds_the_people_with_the_event():
    assert appraiser(identifiers__overlap=0.3).overlap == pytest.approx((0.05 + 0.065) / 2)
    assert appraiser(identifiers__overlap=0.3, meaning="brings_outcome").overlap == 0.3


def test_the_pessimistic_case_needs_more_people_and_fewer_identifiers_need_more_still():
    rows = compare(appraiser())[:3]
    assert all(row.pessimistic.needed > row.expected.needed for row in rows)
    assert np.all(np.diff([row.expected.needed for row in rows]) > 0)


def test_the_power_kept_is_that_of_a_study_sized_for_the_reference():
    study = appraiser()
    names = names_question(study)
    assert study.power_with(names.named, names.named.needed) == pytest.approx(0.8, abs=0.001)
    assert study.power_with(names.unnamed, names.named.needed) < 0.5


def test_alternatives_follow_the_request_until_the_user_chooses_their_own():
    assert alternatives(appraiser()) == [(*CRUDE, "initials"), CRUDE, ("sex", "birth_year", "zip3")]
    assert alternatives(appraiser(identifiers__ticked=CRUDE))[0] == (*CRUDE, "first_name", "surname")
    assert alternatives(appraiser(identifiers__comparisons=[["ssn", "sex"]])) == [("sex", "ssn")]


def test_each_identifier_can_be_coarsened_or_withheld():
    smaller = reductions(appraiser().catalogue, ("birth_date", "ssn"))
    assert [each.keys for each in smaller] == [
        ("birth_month", "ssn"),
        ("birth_year", "ssn"),
        ("ssn",),
        ("birth_date", "ssn4"),
        ("birth_date",),
    ]


@pytest.mark.parametrize("available", [9_000, 13_000, 30_000])
def test_the_search_finds_the_least_identifying_set_that_is_enough(available):
    study = appraiser(design__n=available)
    whole = search(study)
    assert len(whole.sets) == whole.possible == 2 * 4 * 5 * 7 - 1
    assert whole.least.needed <= available
    assert all(each.needed > available for each in whole.sets if each.exposure < whole.least.exposure)

    pruned = search(study, cap=60)
    assert len(pruned.sets) < 100
    assert pruned.least.tier == whole.least.tier
    assert not any(study.appraise(each.keys).enough for each in reductions(study.catalogue, pruned.least.keys))


def test_no_set_is_enough_when_perfect_linkage_is_not():
    assert search(appraiser(design__n=5_000, identifiers__ticked=CRUDE)).least is None


@pytest.mark.parametrize("keys", [(), ("sex",)])
def test_a_worthless_set_has_no_sample_size_and_no_power(keys):
    found = appraiser().appraise(keys)
    assert (found.needed, found.enough) == (np.inf, False)
    assert found.power == pytest.approx(0.05, abs=0.002)


def test_a_design_without_an_effect_is_refused():
    with pytest.raises(InputError, match="do not differ"):
        appraiser(design__risk_2=0.05)


def test_forecasts_are_reused_until_an_input_that_they_depend_on_changes():
    def curve(**changes):
        return Appraiser(Plan().changed(changes)).appraise(["birth_date", "zip5"]).curve

    assert curve(**{"design.n": 500, "design.power": 0.9, "identifiers.ticked": ["sex"]}) is curve()
    for changes in ({"identifiers.registry_size": 500}, {"design.risk": 0.01}, {"meaning": "brings_outcome"}):
        assert curve(**changes).choose("npp") != curve().choose("npp")


@pytest.mark.parametrize("risks", [(0.02, 0.03), (0.995, 0.999)])
def test_an_adopted_forecast_keeps_its_accuracy_however_common_the_event(risks):
    plan = Plan().changed({"design.n": 300, "design.risk": risks[0], "design.risk_2": risks[1]})
    assert uses_forecast(adopt_forecast(plan))
