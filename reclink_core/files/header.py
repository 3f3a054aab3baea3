"""Telling a table from the titles above it and the notes below it."""

import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from reclink_core.errors import require

ROWS_SEARCHED = 60
NO_RECORDS = "The file has no records: it needs a row of column names and at least one row below it."

_RECORD_VALUE = re.compile(r"[-+]?\d[\d\s.,:/-]*|[A-Za-z]{1,3}[-_]?\d{4,}")
_LONG_NUMBER = re.compile(r"\d{5,}|\d+[-/.]\d+[-/.]\d+")
TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)
_SHORTEST_NOTE = 3  # words


def _filled(row: Sequence[str]) -> list[str]:
    return [text for cell in row if (text := cell.strip())]


def _shape(row: Sequence[str]) -> list[int]:
    """The length of each cell that is a number or a code, and 0 for the others."""
    return [len(cell) if _RECORD_VALUE.fullmatch(cell) else 0 for cell in map(str.strip, row)]


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """The position of the column names among a table's first rows.

    They are the first of the fullest rows. If that row holds record values, some columns have no
    name, and the names are the first row that is more than half full.
    """
    filled = [_filled(row) for row in rows]
    widths = [len(cells) for cells in filled]
    require(any(widths), "The file is empty: choose one with a row of column names and then the records.")
    position = widths.index(max(widths))
    if any(map(_RECORD_VALUE.fullmatch, filled[position])):
        position = next(index for index, width in enumerate(widths) if 2 * width > max(widths))
    names = filled[position]
    values = [name for name in names if _RECORD_VALUE.fullmatch(name)]
    like_a_record = values and _shape(rows[position]) in map(_shape, rows[position + 1 : position + 4])
    require(
        len(values) < len(names) and not like_a_record and not any(map(_LONG_NUMBER.fullmatch, values)),
        "The first row holds a record, not column names: add a row of names above it.",
    )
    return position


def _without_repeated_names(table: pa.Table) -> pa.Table:
    """Joined files repeat the row of names, and database tools underline it."""
    repeated = pa.scalar(True)
    for name, column in zip(table.column_names, table.columns, strict=True):
        is_name = pc.is_in(column, pa.array([name, f"\N{BYTE ORDER MARK}{name}"]))
        repeated = pc.and_(repeated, pc.or_(is_name, pc.starts_with(column, "--")))
        if not pc.any(repeated).as_py():
            return table
    return table.filter(pc.invert(repeated))


def records_only(table: pa.Table) -> pa.Table:
    """`table` without repeats of its column names, or the totals and one-cell notes at its end."""
    if table.num_columns == 1:
        return table
    table = _without_repeated_names(table)
    end = table.num_rows
    while end > max(table.num_rows - ROWS_SEARCHED, 0):
        cells = _filled([column[end - 1].as_py() for column in table.columns])
        is_note = len(cells) == 1 and len(cells[0].split()) >= _SHORTEST_NOTE
        if cells and not is_note and not TOTAL.fullmatch(cells[0]):
            break
        end -= 1
    return table.slice(0, end)
