from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import reclink_core as rc
from reclink_core.linkage.multilevel.result import decide
from reclink_core.simulation import synthetic
from reclink_core.simulation.multilevel import PUBLISHED
from reclink_core.simulation.population import Field


def link(pair, **options):
    return rc.link(pair.a, pair.b, id="id", cluster="hospital", **options)


def unshared(design):
    return replace(design, hospitals=replace(design.hospitals, shared_ids=False))


@pytest.fixture(scope="module")
def pair():
    return synthetic.generate(synthetic.examples()["hospitals"])


@pytest.fixture(scope="module")
def fit(pair):
    return link(pair)


def test_scenario_3_has_at_most_2_percent_false_links_at_90_percent_recall():
    pair = synthetic.generate(synthetic.clustered(sizes_b=PUBLISHED[2].sizes_b, hospital_names=False))
    fit = link(pair)
    right = pair.correct(fit.links.sort_values("probability", ascending=False)).cumsum()
    n_linked = np.searchsorted(right, 900) + 1
    assert fit.status == "converged" and not fit.warnings
    assert right[-1] >= 900 and 1 - 900 / n_linked <= 0.02


def test_hospitals_are_matched_and_their_names_are_not_a_patient_field(pair, fit):
    table = fit.clusters.table
    assert set(map(tuple, table[["hospital_a", "hospital_b"]].values)) == set(map(tuple, pair.hospital_truth.values))
    assert fit.clusters.n_matched(0.99) == 50
    assert set(table["names"]) == {"alike", "similar", "different"}
    assert set(fit.parameters["field"]) == {"sex", "age", "admission_date"}


def test_parameters_are_recovered(fit):
    equal = fit.parameters.query("level == 'equal'").set_index("field")
    for field in synthetic.examples()["hospitals"].fields:
        assert equal["m"][field.name] == pytest.approx(field.m, abs=0.025)
        assert equal["u"][field.name] == pytest.approx(field.u, rel=0.1)
    assert fit.overlap == pytest.approx(0.8, abs=0.03)


def test_the_estimated_gain_is_the_true_one(pair):
    a, b = pair.a.drop(columns="hospital_name"), pair.b.drop(columns="hospital_name")
    gain = link(replace(pair, a=a, b=b)).clusters.gain.set_index("recall").loc[0.8]
    exact = a.merge(b, on=["sex", "age", "admission_date"], suffixes=("_a", "_b"))
    assert gain["fellegi_sunter"] == pytest.approx(1 - pair.correct(exact).mean(), abs=0.02)
    assert gain["multilevel"] < 0.02


def with_missing(design):
    return replace(design, fields=[replace(field, missing_a=0.1, missing_b=0.15) for field in design.fields])


def partly_shared(pair):
    """The pair with a random 40% of its matches taken out of file B."""
    gone = pair.truth.sample(frac=0.4, random_state=0)
    return replace(pair, b=pair.b[~pair.b["id"].isin(gone["id_b"])], truth=pair.truth.drop(gone.index))


def with_fields(design, *fields):
    return replace(design, fields=fields)


EQUAL = synthetic.clustered((15,) * 80, (100,) * 150, hospital_names=False)
CALIBRATION = {
    "equal hospitals": EQUAL,
    "missing values": with_missing(EQUAL),
    "two fields and many ties": with_fields(EQUAL, synthetic.AGE, Field("ward", np.ones(25), 0.99)),
    "two records a hospital": synthetic.clustered((2,) * 300, (30,) * 300, hospital_names=False),
    "uneven hospitals with local ZIPs": unshared(synthetic.crude(1_200, 12_000, 1_200)),
    "names": unshared(replace(synthetic.named(800, 6_000, 800), hospitals=synthetic.uneven_hospitals(30))),
}


@pytest.mark.parametrize("name", CALIBRATION)
def test_best_candidate_probabilities_are_calibrated(name):
    pairs = [partly_shared(synthetic.generate(CALIBRATION[name], seed)) for seed in range(3)]
    fits = [link(pair) for pair in pairs]
    p = np.concatenate([fit.links["probability"] for fit in fits])
    right = np.concatenate([pair.correct(fit.links) for pair, fit in zip(pairs, fits, strict=True)])
    gaps = np.bincount(np.digitize(p, [0.1, 0.3, 0.6, 0.9]), p - right)
    assert np.abs(gaps).sum() / len(p) < 0.04
    assert p[p > 0.5].mean() == pytest.approx(right[p > 0.5].mean(), abs=0.03)
    assert right[p > 0.5].sum() > 0.4 * 3 * len(pairs[0].truth)
    assert all(fit.converged and fit.curve.calibrated for fit in fits)


