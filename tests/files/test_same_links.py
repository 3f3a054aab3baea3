"""However one of the two files is saved or spelled, the links are those of the clean files."""

import datetime
import unicodedata

import numpy as np
import pandas as pd
import pytest

from reclink_core.linkage.link import link
from reclink_core.simulation import synthetic
from tests.files import forms

PAIR = synthetic.generate(synthetic.named(200, 300), seed=1)


def _with_leading_zeros(frame):
    return frame.assign(zip=frame.zip.str.replace(r"^[1-5]", "0", regex=True))


def _with_real_dates(frame):
    """Typing slips can make dates that only some spellings are able to hold."""
    dates = pd.to_datetime(frame.birth_date, errors="coerce")
    return frame.assign(birth_date=frame.birth_date.where(dates.dt.year.between(1930, 2020), ""))


A, B = (_with_leading_zeros(_with_real_dates(frame)) for frame in (PAIR.a, PAIR.b))
NAMES = ["first_name", "last_name"]


def respelled(columns, spell):
    return lambda frame: frame.assign(**{name: [text and spell(text) for text in frame[name]] for name in columns})


def typed(frame):
    return frame.assign(birth_date=forms.as_dates(frame.birth_date), zip=pd.to_numeric(frame.zip))


RESPELLED = {
    "upper case": respelled([*NAMES, "sex"], str.upper),
    "lower case": respelled([*NAMES, "sex"], str.lower),
    "accents": respelled(NAMES, lambda text: text.replace("e", "é").replace("n", "ñ")),
    "decomposed accents": respelled(NAMES, lambda text: unicodedata.normalize("NFD", text.replace("o", "ö"))),
    "garbled accents": respelled(NAMES, lambda text: text.replace("n", "Ã±")),
    "upper-case headers": lambda frame: frame.rename(columns=str.upper),
    "headers in words": lambda frame: frame.rename(columns=lambda name: name.replace("_", " ").title()),
    "accents in headers": lambda frame: frame.rename(columns=lambda name: name.replace("e", "é")),
    "another column order": lambda frame: frame.iloc[:, ::-1],
    "ZIP without its zero": respelled(["zip"], lambda text: text.lstrip("0")),
    "ZIP with .0": respelled(["zip"], lambda text: str(float(text))),
    "ZIP with a thousands mark": respelled(["zip"], lambda text: f"{int(text):,}"),
    **{
        f"dates: {name}": respelled(["birth_date"], lambda text, spell=spell: spell(datetime.date.fromisoformat(text)))
        for name, spell in forms.DATE_SPELLINGS.items()
    },
}


def in_two_encodings(frame):
    frame = RESPELLED["accents"](frame)
    return forms.csv(frame[:100]) + forms.csv(frame[100:], "cp1252", header=False)


MESSY = {
    **forms.SAVED,
    **{name: lambda frame, change=change: forms.csv(change(frame)) for name, change in RESPELLED.items()},
    **{f"{name}, typed": lambda frame, name=name: forms.SAVED[name](typed(frame)) for name in forms.TYPED},
    "data frame, typed": typed,
    "two encodings joined": in_two_encodings,
}


def assert_same_links(fit, expected):
    pd.testing.assert_frame_equal(fit.links, expected.links, atol=1e-9)


@pytest.fixture(scope="module")
def clean():
    fit = link(A, B, id="id")
    assert len(fit.fields) == 5 and np.mean(PAIR.correct(fit.links[fit.links.probability > 0.5])) > 0.95
    return fit


@pytest.mark.parametrize("form", MESSY)
def test_one_messy_file_gives_the_same_links(form, clean):
    assert_same_links(link(MESSY[form](A), B, id="id"), clean)
    assert_same_links(link(A, MESSY[form](B), id="id"), clean)


@pytest.mark.parametrize(
    ("column", "placeholder", "declared"),
    [
        ("zip", "99999", []),
        ("zip", "00000", []),
        ("birth_date", "1900-01-01", []),
        ("last_name", "Refused", ["refused"]),
    ],
)
def test_a_placeholder_is_no_evidence(column, placeholder, declared):
    def filled(text):
        return (frame.assign(**{column: frame[column].mask(frame.index % 4 == 0, text)}) for frame in (A, B))

    assert_same_links(link(*filled(placeholder), id="id", missing_codes=declared), link(*filled(""), id="id"))


@pytest.mark.parametrize("surname", ["Null", "NULL", "Na", "NA"])
def test_null_and_na_are_surnames(surname):
    def completeness(text):
        a, b = (forms.csv(frame.assign(last_name=frame.last_name.mask(frame.index < 3, text))) for frame in (A, B))
        return link(a, b, id="id").completeness.set_index("field").loc["last_name"].tolist()

    assert completeness(surname) == completeness("Smith") != completeness("")


def test_impossible_dates_are_counted_and_do_not_stop_the_fit():
    fit = link(A.assign(birth_date=A.birth_date.mask(A.index < 3, "1980-02-30")), B, id="id")
    assert fit.converged and any("impossible dates: 3 in file A" in warning for warning in fit.warnings)


def test_an_unclear_order_of_day_and_month_is_said():
    early = A[A.birth_date.str[-2:].between("01", "12")]
    fit = link(RESPELLED["dates: European"](early), B, id="id")
    assert_same_links(fit, link(early, B, id="id"))
    assert any("cannot be told apart" in warning for warning in fit.warnings)


def test_a_field_coded_differently_is_said():
    fit = link(A, B.assign(sex=pd.factorize(B.sex)[0] + 1), id="id")
    assert any('code "sex" differently' in warning for warning in fit.warnings)
