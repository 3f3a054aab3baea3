"""Dates in any common spelling, read the same way in two files."""

import datetime
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reclink_core.files.values import NOT_NUMBERS, as_text, blank_out, clean_text, declared, sample
from reclink_core.hints import Array

YEAR_FIRST, MONTH_FIRST, DAY_FIRST = "year first", "month first", "day first"
ORIGINS = {
    "Excel day numbers": "1899-12-30",
    "SAS or Stata day numbers": "1960-01-01",
    "R day numbers": "1970-01-01",
    "Excel (1904) day numbers": "1904-01-01",
}
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
PLACEHOLDER_DATES = (10101, 17530101, 18000101, 18991230, 18991231, 19000100, 19000101, 99999, 999999)

_TIME = r"[t :]+\d{1,2}:\d\d.*$"
_PARTS = r"^(?P<first>-?\d{1,8})(?:[-/., ]+(?P<second>\d{1,4})(?:[-/., ]+(?P<third>\d{1,4}))?)?$"
_NAME = rf"(?P<month>{'|'.join(MONTHS)})[a-z]*"
_DATE_NAME = re.compile(r"date|dob|dod|birth_?da?y?t|born|_dt$", re.IGNORECASE)
_DAYS_IN_MONTH = np.array([31, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
_EARLIEST_YEAR, _LATEST_YEAR = 1000, 2100
_MOSTLY = 0.8


@dataclass(frozen=True)
class Dates:
    """One reading of a column's values, with 0 for an unknown part.

    An impossible date, such as 31 February, keeps its digits, since they may still nearly agree.
    """

    year: Array
    month: Array
    day: Array
    impossible: Array
    reading: str
    short_year: Array

    @cached_property
    def number(self) -> Array:
        """Each date as yyyymmdd, and 0 where it is missing."""
        return self.year * 10_000 + self.month * 100 + self.day


@dataclass(frozen=True)
class DatePair:
    """A date field in both files, and a sentence for each thing that had to be assumed."""

    a: Dates
    b: Dates
    notes: tuple[str, ...]


@dataclass(frozen=True)
class _Parts:
    """The up to three numbers in each value. `n_parts` is 0 where a value is not made of numbers."""

    first: Array
    second: Array
    third: Array
    first_digits: Array
    n_parts: Array
    present: Array

    @property
    def compact(self) -> Array:
        return (self.n_parts == 1) & (self.first_digits >= 7)

    @cached_property
    def year_first(self) -> Array:
        """Compact dates go by the majority: ddmmyyyy has its century where yyyymmdd has its month."""
        century = self.first[self.compact] // 100 % 100
        year_last = 2 * np.count_nonzero((century >= 17) & (century <= 21)) > len(century)
        return np.where(self.compact, not year_last, self.first_digits >= 3)


def _months_as_numbers(text: pa.Array) -> pa.Array:
    """Respell 16MAY1996, 16 May 1996 and May 16th, 1996 as 1996-5-16, and 16MAY96 as 096-5-16."""
    text = pc.replace_substring_regex(text, r"^[a-z]+day,? |(\d)(?:st|nd|rd|th)\b", r"\1")
    text = pc.replace_substring_regex(text, rf"^{_NAME}[-/. ]*(\d\d?)[-/., ]+(\d+)$", r"\2 \1 \3")
    text = pc.replace_substring_regex(text, rf"^(\d\d?)[-/. ]*{_NAME}[-/., ]*(\d\d|\d{{4}})$", r"\3 \2 \1")
    text = pc.replace_substring_regex(text, rf"^{_NAME}[-/., ]*(\d{{4}})$", r"\2 \1")
    text = pc.replace_substring_regex(text, rf"^(\d\d) {_NAME}", r"0\1 \2")
    for number, month in enumerate(MONTHS, start=1):
        text = pc.replace_substring_regex(text, rf"^(\d{{3,4}})[-/. ]*{month}[a-z]*", rf"\1-{number}-")
    return pc.ascii_rtrim(text, "-")


def _split(values: Any, missing: Iterable[object] = ()) -> _Parts:
    text = blank_out(clean_text(values, missing), [*NOT_NUMBERS, "0"])
    present = pc.not_equal(text, "").to_numpy(zero_copy_only=False)
    if pc.match_substring_regex(text, r"[^\d/-]").true_count:
        text = pc.replace_substring_regex(text, _TIME, "")
        text = pc.replace_substring_regex(text, r"^(-?\d{3,})[.,]\d+$", r"\1")
        if pc.match_substring_regex(text, "[a-z]").true_count:
            text = _months_as_numbers(text)
    parts = [part.fill_null("") for part in pc.extract_regex(text, _PARTS).flatten()]
    digits = [pc.binary_length(part).to_numpy() for part in parts]
    first, second, third = (pc.ascii_lpad(part, 1, "0").cast(pa.int64()).to_numpy() for part in parts)
    return _Parts(first, second, third, digits[0], np.count_nonzero(digits, axis=0), present)


def _checked(parts: _Parts, year: Array, month: Array, day: Array, reading: str, short_year: Array) -> Dates:
    number = year * 10_000 + month * 100 + day
    placeholder = ~short_year & ((year == 9999) | (number == 0) | np.isin(number, PLACEHOLDER_DATES))
    unreadable = parts.present & (parts.n_parts == 0)
    known = (parts.n_parts > 0) & ~placeholder
    year, month, day = year * known, month * (known & (month != 99)), day * (known & (day != 99))
    leap_day = (month == 2) & (year % 4 == 0) & ((year % 100 != 0) | (year % 400 == 0))
    possible = (month <= 12) & (day <= _DAYS_IN_MONTH[np.minimum(month, 12)] + leap_day)
    possible &= (year >= _EARLIEST_YEAR) & (year <= _LATEST_YEAR)
    return Dates(year, month, day, unreadable | (known & ~possible), reading, short_year & known)


def _in_order(parts: _Parts, order: str) -> Dates:
    """Read written dates. Those that open with a four-digit year are year first in every order."""
    compact, whole = parts.compact, np.abs(parts.first)
    year_first = parts.year_first | (order == YEAR_FIRST)
    high, middle = np.where(year_first, 10_000, 1_000_000), np.where(year_first, 100, 10_000)
    first = np.where(compact, whole // high, whole)
    second = np.where(compact, whole // middle % 100, parts.second)
    third = np.where(compact, whole % middle, parts.third)
    month_and_year = (parts.n_parts == 2) & ~year_first
    year = np.select([year_first, month_and_year], [first, second], third)
    month = np.where(month_and_year | (~year_first & (order == MONTH_FIRST)), first, second)
    day = np.select([year_first | month_and_year, np.full(len(year), order == DAY_FIRST)], [third, first], second)
    short_year = (year < 100) & (parts.n_parts == 3) & (month > 0) & (parts.first_digits < 4)
    this_year = datetime.date.today().year
    year = np.where(short_year, this_year - (this_year - year) % 100, year)
    return _checked(parts, year, month, day, order, short_year)


def _from_day_numbers(parts: _Parts, reading: str) -> Dates:
    dates = np.datetime64(ORIGINS[reading]) + parts.first
    months = dates.astype("datetime64[M]")
    year, month = np.divmod(months.astype(int) + 1970 * 12, 12)
    year = np.where(np.isin(parts.first, PLACEHOLDER_DATES[-2:]), 9999, np.clip(year, 1, 9999))
    whole = replace(parts, n_parts=np.where(parts.n_parts == 1, 1, 0))
    return _checked(whole, year, month + 1, (dates - months).astype(int) + 1, reading, np.zeros(len(year), bool))


def _are_day_numbers(parts: _Parts) -> bool:
    numbers = parts.first[(parts.n_parts == 1) & (np.abs(parts.first) < 100_000)]
    are_years = np.count_nonzero((numbers >= 1800) & (numbers <= _LATEST_YEAR)) > _MOSTLY * len(numbers)
    return bool(len(numbers) > _MOSTLY * np.count_nonzero(parts.present) and not are_years)


def _readings(parts: _Parts, day_first: bool | None) -> list[Dates]:
    """The different readings that leave about the fewest impossible dates, likeliest first."""
    if _are_day_numbers(parts):
        readings = [_from_day_numbers(parts, reading) for reading in ORIGINS]
        this_year = datetime.date.today().year
        faults = [np.count_nonzero((dates.year > this_year) | (dates.year < 1900)) for dates in readings]
        # The other file may overrule this order, so every reading stays.
        return [readings[index] for index in np.argsort(faults, kind="stable")]
    orders = {None: [MONTH_FIRST, DAY_FIRST], True: [DAY_FIRST], False: [MONTH_FIRST]}[day_first]
    readings = [_in_order(parts, YEAR_FIRST)]
    if parts.year_first[parts.n_parts > 0].all():
        return readings
    readings = [*(_in_order(parts, order) for order in orders), *readings]
    faults = [np.count_nonzero(dates.impossible) for dates in readings]
    best = [dates for dates, count in zip(readings, faults, strict=True) if count == min(faults)]
    return [best[0], *(dates for dates in best[1:] if not np.array_equal(dates.number, best[0].number))]


def looks_like_dates(values: Any, name: str = "") -> bool:
    """Whether most values are whole dates. Day numbers count only in a column named like a date."""
    text = sample(as_text(values))
    named = bool(_DATE_NAME.search(name))
    pattern = r"^\s*(\d{7,8}(\.0)?\s*$|\d+[-/. ]+\d+[-/. ]+\d|.*(?i:" + "|".join(MONTHS) + r").*\d\d)"
    if not named and 2 * pc.match_substring_regex(text, pattern).true_count <= len(text):
        return False
    parts = _split(text)
    if _are_day_numbers(parts):
        return named and bool(np.ptp(parts.first) > 366)
    dates = _readings(parts, None)[0]
    whole = np.count_nonzero((dates.day > 0) & ~dates.impossible)
    return bool(whole > (0.5 if named else _MOSTLY) * np.count_nonzero((dates.number > 0) | dates.impossible))


def _with_centuries(dates: Dates, other: Dates) -> Dates:
    """Move each two-digit year back a century if the other file has more dates there."""
    if not dates.short_year.any():
        return dates
    seen = np.bincount(other.year[~other.short_year & ~other.impossible], minlength=_LATEST_YEAR + 1)
    year = dates.year * dates.short_year
    earlier = dates.short_year & (seen[year - 100] > seen[year])
    moved = replace(dates, year=dates.year - 100 * earlier)
    known = ~np.isin(moved.number, PLACEHOLDER_DATES)
    return replace(moved, year=moved.year * known, month=moved.month * known, day=moved.day * known)


def _without(dates: Dates, codes: Array) -> Dates:
    kept = ~np.isin(dates.number, codes[codes > 0])
    year, month, day = (part * kept for part in (dates.year, dates.month, dates.day))
    return replace(dates, year=year, month=month, day=day, impossible=dates.impossible & kept)


def _shared(pair: tuple[Dates, Dates]) -> int:
    a, b = pair
    return int(np.isin(a.number[a.number > 0], b.number).sum())


def _notes(dates: Dates, n_readings: int, where: str) -> list[str]:
    notes = []
    if dates.reading in ORIGINS:
        notes.append(f"{where} holds plain numbers, which were read as {dates.reading}.")
    elif n_readings > 1:
        notes.append(f"Day and month cannot be told apart in {where}, which was read {dates.reading}.")
    if dates.short_year.any():
        notes.append(f"{where} has two-digit years, so their centuries were inferred.")
    return [f"{note} To be sure, save its dates as year-month-day, like 1980-12-31." for note in notes]


def parse_dates(
    a: Any, b: Any, *, name: str = "date", day_first: bool | None = None, missing: Iterable[object] = ()
) -> DatePair:
    """Read one date field of both files, each in its own format.

    Where a file can be read in several ways, the way that gives the files most dates in common is
    taken, and a note says so.

    Parameters
    ----------
    a, b
        The field's distinct values in each file.
    name
        What to call the field in notes.
    day_first
        Whether 01/02/1980 is in February. By default the values decide.
    missing
        Codes that mean a missing value, beside placeholders such as 1900-01-01.

    Examples
    --------
    >>> dates = parse_dates(["16MAY1996", "01JAN1900"], ["16/05/1996", "31/02/1980"])
    >>> dates.a.number.tolist(), dates.b.number.tolist(), dates.b.impossible.tolist()
    ([19960516, 0], [19960516, 19800231], [False, True])
    """
    codes = declared(missing)
    in_a, in_b = (_readings(_split(values, codes), day_first) for values in (a, b))
    pairs = [(_with_centuries(x, y), _with_centuries(y, x)) for x, y in product(in_a, in_b)]
    dates_a, dates_b = max(pairs, key=_shared) if len(pairs) > 1 else pairs[0]
    if codes:
        missing_dates = _in_order(_split(codes), YEAR_FIRST).number
        dates_a, dates_b = _without(dates_a, missing_dates), _without(dates_b, missing_dates)
    notes = [*_notes(dates_a, len(in_a), f'"{name}" in file A'), *_notes(dates_b, len(in_b), f'"{name}" in file B')]
    return DatePair(dates_a, dates_b, tuple(notes))
