"""Typed cells as the text that a person would have typed."""

import datetime
from collections.abc import Iterable

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_LARGEST_WHOLE = 2.0**63


def cell_text(cell: object) -> str:
    """One cell as text: whole numbers without ".0", dates as ISO, missing values as ""."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if pd.isna(cell) is True:
        return ""
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if isinstance(cell, datetime.datetime):
        return str(cell.replace(tzinfo=None)).removesuffix(" 00:00:00")
    return str(cell)


def cells_text(cells: Iterable[object]) -> pa.Array:
    """Cells of mixed types as an array of text."""
    return pa.array([cell if isinstance(cell, str) else cell_text(cell) for cell in cells], pa.large_string())


def column_text(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """A typed column as text, spelled as `cell_text` spells it."""
    kind, text = column.type, pa.large_string()
    if pa.types.is_dictionary(kind):
        return column_text(column.cast(kind.value_type))
    if pa.types.is_floating(kind):
        wide = column.cast(pa.float64())
        whole = pc.and_(pc.equal(pc.floor(wide), wide), pc.less(pc.abs(wide), _LARGEST_WHOLE))
        spelled = pc.if_else(whole, wide.cast(pa.int64(), safe=False).cast(text), column.cast(text))
        column = pc.if_else(pc.is_nan(wide), None, spelled)
    elif pa.types.is_timestamp(kind):
        clock = pc.local_timestamp(column).cast(pa.timestamp("s"), safe=False).cast(text)
        column = pc.replace_substring(clock, " 00:00:00", "")
    elif not (kind in (pa.string(), text) or pa.types.is_integer(kind) or pa.types.is_date(kind)):
        return cells_text(column.to_pylist())
    column = column.cast(text)
    return column.fill_null("") if column.null_count else column


def series_text(series: pd.Series) -> pa.Array | pa.ChunkedArray:
    """A pandas column as text."""
    if series.dtype == object or isinstance(series.dtype, pd.PeriodDtype | pd.SparseDtype):
        return cells_text(series)
    if isinstance(series.dtype, pd.CategoricalDtype):
        return cells_text([None, *series.cat.categories]).take(series.cat.codes.to_numpy(int) + 1)
    return column_text(pa.array(series))
