from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reclink_core.linkage.multilevel.counts import Clustered, all_patterns, count_patterns, pattern_of
from reclink_core.linkage.multilevel.names import LEVELS, name_levels


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 10**6), st.integers(1, 4), st.sampled_from([0, 0.3, 0.95]))
def test_counts_equal_a_loop_over_every_pair(seed, n_fields, missing):
    rng = np.random.default_rng(seed)

    def file(n, hospitals):
        codes = np.where(rng.random((n_fields, n)) < missing, -1, rng.integers(3, size=(n_fields, n)))
        return Clustered(rng.permutation(n) % hospitals, list(codes))

    a, b, numbers = file(9, 3), file(14, 4), all_patterns(n_fields).tolist()
    expected = Counter()
    for i, j in product(range(9), range(14)):
        values = [(x[i], y[j]) for x, y in zip(a.codes, b.codes, strict=True)]
        number = numbers.index([2 if min(x, y) < 0 else int(x != y) for x, y in values])
        assert pattern_of(a, np.array([i]), b, np.array([j])) == number
        expected[number, a.hospital[i] * 4 + b.hospital[j]] += 1
    assert dict(count_patterns(a, b).todok().items()) == expected


@pytest.mark.parametrize(
    ("first", "second", "level"),
    [
        ("ST. JOSÉ'S MED CTR", "Saint Jose Hospital", "alike"),
        ("Mercy Halford North Baptist", "Mercy Halford North", "similar"),  # Exactly 0.75.
        ("Mercy Halford North Baptist", "Mercy Hospital", "similar"),  # Exactly 0.25.
        ("Mercy Halford North", "Mercy Delton South", "different"),
        ("Halford General Hospital", "Delton General Hospital", "different"),
        ("General Hospital", "General Hospital", "not compared"),
        ("", "Mercy", "not compared"),
    ],
)
def test_names_fall_in_three_levels_of_jaccards_index(first, second, level):
    assert LEVELS[name_levels([first], [second])[0, 0]] == level
