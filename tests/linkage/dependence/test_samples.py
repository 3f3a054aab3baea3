import pytest

from reclink_core.errors import InputError
from reclink_core.linkage.dependence import samples
from reclink_core.linkage.dependence.survey import independence_of, setting_of
from reclink_core.linkage.link import link
from reclink_core.simulation import synthetic
from reclink_core.simulation.population import Design, Field

FIELDS = [Field(f"field {size}", [1] * size, accuracy=0.9) for size in (4, 6, 10, 20, 900)]
PAIR = synthetic.generate(Design(2000, 3000, 1000, FIELDS))
A, B = PAIR.a.sample(frac=1, random_state=0), PAIR.b.sample(frac=1, random_state=1)


@pytest.fixture(scope="module")
def fit():
    return link(A, B, id="id")


def test_samples_agree_as_often_as_their_kind_of_pair_should(fit):
    matches = samples.known_matches(fit, PAIR.truth, A["id"], B["id"])
    setting = setting_of(fit, [])
    for field in FIELDS:
        assert matches[field.name].mean() == pytest.approx(field.m, abs=0.04)
        assert samples.non_matches(fit).agreement[field.name].mean() == pytest.approx(field.u, abs=0.03)
        assert setting.u[setting.fields.index(field.name)] == pytest.approx(field.u, abs=0.02)


def test_unlabelled_pairs_are_a_mixture_on_the_other_fields(fit):
    pairs = samples.unlabelled(fit)
    assert "field 900" not in pairs
    assert 0.1 < pairs["field 20"].mean() < 0.5
    with pytest.raises(InputError, match="five fields"):
        samples.unlabelled(link(A, B, id="id", exclude=["field 4"]))


def test_a_field_derived_from_another_is_named():
    a, b = (file.assign(region=file["field 20"].astype(int) // 5) for file in (A, B))
    strongest = independence_of(samples.non_matches(link(a, b, id="id")), "non-matches").responsible.iloc[0]
    assert {strongest["first"], strongest["second"]} == {"field 20", "region"}
