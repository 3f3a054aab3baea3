"""Search the subsets and coarsenings of a request for the least identifying set that is enough."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from itertools import chain, combinations, count
from operator import attrgetter

import numpy as np

from reclink_core.hints import Array
from reclink_core.identifiers.appraisal import Appraisal, Appraiser
from reclink_core.identifiers.catalogue import BIRTH, NAMES, PLACE, SSN, Catalogue, Keys, in_place_of
from reclink_core.identifiers.comparison import reductions
from reclink_core.identifiers.identifier import Identifier
from reclink_core.planning.identifier_inputs import TIERS

MOST_SETS = 300
_NEAR_MISS = 1.25  # times the people available; within it, the normal approximation is not the last word
_SAWTOOTH = 0.005  # how far an exact power may dip below its target just past the size that reaches it
_exposure = attrgetter("exposure")


@dataclass(frozen=True)
class Search:
    """The sets that were forecast, out of `possible`, and the least identifying that reaches the power."""

    sets: list[Appraisal]
    possible: int
    requested: Appraisal
    least: Appraisal | None


def search(appraiser: Appraiser, cap: int = MOST_SETS) -> Search:
    """Forecast the sets that ask for no more than the request: all of them, if there are at most `cap`.

    Beyond that, sets of one tier that reveal about as much are represented by the one that links best.
    The winner's own reductions are then tried, until none of them is enough.
    """
    catalogue = appraiser.catalogue
    options = _options(catalogue, appraiser.requested)
    found = {appraiser.requested: appraiser.request}
    least: Appraisal | None = None
    waiting = _shortlist(catalogue, options, cap)
    while waiting:
        found = {each.keys: each for each in appraiser.screen(waiting)} | found
        for each in sorted(found.values(), key=_exposure):
            if _may_be_enough(appraiser, each):
                found[each.keys] = appraiser.appraise(each.keys)
                if found[each.keys].enough:
                    least = found[each.keys]
                    break
        waiting = [each.keys for each in reductions(catalogue, least.keys if least else ()) if each.keys not in found]
    sets = sorted((each for each in found.values() if each.keys), key=_exposure)
    possible = max(int(np.prod([len(family) for family in options])) - 1, len(sets))
    return Search(sets, possible, found[appraiser.requested], least)


def _may_be_enough(appraiser: Appraiser, screened: Appraisal) -> bool:
    """Whether a set is worth sizing by the plan's own method, which can be slow."""
    design = appraiser.plan.design
    if screened.enough or screened.needed > _NEAR_MISS * design.n:
        return screened.enough
    return appraiser.power_with(screened, design.n) >= design.power - _SAWTOOTH


def _options(catalogue: Catalogue, requested: Keys) -> list[list[Keys]]:
    """For each kind of identifier, the forms in which it could be asked for, starting with not at all."""
    allowed = {*requested, *chain.from_iterable(map(in_place_of, requested))}
    families = [NAMES, BIRTH, PLACE, SSN]
    families += [(key,) for key in requested if not any(key in family for family in families)]
    return [
        [
            keys
            for size in range(3 if family is NAMES else 2)
            for keys in combinations(family, size)
            if set(keys) <= allowed
        ]
        for family in families
    ]


def _evidence(field: Identifier) -> float:
    """The average weight that a true match gets from `field`, in bits."""
    frequency, right = field.spread.frequency, field.accuracy**2
    agree = right + (1 - right) * frequency
    weight = agree * np.log2(agree / frequency) + (1 - agree) * np.log2(max(1 - right, 1e-15))
    return float((1 - field.missing) * field.spread.share @ weight)


def _shortlist(catalogue: Catalogue, options: list[list[Keys]], cap: int) -> list[Keys]:
    """At most `cap` of the sets that take one option from each family."""

    def of_every_set(measure: Callable[[Keys], float], combine: np.ufunc) -> Array:
        return reduce(combine.outer, (np.array(list(map(measure, family))) for family in options)).ravel()

    tier = of_every_set(lambda keys: TIERS.index(catalogue.tier(keys)), np.maximum)
    bits = of_every_set(catalogue.bits, np.add)
    evidence = of_every_set(lambda keys: sum(map(_evidence, filter(None, catalogue.fields(keys)))), np.add)
    kept = best_first = np.argsort(-evidence)
    # Sets that single out everyone many times over need fewer representatives than those near the edge.
    edge = np.log2(max(catalogue.population, catalogue.inputs.registry_size, 2))
    position = np.arcsinh((bits[best_first] - edge) / 8)
    for widening in count():
        if len(kept) <= max(cap, 2 * len(TIERS)):
            break
        band = np.floor(position / (0.005 * 1.2**widening)) * len(TIERS) + tier[best_first]
        kept = best_first[np.unique(band, return_index=True)[1]]
    picks = zip(*np.unravel_index(kept, list(map(len, options))), strict=True)
    return [catalogue.tidy(key for family, i in zip(options, pick, strict=True) for key in family[i]) for pick in picks]
