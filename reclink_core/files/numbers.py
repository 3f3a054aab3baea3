"""Numbers as people write them: decimal commas, thousands marks, percentages, yes and no."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reclink_core.errors import require
from reclink_core.files.values import as_text, blank_out, declared, fold
from reclink_core.hints import Array

YES, NO = ("1", "yes", "y", "true", "t"), ("0", "no", "n", "false", "f")

_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$"
_RESPELLINGS = {r"[$€£% ]": "", r"^\((.*)\)$": r"-\1", r"^(.*\d)-$": r"-\1"}


def _written_with(text: pa.Array, decimal: str) -> Array:
    """Which values are well formed if `decimal` is the decimal mark and the other groups thousands."""
    group = "," if decimal == "." else "."
    whole = rf"(\d*|[1-9]\d{{0,2}}([{group}]\d{{3}})+)"
    pattern = rf"^[-+]?{whole}([{decimal}]\d*)?(e[-+]?\d+)?$"
    return pc.match_substring_regex(text, pattern).to_numpy(zero_copy_only=False)


def _decimal_mark(text: pa.Array, name: str) -> str:
    if not pc.match_substring(text, ",").true_count:
        return "."
    point, comma = _written_with(text, "."), _written_with(text, ",")
    only_point, only_comma = (point & ~comma).any(), (comma & ~point).any()
    require(
        not (only_point and only_comma),
        f"The numbers in {name} mix decimal points and decimal commas: write them all one way.",
    )
    require(
        only_point or only_comma or not pc.match_substring(text.filter(point), ",").true_count,
        f"The commas in {name} could mark decimals or thousands: save the column without thousands "
        "marks, or with decimal points.",
    )
    return "," if only_comma else "."


def parse_numbers(
    values: Any, *, name: str = "the column", decimal: str | None = None, missing: Iterable[object] = ()
) -> Array:
    """Read text as numbers, with nan for whatever is missing or is not a number.

    Parameters
    ----------
    name
        What to call the column in messages.
    decimal
        "." or ",". By default the values decide, and a column that could be either is refused.
    missing
        Codes that mean a missing value.

    Examples
    --------
    >>> parse_numbers(["1.234,5", "-0,25", "12%", "yes", "n/a"]).tolist()
    [1234.5, -0.25, 0.12, 1.0, nan]
    """
    require(decimal in (None, ".", ","), 'The decimal mark must be "." or ",".')
    codes = declared(missing)
    text = blank_out(fold(as_text(values)), codes)
    percent = pc.ends_with(text, "%").to_numpy(zero_copy_only=False)
    if decimal == "," or not pc.all(pc.match_substring_regex(text, f"{_PLAIN}|^$"), min_count=0).as_py():
        for digit, *words in (YES, NO):
            text = pc.if_else(pc.is_in(text, pa.array(words)), digit, text)
        for pattern, replacement in _RESPELLINGS.items():
            text = pc.replace_substring_regex(text, pattern, replacement)
        decimal = decimal or _decimal_mark(text, name)
        text = pc.if_else(_written_with(text, decimal), text, "")
        text = pc.replace_substring(pc.replace_substring(text, "," if decimal == "." else ".", ""), ",", ".")
    numbers = pc.if_else(pc.match_substring_regex(text, _PLAIN), text, "nan").cast(pa.float64()).to_numpy()
    absent = ~np.isfinite(numbers)
    if codes:
        absent |= np.isin(numbers, np.concatenate([parse_numbers([code], decimal=".") for code in codes]))
    return np.where(absent, np.nan, np.where(percent, numbers / 100, numbers))
