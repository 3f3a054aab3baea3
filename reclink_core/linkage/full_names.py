"""A full name in one file, against a first name and a surname in the other."""

from typing import Literal

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reclink_core.files.values import as_text
from reclink_core.linkage.columns import Reading, encode, meaning

PARTS = ("first name", "surname")

_TITLES = r"(?i)^(mr|mrs|ms|miss|dr|prof)\.? +|,? +(jr|sr|ii|iii)\.?$"
_SAMPLE_ROWS, _LEAST_FOUND = 5_000, 0.15


def _word(column: pd.Series, which: Literal["first", "last"], reorder: bool) -> pd.Series:
    """Each value's first or last word. With `reorder`, "Roy, Ann" is read as "Ann Roy"."""
    encoded = as_text(pa.array(column)).dictionary_encode()
    text = pc.replace_substring_regex(encoded.dictionary, _TITLES, "")
    if reorder:
        text = pc.replace_substring_regex(text, r"^([^,]*?) *, *(.*)$", r"\2 \1")
    words = pc.replace_substring_regex(text, " .*" if which == "first" else ".* ", "")
    return pd.Series(pd.array(words.take(encoded.indices), dtype="str"), name=column.name)


def name_parts(part: pd.Series, full: pd.Series) -> tuple[pd.Series, pd.Series]:
    """One word of a column of first names or surnames, and the word of the full name that goes with it."""
    which: Literal["first", "last"] = "first" if meaning(str(part.name)) == "first name" else "last"
    return _word(part, which, reorder=False), _word(full, which, reorder=True)


def holds_full_names(full: pd.Series, part: pd.Series, reading: Reading) -> bool:
    """Whether `full` holds several words, and among them the first names or surnames that `part` holds."""
    if meaning(str(part.name)) not in PARTS or meaning(str(full.name)) is not None:
        return False
    full, part = (column.iloc[:: len(column) // _SAMPLE_ROWS + 1] for column in (full, part))
    if not full[full != ""].str.contains(r"^[^\d@]+[ ,][^\d@]+$").mean() > 0.5:
        return False
    return max(encode(*name_parts(part, full), reading).shares_found) > _LEAST_FOUND
