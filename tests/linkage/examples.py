"""Small labelled pairs of files, and scores of links against them."""

from dataclasses import replace
from functools import cache

from reclink_core.simulation import synthetic


def draw(design, seed=1):
    return synthetic.generate(replace(design, outcome=None), seed)


@cache
def named(n_a=400, n_b=1_200, n_shared=None):
    return draw(synthetic.named(n_a, n_b, n_shared))


def linked(fit):
    return fit.links[fit.links["probability"] > 0.5]


def f1(pair, fit):
    return 2 * pair.correct(linked(fit)).sum() / (len(linked(fit)) + len(pair.truth))


def said(fit, *words):
    """Whether one of the fit's warnings holds all these words."""
    return any(all(word in warning for word in words) for warning in fit.warnings)
