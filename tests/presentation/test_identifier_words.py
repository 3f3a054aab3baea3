import re

import pytest

from reclink_core import Plan
from reclink_core.identifiers.appraisal import Appraiser
from reclink_core.identifiers.comparison import compare
from reclink_core.presentation import identifier_words as words
from reclink_core.presentation.identifier_charts import people_chart
from reclink_core.presentation.identifier_tables import necessity_table

CRUDE = ("sex", "birth_date", "zip5")
NAMED = (*CRUDE, "first_name", "surname")


def study(n=10_000, ticked=NAMED, **identifiers):
    changes = {f"identifiers.{name}": value for name, value in {"ticked": ticked, **identifiers}.items()}
    return Appraiser(Plan().changed({"design.n": n, "design.risk": 0.02, "design.risk_2": 0.03, **changes}))


@pytest.mark.parametrize("ticked", [NAMED, CRUDE, (*CRUDE, "initials")])
@pytest.mark.parametrize(
    ("n", "verdict"),
    [(5_000, "even with names"), (10_000, "needs names:"), (20_000, "needs initials, but"), (60_000, "not need names")],
)
def test_the_verdict_turns_on_the_people_available_and_not_on_what_is_ticked(ticked, n, verdict):
    assert verdict in words.names_answer(study(n, ticked))


def test_a_verdict_that_the_pessimistic_case_overturns_says_so():
    assert "pessimistic" in words.names_answer(study(60_000))
    assert "pessimistic" not in words.names_answer(study(200_000))


@pytest.mark.parametrize(("key", "n"), [("ssn", 10_000), ("ssn4", 9_500)])
def test_doing_without_names_because_of_an_ssn_says_so(key, n):
    said = words.names_answer(study(n, ticked=(*NAMED, key)))
    assert re.search("not (need|full) names.*enough, given the .*SSN", said)


def test_a_study_that_can_do_without_names_is_not_told_that_its_power_falls():
    appraiser = study(200_000)
    enough = f"without them, {appraiser.appraise(CRUDE).needed:,} people are enough."
    assert words.names_answer(appraiser).endswith(enough)


def test_one_name_that_falls_short_is_not_taken_for_both():
    assert "needs names: with them" in words.names_answer(study(ticked=(*CRUDE, "first_name")))


def test_the_set_that_the_verdict_names_is_among_those_compared():
    appraiser = study(9_500, ticked=(*NAMED, "ssn4"))
    assert "needs initials" in words.names_answer(appraiser)
    assert (*CRUDE, "initials", "ssn4") in [row.expected.keys for row in compare(appraiser)]


def test_initials_beside_one_name_are_the_other_names_initial():
    assert words.names_of(("initials", "surname")) == "first initial and surname"
    assert words.names_of(("initials", "first_name")) == "last initial and first name"


def test_a_pessimistic_case_beyond_the_chart_is_marked_with_its_size():
    appraiser = study()
    diamonds = people_chart(appraiser, compare(appraiser)).data[-1]
    assert f"{appraiser.appraise(CRUDE, pessimistic=True).needed:,} →" in diamonds.text


def test_the_sentence_to_read_aloud_has_the_tables_numbers():
    appraiser = study()
    form = r"Without names the study needs ([\d,]+) more people \((\d+)%\), or its power falls from 80% to \d"
    extra, share = re.search(form, words.names_answer(appraiser)).groups()
    named, unnamed = appraiser.appraise(NAMED).needed, appraiser.appraise(CRUDE).needed
    assert (extra, int(share)) == (f"{unnamed - named:,}", round(100 * (unnamed / named - 1)))


@pytest.mark.parametrize(
    ("keys", "name"),
    [
        (NAMED, "As requested"),
        (CRUDE, "Without names"),
        (("birth_date", "zip5"), "Without sex or names"),
        ((*NAMED, "ssn"), "With full SSN added"),
        ((*CRUDE, "initials"), "With initials instead of names"),
        (("sex", "birth_year", "zip3"), "With Safe Harbor only"),
        (("hospital",), "With set 3"),
    ],
)
def test_a_set_is_named_by_how_it_differs_from_the_request(keys, name):
    assert words.set_name(study(), keys, 2) == name


def test_the_minimum_necessary_table_withholds_every_identifier():
    table = necessity_table(study()).set_index("Change")
    assert sum(change.endswith("withheld") for change in table.index) == len(NAMED)
    assert list(table.loc[["Sex withheld", "Birth date withheld"], "Enough people?"]) == ["Yes", "No"]


def test_cautions_flag_a_hospital_and_a_registry_too_small_for_the_study():
    appraiser = study(ticked=("hospital", "ssn"), registry_size=100)
    assert "neither HIPAA list" in " ".join(words.cautions(appraiser, compare(appraiser)))
    assert "smaller than the 250" in words.setting(appraiser)
