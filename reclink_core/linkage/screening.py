"""Pairs of columns that would be no evidence, or false evidence, that two records are one person."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reclink_core.files.values import sample
from reclink_core.linkage.columns import Coded

ROW_ID = "it numbers the rows of its own file, and says nothing about the other"
CODED_DIFFERENTLY = "the two files code it differently"

_ENOUGH = 20


def flaw(coded: Coded) -> str | None:
    """Why two columns cannot be compared at all, if so."""
    in_a, in_b = coded.counts
    if not in_a.any() or not in_b.any():
        return f"it is empty in file {'B' if in_a.any() else 'A'}"
    if len(coded.values) == 1:
        return "it has the same value in every record"
    repeats = min(1 - np.count_nonzero(own) / own.sum() for own in (in_a, in_b))
    # When each file repeats its own values all the time, the other file should hold them too.
    expected = repeats > 0.9 and len(coded.values) <= 12
    return CODED_DIFFERENTLY if max(coded.shares_found) < (0.7 if expected else 0.05 * (repeats > 0.5)) else None


def is_unique(coded: Coded) -> bool:
    """Whether a code has a different value in nearly every record of each file."""
    return (
        not coded.is_date
        and all(np.count_nonzero(own) >= 0.99 * own.sum() for own in coded.counts)
        and coded.share_like(r"\d") > 0.9
        and coded.share_like(r"[a-z] [a-z]|@") < 0.5
    )


def _is_serial(coded: Coded) -> bool:
    """Whether either file's values count up with few gaps, among the same few letters if any."""
    letters = pc.replace_substring_regex(sample(coded.values), r"\d+", "")
    if pc.count_distinct(letters).as_py() > max(2, len(letters) / 10):
        return False
    digits = pc.struct_field(pc.extract_regex(coded.values, r"(?P<number>\d{1,15})"), 0)
    numbers = digits.fill_null("0").cast(pa.int64()).to_numpy()
    return any(np.ptp(numbers[own > 0]) < 2 * np.count_nonzero(own) for own in coded.counts)


def is_row_id(coded: Coded, others: list[Coded]) -> bool:
    """Whether a unique code is each file's own numbering, rather than an identifier such as an SSN.

    Records that share an identifier also agree on the `others` fields. Serial numbers are shared
    whoever is in the files, so they must show that far more clearly.
    """
    row_b = np.full(len(coded.values) + 1, -1)
    row_b[coded.b] = np.arange(len(coded.b))
    rows_a = np.flatnonzero((coded.a >= 0) & (row_b[coded.a] >= 0))
    if not len(rows_a):
        return min(len(coded.a), len(coded.b)) >= _ENOUGH or _is_serial(coded)
    best = 0.0
    for other in others:
        x, y = other.a[rows_a], other.b[row_b[coded.a[rows_a]]]
        both = (x >= 0) & (y >= 0)
        in_a, in_b = other.counts
        chance = in_a @ in_b / in_a.sum() / in_b.sum()
        if both.any() and chance < 0.9:
            best = max(best, (np.mean(x[both] == y[both]) - chance) / (1 - chance))
    if best > 0.9:
        return False
    return bool(others and len(rows_a) >= _ENOUGH and best < 0.1) or _is_serial(coded)
