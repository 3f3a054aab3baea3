import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from reclink_core.errors import InputError
from reclink_core.files.labels import BANDS, band_of, review_sample, with_records
from reclink_core.files.scores import read_scores
from reclink_core.files.write import safe_csv
from reclink_core.linkage.link import link
from reclink_core.linkage.recalibrate import recalibrate
from reclink_core.planning.curve import ThresholdCurve
from reclink_core.simulation import synthetic


class Study:
    """An overconfident tool: its log odds are three times the true ones, plus two."""

    def __init__(self, n=8000, n_unscored=2000, centre=0.0):
        rng = np.random.default_rng(0)
        log_odds = rng.normal(centre, 2.5, n)
        everyone = np.array([f"{number:06}" for number in range(n + n_unscored)])
        self.correct = rng.random(n) < expit(log_odds)
        matched = np.r_[self.correct, np.zeros(n_unscored, bool)] | (rng.random(len(everyone)) < 0.2)
        self.has_match = matched[:n]
        pairs = pd.DataFrame(
            {"id_a": everyone[:n], "id_b": "=B" + everyone[:n], "probability": expit(3 * log_odds + 2)}
        )
        partner = np.where(np.r_[self.correct, np.zeros(n_unscored, bool)], "=B", "other")
        self.truth = pd.DataFrame({"id_a": everyone, "id_b": partner + everyone})[matched]
        self.scores = read_scores(pairs, n_records=len(everyone))
        self.real = ThresholdCurve.from_table(
            self.correct,
            None,
            len(everyone),
            self.has_match,
            score=pairs.probability,
            unlisted_matches=matched[n:].sum(),
        )

    def reviewed(self, size=400, seed=0):
        sample = review_sample(self.scores.links, size, seed)
        person = sample.id_a.astype(int)
        return sample.assign(correct=self.correct[person] * 1, has_match=np.where(self.has_match[person], "yes", "no"))


STUDY = Study()


def accuracy(curve):
    return [getattr(curve.at(cut), name) for cut in (0.5, 0.99) for name in ("precision", "sensitivity", "fpf")]


def test_a_truth_file_recovers_the_real_accuracy():
    result = recalibrate(STUDY.scores, STUDY.truth)
    assert STUDY.scores.curve.at(0.5).precision > STUDY.real.at(0.5).precision + 0.15
    assert accuracy(result.curve) == pytest.approx(accuracy(STUDY.real), abs=0.005)
    assert result.curve.calibrated and result.from_truth and result.table.labelled.sum() == 8000
    assert result.links.sort_values("score").probability.is_monotonic_increasing


def test_a_reviewed_sample_recovers_it_on_average():
    curves = [recalibrate(STUDY.scores, safe_csv(STUDY.reviewed(seed=seed))).curve for seed in range(20)]
    assert np.mean([accuracy(curve) for curve in curves], axis=0) == pytest.approx(accuracy(STUDY.real), abs=0.02)


def test_the_sample_covers_every_band_and_hides_the_scores():
    links = STUDY.scores.links
    sample = review_sample(links, 200)
    assert list(sample) == ["id_a", "id_b", "correct", "has_match"] and sample.id_a.nunique() == 200
    assert np.bincount(band_of(links.probability[sample.index]), minlength=len(BANDS)).min() >= 10
    assert set(sample.id_a) < set(review_sample(links, 300).id_a)
    assert len(review_sample(links.head(7), 200)) == 7


def test_labels_join_back_after_a_spreadsheet_has_dropped_the_zeros():
    sample = STUDY.reviewed()
    resaved = sample.assign(id_a=sample.id_a.astype(int)).rename(columns=str.upper)
    assert accuracy(recalibrate(STUDY.scores, resaved).curve) == accuracy(recalibrate(STUDY.scores, sample).curve)


def test_labels_join_back_after_their_ids_have_become_decimals():
    sample = STUDY.reviewed()
    saved = sample.assign(id_a=sample.id_a.astype(float)).to_csv(index=False).encode()
    assert recalibrate(STUDY.scores, saved).n_labelled == len(sample)


def test_without_has_match_there_are_no_error_rates():
    result = recalibrate(STUDY.scores, STUDY.reviewed().assign(has_match=""))
    assert not result.curve.has_error_rates and "has_match" in result.notes[0]


