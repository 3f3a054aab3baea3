import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reclink_core.errors import InputError
from reclink_core.files import batches, best_pairs
from reclink_core.files.scores import read_scores
from tests.files import forms

rng = np.random.default_rng(0)
PAIRS = pd.DataFrame(
    {
        "match_probability": rng.integers(1, 40, 3000) / 40,
        "source_dataset_l": "cohort",
        "source_dataset_r": "registry",
        "mrn_l": [f"{number:04}" for number in rng.integers(700, size=3000)],
        "mrn_r": [f"B{number}" for number in rng.permutation(3000)],
        "surname_l": "x",
        "surname_r": "y",
    }
)
BEST = (
    PAIRS.sort_values(["mrn_l", "match_probability", "mrn_r"], ascending=[True, False, True])
    .drop_duplicates("mrn_l")[["mrn_l", "mrn_r", "match_probability"]]
    .to_numpy()
    .tolist()
)


def rows(scores):
    return scores.links.sort_values("id_a").to_numpy().tolist()


@pytest.fixture
def streamed(monkeypatch):
    monkeypatch.setattr(batches, "WHOLE_BYTES", 0)
    monkeypatch.setattr(batches, "HEAD_BYTES", 8000)
    monkeypatch.setattr(batches, "_ROWS_AT_A_TIME", 200)
    monkeypatch.setattr(best_pairs, "_FEWEST_WAITING", 10)


@pytest.mark.parametrize("form", ["comma", "title rows", "UTF-16", "Excel", "Parquet"])
def test_each_record_keeps_its_best_candidate(form):
    scores = read_scores(forms.SAVED[form](PAIRS), n_records=1000)
    assert rows(scores) == BEST and scores.datasets == ("cohort", "registry")
    assert scores.curve.at(0).share == len(BEST) / 1000
    assert not scores.curve.calibrated and not scores.curve.has_error_rates


@pytest.mark.parametrize("form", ["comma", "tab", "title rows", "byte-order mark", "Parquet"])
def test_streaming_changes_nothing(form, streamed, tmp_path):
    (tmp_path / "pairs").write_bytes(forms.SAVED[form](PAIRS.sample(frac=1, random_state=1)))
    assert rows(read_scores(tmp_path / "pairs")) == BEST


def test_a_folder_as_spark_writes_it(tmp_path):
    for number in range(3):
        PAIRS[number::3].to_parquet(tmp_path / f"part-{number}.snappy.parquet")
    (tmp_path / "_SUCCESS").touch()
    assert rows(read_scores(tmp_path)) == BEST


def test_pairs_are_turned_to_face_one_way_and_those_within_a_file_are_dropped():
    other_way = {name: name[:-1] + {"l": "r", "r": "l"}[name[-1]] for name in PAIRS.columns[1:]}
    within = PAIRS.head(5).assign(source_dataset_r="cohort", match_probability=1.0, mrn_r="0")
    assert rows(read_scores(pd.concat([PAIRS[:1000], PAIRS[1000:].rename(columns=other_way), within]))) == BEST


def test_file_a_may_be_on_the_right():
    scores = read_scores(PAIRS, swap=True)
    assert set(scores.links.id_a) == set(PAIRS.mrn_r) and scores.datasets == ("registry", "cohort")


def test_weights_decide_between_probabilities_that_round_to_one():
    scores = read_scores(b"match_weight,match_probability,id_l,id_r\n60,1,a,b1\n70,1,a,b2\n-1,0.33,c,b3\n")
    assert rows(scores) == [["a", "b2", 1], ["c", "b3", pytest.approx(1 / 3)]]


def test_a_table_of_counts_with_decimal_commas():
    scores = read_scores(b"Probability;Count;Any match\n0,9;600;0,95\n0,2;200;0,5\n", n_records=1000)
    choice = scores.curve.at(0.5)
    assert (choice.n_linked, choice.share, choice.precision) == (600, 0.6, 0.9)
    assert choice.sensitivity == pytest.approx(570 / 670) and not scores.has_ids


@pytest.mark.parametrize("count", ["41200", "41,200", "41.200", "41 200", "41200.0"])
def test_a_count_may_have_a_thousands_mark(count):
    assert read_scores(f"probability;count\n0,9;{count}\n0,2;800\n".encode()).n_scored == 42_000


def test_padded_ids_are_trimmed_as_in_any_other_file():
    padded = PAIRS.assign(mrn_l=PAIRS.mrn_l + "  ", mrn_r=" " + PAIRS.mrn_r)
    pd.testing.assert_frame_equal(read_scores(padded.to_parquet()).links, read_scores(PAIRS).links)


def test_a_note_at_the_end_of_a_streamed_file_is_a_message(monkeypatch):
    monkeypatch.setattr(batches, "WHOLE_BYTES", 0)
    with pytest.raises(InputError, match="notes at the end"):
        read_scores(forms.csv(PAIRS, after="(3000 rows)\n"))


def test_a_long_table_is_exact_at_round_thresholds():
    p = np.random.default_rng(1).beta(0.1, 0.1, 30_000)
    curve = read_scores(pd.DataFrame({"probability": p})).curve
    assert len(curve.count) < 1500
    for threshold in (0.001, 0.5, 0.937, 0.99, 0.99999):
        assert curve.at(threshold).n_linked == np.sum(p >= threshold)
        assert curve.at(threshold).precision == pytest.approx(p[p >= threshold].mean())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"id_a,id_b\nSecret,b\n", "no column of scores"),
        (b"id_a,id_b,probability\nSecret,b,95\n", "from 0 to 1"),
        (b"id_a,id_b,probability\na,b,Secret\n", "without a number"),
        (b"id_a,id_b,probability\n,Secret,0.5\n", "lack an ID"),
        (b"left,right,probability\nSecret,b,0.5\n", "neither IDs nor counts"),
        (b"probability,count\n0.5,-1\n0.6,5\n", "count must be"),
        (b"probability,count\n0.5,11\n", "fewer records than the 11"),
        (b"probability,any_match\n0.5,0.2\n", "swapped"),
        (b"p,source_dataset_l,source_dataset_r,id_l,id_r\n1,a,b,1,2\n1,a,c,1,2\n", "more than two files"),
    ],
)
def test_bad_scores_are_a_message(data, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read_scores(data, n_records=10)
    assert "Secret" not in str(caught.value)


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(["id_a,id_b,probability", "probability,count,any_match", "match_weight,id_l,id_r"]),
    st.lists(st.lists(st.sampled_from(["", "0", "1", "0.5", "-3", "inf", "nan", "x"]), min_size=3, max_size=3)),
)
def test_any_cells_give_a_curve_or_a_message(header, cells):
    try:
        curve = read_scores("\n".join([header, *map(",".join, cells)]).encode()).curve
    except InputError as error:
        assert "cannot be read" not in str(error)
    else:
        assert 0 <= curve.choose("all").precision <= 1
