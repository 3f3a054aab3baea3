"""Which column of file A goes with which column of file B."""

from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
from rapidfuzz.fuzz import partial_ratio

from reclink_core.files.columns import column_key
from reclink_core.linkage.columns import Coded, Reading, as_numbers, encode, meaning
from reclink_core.linkage.full_names import PARTS, holds_full_names

_SAMPLE_ROWS = 20_000
_MOST_COMPARED_BY_VALUE = 40
_MOST_PARTNERS = 2
_ANSWERS = ("yes", "no", "y", "n", "true", "false", "t")


def pair_columns(a: pd.DataFrame, b: pd.DataFrame, reading: Reading) -> list[tuple[str, str]]:
    """Pair columns with the same header, then with the same meaning, then with the same values.

    A column of full names is paired twice: with the first name and with the surname.
    """
    pairs: dict[str, str] = {}
    for key in _HEADER_KEYS:
        free: dict[str | None, list[str]] = {}
        for column in b.columns.difference(list(pairs.values())):
            free.setdefault(key(column), []).append(column)
        for column in a.columns.difference(list(pairs)):
            if key(column) is not None and free.get(key(column)):
                pairs[column] = free[key(column)].pop(0)
    rest_a, rest_b = a.columns.difference(list(pairs)), b.columns.difference(list(pairs.values()))
    names = _with_full_name(a[rest_a], b[rest_b], reading) or [
        (full, part) for part, full in _with_full_name(b[rest_b], a[rest_a], reading)
    ]
    rest_a, rest_b = rest_a.difference([x for x, _ in names]), rest_b.difference([y for _, y in names])
    if len(rest_a) and len(rest_b):
        pairs |= _by_values(_profiles(a[rest_a], reading), _profiles(b[rest_b], reading))
    return sorted([*pairs.items(), *names], key=lambda columns: a.columns.get_loc(columns[0]))


def _with_full_name(own: pd.DataFrame, other: pd.DataFrame, reading: Reading) -> list[tuple[str, str]]:
    """One file's first name and surname, each with the other file's full name, if there is one."""
    parts = [next((column for column in own if meaning(column) == part), "") for part in PARTS]
    if all(parts):
        for full in sorted(other, key=lambda column: ("name" not in column.lower(), len(column))):
            if all(holds_full_names(other[full], own[part], reading) for part in parts):
                return [(part, full) for part in parts]
    return []


def _birth(column: str) -> str | None:
    """A birth year pairs with a birth date when nothing better is left."""
    return "birth" if meaning(column) in ("birth year", "birth date") else None


def headers_agree(column_a: str, column_b: str) -> bool:
    """Whether two columns would pair by their headers."""
    return any(key(column_a) is not None and key(column_a) == key(column_b) for key in _HEADER_KEYS)


_HEADER_KEYS = (column_key, meaning, _birth)


class _Profile:
    """How often a column holds each of its values."""

    def __init__(self, coded: Coded) -> None:
        counts = coded.counts[0]
        self.shares = pd.Series(counts / counts.sum(), coded.values.to_numpy(zero_copy_only=False))
        self.is_date = coded.is_date
        self.is_number = not coded.is_date and coded.share_like(r"^-?\d{1,18}(\.\d+)?$") > 0.5
        self.quartiles = (
            np.nanquantile(as_numbers(coded.values)[coded.a[coded.a >= 0]], [0.25, 0.75])
            if self.is_number
            else np.zeros(2)
        )
        self.is_long = coded.share_like(r"^[^.]{5,}$") > 0.5
        self.is_answer = bool(self.shares[self.shares.index.isin(_ANSWERS)].sum() > 0.5)


def _profiles(frame: pd.DataFrame, reading: Reading) -> dict[str, _Profile]:
    columns = sorted(frame.columns, key=lambda column: meaning(column) is None)[:_MOST_COMPARED_BY_VALUE]
    rows = frame[columns].iloc[:: len(frame) // _SAMPLE_ROWS + 1]
    coded = {column: encode(rows[column], rows[column].iloc[:1], reading) for column in columns}
    return {column: _Profile(own) for column, own in coded.items() if len(own.values) > 1}


def _by_values(in_a: dict[str, _Profile], in_b: dict[str, _Profile]) -> dict[str, str]:
    merit = {(x, y): _resemblance(x, in_a[x], y, in_b[y]) for x, y in product(in_a, in_b)}
    alike = [columns for columns in merit if merit[columns] > 0]
    n_partners = Counter(x for x, _ in alike), Counter(y for _, y in alike)
    pairs: dict[str, str] = {}
    for x, y in sorted(alike, key=merit.__getitem__, reverse=True):
        # Many measurements have the same range, and then their values say nothing of which is which.
        unclear = in_a[x].is_number and max(n_partners[0][x], n_partners[1][y]) > _MOST_PARTNERS
        if not unclear and x not in pairs and y not in pairs.values():
            pairs[x] = y
    return pairs


def _resemblance(column_a: str, a: _Profile, column_b: str, b: _Profile) -> float:
    """Above 0 if two columns seem to hold the same thing, and higher the surer that is."""
    said_a, said_b = meaning(column_a), meaning(column_b)
    if (said_a and said_b) or (a.is_date, a.is_number) != (b.is_date, b.is_number):
        return 0.0
    position = b.shares.index.get_indexer(a.shares.index)
    x, y = a.shares.to_numpy()[position >= 0], b.shares.to_numpy()[position[position >= 0]]
    cosine = x @ y / np.linalg.norm(a.shares) / np.linalg.norm(b.shares)
    contained = max(x.sum(), y.sum())
    header = partial_ratio(column_key(column_a), column_key(column_b)) / 100
    if a.is_answer or (a.is_number and len(x) < 10):
        # A treatment and an outcome that are both coded 0 and 1 must not be taken for one field.
        alike = header > 0.8 and cosine > 0.9
    elif a.is_number and not a.is_long:
        same_spread = np.abs(a.quartiles - b.quartiles).max() < 0.3 * np.ptp(b.quartiles)
        alike = cosine > 0.6 or (contained > 0.3 and (header > 0.8 or same_spread))
    else:
        alike = contained > (0.1 if a.is_date else 0.02) and len(x) > 1
    return float(cosine + contained / 4 + header / 4) if alike else 0.0
