"""Relatives, movers and repeats, in files that owe nothing to the project's own generator."""

import numpy as np
import pandas as pd
import pytest

from reclink_core.linkage.link import link
from tests.linkage.examples import linked, said


def words(rng, n, pool):
    spelt = np.array(["".join(row) for row in rng.choice(list("abcdefghiklmnoprstuvw"), (pool, 7))], object)
    shares = 1 / (np.arange(pool) + 10)
    return rng.choice(spelt, n, p=shares / shares.sum())


def population(n, twins=0.0):
    rng = np.random.default_rng(n)
    home, area = np.sort(rng.integers(n * 2 // 5, size=n)), rng.integers(300, size=n)
    born = np.datetime64("1930-01-01") + rng.integers(30_000, size=n)
    elder = np.flatnonzero((home[1:] == home[:-1]) & (rng.random(n - 1) < twins))
    born[elder + 1] = born[elder]
    people = {
        "id": np.arange(n),
        "first_name": words(rng, n, 500),
        "surname": words(rng, n, 1_000)[home],
        "dob": born.astype(str),
        "address": (rng.integers(1, 999, n).astype(str) + " " + words(rng, n, 1_000) + " road")[home],
        "zip": (10_000 + 37 * area[home]).astype(str),
        "town": words(rng, 40, 5_000)[area[home] // 8],
    }
    return pd.DataFrame(people).sample(frac=1, random_state=0, ignore_index=True)


def recorded(people, moved=0.1, slips=0.05):
    rng, rows = np.random.default_rng(1), people.reset_index(drop=True)
    for columns, share in ((["address", "zip", "town"], moved), (["first_name"], 0.02), (["dob"], 0.02)):
        changed = rng.random(len(rows)) < share
        rows.loc[changed, columns] = rows[columns].to_numpy()[rng.integers(len(rows), size=changed.sum())]
    for column in ("first_name", "surname", "address"):
        rows[column] = rows[column].mask(rng.random(len(rows)) < slips, rows[column].str[:-1] + "x")
    return rows


def files(n_shared, n_a=2_000, n_b=5_000, twins=0.0, **errors):
    people = population(n_a + n_b - n_shared, twins)
    return people[:n_a], recorded(people[n_a - n_shared :], **errors)


def right(fit):
    return linked(fit)["id_a"] == linked(fit)["id_b"]


def test_relatives_with_a_mistyped_address_are_not_taken_for_an_overlap():
    fit = link(*files(20, twins=0.03))
    assert fit.overlap < 0.015
    assert right(fit).mean() > 0.8


def test_nor_are_relatives_whose_names_are_swapped():
    a, b = files(80, 4_000, 12_000)
    b.loc[::25, ["first_name", "surname"]] = b.loc[::25, ["surname", "first_name"]].to_numpy()
    fit = link(a, b)
    assert fit.overlap < 0.025
    assert right(fit).mean() > 0.9


def test_twins_are_not_linked_to_each_other():
    assert right(link(*files(200, twins=0.15))).mean() > 0.97


def test_a_move_counts_once_against_a_match():
    a, b = files(1_000, moved=0.15, slips=0.0)
    fit = link(a, b)
    both = a.merge(b, on="id")
    movers = both.loc[(both["zip_x"] != both["zip_y"]) & (both["town_x"] != both["town_y"]), "id"]
    against = fit.weights.loc[fit.links["id_a"].isin(movers), ["address", "zip", "town"]].sum(axis=1)
    assert against.median() == pytest.approx(np.log2(0.15), abs=1.5)
    m = fit.parameters.set_index(["field", "level"])["m"]
    assert m["zip", "equal"] == pytest.approx(0.85, abs=0.03)


def test_claims_with_changed_names_and_addresses_are_still_one_person():
    people = population(4_000)
    claims = recorded(pd.concat([people[1_000:]] * 3))
    fit = link(people[:2_000], claims.drop(columns="id"))
    found = claims["id"].to_numpy()[fit.row_b] == fit.links["id_a"]
    assert (found & (fit.links["probability"] > 0.9)).sum() > 980


def test_fields_that_a_household_shares_are_named_as_such():
    a, b = files(300, 600, 1_000)
    assert said(link(a, b, fields=["surname", "address", "zip"]), "relative")
    assert not said(link(a, b), "relative")


def test_addresses_are_not_taken_for_row_numbers():
    a, b = (table.drop_duplicates("address") for table in files(0, 300, 300))
    assert "address" in [field.name for field in link(a, b[~b["address"].isin(a["address"])]).fields]


@pytest.mark.parametrize(
    "written", ["{first_name} {surname}", "{surname}, {first_name} J", "Dr {first_name} J {surname} Jr"]
)
@pytest.mark.parametrize("side", [0, 1])
def test_a_full_name_is_compared_with_a_first_name_and_a_surname(written, side):
    tables = [table[["id", "first_name", "surname", "zip"]] for table in files(300, 600, 1_000)]
    apart = link(*tables)
    full = [written.format(**row) for row in tables[side].to_dict("records")]
    tables[side] = tables[side][["id", "zip"]].assign(patient=full)
    fit = link(*tables)
    assert said(fit, '"patient"', "full names")
    pd.testing.assert_frame_equal(fit.links, apart.links)
    stated = [(field.column_a, field.column_b) for field in fit.fields]
    pd.testing.assert_frame_equal(link(*tables, fields=stated).links, apart.links)


def test_row_order_does_not_matter_without_an_id():
    a, b = (table.drop(columns="id").drop_duplicates() for table in files(500, 1_000, 2_000))

    def links(a, b):
        fit = link(a, b)
        assert fit.links["id_a"].is_monotonic_increasing
        assert (fit.links["id_b"] == fit.row_b + 1).all()
        return fit.weights.assign(b=b.index[fit.row_b], p=fit.links["probability"]).set_axis(a.index[fit.row_a])

    shuffled = links(a.sample(frac=1, random_state=1), b.sample(frac=1, random_state=2))
    pd.testing.assert_frame_equal(shuffled.sort_index(), links(a, b), check_exact=True)


@pytest.mark.parametrize("as_csv", [False, True])
def test_a_record_with_every_value_missing_keeps_its_row_number(as_csv):
    a, b = files(300, 600, 1_000)
    bare = b[["dob", "surname"]].copy()
    bare.iloc[3], bare.iloc[5, 0], bare.iloc[7, 1] = "", "", ""
    links = linked(link(a, bare.to_csv(index=False).encode() if as_csv else bare))
    assert (b["id"].to_numpy()[links["id_b"] - 1] == links["id_a"]).mean() > 0.98


def test_matches_that_are_mostly_lost_among_look_alikes_are_called_weak_evidence():
    rng = np.random.default_rng(0)
    people = pd.DataFrame(rng.choice(list("abcd"), (9_000, 7)), columns=list("tuvwxyz"))
    assert said(link(people[:2_000], people[800:]), "Weak evidence")
    assert not said(link(*files(300, 600, 1_000)), "Weak evidence")
