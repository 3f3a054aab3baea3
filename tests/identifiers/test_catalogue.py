import numpy as np
import pytest

from benchmarks.forecast import GOLLE
from reclink_core import Identifier, InputError, Plan
from reclink_core.identifiers.catalogue import BIRTH, ENTRIES, Catalogue
from reclink_core.identifiers.uniqueness import share_unique
from reclink_core.planning.identifier_inputs import CATALOGUE, IdentifierInputs


def catalogue(**inputs):
    return Catalogue(IdentifierInputs(**inputs))


@pytest.mark.parametrize("place", GOLLE)
def test_uniqueness_matches_golle(place):
    everyone = catalogue(youngest=0, oldest=110)
    ours = [100 * everyone.share_unique(["sex", birth, place]) for birth in BIRTH]
    assert ours == pytest.approx(GOLLE[place], abs=3)


def test_uniqueness_matches_a_count_of_simulated_people():
    rng, shapes = np.random.default_rng(0), [1 / np.arange(1, n) for n in (60, 900)]
    people = np.stack([rng.choice(len(shape), 20_000, p=shape / shape.sum()) for shape in shapes])
    alone = np.sum(np.unique(people, axis=1, return_counts=True)[1] == 1) / 20_000
    assert share_unique([Identifier("x", shape) for shape in shapes], 20_000) == pytest.approx(alone, abs=0.01)


def test_every_identifier_has_defaults_and_says_where_they_came_from():
    assert list(ENTRIES) == list(CATALOGUE)
    assert all("census" in entry.source or entry.source.startswith("Assumed") for entry in ENTRIES.values())


@pytest.mark.parametrize(
    ("finest", "nested"),
    [
        (["birth_date"], ["birth_year", "birth_month"]),
        (["zip5"], ["state", "zip3", "county"]),
        (["zip3"], ["county"]),
        (["ssn"], ["ssn4"]),
        (["first_name", "surname"], ["initials"]),
    ],
)
def test_nested_identifiers_never_count_twice(finest, nested):
    national = catalogue()
    assert national.fields(finest + nested) == national.fields(finest)


@pytest.mark.parametrize("pair", [("sex", "first_name"), ("surname", "initials"), ("zip5", "hospital")])
def test_overlapping_identifiers_count_only_what_they_add(pair):
    national = catalogue()
    apart = [national.bits([key]) for key in pair]
    assert max(apart) - 0.01 < national.bits(pair) < sum(apart) - 0.9


def test_places_shrink_with_the_area():
    state, county = catalogue(area="state"), catalogue(area="county", residents=500_000)
    assert state.bits(["state"]) == county.bits(["county"]) == 0
    assert county.bits(["zip5"]) < state.bits(["zip5"]) < catalogue().bits(["zip5"])
    keys = ["sex", "birth_date", "zip5"]
    assert state.share_unique(keys) == pytest.approx(catalogue().share_unique(keys), abs=0.01)


@pytest.mark.parametrize(
    ("keys", "inputs", "tier"),
    [
        (["sex", "state", "birth_year", "zip3", "hospital"], {}, "safe_harbor"),
        (["birth_year"], {"oldest": 90}, "limited"),
        (["zip3"], {"area": "county", "residents": 20_000}, "limited"),
        (["zip3", "county"], {}, "limited"),
        (["sex", "admission_date"], {}, "limited"),
        (["sex", "initials"], {}, "direct"),
        (["zip5", "ssn4"], {}, "direct"),
        (["race"], {"own": [{"name": "race", "tier": "safe_harbor"}]}, "safe_harbor"),
    ],
)
def test_a_set_takes_the_tier_of_its_most_identifying_member(keys, inputs, tier):
    assert catalogue(**inputs).tier(keys) == tier


@pytest.mark.parametrize("key", ["sex", "state", "surname", "ssn"])
@pytest.mark.parametrize("one_in", [1, 3, 1e4, 1e12])
def test_edits_replace_the_defaults(key, one_in):
    edits = [{"identifier": key, "error": 0.3, "missing": 0.0, "one_in": one_in}]
    edited = catalogue(area="state", edits=edits).identifier(key)
    assert (edited.accuracy, edited.missing, 1 / edited.chance_agreement) == pytest.approx((0.7, 0, one_in))


@pytest.mark.parametrize(
    "changes",
    [
        {"identifiers.ticked": ["shoe size"]},
        {"identifiers.comparisons": [["sex"]] * 4},
        {"identifiers.own": [{"name": "Surname"}]},
        {"identifiers.own": [{"name": " "}]},
        {"identifiers.own": [{"name": "race"}, {"name": "Race"}]},
    ],
)
def test_a_plan_refuses_identifiers_that_it_could_not_restore(changes):
    with pytest.raises(InputError):
        Plan().changed(changes)
