from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from reclink_core.linkage import accelerate, quality
from reclink_core.linkage.fields import Field as Compared
from reclink_core.linkage.link import link
from reclink_core.simulation import synthetic
from reclink_core.simulation.population import Design, Field
from tests.linkage.examples import draw, f1, linked, named, said

FIELDS = [
    Field("sex", [0.4, 0.6], 0.99),
    Field("year", np.ones(40), 0.97),
    Field("day", np.ones(365), 0.95, missing_b=0.2),
    Field("town", np.arange(1, 201) ** -0.8, 0.9),
    Field("doctor", np.ones(60), 0.85),
]


@pytest.mark.parametrize("model", ["one-to-one", "fellegi-sunter"])
@pytest.mark.parametrize("n_shared", [600, 2_400])
def test_known_m_u_and_overlap_are_recovered(model, n_shared):
    pair = draw(Design(3_000, 6_000, n_shared, FIELDS))
    fit = link(pair.a, pair.b, model=model)
    equal = fit.parameters.query("level == 'equal'").set_index("field")
    for field in FIELDS:
        assert equal.loc[field.name, "m"] == pytest.approx(field.m, abs=0.04)
        assert equal.loc[field.name, "u"] == pytest.approx(field.u, rel=0.06)
    assert fit.overlap == pytest.approx(n_shared / 3_000, abs=0.03)
    assert fit.status == "converged"
    assert fit.curve.calibrated == (model == "one-to-one")


def test_probabilities_are_calibrated_when_zip_codes_cluster_within_hospitals():
    pair = draw(synthetic.crude(3_000, 30_000))
    fit = link(pair.a, pair.b)
    links = fit.links.assign(right=pair.correct(fit.links), matched=fit.links["id_a"].isin(pair.truth["id_a"]))
    for claim, truth in (("probability", "right"), ("any_match", "matched")):
        for _, band in links.groupby(pd.cut(links[claim], [0, 0.2, 0.8, 1])):
            error = np.sqrt(band[claim].mean() * (1 - band[claim].mean()) / len(band))
            assert band[claim].mean() == pytest.approx(band[truth].mean(), abs=3 * error + 0.005)
    assert linked(fit)["probability"].mean() == pytest.approx(pair.correct(linked(fit)).mean(), abs=0.02)


@pytest.mark.parametrize("design", [synthetic.named, synthetic.crude])
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_files_that_share_nobody_are_not_linked(design, seed):
    pair = draw(design(1_000, 5_000, 0), seed)
    fit = link(pair.a, pair.b)
    assert fit.status == "no evidence of overlap"
    assert said(fit, "no evidence of overlap")
    assert list(fit.links) == ["id_a", "id_b", "probability", "any_match"]
    assert (len(fit.links), fit.overlap, fit.curve.choose("npp").n_linked) == (0, 0, 0)


def test_a_handful_of_shared_people_are_still_found():
    pair = named(2_000, 4_000, 10)
    assert f1(pair, link(pair.a, pair.b)) >= 0.85


def test_a_field_that_repeats_another_is_not_counted_twice():
    pair = draw(Design(2_000, 4_000, 1_000, [FIELDS[k] for k in (0, 1, 3, 4)]))
    once = link(pair.a, pair.b)
    twice = link(*(own.assign(town_name="town " + own["town"]) for own in (pair.a, pair.b)))
    assert twice.overlap == pytest.approx(once.overlap, abs=0.06)
    assert linked(twice)["probability"].mean() == pytest.approx(pair.correct(linked(twice)).mean(), abs=0.05)


def test_a_rare_value_weighs_more_than_a_common_one():
    pair = named(1_000, 3_000)
    fit = link(pair.a, pair.b)
    x, y = pair.a["first_name"].to_numpy()[fit.row_a], pair.b["first_name"].to_numpy()[fit.row_b]
    equal = (x == y) & (x != "")
    commonness = np.log(pair.b["first_name"].value_counts()[x[equal]])
    assert np.corrcoef(commonness, fit.weights["first_name"][equal])[0, 1] < -0.9
    assert (fit.weights["first_name"][x == ""] == 0).all()


