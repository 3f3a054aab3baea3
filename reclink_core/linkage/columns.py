"""A pair of columns: what kind of thing they hold, and their values as codes that both files share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reclink_core.files.columns import column_key
from reclink_core.files.dates import DatePair, looks_like_dates, parse_dates
from reclink_core.files.values import as_text, blank_out, clean_text, clean_values, is_numeric, sample
from reclink_core.hints import Array
from reclink_core.linkage.levels import MISSING

Kind = Literal["name", "text", "date", "number", "code", "category"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_MOST_CATEGORIES = 32
_GAP_WORDS = pa.array(["NA", "NULL", "NaN", "nan", "None", "null"])

# What a header says that its column holds. The first that fits is taken.
_MEANINGS = {
    "first name": r"first.*name|namefirst|given|forename|christian|^f(irst)?n(ame|m)|^first$|prenom|vorname",
    "middle name": r"middle|^mname",
    "surname": r"(last|family).*name|namelast|surname|^l(ast)?n(ame|m)|^last$|^nom$|nachname|apellido",
    "birth year": r"(birth|born).*(year|yr)|(year|yr).*(birth|born)|^yob$|^byear$",
    "birth month": r"birth.*month|month.*birth|^bmonth$",
    "birth date": r"birth.*(date|dt)|date.*birth|dob$|^dob|^bdate$|^born$",
    "sex": r"sex$|^sex|gender",
    "postcode": r"zip|post(al)?code|^pcode$",
    "ssn": r"ssn|soc(ial)?sec",
    "phone": r"phone|^tel$|mobile",
    "email": r"email",
    "town": r"city$|^city|town$|suburb",
    "address": r"^(street|addr|address|streetaddress)1?$",
    "hospital": r"^(hospital|facility|provider|hosp)(id|code)?$",
    "age": r"^age(years|yrs)?$",
}
_NAMES = ("first name", "middle name", "surname")
_NOT_A_NAME = re.compile(r"place|state|county|country|region|street|addr|occupation|job|hospital|facility")


def meaning(column: str) -> str | None:
    """What a column's header says that it holds, if it is a common identifier."""
    key = re.sub(r"[\W_]", "", column_key(column))
    return next((name for name, pattern in _MEANINGS.items() if re.search(pattern, key)), None)


@dataclass(frozen=True)
class Reading:
    """How cells are read.

    Attributes
    ----------
    missing_codes
        Values that mean "unknown", beside the usual placeholders.
    day_first
        Whether 01/02/1980 is in February. With None the values decide.
    """

    missing_codes: Sequence[object] = ()
    day_first: bool | None = None


@dataclass(frozen=True, eq=False)
class Coded:
    """Two columns' cleaned distinct values, sorted, and each row's position among them (-1 if missing)."""

    values: pa.Array
    a: Array
    b: Array
    is_date: bool = False
    notes: tuple[str, ...] = ()

    @cached_property
    def counts(self) -> tuple[Array, Array]:
        """How many rows of file A, and of file B, hold each value."""
        size = len(self.values) + 1
        return np.bincount(self.a + 1, minlength=size)[1:], np.bincount(self.b + 1, minlength=size)[1:]

    @property
    def shares_found(self) -> tuple[float, float]:
        """The share of file A's values that file B also holds somewhere, and the other way round."""
        in_a, in_b = self.counts
        return in_a[in_b > 0].sum() / max(in_a.sum(), 1), in_b[in_a > 0].sum() / max(in_b.sum(), 1)

    def share_like(self, pattern: str) -> float:
        """Roughly what share of the distinct values match a regular expression."""
        values = sample(self.values)
        return pc.match_substring_regex(values, pattern).true_count / max(len(values), 1)


def _distinct(column: pd.Series) -> tuple[pa.Array, Array]:
    encoded = as_text(pa.array(column)).dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()


def sorted_codes(cleaned: pa.Array) -> tuple[pa.Array, Array]:
    """The distinct values other than "", shortest first then alphabetically, and each one's position.

    That order is the numerical one for whole numbers, and does not depend on the order of the rows.
    """
    encoded = cleaned.dictionary_encode()
    length = pc.binary_length(encoded.dictionary)
    keys = pa.table({"length": length, "value": encoded.dictionary})
    order = pc.sort_indices(keys, [("length", "ascending"), ("value", "ascending")]).to_numpy()
    n_empty = pc.equal(length, 0).true_count
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order)) - n_empty
    return encoded.dictionary.take(order[n_empty:]), rank[encoded.indices.to_numpy()]


