from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from rapidfuzz.distance import DamerauLevenshtein

from reclink_core.errors import InputError
from reclink_core.simulation import spelling, synthetic
from reclink_core.simulation.population import Design, Field, Outcome, draw


def matched(pair):
    """The two records of each person in both files."""
    return (
        file.set_index("id").loc[pair.truth[column]].reset_index()
        for file, column in ((pair.a, "id_a"), (pair.b, "id_b"))
    )


def test_agreement_rates_are_the_hit_miss_models():
    field = Field("colour", [5, 3, 2], accuracy=0.8, missing_b=0.25)
    assert field.u == pytest.approx(0.38)
    assert field.m == pytest.approx(0.64 + 0.36 * 0.38)
    a, b = (file["colour"] for file in matched(synthetic.generate(Design(40_000, 50_000, 40_000, [field]))))
    known = b != ""
    assert (a != "").all()
    assert known.mean() == pytest.approx(0.75, abs=0.01)
    assert (a == b)[known].mean() == pytest.approx(field.m, abs=0.01)
    assert (np.roll(a, 1) == b)[known].mean() == pytest.approx(field.u, abs=0.01)


@pytest.mark.parametrize("name", synthetic.examples())
def test_examples_are_text_with_ids_that_hide_the_truth(name):
    design = synthetic.examples()[name]
    pair = synthetic.generate(design)
    assert (len(pair.a), len(pair.b), len(pair.truth)) == (design.n_a, design.n_b, design.n_shared)
    assert all(pd.api.types.is_string_dtype(file[column]) for file in (pair.a, pair.b) for column in file)
    assert pair.a["id"].is_unique and pair.b["id"].is_unique
    assert abs(np.corrcoef([pair.truth[side].str[1:].astype(int) for side in pair.truth])[0, 1]) < 0.15
    assert pair.correct(pair.truth).all()
    assert not pair.correct(pair.truth.assign(id_b=np.roll(pair.truth["id_b"], 1))).any()


def test_the_seed_alone_decides_the_files():
    design = synthetic.named(50, 80)
    assert synthetic.generate(design, 3).b.equals(synthetic.generate(design, 3).b)
    assert not synthetic.generate(design, 3).b.equals(synthetic.generate(design, 4).b)


def test_files_can_share_nobody_but_not_more_than_everybody():
    assert synthetic.generate(synthetic.crude(200, 900, n_shared=0)).truth.empty
    with pytest.raises(InputError, match="More people are in both"):
        synthetic.named(10, 20, n_shared=11)


def test_hospitals_have_their_stated_sizes_and_unshared_ids():
    pair = synthetic.generate(synthetic.clustered((1, 4, 9), (9, 20, 30, 7)))
    assert sorted(pair.a["hospital"].value_counts()) == [1, 4, 9]
    assert sorted(pair.b["hospital"].value_counts()) == [7, 9, 20, 30]
    assert not set(pair.a["hospital"]) & set(pair.b["hospital"])
    a, b = matched(pair)
    assert set(zip(a["hospital"], b["hospital"], strict=True)) == set(map(tuple, pair.hospital_truth.values))


def test_outcome_follows_the_stated_regression():
    design = Design(50_000, 50_000, 50_000, [], outcome=Outcome(0.5, 2.0, correlation=0.4))
    a, b = matched(synthetic.generate(design))
    x = a[["treatment", "covariate"]].astype(float).assign(intercept=1)
    assert np.linalg.lstsq(x, b["outcome"].astype(float))[0] == pytest.approx([0.5, 2, 0], abs=0.03)
    assert x["treatment"].corr(x["covariate"]) == pytest.approx(0.4, abs=0.02)


def test_treatment_and_outcome_can_vary_by_hospital():
    varied = Outcome(0, 0, treatment_spread=0.4, outcome_spread=1)
    design = replace(synthetic.clustered((200,) * 200, (200,) * 200), outcome=varied)
    records = draw(design, np.random.default_rng(0))
    assert pd.DataFrame(records.a).groupby("hospital")["treatment"].mean().std() == pytest.approx(0.23, abs=0.03)
    assert pd.DataFrame(records.b).groupby("hospital")["outcome"].mean().std() == pytest.approx(1, abs=0.15)


def test_names_are_distinct_and_a_typo_is_one_slip():
    for field in (synthetic.FIRST_NAME, synthetic.SURNAME):
        assert len(set(field.spelling(len(field.shares)))) == len(field.shares)
    words = spelling.surnames(500)
    slips = list(map(DamerauLevenshtein.distance, words, spelling.mistype(words, np.random.default_rng(0))))
    assert max(slips) == 1 and np.mean(slips) > 0.9
