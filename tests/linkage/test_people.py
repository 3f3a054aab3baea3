import numpy as np
import pandas as pd
import pytest

from reclink_core.linkage.link import link
from reclink_core.linkage.people import find_people
from tests.linkage.examples import linked, named, said


def repeated(table, times=3):
    """Each row several times over, with the original ID as the person's."""
    rows = pd.concat([table] * times, ignore_index=True)
    return rows.assign(person=rows["id"], id=np.arange(len(rows)))


def recall(pair, fit, a=None, b=None):
    links = linked(fit)
    for column, rows in (("id_a", a), ("id_b", b)):
        if rows is not None:
            links = links.assign(**{column: links[column].map(rows.set_index("id")["person"])})
    right = pair.correct(links)
    assert right.mean() > 0.98
    return right.sum() / len(pair.truth)


def with_gaps(rows):
    rng = np.random.default_rng(0)
    gaps = {name: rows[name].mask(rng.random(len(rows)) < 0.2, "") for name in ("zip", "sex")}
    return rows.assign(**gaps, last_name=rows["last_name"].mask(rng.random(len(rows)) < 0.1, rows["last_name"] + "e"))


def test_several_claims_for_a_person_do_not_split_a_sure_link():
    pair = named()
    claims = repeated(pair.b)
    fit = link(pair.a, claims.drop(columns="person"))
    assert recall(pair, fit, b=claims) > 0.97
    assert said(fit, "file B", "same person")


def test_nor_do_claims_with_slips_and_gaps():
    pair = named()
    claims = with_gaps(repeated(pair.b))
    assert recall(pair, link(pair.a, claims.drop(columns="person")), b=claims) > 0.95


def test_a_person_id_joins_rows_however_they_differ():
    pair = named()
    claims = repeated(pair.b)
    claims.loc[: len(pair.b) - 1, ["first_name", "zip"]] = ["Mystery", "10001"]
    fit = link(pair.a.assign(first_name="", zip=""), claims, person_id="person")
    assert recall(pair, fit, b=claims) > 0.85
    assert ("person", "B", "it is the person ID") in [tuple(vars(one).values()) for one in fit.set_aside]


def test_a_person_id_keeps_identical_people_apart():
    pair = named()
    twins = repeated(pair.b, 2)
    fit = link(pair.a, twins.assign(person=twins["id"]), person_id="person")
    assert fit.links["probability"].max() <= 0.5
    assert said(fit, "tied")


def test_identical_rows_that_chance_explains_are_different_people():
    rng = np.random.default_rng(0)
    region = rng.integers(20, size=8_000)
    columns = [region, region, region // 2, *(rng.integers(size, size=8_000) for size in (2, 70, 8))]
    people = find_people(columns, None)
    assert people.copies.max() > 1
    assert (people.n_people, people.n_repeats) == (8_000, 0)


def test_repeated_people_in_file_a_need_the_many_to_one_option():
    pair = named()
    visits = with_gaps(repeated(pair.a, 2))
    default, many = (link(visits.drop(columns="person"), pair.b, many_to_one=flag) for flag in (False, True))
    assert said(default, "many-to-one")
    assert recall(pair, default, a=visits) < 1.6
    assert recall(pair, many, a=visits) == pytest.approx(2, abs=0.1)


def test_a_person_id_in_file_a_gives_all_its_rows_one_link():
    pair = named()
    visits = with_gaps(repeated(pair.a, 2))
    fit = link(visits, pair.b, person_id="person")
    assert recall(pair, fit, a=visits) == pytest.approx(2, abs=0.06)
    assert (fit.links.groupby(visits["person"].to_numpy()[fit.row_a])["id_b"].nunique() == 1).all()
