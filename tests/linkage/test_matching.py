from itertools import product

import numpy as np

from reclink_core.linkage.matching import Side, propagate


def marginals(a, b, odds, copies_a=1.0, copies_b=1.0):
    ones = np.ones(len(odds))
    sides = Side(np.array(a), copies_a * ones), Side(np.array(b), copies_b * ones)
    return propagate(np.array(odds, float), *sides, ones, sweeps=200)[0]


def enumerated(a, b, odds):
    chosen = np.array(list(product([False, True], repeat=len(odds))))
    weight = np.array(
        [
            np.prod(np.array(odds)[own]) * all(len(set(np.array(side)[own])) == own.sum() for side in (a, b))
            for own in chosen
        ]
    )
    return weight @ chosen / weight.sum()


def test_probabilities_are_exact_when_the_candidates_form_a_tree():
    a, b, odds = [0, 0, 1, 1, 2, 3], [0, 1, 1, 2, 2, 2], [3.0, 8.0, 0.5, 20.0, 4.0, 0.1]
    np.testing.assert_allclose(marginals(a, b, odds), enumerated(a, b, odds), rtol=1e-9)


def test_overwhelming_odds_are_still_ranked():
    a, b, odds = [0, 1, 1], [0, 0, 1], [1e40, 1e60, 3e20]
    np.testing.assert_allclose(marginals(a, b, odds), enumerated(a, b, odds), rtol=1e-6)


def test_copies_behave_like_separate_identical_records():
    spelled_out = marginals([0, 0, 0, 1, 1, 1], [0, 1, 2, 0, 1, 2], [4.0] * 6)
    np.testing.assert_allclose(spelled_out, marginals([0], [0], [4.0], 2.0, 3.0)[0])
