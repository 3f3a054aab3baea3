import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reclink_core as rc
from benchmarks.forecast import CASES, against_brute_force
from reclink_core.identifiers.forecast import forecast_sets

SEX = rc.Identifier("sex", [0.5, 0.5], 0.98)
ZIP = rc.Identifier("ZIP", np.arange(1, 401) ** -0.85, 0.9, 0.2)
DAY = rc.Identifier("day", np.ones(365), 0.98, 0.4)


@pytest.mark.parametrize("case", [case for case in CASES if case.registry_size <= 50_000], ids=lambda c: c.keys)
def test_best_efficiency_matches_brute_force(case):
    forecast, linked = against_brute_force(case)
    assert forecast == pytest.approx(linked, abs=0.03)


def test_equally_common_values_match_a_listing_of_every_pattern():
    sizes, accuracy, missing, registry = np.array([2, 40, 365]), np.array([0.98, 0.9, 0.95]), 0.1, 3_000
    m, u = accuracy**2 + (1 - accuracy**2) / sizes, 1 / sizes
    chances = [
        [
            np.prod(
                [[(1 - missing) * p[k], (1 - missing) * (1 - p[k]), missing][state] for k, state in enumerate(pattern)]
            )
            for p in (m, u)
        ]
        for pattern in itertools.product(range(3), repeat=3)
    ]
    own, stranger = np.cumsum(sorted(chances, key=lambda pair: -pair[0] / pair[1]), axis=0)[:4].T
    fields = [rc.Identifier(str(n), np.ones(n), a, missing) for n, a in zip(sizes, accuracy, strict=True)]
    table = rc.forecast(fields, registry).table[:4]
    assert table.fpf.to_numpy() == pytest.approx(1 - (1 - stranger) ** registry)
    assert table.sensitivity.to_numpy() == pytest.approx(1 - (1 - own) * (1 - stranger) ** (registry - 1))


def test_strong_identifiers_keep_their_precision():
    strong = [rc.Identifier(str(i), [1e-9], 0.99, shares=[1]) for i in range(3)]
    choice = rc.forecast(strong, 10**8, overlap=0.9).curve.choose("npp")
    assert choice.precision > 0.999
    wrong = 1 - 0.99**2
    assert choice.sensitivity == pytest.approx(1 - 3 * wrong**2 * (1 - wrong) - wrong**3)


def test_order_and_overlap_leave_the_error_rates_alone():
    one, other = rc.forecast([SEX, ZIP, DAY], 5_000, 0.2), rc.forecast([DAY, SEX, ZIP], 5_000, 0.8)
    assert one.sensitivity[:20] == pytest.approx(other.sensitivity[:20])
    assert one.fpf[:20] == pytest.approx(other.fpf[:20])


def test_the_curve_repeats_the_table():
    result = rc.forecast([SEX, ZIP, DAY], 5_000, 0.3)
    for column in result.table:
        assert result.curve.table[column].to_numpy() == pytest.approx(result.table[column].to_numpy(), abs=1e-6)


def test_sharing_work_between_sets_changes_nothing():
    sets = [(SEX, ZIP, DAY), (SEX, ZIP, None), (SEX, None, DAY), (SEX,), (SEX, ZIP, DAY)]
    for fields, shared in zip(sets, forecast_sets(sets, 900, 0.5), strict=True):
        assert shared.table.equals(next(forecast_sets([fields], 900, 0.5)).table)


rates = st.sampled_from([0.0, 1.0]) | st.floats(0, 1)
identifiers = st.builds(
    rc.Identifier, st.just("x"), st.lists(st.floats(1e-9, 1e3), min_size=1, max_size=30), rates, rates
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(identifiers, min_size=1, max_size=6), st.sampled_from([1, 2, 500, 10**10]), rates, rates)
def test_any_forecast_is_a_curve_of_chances(fields, registry, overlap, poor):
    result = rc.forecast(fields, registry, overlap, poor_records=poor)
    chances = result.table.drop(columns="threshold").to_numpy()
    assert np.all((chances >= 0) & (chances <= 1))
    assert np.all(np.diff([result.sensitivity, result.fpf]) >= -1e-12)
    assert result.curve.rows.share[-1] == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rc.Identifier("x", []), "frequencies"),
        (lambda: rc.Identifier("x", [1, -1]), "frequencies"),
        (lambda: rc.Identifier("x", [1, np.nan]), "frequencies"),
        (lambda: rc.Identifier("x", ["a"]), "frequencies"),
        (lambda: rc.Identifier("x", [1], accuracy=90), "accuracy"),
        (lambda: rc.Identifier("x", [2], shares=[1]), "With shares"),
        (lambda: rc.forecast([], 10), "one or more"),
        (lambda: rc.forecast([SEX] * 31, 10), "at most 30"),
        (lambda: rc.forecast([SEX], 0), "registry size"),
        (lambda: rc.forecast([SEX], 10, overlap=2), "in the registry"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(rc.InputError, match=message):
        call()


def test_an_identifier_outside_a_list_is_refused():
    with pytest.raises(rc.InputError, match="needs a list"):
        rc.forecast(rc.Identifier("sex", [1, 1]), registry_size=10)
