from itertools import product

import numpy as np
import pytest

from reclink_core.linkage.fellegi_sunter import fit_patterns
from reclink_core.linkage.link import link
from tests.linkage.examples import f1, named


def test_em_recovers_the_mixture_from_its_expected_pattern_counts():
    m, u = np.array([0.95, 0.9, 0.85, 0.7]), np.array([0.1, 0.2, 0.05, 0.3])
    levels = np.array(list(product([0, 1], repeat=4)))
    matches, others = (n * np.where(levels == 0, x, 1 - x).prod(axis=1) for n, x in ((5e4, m), (95e4, u)))
    fitted = fit_patterns(levels, matches + others, most_matches=2e5)
    assert fitted.converged
    assert [own[0] for own in fitted.m] == pytest.approx(m, abs=0.002)
    assert [own[0] for own in fitted.u] == pytest.approx(u, abs=0.002)
    assert fitted.probability == pytest.approx(matches / (matches + others), abs=0.003)


def test_a_pairs_weight_depends_only_on_its_pattern():
    pair = named()
    fit = link(pair.a, pair.b, model="fellegi-sunter")
    assert f1(pair, fit) > 0.97
    for name, own in fit.parameters.groupby("field"):
        assert set(fit.weights[name].round(6)) <= {0, *own["weight"].round(6)}


def test_no_overlap_gives_no_links():
    pair = named(400, 1_200, 0)
    assert link(pair.a, pair.b, model="fellegi-sunter").links.empty