def encode(a: pd.Series, b: pd.Series, reading: Reading, as_date: bool | None = None) -> Coded:
    """Clean two columns alike, and code them. By default the values say whether they are dates.

    Where one file holds only the start of each value (an initial, a year), so much of both is compared.
    """
    (raw_a, rows_a), (raw_b, rows_b) = _distinct(a), _distinct(b)
    if as_date is None:
        as_date = looks_like_dates(raw_a, a.name) or looks_like_dates(raw_b, b.name)

    def coded(values: pa.Array, codes: Array, notes: list[str]) -> Coded:
        return Coded(values, codes[: len(raw_a)][rows_a], codes[len(raw_a) :][rows_b], as_date, tuple(notes))

    if as_date:
        dates = parse_dates(raw_a, raw_b, name=a.name, day_first=reading.day_first, missing=reading.missing_codes)
        numbers, notes = _to_shared_precision(dates, a.name)
        n_a, n_b = int(dates.a.impossible[rows_a].sum()), int(dates.b.impossible[rows_b].sum())
        if n_a + n_b:
            notes.append(
                f'"{a.name}" has impossible dates: {n_a:,} in file A and {n_b:,} in file B. '
                "Any digits in them were still compared, as they may be typing slips."
            )
        distinct = np.unique(numbers[numbers > 0])
        codes = np.where(numbers > 0, np.searchsorted(distinct, numbers), MISSING).astype(np.int32)
        return coded(pa.array(distinct).cast(pa.string()), codes, [*dates.notes, *notes])

    gaps = _written_gaps(raw_a, rows_a), _written_gaps(raw_b, rows_b)
    raw = pa.concat_arrays([blank_out(raw_a, gaps[0]), blank_out(raw_b, gaps[1])])
    notes = [
        f'"{a.name}" in file {side} has no empty cells but many that say NA, NULL or the like, '
        "so those were taken as missing."
        for side, own in zip("AB", gaps, strict=True)
        if own and not is_numeric(raw)
    ]
    whole = coded(*sorted_codes(clean_values(raw, reading.missing_codes)), notes)
    if max(whole.shares_found) < 0.3 and (length := _shared_length(raw_a, raw_b)):
        starts = pc.utf8_slice_codeunits(clean_text(raw, reading.missing_codes), 0, length)
        note = (
            f'The two files write "{a.name}" differently: one has only the start of each value, '
            f"so only the first {'character was' if length == 1 else f'{length} characters were'} compared."
        )
        shortened = coded(*sorted_codes(clean_values(starts)), [*notes, note])
        if min(shortened.shares_found) > 0.5:
            return shortened
    return whole


def _written_gaps(values: pa.Array, rows: Array) -> list[str]:
    """The words that a program wrote for missing values. Na and Null are also names, but far rarer ones."""
    places = pc.index_in(_GAP_WORDS, values).drop_null().to_pylist()
    if not places or pc.index(values, "").as_py() >= 0:
        return []
    return [values[place].as_py() for place in places if np.count_nonzero(rows == place) >= max(5, 0.005 * len(rows))]


def _to_shared_precision(dates: DatePair, name: str) -> tuple[Array, list[str]]:
    """Both files' dates as yyyymmdd, without any part that one file never gives."""
    numbers = np.concatenate([dates.a.number, dates.b.number])
    for unit, parts in ((10_000, "year"), (100, "year and month")):
        for side, own in (("A", dates.a.number), ("B", dates.b.number)):
            if np.count_nonzero(own % unit) < 0.1 * np.count_nonzero(own):
                note = f'File {side} gives only the {parts} of "{name}", so only that was compared.'
                return numbers - numbers % unit, [note]
    return numbers, []


def _shared_length(a: pa.Array, b: pa.Array) -> int:
    """The length of nearly all one file's values, if the other's are longer; otherwise 0."""
    lengths = [pc.utf8_length(sample(clean_text(sample(values)))).to_numpy() for values in (a, b)]
    if not all(map(len, lengths)):
        return 0
    short, long = sorted(lengths, key=np.mean)
    length = int(np.median(short))
    return length if np.mean(short == length) > 0.9 and np.mean(long > length) > 0.9 else 0


def as_numbers(values: pa.Array) -> Array:
    """Cleaned values as floats, and nan for any that is not a number."""
    is_number = pc.match_substring_regex(values, r"^-?\d{1,18}(\.\d+)?$")
    return pc.if_else(is_number, values, "nan").cast(pa.float64()).to_numpy()


def infer_kind(coded: Coded, column: str) -> Kind:
    """The kind of field, from its values and, where they leave doubt, its header."""
    if coded.is_date:
        return "date"
    said = meaning(column)
    few = len(coded.values) <= min(_MOST_CATEGORIES, (len(coded.a) + len(coded.b)) / 4)
    if coded.share_like(r"^-?\d+(\.\d+)?$") > 0.8:
        if said in ("age", "birth year"):
            return "number"
        if few:
            return "category"
        numbers = as_numbers(sample(coded.values))
        low, high = np.nanquantile(numbers, [0.1, 0.9])
        measured = coded.share_like(r"\.") > 0.5 or high - low < 200
        return "number" if measured and said is None else "code"
    if said in _NAMES:
        return "name"
    if few or said == "sex":
        return "category"
    if coded.share_like(r"\d") > 0.8 and coded.share_like(r"[a-z]{5}") < 0.5:
        return "code"
    could_be_name = said is None and not _NOT_A_NAME.search(column.lower())
    return "name" if could_be_name and coded.share_like(r"^[^\d @]+$") > 0.8 else "text"
