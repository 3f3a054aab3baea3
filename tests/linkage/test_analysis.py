from dataclasses import replace

import numpy as np
import pytest

from benchmarks.analysis import NO_EFFECT, linked_files, type_one_errors
from reclink_core.errors import InputError
from reclink_core.linkage.analysis import LinkedStudy, prepare
from reclink_core.planning.curve import ThresholdCurve


@pytest.fixture(scope="module")
def linked():
    return linked_files(4000, replace(NO_EFFECT, effect=0.5), seed=1)


def prepared(linked, a=None, b=None, **changes):
    pair, fit = linked
    columns = {"treatment": "treatment", "outcome": "linear", "covariates": ["covariate"]} | changes
    return prepare(fit, pair.a if a is None else a, pair.b if b is None else b, **columns)


def test_the_default_model_holds_its_type_one_error_and_an_unadjusted_one_does_not():
    rates = type_one_errors(runs=60, n_a=1000, families=("linear",)).loc["linear"]
    assert rates[True] <= 7 / 60  # The 99th percentile of a 5% test.
    assert rates[False] >= 3 * 0.05


def test_it_adjusts_for_the_hospital_at_the_rules_threshold(linked):
    study = prepared(linked)
    result = study.analyse("npp")
    assert study.adjusted_for == ("hospital",)
    assert result.choice == linked[1].curve.choose("npp")
    assert result.corrected.value == pytest.approx(result.raw.value / result.choice.precision)


def test_the_correction_recovers_the_effect_that_false_links_shrink():
    effect = replace(NO_EFFECT, effect=2.0)
    results = [prepared(linked_files(2000, effect, seed)).analyse() for seed in range(10)]
    assert np.mean([result.raw.value for result in results]) < 1.85
    assert np.mean([result.corrected.value for result in results]) == pytest.approx(2, abs=0.1)


def test_rules_from_data_use_the_sandwich_variances(linked):
    study = prepared(linked)
    rows = study.curve.rows
    assert study.analyse("mev").raw.error ** 2 == pytest.approx(np.nanmin(study.variances))
    assert study.choose("ppv").n_linked == rows.n_linked[np.nanargmax(rows.precision**2 / study.variances)]
    assert study.choose("ppv").n_linked < study.choose("mev").n_linked


def test_an_odds_ratio_is_corrected_for_what_false_links_bring():
    # Risks of 2% and 4%, mixed 87 to 13 with the 15% of file B.
    n, treated = 20_000, np.repeat([0.0, 1.0], 10_000)
    outcome = 1.0 * (np.tile(np.arange(10_000), 2) < np.where(treated, 543, 369))
    curve = ThresholdCurve.from_table([0.87], [n])
    study = LinkedStudy("logistic", (), None, curve, np.full(n, 0.87), outcome, treated[:, None], (), 0.15)
    result = study.analyse()
    assert result.attenuation == pytest.approx(0.57, abs=0.02)
    assert result.corrected.value == pytest.approx(np.log(0.04 / 0.96 / (0.02 / 0.98)), abs=0.05)


def test_labels_decimal_commas_and_missing_values_are_read(linked):
    pair, _ = linked
    plain = prepared(linked).analyse()
    a = pair.a.assign(treatment=pair.a["treatment"].map({"0": "Control", "1": "Surgery"}))
    b = pair.b.assign(linear=pair.b["outcome"].str.replace(".", ","))
    assert prepared(linked, a, b).treated == "surgery"
    assert prepared(linked, a, b).analyse().raw.value == pytest.approx(plain.raw.value)
    b.loc[::2, "linear"] = ""
    assert prepared(linked, a, b).analyse().n_analysed == pytest.approx(plain.n_analysed / 2, rel=0.1)


def test_a_binary_outcome_gets_a_logistic_model(linked):
    assert prepared(linked, outcome="logistic").family == "logistic"


def test_a_constant_treatment_is_refused(linked):
    with pytest.raises(InputError, match="does not vary: choose another column"):
        prepared(linked, linked[0].a.assign(treatment="1"))


def test_a_treatment_given_by_whole_hospitals_is_refused(linked):
    a = linked[0].a
    with pytest.raises(InputError, match="does not vary among people who share hospital"):
        prepared(linked, a.assign(treatment=a["hospital"].str[1:].astype(int) % 2))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"treatment": "sex"}, "used to link"),
        ({"treatment": "dose"}, "dose"),
        ({"treatment": "id"}, "just two values"),
        ({"outcome": "id"}, "numbers that vary"),
        ({"covariates": ["id"]}, "categories"),
        ({"family": "logistic"}, "0 and 1"),
        ({"family": "poisson"}, "negative"),
    ],
)
def test_mistakes_are_explained(linked, changes, message):
    with pytest.raises(InputError, match=message):
        prepared(linked, **changes)
