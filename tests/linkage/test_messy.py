"""Files as people save them give the links of the clean files."""

from functools import cache

import pandas as pd
import pytest

from reclink_core.linkage.link import link
from tests.linkage.examples import linked, named, said


@cache
def clean():
    return link(named().a, named().b).links


def dates_as(layout):
    return lambda b: b.assign(birth_date=pd.to_datetime(b["birth_date"]).dt.strftime(layout).fillna(""))


def days_since(origin):
    return lambda b: b.assign(birth_date=(pd.to_datetime(b["birth_date"]) - pd.Timestamp(origin)).dt.days)


def gaps_as(**fillers):
    return lambda b: b.replace({column: {"": filler} for column, filler in fillers.items()})


MESSES = {
    "row order": lambda b: b.sample(frac=1, random_state=0),
    "column order": lambda b: b[b.columns[::-1]],
    "headers": lambda b: b.rename(columns=lambda name: f" {name.upper().replace('_', ' ')}"),
    "case and spaces": lambda b: b.assign(last_name="  " + b["last_name"].str.upper(), sex=b["sex"].str.lower()),
    "accents": lambda b: b.assign(first_name=b["first_name"].str.replace("e", "é")),
    "US dates": dates_as("%m/%d/%Y"),
    "European dates": dates_as("%d.%m.%Y"),
    "compact dates": dates_as("%Y%m%d"),
    "SAS dates": dates_as("%d%b%Y"),
    "Excel day numbers": days_since("1899-12-30"),
    "ZIP as a float": lambda b: b.assign(zip=pd.to_numeric(b["zip"]).astype(str).fillna("")),
    "placeholders": gaps_as(zip="99999", birth_date="1900-01-01", last_name="Unknown"),
}


@pytest.mark.parametrize("mess", MESSES.values(), ids=MESSES)
@pytest.mark.parametrize("sides", ["a", "b", "ab"])
def test_the_links_are_those_of_the_clean_files(mess, sides):
    files = [mess(getattr(named(), side)) if side in sides else getattr(named(), side) for side in "ab"]
    pd.testing.assert_frame_equal(link(*files, id="id").links, clean(), check_exact=True)


def test_declared_missing_codes():
    mess = gaps_as(zip="-7", last_name="Refused", birth_date="1911-11-11")
    fit = link(mess(named().a), mess(named().b), missing_codes=[-7, "refused", "1911-11-11"])
    pd.testing.assert_frame_equal(fit.links, clean())


def test_na_written_for_every_gap_is_missing_and_said():
    a, b = (own.assign(last_name=own["last_name"].mask(own.index % 10 == 0, "")) for own in (named().a, named().b))
    as_r_writes = gaps_as(last_name="NA", zip="NA", birth_date="NA")
    fit = link(as_r_writes(a), as_r_writes(b))
    pd.testing.assert_frame_equal(fit.links, link(a, b).links)
    assert said(fit, '"last_name" in file B', "taken as missing")


def test_null_and_na_are_surnames():
    a, b = named().a, named().b
    names = dict(zip(a["last_name"].value_counts().index.drop("")[:2], ["Null", "Na"], strict=True))
    fit = link(a.replace({"last_name": names}), b.replace({"last_name": names}))
    pd.testing.assert_frame_equal(fit.completeness, link(a, b).completeness)


def test_impossible_dates_are_counted_and_do_not_stop_the_fit():
    a = named().a.copy()
    a.loc[:2, "birth_date"] = ["1980-02-31", "1980-02-31", "1975-13-40"]
    fit = link(a, named().b)
    assert fit.converged
    assert said(fit, '"birth_date"', "impossible", "3 in file A", "0 in file B")


def test_day_and_month_that_cannot_be_told_apart_are_said_or_stated():
    a, b = (own[own["birth_date"].str[-2:].between("01", "12")] for own in (named().a, named().b))
    european = dates_as("%d/%m/%Y")(b)
    assert said(link(a, european), "Day and month", "file B")
    stated = link(a, european, day_first=True)
    assert not said(stated, "Day and month")
    pd.testing.assert_frame_equal(stated.links, link(a, b).links)


@pytest.mark.parametrize("codes", [("M", "F", "1", "2"), ("0", "1", "1", "2")])
def test_a_field_that_is_coded_differently_is_said_and_left_out(codes):
    a = named().a.replace({"sex": {"M": codes[0], "F": codes[1]}})
    fit = link(a, named().b.replace({"sex": {"M": codes[2], "F": codes[3]}}))
    assert said(fit, '"sex"', "differently")
    assert "sex" not in fit.weights


@pytest.mark.parametrize(("column", "length"), [("first_name", 1), ("zip", 3), ("birth_date", 4), ("birth_date", 7)])
def test_the_start_of_a_value_is_compared_with_the_whole_and_said(column, length):
    a, b = (own.assign(**{column: own[column].str[:length]}) for own in (named().a, named().b))
    fit = link(named().a, b)
    assert said(fit, f'"{column}"', "only")
    assert fit.parameters.query("field == @column")["m"].iloc[0] > 0.75
    assert set(linked(fit)["id_a"]) == set(linked(link(a, b, fields=fit.fields))["id_a"])
