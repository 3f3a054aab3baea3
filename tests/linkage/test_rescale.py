from functools import cache

import pytest

from reclink_core.errors import InputError
from reclink_core.linkage.link import link
from reclink_core.linkage.rescale import rescale
from reclink_core.simulation import synthetic
from tests.linkage.examples import draw, named


@cache
def pilot_and_full():
    pair = draw(synthetic.crude(4_000, 60_000, 3_200, n_hospitals=100))
    return pair, link(pair.a, pair.b.iloc[:6_000]), link(pair.a, pair.b)


def test_a_pilot_on_a_tenth_of_file_b_predicts_the_full_efficiency():
    pair, pilot, full = pilot_and_full()
    links = full.links[full.links["probability"] >= full.curve.choose("npp").threshold]
    true = len(links) / full.n_a * pair.correct(links).mean() ** 2
    predicted = rescale(pilot, registry_size=60_000, overlap=0.8)
    assert predicted.efficiency().max() == pytest.approx(true, abs=0.05)
    assert predicted.efficiency(0.2).max() == pytest.approx(full.curve.efficiency(0.2).max(), abs=0.07)


def test_the_pilots_own_size_and_overlap_give_back_its_curve():
    full = pilot_and_full()[2]
    again = rescale(full, full.n_b, full.overlap)
    assert again.efficiency().max() == pytest.approx(full.curve.efficiency().max(), abs=0.03)
    assert again.n_records == full.n_a


def test_a_larger_registry_is_worse():
    best = [rescale(pilot_and_full()[1], size, 0.5).efficiency().max() for size in (1e4, 1e5, 1e6, 1e8)]
    assert best == sorted(best, reverse=True)
    assert best[-1] < 0.25 * best[0]


def test_a_multilevel_pilot_can_be_carried_over():
    pair = draw(synthetic.clustered((20,) * 30, (50,) * 100, n_shared=400))
    fit = link(pair.a, pair.b, cluster="hospital")
    same, larger = (rescale(fit, size, fit.overlap).efficiency().max() for size in (fit.n_b, 100 * fit.n_b))
    assert same == pytest.approx(fit.curve.efficiency().max(), abs=0.05)
    assert larger < same


@pytest.mark.parametrize(("size", "overlap"), [(100, 0.9), (1e6, 0), (1e6, 50), (1e30, 0.5), (float("nan"), 0.5)])
def test_impossible_registries_are_refused(size, overlap):
    with pytest.raises(InputError):
        rescale(pilot_and_full()[1], size, overlap)


def test_uncalibrated_probabilities_are_not_carried_over():
    with pytest.raises(InputError, match="calibrated"):
        rescale(link(named().a, named().b, model="fellegi-sunter"), 1e6, 0.5)