def test_too_few_wrong_pairs_are_not_blamed_on_has_match():
    sample = STUDY.reviewed()
    sample = sample.drop(sample.index[sample.correct == 0][5:])
    assert "review more pairs" in recalibrate(STUDY.scores, sample).notes[0]


def test_a_truth_file_may_have_other_columns():
    assert recalibrate(STUDY.scores, STUDY.truth.assign(site="North", wave=1)).from_truth


def test_no_false_links_seen_is_not_a_precision_of_one():
    curve = recalibrate(STUDY.scores, STUDY.reviewed(100).assign(correct=1)).curve
    assert 0.97 < curve.choose("all").precision < 0.999


def test_a_small_count_of_false_links_cannot_be_read_back():
    pairs = pd.DataFrame({"id_a": range(500), "id_b": range(500), "probability": 0.9})
    curves = [recalibrate(read_scores(pairs), pairs.iloc[wrong:, :2]).curve for wrong in range(1, 11)]
    implied = [500 * (1 - curve.at(0).precision) for curve in curves]
    assert np.ptp(implied) < 0.2


def test_a_table_of_counts_is_corrected_by_counts_of_reviews():
    scores = read_scores(b"probability,count\n0.99,5000\n0.8,3000\n0.3,2000\n")
    result = recalibrate(scores, b"probability,reviewed,correct\n0.99,200,160\n0.8,200,100\n0.3,200,20\n")
    assert list(result.links.probability) == pytest.approx([0.8, 0.5, 0.1], abs=0.02)
    with pytest.raises(InputError, match="have no IDs"):
        recalibrate(scores, STUDY.truth)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda sample: sample.assign(correct=""), "is empty"),
        (lambda sample: sample.assign(correct="Secret"), "neither yes nor no"),
        (lambda sample: sample.head(20), "Fewer than 30"),
        (lambda sample: sample.assign(id_a=sample.id_b, id_b=sample.id_a), "None of the labelled pairs"),
        (lambda sample: sample[STUDY.scores.links.probability[sample.index] > 0.9], "part of the range"),
        (lambda sample: pd.concat([sample, sample.assign(correct=0)]), "both right and wrong"),
        (lambda sample: sample.drop(columns="id_b"), "Labels need"),
        (lambda sample: sample.rename(columns={"correct": "verdict"}), 'none named "correct"'),
        (lambda sample: sample.drop(columns="correct"), 'none named "correct"'),
        (lambda _: STUDY.scores.links, 'none named "correct"'),
        (lambda _: STUDY.truth.assign(clerical_match_score=1), "every pair is right"),
        (lambda _: STUDY.truth.assign(correct=1), "every pair is right"),
    ],
)
def test_unusable_labels_are_a_message(spoil, cause):
    with pytest.raises(InputError, match=cause):
        recalibrate(STUDY.scores, spoil(STUDY.reviewed()))


def test_a_truth_file_cannot_name_more_people_than_file_a_holds():
    with pytest.raises(InputError, match="raise the size of file A"):
        recalibrate(STUDY.scores.among(8000), STUDY.truth)


def test_our_own_fit_is_corrected_row_for_row():
    pair = synthetic.generate(synthetic.crude(2000, 20_000, 1000, 20), seed=0)
    fit = link(pair.a, pair.b, block_on=["hospital", "birth_year"])
    result = recalibrate(fit, pair.truth)
    assert result.links.id_a.equals(fit.links.id_a) and result.links.score.equals(fit.links.probability)
    linked = fit.links[fit.links.probability >= 0.5]
    assert result.curve.at(0.5).precision == pytest.approx(np.mean(pair.correct(linked)), abs=0.015)
    assert result.curve.at(0.5).sensitivity == pytest.approx(pair.truth.id_a.isin(linked.id_a).mean(), abs=0.015)


def test_records_are_shown_side_by_side():
    sample = pd.DataFrame({"id_a": ["1"], "id_b": ["2"]}, index=[7])
    shown = with_records(sample, pd.DataFrame({"dob": ["x"]}), pd.DataFrame({"born": ["y"]}))
    assert shown.to_dict("records") == [{"id_a": "1", "id_b": "2", "dob (A)": "x", "born (B)": "y"}]