def test_swapped_names_are_caught():
    pair = named(1_000, 5_000)
    names = ["first_name", "last_name"]
    b = pair.b.copy()
    b.loc[::4, names] = b.loc[::4, names[::-1]].to_numpy()
    assert f1(pair, link(pair.a, b, fields=[*names, "sex"])) > 0.9 * f1(
        pair, link(pair.a, pair.b, fields=[*names, "sex"])
    )


def test_what_values_turn_into_is_learned():
    pair = named(1_500, 3_000)
    commonest = pair.a["first_name"].value_counts().index[0]
    b = pair.b.replace({"first_name": {commonest: "Zuzu"}})
    fit = link(pair.a, b)
    nicknamed = (pair.a["first_name"].to_numpy()[fit.row_a] == commonest) & pair.correct(fit.links)
    assert fit.weights["first_name"][nicknamed].median() > 2


def test_nobody_is_linked_twice_and_p_never_exceeds_q():
    pair = draw(synthetic.crude(1_000, 2_000, 900))
    links = link(pair.a, pair.b).links
    assert links["id_a"].is_unique
    assert links.query("probability > 0.5")["id_b"].is_unique
    assert (
        (links["probability"] >= 0) & (links["probability"] <= links["any_match"]) & (links["any_match"] <= 1)
    ).all()


def test_reaching_the_iteration_limit_is_not_convergence(monkeypatch):
    monkeypatch.setattr(accelerate, "_MOST_CYCLES", 1)
    pair = draw(Design(1_000, 3_000, 500, [FIELDS[k] for k in (0, 1, 3, 4)]))
    fit = link(pair.a, pair.b)
    assert (fit.converged, fit.status) == (False, "not converged")
    assert said(fit, "iteration limit")


def test_too_few_fields_are_named():
    pair = named()
    assert said(link(pair.a, pair.b, fields=["last_name", "birth_date"]), "Too few fields")


def test_one_weak_field_cannot_set_a_sample_size():
    pair = named(2_000, 5_000)
    fit = link(pair.a, pair.b, fields=["birth_date"])
    assert (fit.status, fit.curve.calibrated) == ("not identified", False)


def test_a_field_that_is_no_evidence_is_named():
    pair, rng = named(), np.random.default_rng(0)
    fit = link(*(own.assign(noise=rng.integers(4, size=len(own))) for own in (pair.a, pair.b)))
    assert said(fit, '"noise"', "m ≤ u")
    assert not said(fit, '"sex"')


def test_tied_candidates_share_the_probability_and_are_named():
    pair = draw(Design(500, 4_000, 500, [replace(FIELDS[k], accuracy=1) for k in (0, 1, 3)]))
    names = [field.name for field in FIELDS if field.name in pair.a]
    fit = link(pair.a, pair.b, fields=[Compared(name, name, "category") for name in names])
    alike = pair.b.groupby(names)["id"].transform("size").to_numpy()[fit.row_b]
    assert (fit.links["probability"] <= 1 / alike + 1e-9).all()
    assert said(fit, "tied")


def test_errors_that_come_together_inflate_the_sensitivity_far_less_for_being_modelled(monkeypatch):
    fields = [replace(field, accuracy=0.995, missing_b=0) for field in FIELDS[1:]] + [Field("nurse", np.ones(90))]
    pair, rng = draw(Design(4_000, 4_000, 2_000, fields)), np.random.default_rng(0)
    poor = rng.random(4_000) < 0.25
    spoilt = {
        field.name: pair.b[field.name].mask(poor & (rng.random(4_000) < 0.35), rng.permutation(pair.b[field.name]))
        for field in fields
    }

    def overclaim():
        fit = link(pair.a, pair.b.assign(**spoilt))
        choice = fit.curve.choose("are", event_rate=0.2)
        found = fit.links.loc[fit.links["any_match"] >= choice.threshold, "id_a"].isin(pair.truth["id_a"])
        return abs(choice.sensitivity - found.sum() / 2_000)

    modelled = overclaim()
    monkeypatch.setattr(quality, "_SPREADS", (0.0,))
    assert modelled < overclaim() / 2
