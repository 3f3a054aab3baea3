import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reclink_core.errors import InputError
from reclink_core.linkage.link import link
from reclink_core.simulation import synthetic
from tests.linkage.examples import draw, f1, linked, named


def test_paths_and_frames_give_the_same_links(tmp_path):
    pair, steps = named(), []
    for side in "ab":
        getattr(pair, side).to_csv(tmp_path / f"{side}.csv", index=False)
    fit = link(tmp_path / "a.csv", str(tmp_path / "b.csv"), id="id", progress=lambda share, _: steps.append(share))
    pd.testing.assert_frame_equal(fit.links, link(pair.a, pair.b).links)
    assert f1(pair, fit) > 0.98
    assert (fit.converged, fit.warnings) == (True, [])
    assert steps == sorted(steps)
    assert steps[-1] == 1


@pytest.mark.parametrize("model", ["one-to-one", "fellegi-sunter"])
def test_row_order_does_not_matter_even_to_ties(model):
    pair = draw(synthetic.crude(500, 5_000))
    a, b = (own.sample(frac=1, random_state=0) for own in (pair.a, pair.b))
    fit = link(a, b, model=model)
    pd.testing.assert_frame_equal(fit.links, link(pair.a, pair.b, model=model).links, check_exact=True)
    assert a["id"].iloc[fit.row_a].tolist() == fit.links["id_a"].tolist()
    assert b["id"].iloc[fit.row_b].tolist() == fit.links["id_b"].tolist()


def test_ids_keep_their_type_and_rows_are_numbered_without_them():
    pair = named()
    a, b = pair.a.drop(columns="id"), pair.b.drop(columns="id")
    numbered = link(a, b).links
    with_ids = link(a.assign(key=np.arange(1, 401)), b.assign(ref=np.arange(1, 1_201)), id=("key", "ref")).links
    sure = [links[links["probability"] > 0.5].reset_index(drop=True) for links in (numbered, with_ids)]
    pd.testing.assert_frame_equal(*sure, atol=0.02)
    assert numbered["id_a"].dtype == np.int64


def test_the_parts_of_a_fit_agree_with_each_other():
    pair = named()
    fit = link(pair.a, pair.b)
    assert fit.patterns["pairs"].sum() == fit.n_pairs
    assert fit.patterns["matches"].sum() == pytest.approx(fit.overlap * fit.n_a, rel=0.02)
    assert fit.curve.choose("p50").n_linked == len(linked(fit))
    assert fit.parameters.groupby("field")[["m", "u"]].sum().to_numpy() == pytest.approx(1)
    assert fit.completeness.set_index("field").loc["zip", "b"] == (pair.b["zip"] != "").mean()
    assert fit.weights.sum(axis=1).corr(fit.links["probability"], method="spearman") > 0.95


def test_printing_a_fit_shows_no_record():
    pair = named()
    fit = link(pair.a, pair.b)
    shown = f"{fit!r} {fit.records!r}".lower()
    assert not any(value in shown for value in [*pair.a["birth_date"].drop_duplicates(), "a17"] if value)


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        (lambda b: b.iloc[:0], {}, "File B"),
        (lambda b: b[["id"]].assign(colour="red"), {}, "no shared columns"),
        (lambda b: b.drop(columns="id"), {"id": "id"}, 'no column "id" in file B'),
        (lambda b: b.assign(id=b["sex"]), {}, "repeats"),
        (lambda b: b.assign(id=b["id"].shift()), {}, "empty in 1 of the rows"),
        (None, {"fields": ["nope"]}, '"nope"'),
        (None, {"fields": ["sex", "sex"]}, "twice"),
        (None, {"fields": [("sex", "sex", "sex")]}, "pair of names"),
        (None, {"block_on": "nope"}, '"nope"'),
        (None, {"block_on": "id"}, "it is the ID"),
        (None, {"block_on": [[]]}, "list of names"),
        (None, {"exclude": ["nope"]}, '"nope"'),
        (None, {"person_id": "nope"}, '"nope"'),
        (None, {"cluster": "nope"}, '"nope"'),
        (None, {"model": "magic"}, "one-to-one"),
        (None, {"model": "multilevel"}, "cluster column"),
        (None, {"model": "one-to-one", "cluster": "zip"}, "Only the multi-level"),
        (None, {"cluster": "zip", "many_to_one": True}, "takes no"),
    ],
)
def test_mistakes_get_one_clear_message(change, options, words):
    pair = named()
    with pytest.raises(InputError, match=words):
        link(pair.a, change(pair.b) if change else pair.b, **options)


def test_a_handful_of_records_link():
    a = pd.DataFrame(
        {
            "first": ["Ada", "Bruno", "Chen", "Dara", "Emil"],
            "last": ["Okafor", "Lindqvist", "Wu", "Murphy", "Novak"],
            "dob": ["1950-03-14", "1961-07-30", "1972-11-21", "1983-01-19", "1994-09-25"],
        }
    )
    links = linked(link(a, a[::-1].replace("Murphy", "Murhpy")))
    assert links[["id_a", "id_b"]].to_numpy().tolist() == [[1, 5], [2, 4], [3, 3], [4, 2], [5, 1]]


cells = st.sampled_from(["", "a", "ann", "anne", "é", "0", "1", "-2.5", "12345", "1980-02-30", "01/02/1980", "9" * 30])
tables = st.lists(st.tuples(cells, cells, cells), min_size=1, max_size=8).map(
    lambda rows: pd.DataFrame(rows, columns=["surname", "dob", "age"])
)


@settings(derandomize=True, deadline=None, max_examples=120)
@given(tables, tables, st.sampled_from([{}, {"model": "fellegi-sunter"}, {"block_on": "age"}, {"person_id": "age"}]))
@pytest.mark.filterwarnings("error")
def test_any_small_files_give_probabilities_or_a_message(a, b, options):
    try:
        fit = link(a, b, **options)
    except InputError:
        return
    assert fit.links["probability"].between(0, 1).all()
    assert 0 <= fit.overlap <= 1
