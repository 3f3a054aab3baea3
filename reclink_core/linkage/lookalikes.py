"""Check the model of chance agreement against pairs that are known not to match: those within one file.

Where fields are weak, a small excess of look-alikes over what the model expects would pass for a large
overlap. Such an excess is just as visible inside the larger file, where it is measured and taken off.
"""

from functools import reduce

import numpy as np
import pandas as pd

from reclink_core.hints import Array
from reclink_core.linkage.chance import Chance, Lift
from reclink_core.linkage.levels import EQUAL
from reclink_core.linkage.people import code_hashes
from reclink_core.linkage.reference import Reference, neighbours
from reclink_core.linkage.threads import dot, in_parallel

_NEIGHBOURS, _LEAST_LEFT = 2_000, 0.1
_MOST_SETS, _RIDGE, _MOST_EXCESS = 48, 0.3, 50.0
_PRIOR_PAIRS = 5.0

CROWDS = (0.05, 0.5)
"""Where records are divided by their expected look-alikes. The model errs most for the rarest."""


def crowd_of(log_expected: Array) -> Array:
    """0 for the records with the fewest expected look-alikes, and one more past each of `CROWDS`."""
    return reduce(np.add, ((log_expected > np.log(edge)).view(np.int8) for edge in CROWDS))


def near_excess(reference: Reference, chances: list[Chance], levels: Array) -> list[Array]:
    """For each field and pattern, the log of how much an equal field raises the chance of a near miss.

    Two people in one town have similar postcodes, so that similarity is no sign of a typing slip.
    """
    alike = [pairs[:, :: pairs.shape[1] // _NEIGHBOURS + 1] for pairs in map(neighbours, reference.columns)]
    first, second = np.hstack(alike)
    given = np.repeat(np.arange(len(alike)), [pairs.shape[1] for pairs in alike])

    def measure(k: int) -> Array:
        chance, codes = chances[k], reference.columns[k]
        n_levels = len(chance.field.comparison.levels)
        if n_levels == 2:
            return np.zeros(levels.shape[1], np.float32)
        x, y = codes[first], codes[second]
        level = chance.field.comparison.compare(x, y)
        weight = np.exp(chance.rarity(np.where(level < n_levels - 1, level, -1), x, y))
        seen, weighted = (
            np.bincount(given * (n_levels + 1) + level + 1, own, len(alike) * (n_levels + 1)).reshape(len(alike), -1)[
                :, 1:
            ]
            for own in (None, weight)
        )
        expected = seen.sum(axis=1, keepdims=True) * np.append(chance.u[: n_levels - 1], chance.u[-1]) + 1e-12
        clear = seen - expected > 0.2 * expected + 3 * np.sqrt(expected) + 2
        excess = np.zeros((len(alike), len(chance.u) + 1), np.float32)
        excess[:, 1 : n_levels - 1] = np.log(np.where(clear, weighted / expected, 1))[:, 1:-1]
        # Where near misses are commoner, outright differences may be rarer.
        left = np.clip((seen[:, -1] + 1) / (expected[:, -1] + 1), _LEAST_LEFT, 1)
        excess[:, -2] = np.log(left) * excess.any(axis=1)
        chosen = np.zeros(levels.shape[1], np.float32)
        for j in np.flatnonzero(excess.any(axis=1)):
            own = excess[j][levels[k]] * (levels[j] == EQUAL)
            chosen = np.where(np.abs(own) > np.abs(chosen), own, chosen)
        return chosen

    return list(map(measure, range(len(chances))))


def joint_excess(
    reference: Reference, chances: list[Chance], lifts: list[Lift | None], equal: Array, doubt: Array
) -> Array:
    """The log of how much oftener than expected two people share all of a pattern's `equal` fields.

    There is a row for each pattern, and a column for each `crowd_of`. Only what exceeds two standard
    errors counts. It is measured for the sets of fields with the most `doubt`, and predicted for the rest.
    """
    _, example, which = np.unique((1 << np.arange(len(equal))) @ equal, return_index=True, return_inverse=True)
    measured = np.argsort(-np.bincount(which, doubt, len(example)), kind="stable")[:_MOST_SETS]
    hashes = [code_hashes(codes, k) for k, codes in enumerate(reference.columns)]
    shares = []
    for chance, lift, codes in zip(chances, lifts, reference.columns, strict=True):
        lifted = 0 if lift is None else (lift.b if reference.in_b else lift.a)[:, reference.records]
        share = np.where(codes < 0, 0, chance.frequency[codes]) * np.exp(lifted)
        shares.append(np.atleast_2d(share).astype(np.float32))

    def measure(pattern: int) -> Array:
        fields = np.flatnonzero(equal[:, pattern])
        if len(fields) < 2:
            return np.zeros(len(CROWDS) + 1)
        key, expected = np.zeros_like(hashes[0]), np.ones(len(hashes[0]))
        for k in fields:
            key += hashes[k]
            expected *= shares[k][0 if (lift := lifts[k]) is None else lift.row[pattern]]
        known = np.flatnonzero(expected)
        cell, expected = pd.factorize(key[known])[0], expected[known] * len(known)
        crowd = crowd_of(np.log(expected / reference.share))
        # Each record counts alike, except that one with almost no look-alikes can say little.
        weight = 1 / np.maximum(expected / (CROWDS[0] * reference.share), 1)
        seen = (np.bincount(cell).take(cell) - 1) * weight
        n_seen, n_expected, spread = (
            np.bincount(crowd, own, len(CROWDS) + 1) for own in (seen, expected * weight, seen * weight)
        )
        error = np.sqrt(2 * spread) / (n_seen + _PRIOR_PAIRS)
        return np.log((n_seen + _PRIOR_PAIRS) / (n_expected + _PRIOR_PAIRS)) - 2 * error

    found = np.array(in_parallel(measure, example[measured], len(reference.records)))
    design = np.vstack([equal[:, example], np.ones(len(example))]).T
    known = design[measured]
    slopes = np.linalg.solve(known.T @ known + _RIDGE * np.eye(len(design.T)), known.T @ found)
    excess = np.column_stack([dot(design, own) for own in slopes.T])
    excess[measured] = found
    return np.clip(excess, 0, np.log(_MOST_EXCESS))[which]
