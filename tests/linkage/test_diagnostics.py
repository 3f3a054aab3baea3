import numpy as np
import pytest

from reclink_core.errors import InputError
from reclink_core.linkage import diagnostics
from reclink_core.linkage.link import link
from reclink_core.simulation import synthetic

PAIR = synthetic.generate(synthetic.examples()["crude"], seed=2)
A, B = PAIR.a.sample(frac=1, random_state=0), PAIR.b.sample(frac=1, random_state=1)


@pytest.fixture(scope="module")
def fit():
    return link(A, B, id="id")


def test_the_measured_curve_and_f1_match_a_direct_count(fit):
    truth, choice = diagnostics.mark(fit, PAIR.truth), fit.curve.choose("npp")
    links = fit.links[fit.links["probability"] >= choice.threshold]
    right, matched = PAIR.correct(links).sum(), links["id_a"].isin(PAIR.truth["id_a"])
    measured = truth.curve().at(choice.threshold)
    assert measured.precision == pytest.approx(right / len(links))
    assert measured.sensitivity == pytest.approx(matched.sum() / len(PAIR.truth))
    assert measured.fpf == pytest.approx((~matched).sum() / (len(A) - len(PAIR.truth)))
    assert truth.f1(choice) == pytest.approx(2 * right / (len(links) + len(PAIR.truth)))
    bands = truth.calibration
    assert bands["records"] @ bands["measured"] == pytest.approx(PAIR.correct(fit.links).sum())


def test_a_truth_file_is_read_by_its_headers_or_else_in_order(fit):
    expected = PAIR.correct(fit.links)
    for truth in (PAIR.truth[["id_b", "id_a"]], PAIR.truth.set_axis(["cohort", "registry"], axis=1)):
        assert np.array_equal(diagnostics.mark(fit, truth).correct, expected)
    with pytest.raises(InputError, match="None of the labelled"):
        diagnostics.mark(fit, PAIR.truth.set_axis(["id_b", "id_a"], axis=1))
    with pytest.raises(InputError, match="reviewed sample"):
        diagnostics.mark(fit, fit.links.assign(correct=1))


def test_pairs_are_taken_from_both_sides_of_the_threshold(fit):
    choice = fit.curve.choose("p50")
    rows = diagnostics.around_threshold(fit, choice, each_side=3)
    assert diagnostics.is_linked(fit, choice)[rows].tolist() == [True] * 3 + [False] * 3
    breakdown = diagnostics.pair_breakdown(fit, A, B, rows[0]).set_index("field")
    assert breakdown.loc["zip", "a"] == A.set_index("id").loc[fit.links["id_a"].iloc[rows[0]], "zip"]
    assert breakdown["weight"].sum() == pytest.approx(fit.weights.iloc[rows[0]].sum())


@pytest.mark.parametrize(("column", "n_groups"), [("sex", 2), ("birth_year", 5), ("id", 13)])
def test_every_record_is_counted_once_as_linked_or_unlinked(fit, column, n_groups):
    choice = fit.curve.choose("npp")
    table = diagnostics.linked_by_group(fit, A, column, choice)
    assert len(table) == n_groups
    assert (table["linked"].sum(), table["unlinked"].sum()) == (choice.n_linked, len(A) - choice.n_linked)


def test_a_group_that_seldom_links_stands_out(fit):
    matched = A["id"].isin(PAIR.truth["id_a"])
    a = A.assign(insured=np.where(matched, "yes", ""))
    table = diagnostics.linked_by_group(fit, a, "insured", fit.curve.choose("npp")).set_index("group")
    assert table.loc["yes", "difference"] > 1
    linked = fit.links["id_a"][diagnostics.is_linked(fit, fit.curve.choose("npp"))]
    assert table.loc["(missing)", "share_linked"] == pytest.approx(A["id"][~matched].isin(linked).mean())