def test_identical_candidates_share_the_probability(pair, fit):
    sure = fit.links.query("probability > 0.99").head(20)
    twins = pair.b[pair.b["id"].isin(sure["id_b"])].assign(id=lambda b: b["id"] + "x")
    links = link(replace(pair, b=pd.concat([pair.b, twins]))).links.set_index("id_a").loc[sure["id_a"]]
    assert links["probability"].to_numpy() == pytest.approx(0.5, abs=0.02)
    assert links["any_match"].min() > 0.98


def test_a_hospital_can_match_two(pair):
    split = pair.hospital_truth["hospital_b"][0]
    b = pair.b.copy()
    b.loc[(b["hospital"] == split) & (b.index % 2 == 0), "hospital"] = "annexe"
    table = link(replace(pair, b=b)).clusters.table
    true = b[b["id"].isin(pair.truth["id_b"])]["hospital"].value_counts()[[split, "annexe"]]
    assert list(table.set_index("hospital_b")["matches"][true.index]) == pytest.approx(list(true), abs=1)


def test_hospitals_missing_from_file_b_have_no_partner_or_links(pair):
    gone = pair.hospital_truth.head(15)
    fit = link(replace(pair, b=pair.b[~pair.b["hospital"].isin(gone["hospital_b"])]))
    assert fit.clusters.n_matched(0.5) == 35
    stranded = fit.links["id_a"].isin(pair.a["id"][pair.a["hospital"].isin(gone["hospital_a"])])
    assert not (fit.links["probability"][stranded] > 0.5).any()


@pytest.mark.parametrize("names", [True, False])
@pytest.mark.parametrize("seed", range(2))
def test_files_that_share_nobody_give_no_links(names, seed):
    fit = link(synthetic.generate(synthetic.clustered((15,) * 40, (80,) * 80, 0, hospital_names=names), seed))
    assert fit.status == "no evidence of overlap" and fit.links.empty and fit.warnings


def test_row_order_does_not_matter(pair, fit):
    shuffled = replace(pair, a=pair.a.sample(frac=1, random_state=0), b=pair.b.sample(frac=1, random_state=1))
    pd.testing.assert_frame_equal(link(shuffled).links, fit.links)


def test_records_without_a_hospital_are_reported_and_those_of_file_a_still_linked(pair):
    a, b = (file.assign(hospital=file["hospital"].mask(file.index % 20 == 0, "")) for file in (pair.a, pair.b))
    fit = link(replace(pair, a=a, b=b))
    assert sum("without a hospital" in warning for warning in fit.warnings) == 2
    blank = fit.links["id_a"].isin(a["id"][a["hospital"] == ""])
    assert pair.correct(fit.links[blank]).sum() > 15


def test_one_field_is_not_identified(pair):
    fit = link(pair, fields=["admission_date"])
    assert fit.status == "not identified" and not fit.curve.calibrated
    assert "not identified" in fit.warnings[0]


def test_hospitals_of_one_patient_are_not_identified():
    fit = link(synthetic.generate(synthetic.clustered((1,) * 80, (2,) * 80, hospital_names=False)))
    assert fit.status == "not identified"


def test_the_weakest_of_too_many_fields_are_left_out_by_name():
    fields = [Field(f"code_{n}", np.ones(n), 0.95) for n in (2, 3, 20, 30, 40, 50, 60, 70)]
    fit = link(synthetic.generate(with_fields(synthetic.clustered((20,) * 10, (40,) * 12), *fields)))
    assert '"code_2", "code_3".' in fit.warnings[0]
    assert fit.overlap > 0.95


@pytest.mark.parametrize(
    ("hospital", "message"),
    [(lambda file: "H1", "only one value"), (lambda file: "", "no values"), (lambda file: file["id"], "limit is")],
)
def test_an_unusable_cluster_column_is_refused(pair, hospital, message):
    with pytest.raises(rc.InputError, match=message):
        link(replace(pair, a=pair.a.assign(hospital=hospital), b=pair.b.assign(hospital=hospital)))


def test_the_three_way_rule_includes_both_cut_offs():
    assert list(decide([0.8, 0.79, 0.21, 0.2], 0.8, 0.2)) == ["link", "undecided", "undecided", "non-link"]
    with pytest.raises(rc.InputError, match="swap"):
        decide([0.5], 0.2, 0.8)
