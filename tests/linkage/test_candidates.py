import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reclink_core.errors import InputError
from reclink_core.linkage.blocks import Blocks
from reclink_core.linkage.link import link
from reclink_core.simulation import synthetic
from tests.linkage.examples import draw, f1, linked, named, said

rows = st.lists(st.tuples(st.integers(-1, 3), st.integers(-1, 500)), min_size=1, max_size=30)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(rows, rows)
def test_blocks_count_and_build_the_pairs_that_agree(a, b):
    first, second = zip(np.transpose(a), np.transpose(b), strict=True)
    blocks = Blocks.by(*first).split(*second)
    expected = [i << 32 | j for i, x in enumerate(a) for j, y in enumerate(b) if x == y]
    assert sorted(blocks.pairs()) == expected
    assert blocks.n_pairs() == len(expected)


def test_too_many_pairs_are_refused_before_they_are_built():
    with pytest.raises(InputError, match="add a field"):
        Blocks.by(*np.zeros((2, 100_000), int)).pairs()


def test_few_pairs_are_compared_and_few_matches_lost():
    pair = named(2_000, 10_000)
    fit = link(pair.a, pair.b)
    assert fit.n_pairs < 0.005 * fit.n_a * fit.n_b
    assert fit.never_compared < 0.01
    assert f1(pair, fit) > 0.98


def agree(pair, links, column):
    x, y = (links[f"id_{side}"].map(getattr(pair, side).set_index("id")[column]) for side in "ab")
    return (x == y) & (x != "")


@pytest.mark.parametrize("model", ["one-to-one", "fellegi-sunter"])
def test_matches_outside_the_users_blocks_are_counted_and_lower_the_sensitivity(model):
    pair = named(1_000, 3_000)
    fit = link(pair.a, pair.b, block_on="zip", model=model)
    lost = 1 - agree(pair, pair.truth, "zip").mean()
    assert agree(pair, fit.links, "zip").all()
    assert fit.never_compared == pytest.approx(lost, abs=0.03)
    assert fit.curve.choose("p50").sensitivity == pytest.approx(1 - lost, abs=0.03)
    assert fit.blocking == (("zip",),)
    assert fit.grouped_by == ("zip",)
    assert said(fit, "never compared")


def test_a_list_of_columns_means_all_and_a_list_of_lists_means_any():
    pair = named()
    both = linked(link(pair.a, pair.b, block_on=["zip", "last_name"]))
    either = linked(link(pair.a, pair.b, block_on=[["zip"], ["last_name"]]))
    assert (agree(pair, both, "zip") & agree(pair, both, "last_name")).all()
    assert (agree(pair, either, "zip") | agree(pair, either, "last_name")).all()
    assert len(either) > 1.2 * len(both)


def test_a_block_that_is_too_wide_is_narrowed_and_said():
    pair = named(2_000, 10_000)
    fit = link(pair.a, pair.b, block_on="sex")
    assert said(fit, '"sex"', "pairs")
    assert f1(pair, fit) > 0.95


def test_a_blocking_column_counts_as_a_field():
    pair = named()
    fit = link(pair.a, pair.b, fields=["first_name", "last_name"], block_on="ZIP")
    assert [field.name for field in fit.fields] == ["first_name", "last_name", "zip"]


def test_matches_with_a_slip_in_every_field_are_found():
    pair = named(1_000, 3_000)
    slipped = {name: pair.b[name].mask(pair.b[name] != "", pair.b[name] + "h") for name in ("first_name", "last_name")}
    b = pair.b.mask(pd.Series(pair.b.index % 2 == 0), pair.b.assign(**slipped), axis=0)
    fields = ["first_name", "last_name", "sex"]
    assert f1(pair, link(pair.a, b, fields=fields)) > 0.85 * f1(pair, link(pair.a, pair.b, fields=fields))


def test_one_strong_identifier_is_not_thought_to_miss_many_matches():
    numbers = np.random.default_rng(0).choice(8 * 10**8, 4_000, replace=False) + 10**8
    a, b = (pd.DataFrame({"ssn": own, "sex": own % 2}) for own in (numbers[:2_000], numbers[1_000:]))
    fit = link(a, b)
    assert len(linked(fit)) == 1_000
    assert fit.overlap == pytest.approx(0.5, abs=0.02)


def test_matches_with_too_few_values_to_be_found_are_counted():
    pair = draw(synthetic.crude(2_000, 10_000, n_hospitals=1))
    fit = link(pair.a, pair.b)
    bare = (pair.b.set_index("id").loc[pair.truth["id_b"], ["birth_day", "zip"]] == "").all(axis=1).mean()
    assert fit.never_compared > bare
    assert fit.overlap == pytest.approx(0.5, abs=0.07)
