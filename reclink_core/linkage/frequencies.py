"""How often different people share a value, alone and given the other values that they share."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from reclink_core.hints import Array

_SAMPLE, _SCORED = 20_000, 2_000
_STRENGTHS = (4.0 ** np.arange(-2, 7, dtype=np.float32))[:, None]
_LEAST_GAIN, _GAIN_FROM_REPEATS = 0.01, 0.5
_MOST_PREDICTORS = 4


def value_counts(codes: Array, copies: Array, n_values: int) -> Array:
    """How many people hold each value, with a last entry of zero that the code for missing indexes."""
    return np.append(np.bincount(codes + 1, copies, n_values + 1)[1:], 0)


def value_frequencies(in_a: Array, in_b: Array) -> Array:
    """The share of people who hold each value, leaving out the two records that are being compared.

    A value that nobody else holds gets the Good-Turing estimate: almost nothing for an SSN, since no
    file holds any SSN twice, and much more for a surname.
    """
    once, twice = (np.count_nonzero(in_a == n) + np.count_nonzero(in_b == n) for n in (1, 2))
    unseen = np.clip(4 * (twice + 1) / (once + 1), 0.002, 1)
    counts = in_a + in_b
    return (np.maximum(counts - 2, 0) + unseen) / counts.sum()


def combine(first: Array, second: Array) -> Array:
    """One code for each combination of two codes; -1 where either is missing."""
    width = int(second.max(initial=0)) + 1
    missing = (first < 0) | (second < 0)
    key = first.astype(np.int64) * width + second
    if (int(first.max(initial=0)) + 1) * width > 12 * len(key):
        key = pd.factorize(key)[0]
    key[missing] = -1
    return key


@dataclass(frozen=True)
class Context:
    """Fields that predict another, as a postcode predicts the town.

    The other field's frequency among people who share the first of them is shrunk towards its overall
    frequency, as if `strengths[0]` more people had been seen; that among people who also share the
    second is shrunk towards the result; and so on. `gain` is what the last of the fields adds to the
    log-likelihood of a record, each left out in turn.
    """

    fields: tuple[int, ...]
    strengths: tuple[float, ...]
    gain: float = 0.0

    def frequency(self, columns: list[Array], codes: Array, copies: Array, overall: Array) -> Array:
        """For each record, the chance that somebody who shares this context also shares its value."""
        given = np.zeros(len(codes), int)
        for field, strength in zip(self.fields, self.strengths, strict=True):
            given = combine(given, columns[field])
            same, among = _company(given, codes, slice(None), copies)
            overall = (same + strength * overall) / (among + strength)
        return overall


def _company(given: Array, codes: Array, rows: slice, copies: Array | None = None) -> tuple[Array, Array]:
    """For each of `rows`, how many others share both its context and its value, and how many its context."""
    cells = combine(given, codes)
    return _others(cells, rows, copies), _others(np.where(codes < 0, -1, given), rows, copies)


def _others(codes: Array, rows: slice, copies: Array | None = None) -> Array:
    counts = np.bincount(codes + 1, copies).astype(np.float32) - 1
    counts[0] = 0
    return counts.take(codes[rows] + 1)


@dataclass(frozen=True)
class _Trial:
    """A context, and the frequency that it predicts for each record's value."""

    context: Context
    predicted: Array


def _try(columns: list[Array], codes: Array, rows: slice, so_far: _Trial, field: int) -> _Trial:
    given = columns[field]
    for earlier in so_far.context.fields:
        given = combine(given, columns[earlier])
    same, among = _company(given, codes, rows)
    predicted = (same + _STRENGTHS * so_far.predicted) / (among + _STRENGTHS)
    gains = np.log(predicted / so_far.predicted).mean(axis=1)
    best = gains.argmax()
    context = Context(
        (*so_far.context.fields, field), (*so_far.context.strengths, float(_STRENGTHS[best, 0])), float(gains[best])
    )
    return _Trial(context, predicted[best])


def find_contexts(columns: list[Array], repeated: float = 0.0) -> list[list[Context]]:
    """For each field of one file, whose rows are in random order, the contexts that predict it, best first.

    A field is predicted only from more varied fields, so no evidence is discounted twice. One file
    is used because across the two, true matches would make every field seem to predict every other.
    So do repeats that were not recognised, so the more of the file is `repeated`, the more gain is needed.
    """
    columns = [codes[:_SAMPLE] for codes in columns]
    rows = slice(_SCORED)
    overall = [(_others(codes, rows) + 0.5) / float(np.count_nonzero(codes >= 0) + 1) for codes in columns]
    variety = [
        -np.log(share[codes[rows] >= 0]).sum() / (np.count_nonzero(codes[rows] >= 0) + 1)
        for share, codes in zip(overall, columns, strict=True)
    ]
    order = np.argsort(np.negative(variety), kind="stable").tolist()

    def useful(trials: list[_Trial]) -> list[_Trial]:
        least = _LEAST_GAIN + _GAIN_FROM_REPEATS * repeated
        return sorted((one for one in trials if one.context.gain > least), key=lambda one: -one.context.gain)

    contexts = []
    for k, codes in enumerate(columns):
        attempt, nothing = partial(_try, columns, codes, rows), _Trial(Context((), ()), overall[k])
        singles = useful([attempt(nothing, j) for j in order[: order.index(k)]])[:_MOST_PREDICTORS]
        doubles = useful([attempt(singles[0], other.context.fields[0]) for other in singles[1:]])
        contexts.append([trial.context for trial in doubles[:1] + singles])
    return contexts
