import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reclink_core.linkage.levels import MISSING, Categories, Codes, Dates, Quantities, Words


def level(comparison):
    there, back = comparison.compare(np.array([0, 1]), np.array([1, 0]))
    assert there == back
    return comparison.levels[there]


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [
        ("martha", "marhta", "one typo"),
        ("ann", "anne", "one typo"),
        ("christopher", "christophe r.", "very similar"),
        ("mary jane", "jane mary", "very similar"),
        ("dixon", "dicksonx", "similar"),
        ("j", "jonathan", "same initial"),
        ("smith", "okafor", "different"),
        ("山田太郎", "山田太朗", "one typo"),
    ],
)
def test_words(x, y, expected):
    assert level(Words(pa.array([x, y]))) == expected


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ("123456798", "one typo"),
        ("123450089", "two typos"),
        ("100000000", "same first character"),
        ("555555555", "different"),
    ],
)
def test_codes(other, expected):
    assert level(Codes(pa.array(["123456789", other]))) == expected


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (19791003, "day and month swapped"),
        (19490310, "one digit off"),
        (19790309, "off by one"),
        (19800310, "off by one"),
        (19790101, "year only"),
        (19790000, "year only"),
        (19790327, "two parts agree"),
        (19800408, "every part close"),
        (19801125, "within a year"),
        (19851125, "within ten years"),
        (19401125, "different"),
    ],
)
def test_dates(other, expected):
    numbers = np.array([19790310, other])
    assert level(Dates(pa.array(numbers.astype(str)), numbers)) == expected


@pytest.mark.parametrize(
    ("other", "expected"), [(1950, "off by one"), (1979, "one digit off"), (1951, "close"), (1993, "different")]
)
def test_numbers(other, expected):
    numbers = np.arange(1900.0, 2000)
    years = Quantities(pa.array(numbers.astype(str)), numbers)
    assert years.levels[years.compare(np.array([49]), np.array([other - 1900]))[0]] == expected


def test_a_missing_value_neither_agrees_nor_disagrees():
    levels = Categories(pa.array(["f", "m"])).compare(np.array([0, 0, -1, -1]), np.array([0, 1, 0, -1]))
    assert levels.tolist() == [0, 1, MISSING, MISSING]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.text("abcé ", min_size=1, max_size=12), min_size=2, max_size=6, unique=True))
def test_many_pairs_at_once_get_the_levels_of_each_pair_alone(values):
    words = Words(pa.array(values))
    x, y = np.random.default_rng(0).integers(len(values), size=(2, 200))
    alone = [words.compare(x[[k]], y[[k]])[0] for k in range(20)]
    assert words.compare(x, y)[:20].tolist() == alone
