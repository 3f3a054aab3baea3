import datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reclink_core.errors import InputError
from reclink_core.files.dates import looks_like_dates, parse_dates
from reclink_core.files.numbers import parse_numbers
from reclink_core.files.values import clean_values
from tests.files.forms import DATE_SPELLINGS

DATES = [datetime.date(1915, 1, 2) + datetime.timedelta(days=211 * step) for step in range(150)]
ISO = [date.isoformat() for date in DATES]
NUMBERS = [int(f"{date:%Y%m%d}") for date in DATES]


def cleaned(values, **options):
    return clean_values(values, **options).to_pylist()


@pytest.mark.parametrize(
    "spellings",
    [
        ["jose munoz", "JOSÉ  MUÑOZ", "Jose\u0301\xa0Mun\u0303oz.", " ｊｏｓｅ munoz\u200b"],
        ["obrien-strasse", "O’Brien–Straße", "O'BRIEN-STRASSE"],
        ["lukasz sorensen", "Łukasz Sørensen"],
        ["2134", "02134", "2134.0", "2134,00", "02134-1001"],
        ["78051120", "078-05-1120", "078 05 1120", "078051120"],
    ],
)
def test_spellings_of_one_value_become_one(spellings):
    assert set(cleaned(spellings)) == {spellings[0]}


def test_different_values_stay_different():
    for values in (["李", "王", "が", "か", "कि", "क"], ["0", "1", "10", "1.5", "15", "-1", "99"]):
        assert len(set(cleaned(values)) - {""}) == len(values)


def test_null_and_na_are_names_but_not_numbers():
    assert cleaned(["Null", "NA", "Nan", "Smith"]) == ["null", "na", "nan", "smith"]
    assert cleaned(["Null", "NA", "60614"]) == ["", "", "60614"]


def test_placeholders_and_declared_codes_are_missing():
    values = ["99999", "99999.0", "00000", "0", "999-99-9999", "123-45-6789", "Unknown", ".", "-9.0", "00077"]
    zips = ["60614", "55555", "12345", "10001", "94110"]
    assert cleaned(values + zips, missing=[-9, "077"]) == [""] * len(values) + zips


@pytest.mark.parametrize("spelling", DATE_SPELLINGS)
def test_every_spelling_gives_the_same_dates(spelling):
    written = [DATE_SPELLINGS[spelling](date) for date in DATES]
    dates = parse_dates([*written, ""], ISO)
    assert dates.a.number.tolist() == [*NUMBERS, 0] and not dates.a.impossible.any()
    assert looks_like_dates(written, "dob")
    assert looks_like_dates(written) == ("day number" not in spelling)
    assert bool(dates.notes) == any(word in spelling for word in ("day number", "two-digit", "Oracle"))


def test_spellings_may_be_mixed_in_one_column():
    written = ["1980-02-01", "13/02/1980", "01/02/1980", "1 Feb 1980", "19800201", "Feb 1980", "1980"]
    expected = [19800201, 19800213, 19800201, 19800201, 19800201, 19800200, 19800000]
    assert parse_dates(written, ISO).a.number.tolist() == expected


def test_impossible_dates_are_flagged_and_keep_their_digits():
    dates = parse_dates(["1980-02-30", "1900-02-29", "2000-02-29", "1980-13-01", "soon"], ISO).a
    assert dates.number.tolist() == [19800230, 19000229, 20000229, 19801301, 0]
    assert dates.impossible.tolist() == [True, True, False, True, True]


def test_a_mistyped_century_is_impossible_rather_than_short():
    dates = parse_dates(["0059-08-26", *ISO], ISO)
    assert dates.a.impossible[0] and not dates.notes


def test_placeholder_dates_are_missing_in_any_spelling():
    written = ["1900-01-01", "1/1/1900", "9999-12-31", "99/99/9999", "0000-00-00", "00000000", "NA", "11/11/1911"]
    dates = parse_dates(written, ISO, missing=["1911-11-11"]).a
    assert not dates.number.any() and not dates.impossible.any()


def test_an_unclear_order_is_said_and_can_be_set():
    written = ["01/02/1980", "03/04/1975"]
    unclear = parse_dates(written, ["1980-02-01"], name="born")
    assert unclear.a.number.tolist() == [19800201, 19750403]
    assert len(unclear.notes) == 1 and 'cannot be told apart in "born" in file A' in unclear.notes[0]
    told = parse_dates(written, ["1980-02-01"], day_first=False)
    assert told.a.number.tolist() == [19800102, 19750304] and not told.notes


def test_codes_and_years_are_not_dates():
    rng = np.random.default_rng(0)
    for low, high, name in [(10**7, 10**8, "ssn"), (10**4, 10**5, "zip"), (1920, 2000, "dob"), (1, 366, "birth_day")]:
        assert not looks_like_dates(rng.integers(low, high, 300).astype(str), name)
    assert not looks_like_dates(["May", "June", "April"], "first_name")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["1.5", "-2e3", "", "n/a", "inf"], [1.5, -2000, np.nan, np.nan, np.nan]),
        (["1,5", "1,234", "−2"], [1.5, 1.234, -2]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["$1,234.50", "1,234", "(3.5)", "4-"], [1234.5, 1234, -3.5, -4]),
        (["1.234,5 €", "1 234,5", "1.234"], [1234.5, 1234.5, 1234]),
        (["Yes", "no", "TRUE", "50%"], [1, 0, 1, 0.5]),
    ],
)
def test_numbers_are_read_as_written(written, expected):
    np.testing.assert_array_equal(parse_numbers(written), expected)


def test_an_unclear_decimal_mark_is_refused_until_given():
    for written in (["1,234", "12"], ["1,5", "2.5"]):
        with pytest.raises(InputError, match="cost"):
            parse_numbers(written, name="cost")
    np.testing.assert_array_equal(parse_numbers(["1,234", "-9,0"], decimal=",", missing=["-9"]), [1.234, np.nan])


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.lists(st.text() | st.text("0123456789-/.,: t") | st.from_regex(r"-?\d{1,9}", fullmatch=True)))
def test_any_values_are_cleaned_without_error(values):
    assert len(clean_values(values)) == len(parse_numbers(values, decimal=".")) == len(values)
    dates = parse_dates(values, values[::-1]).a
    assert len(dates.number) == len(values) and (dates.number >= 0).all()
    assert looks_like_dates(values, "date") in (True, False)
