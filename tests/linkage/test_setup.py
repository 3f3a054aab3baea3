from dataclasses import replace

import pytest

from reclink_core.errors import InputError
from reclink_core.linkage.fields import Field, suggest_fields
from reclink_core.linkage.link import link
from reclink_core.linkage.setup import Pairing, Setup
from reclink_core.simulation import synthetic

PAIR = synthetic.generate(synthetic.named(200, 400))
START = Setup().for_files(PAIR.a, PAIR.b)


def options(setup, a=PAIR.a, b=PAIR.b):
    return setup.link_options(setup.pairings(a, suggest_fields(a, b, **setup.suggestion_options)))


def compared(setup):
    return [field.column_a for field in options(setup)["fields"]]


def test_an_untouched_setup_gives_the_default_links():
    assert link(PAIR.a, PAIR.b, **options(START)).links.equals(link(PAIR.a, PAIR.b).links)


def test_edits_drop_a_field_or_change_its_kind():
    edits = Pairing("sex", False, "sex", "category"), Pairing("zip", True, "zip", "category")
    fields = options(replace(START, edits=edits))["fields"]
    assert Field("zip", "zip", "category") in fields
    assert "sex" not in [field.column_a for field in fields]


def test_the_treatment_is_never_compared_even_after_an_edit():
    edited = replace(START, edits=(Pairing("sex", True, "sex", "category"),))
    assert "sex" in compared(edited)
    assert "sex" not in compared(replace(edited, treatment="sex"))


def test_choices_that_do_not_affect_the_links_leave_the_options_equal():
    analysed = replace(START, treatment="treatment", outcome="outcome", registry_size=10**6)
    assert options(analysed) == options(START)


def test_a_replaced_file_keeps_the_choices_that_it_can():
    edits = Pairing("sex", False, "sex", None), Pairing("zip", True, "zip", "category")
    setup = replace(START, edits=edits, treatment="treatment", outcome="outcome", missing_codes=("-9",))
    kept = setup.for_files(PAIR.a, PAIR.b.drop(columns=["zip", "outcome"]))
    assert kept == replace(setup, edits=edits[:1], outcome=None)


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"edits": (Pairing("covariate", True, None, None),)}, "no partner"), ({"model": "multilevel"}, "hospital")],
)
def test_an_unfinished_setup_says_what_it_needs(changes, message):
    with pytest.raises(InputError, match=message):
        options(replace(START, **changes))
