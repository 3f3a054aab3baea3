"""The default model: each person has at most one match, and the probabilities are meant to be believed."""

from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce

import numpy as np

from reclink_core.hints import Array, Progress
from reclink_core.linkage import scoring
from reclink_core.linkage.changes import split_fields
from reclink_core.linkage.comparison import Comparison, Pairs
from reclink_core.linkage.em import Matching, Parameters
from reclink_core.linkage.evidence import Evidence
from reclink_core.linkage.fit import Estimate
from reclink_core.linkage.levels import MISSING
from reclink_core.linkage.overlap import files_overlap
from reclink_core.linkage.rivals import judge_rivals
from reclink_core.linkage.threads import in_parallel

# Pairs with lower odds than these are left out of the first fit, and of the later ones.
_FIRST_ODDS, _LEAST_ODDS = 1e-3, 1e-4
_HOPELESS = 0.01
_ROUGHLY = 1e-3
"""The tolerance of the first fit, which only has to give the later ones a start."""
_ROUNDS_OF_LEARNING = 2


@dataclass(frozen=True)
class _Weighed:
    """Pairs, and what their own values add to their patterns' log weights: by field, and as a whole."""

    pairs: Pairs
    by_field: list[Array]
    joint: Array

    @cached_property
    def rarity(self) -> Array:
        return reduce(np.add, self.by_field, self.joint)

    def take(self, which: Array) -> "_Weighed":
        return _Weighed(self.pairs.take(which), [own[which] for own in self.by_field], self.joint[which])

    def contenders(self, model: Matching, parameters: Parameters, least: float) -> "_Weighed":
        """The pairs with odds above `least` that are not hopelessly outbid. The model is focused on them."""
        weight = model.weight(parameters, self.pairs, self.rarity)
        which = model.contenders(parameters, self.pairs, weight, least)
        pairs = self.pairs.take(which)
        model.focus(pairs, self.rarity[which])
        hopeful = model.probability(parameters, sweeps=1) * model.copies > least * _HOPELESS
        hopeful[scoring.choose_best(model.comparison, pairs, weight[which] + np.log(model.free))] = True
        kept = self.take(which[hopeful])
        model.focus(kept.pairs, kept.rarity)
        return kept


def fit_one_to_one(comparison: Comparison, many_to_one: bool, progress: Progress) -> Estimate:
    """Fit m and the overlap, then learn what values turn into and fit again."""
    evidence = Evidence(comparison)
    model = Matching(comparison, split_fields(comparison, evidence.u, evidence.leaders), many_to_one)
    weighed = _weigh(evidence, model)

    progress(0.6, "Fitting the model")
    weighed.contenders(model, model.start, _FIRST_ODDS)
    parameters = model.fit(model.start, _ROUGHLY)
    overlaps = files_overlap(comparison, model.coverage, model.m_by_field(parameters), evidence.u, weighed.rarity)

    progress(0.8, "Refining the model")
    parameters = model.with_spread(parameters)
    weighed = weighed.contenders(model, parameters, _LEAST_ODDS)
    if overlaps:
        weighed, parameters = _learn(evidence, model, weighed, parameters)
    repeated = evidence.reference.repeated if evidence.reference.in_b else 0.0
    return scoring.summarise(comparison, _score(model, weighed, parameters, overlaps, repeated))


def _weigh(evidence: Evidence, model: Matching) -> _Weighed:
    pairs = model.comparison.pairs
    by_field = in_parallel(lambda k: evidence.rarity(k, pairs), range(len(evidence.u)), len(pairs.a))
    odds = np.exp(model.weight(model.start, pairs, reduce(np.add, by_field))) * model.prior(model.start)
    doubt = odds / (1 + odds) ** 2 * model.comparison.copies(pairs)
    return _Weighed(pairs, by_field, evidence.joint(pairs, by_field, doubt))


def _learn(evidence: Evidence, model: Matching, plain: _Weighed, parameters: Parameters) -> tuple[_Weighed, Parameters]:
    """Learn from the matches so far what values turn into and how errors go together, and fit again.

    This is not run to convergence: it is flexible enough that, fed its own results for long, it would
    start to explain the likeness of different people.
    """
    learned, fields = plain, list(range(len(evidence.u)))
    for _ in range(_ROUNDS_OF_LEARNING):
        matches = model.probability(parameters, sweeps=4) * model.copies
        found = in_parallel(
            partial(evidence.learn, plain.pairs, model.m_by_field(parameters), plain.by_field, matches),
            fields,
            len(matches),
        )
        changes = {k: change for k, change in zip(fields, found, strict=True) if change.any()}
        learned = replace(plain, by_field=[own + changes.get(k, 0) for k, own in enumerate(plain.by_field)])
        model.reweigh(learned.rarity)
        parameters, fields = model.fit(model.with_spread(parameters)), list(changes)
        if not fields and not parameters.spread:
            break
    return learned, parameters


def _score(
    model: Matching, weighed: _Weighed, parameters: Parameters, overlaps: bool, repeated: float
) -> scoring.Scored:
    comparison, pairs = model.comparison, weighed.pairs
    probability, weight = (model.probability(parameters, sweeps=3), model.weight(parameters, pairs, weighed.rarity))
    best = scoring.choose_best(comparison, pairs, weight + np.log(model.free))
    rivals = judge_rivals(comparison, pairs, probability, weight, best, model.many_to_one, repeated)
    patterns, parts = pairs.pattern[best], model.parts
    by_field = np.array([own[best] for own in weighed.by_field], float)
    for k, m, u, level in zip(parts.field, parameters.m, parts.u, parts.levels[:, patterns], strict=True):
        by_field[k] += scoring.level_weights(m, u)[level]
    # What belongs to the pair as a whole is shared equally by the fields that were compared.
    compared = comparison.levels[:, patterns] != MISSING
    by_field += compared * (weight[best] - by_field.sum(axis=0)) / np.maximum(compared.sum(axis=0), 1)
    return scoring.Scored(
        pairs,
        probability,
        best,
        rivals.best_probability,
        found=model.a.total(probability * model.b.copies * comparison.allowed[pairs.pattern])[best],
        weights=list(by_field),
        m=model.m_by_field(parameters),
        u=model.u[: len(by_field)],
        n_matches=model.n_matches(parameters),
        overlaps=overlaps,
        history=np.concatenate([solution.history for solution in model.solutions]),
        converged=model.solutions[-1].converged,
        warnings=rivals.warnings,
    )
