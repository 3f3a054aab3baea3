"""Column names, compared as a person would compare them."""

import unicodedata
from collections.abc import Iterable

from reclink_core.errors import InputError


def column_key(name: str) -> str:
    """`name` without its case, accents, spaces and punctuation.

    Examples
    --------
    >>> column_key(" Prénom ") == column_key("PRENOM"), column_key("Birth date") == column_key("birth_date")
    (True, True)
    """
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold())) or name


def first_column(columns: Iterable[str], *names: str) -> str | None:
    """The column that answers to the earliest of `names`, or None. An exact spelling wins."""
    spellings = list(columns)
    by_key = {column_key(column): column for column in reversed(spellings)}
    found = (name if name in spellings else by_key.get(column_key(name)) for name in names)
    return next(filter(None, found), None)


def find_column(columns: Iterable[str], name: str, label: str = "the file") -> str:
    """The column that answers to `name` among `columns`, which may be a data frame."""
    found = first_column(columns, name)
    if found is None:
        raise InputError(f'There is no column "{name}" in {label}: check its first row of column names.')
    return found


def distinct_names(header: Iterable[str]) -> list[str]:
    """Trimmed names, with blank ones numbered by position and repeats by occurrence."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header, start=1):
        name = stem = " ".join(cell.split()) or f"column {position}"
        repeat = 1
        while name in names:
            repeat += 1
            name = f"{stem} ({repeat})"
        names[name] = None
    return list(names)
