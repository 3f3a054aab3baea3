"""Value frequencies from a pilot file, in bins that hold no value and no small count."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from reclink_core.errors import require
from reclink_core.files.values import clean_values
from reclink_core.hints import Array
from reclink_core.planning.adopt import SMALLEST_CELL
from reclink_core.planning.identifier_inputs import FrequencyBin

FEWEST_RECORDS = 200
_SMALLEST_SHARE = 0.05
# Ordered pairs with equal values. Ten people cannot make this many, so fewer are never reported.
_FEWEST_TWINS = SMALLEST_CELL * (SMALLEST_CELL - 1)


def value_counts(column: pd.Series) -> Array:
    """How many records hold each value, once case, spacing and placeholders are cleaned away."""
    raw = column.value_counts()
    cleaned = raw.groupby(clean_values(raw.index.tolist()).to_numpy(zero_copy_only=False)).sum()
    return cleaned.drop("", errors="ignore").to_numpy()


def frequency_bins(counts: ArrayLike) -> tuple[FrequencyBin, ...]:
    """Summarise how many records hold each value of a column.

    Values are pooled, rarest first, until a bin has at least 11 people and a twentieth of the file, and all
    values held by 10 people or fewer share the first bin. A bin's frequency is the chance that someone else
    in the file has the same value, which does not overrate rare values as their share of a small file would.
    Both figures are rounded, so that neither gives back a count.
    """
    sizes, values = np.unique(np.asarray(counts, dtype=float), return_counts=True)
    people = sizes * values
    total = people.sum()
    require(
        total >= FEWEST_RECORDS,
        f"That column has fewer than {FEWEST_RECORDS} filled cells, too few to take frequencies from "
        "without describing individuals: use a larger file, or type how often two people agree.",
    )
    fewest = max(SMALLEST_CELL, _SMALLEST_SHARE * total)
    starts, running = [0], np.cumsum(people) - people
    for row in np.flatnonzero(sizes >= SMALLEST_CELL):
        if running[row] - running[starts[-1]] >= fewest and total - running[row] >= fewest:
            starts.append(int(row))
    in_bin = np.add.reduceat(people, starts)
    twins = np.add.reduceat(people * (sizes - 1), starts)
    require(
        twins[0] >= _FEWEST_TWINS or in_bin[0] < total / 2,
        "Too few records share a value in that column to tell how rare its values are: "
        "use a larger file, or type how often two people agree.",
    )
    twins = np.maximum(twins, _FEWEST_TWINS)
    return tuple(
        FrequencyBin(share=round(size / total, 2), frequency=float(f"{pairs / (size * (total - 1)):.2g}"))
        for size, pairs in zip(in_bin, twins, strict=True)
    )
