import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reclink_core import InputError
from reclink_core.identifiers.pilot import frequency_bins, value_counts


def test_values_are_cleaned_before_they_are_counted():
    assert sorted(value_counts(pd.Series(["Lee", "LEE ", "Ray", "", "lee"]))) == [1, 3]


def test_bins_recover_the_chance_of_agreeing_even_when_most_values_are_seen_once():
    truth = np.arange(1, 50_001) ** -0.6
    truth /= truth.sum()
    counts = np.random.default_rng(0).multinomial(10_000, truth)
    bins = frequency_bins(counts[counts > 0])
    assert sum(each.share * each.frequency for each in bins) == pytest.approx(truth @ truth, rel=0.15)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 10), max_size=40), st.lists(st.integers(11, 300), min_size=19, max_size=40))
def test_no_bin_holds_ten_people_or_fewer(rare, common):
    bins, people = frequency_bins(rare + common), sum(rare + common)
    assert min(each.share for each in bins) >= max(0.05, 11 / people - 0.005)
    assert sum(each.share for each in bins) == pytest.approx(1, abs=0.005 * len(bins))


def test_the_size_of_a_small_group_cannot_be_told_from_the_bins():
    assert len({frequency_bins([6_000, 4_010 - few, few]) for few in range(1, 11)}) == 1
    hidden = {frequency_bins([1] * (100 - few) + [few, 400, 500]) for few in range(1, 11)}
    assert len(hidden) == 1


@pytest.mark.parametrize(("counts", "message"), [([], "fewer than"), ([90, 90], "fewer than"), ([1] * 900, "Too few")])
def test_a_column_that_cannot_tell_is_refused(counts, message):
    with pytest.raises(InputError, match=message):
        frequency_bins(counts)
