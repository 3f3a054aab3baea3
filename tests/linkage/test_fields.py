import numpy as np
import pandas as pd
import pytest

from reclink_core.linkage.fields import Field, suggest_fields
from reclink_core.linkage.link import link
from tests.linkage.examples import named


def pairs(suggestion):
    return {field.column_a: field.column_b for field in suggestion.fields}


def reasons(suggestion, file="A"):
    return {one.column: one.reason for one in suggestion.set_aside if one.file == file}


def test_kinds_are_inferred():
    pair, rng = named(), np.random.default_rng(0)

    def more(table):
        height = rng.integers(150, 200, len(table))
        return table.assign(height=height, street="12 " + table["last_name"] + " Road")

    assert {field.name: field.kind for field in suggest_fields(more(pair.a), more(pair.b)).fields} == {
        "first_name": "name",
        "last_name": "name",
        "sex": "category",
        "birth_date": "date",
        "zip": "code",
        "height": "number",
        "street": "text",
    }


@pytest.mark.parametrize(
    "names",
    [
        ["First Name", "LAST_NAME", "Sex", "Birth-Date", "ZIP"],
        ["given", "surname", "gender", "DOB", "postcode"],
        ["v5", "v4", "v3", "v2", "v1"],
    ],
)
def test_columns_pair_by_header_meaning_or_values(names):
    pair = named()
    renamed = dict(zip(["first_name", "last_name", "sex", "birth_date", "zip"], names, strict=True))
    suggestion = suggest_fields(pair.a, pair.b.rename(columns=renamed))
    assert pairs(suggestion) == renamed
    assert any("values alone" in note for note in suggestion.notes) == (names[0] == "v5")


def test_an_id_column_in_only_one_file_is_said():
    (note,) = suggest_fields(named().a, named().b.drop(columns="id")).notes
    assert "rows of file B are numbered" in note


def test_an_undeclared_treatment_does_not_pair_with_an_outcome():
    pair, rng = named(), np.random.default_rng(0)
    a = pair.a.assign(treated=rng.integers(2, size=400), smoker=rng.choice(["yes", "no"], 400))
    b = pair.b.assign(died=rng.integers(2, size=1_200), admitted=rng.choice(["yes", "no"], 1_200))
    assert {"treated", "smoker"} < set(reasons(suggest_fields(a, b)))


def test_columns_are_set_aside_with_reasons():
    pair = named()
    a, b = (own.assign(site="Leeds", arm=own["sex"], notes="") for own in (pair.a, pair.b))
    found = reasons(suggest_fields(a.assign(own=1), b, exclude=["arm"]))
    expected = {"id": "ID", "site": "same value", "arm": "analysis", "notes": "empty", "own": "no such"}
    assert found.keys() == expected.keys()
    assert all(words in found[column] for column, words in expected.items())


@pytest.mark.parametrize(
    "number",
    [
        lambda n, side: np.arange(1, n + 1),
        lambda n, side: [f"rec-{k:05d}" for k in range(n)],
        lambda n, side: [f"{side}{k}" for k in range(n)],
        lambda n, side: [f"{k:x}" for k in np.random.default_rng(n).integers(2**60, size=n)],
    ],
)
def test_row_numbers_are_no_evidence(number):
    pair = named()
    a, b = pair.a.assign(row=number(400, "a")), pair.b.assign(row=number(1_200, "b"))
    assert "numbers the rows" in reasons(suggest_fields(a, b))["row"]
    pd.testing.assert_frame_equal(link(a, b).links, link(pair.a, pair.b).links)


@pytest.mark.parametrize("n_shared", [5, 200])
def test_a_unique_column_that_agrees_across_the_files_stays_in(n_shared):
    pair = named(400, 1_200, n_shared)
    numbers = np.random.default_rng(0).choice(8 * 10**8, 1_600, replace=False) + 10**8
    b = pair.b.assign(number=numbers[400:])
    theirs = pair.a["id"].map(pair.truth.set_index("id_a")["id_b"]).map(b.set_index("id")["number"])
    assert "number" in pairs(suggest_fields(pair.a.assign(number=theirs.fillna(pd.Series(numbers[:400]))), b))


@pytest.mark.parametrize(
    "fields",
    [
        ["Sex", ("last_name", "surname")],
        {"sex": "category", "last_name": "surname"},
        [Field("sex", "sex"), Field("last_name", "surname", "name")],
    ],
)
def test_the_users_fields_can_be_given_in_several_forms(fields):
    pair = named()
    fit = link(pair.a, pair.b.rename(columns={"last_name": "surname"}), fields=fields)
    assert fit.fields == (Field("last_name", "surname", "name"), Field("sex", "sex", "category"))
