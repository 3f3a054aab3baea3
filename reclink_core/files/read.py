"""The one reader behind every upload, the Python interface and the command line."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reclink_core.errors import InputError, require
from reclink_core.files import limits
from reclink_core.files.cells import cell_text, column_text, series_text
from reclink_core.files.columns import distinct_names
from reclink_core.files.delimited import NOT_A_TABLE, read_delimited
from reclink_core.files.header import NO_RECORDS

Source: TypeAlias = str | os.PathLike[str] | bytes | pd.DataFrame

EXTENSIONS = (
    *("csv", "tsv", "tab", "txt", "dat", "psv", "xlsx", "xlsm", "xls", "parquet"),
    *("sas7bdat", "xpt", "dta", "sav", "zsav"),
)

_SIGNATURES = {
    b"PK\x03\x04": "Excel",
    b"\xd0\xcf\x11\xe0": "Excel",
    b"PAR1": "Parquet",
    b"<stata_dta>": "Stata",
    b"$FL2": "SPSS",
    b"$FL3": "SPSS",
    b"HEADER RECORD*******": "SAS transport",
    bytes(12) + b"\xc2\xea\x81\x60": "SAS",
    **dict.fromkeys([b"%PDF", b"\x1f\x8b", b"\x89PNG", b"\xff\xd8\xff"], "other"),
    **dict.fromkeys([b"<html", b"<!DOCTYPE", b"<?xml", b"[{", b"{"], "other"),
}
_READSTAT = {"Stata": "read_dta", "SPSS": "read_sav", "SAS": "read_sas7bdat", "SAS transport": "read_xport"}
_CELLS_AT_A_TIME = 100_000


def file_format(head: bytes, name: str | None = None) -> str:
    """The format that a file's first bytes show. Only early Stata files are known by their name."""
    unsigned = "Stata" if (name or "").lower().endswith(".dta") else "CSV"
    return next((kind for start, kind in _SIGNATURES.items() if head.startswith(start)), unsigned)


@contextmanager
def reading(name: str | None, kind: str = "table") -> Iterator[None]:
    """Name the file in each message, and keep libraries' errors, which may quote cells, from showing."""
    prefix = f"{name}: " if name else ""
    try:
        yield
    except InputError as error:
        raise InputError(f"{prefix}{error}") from None
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        reason = os.strerror(error.errno or 0).lower()
        raise InputError(f"{prefix}The file cannot be opened ({reason}): check its path.") from None
    except BaseException as error:
        # The Excel library can fail with a Rust panic, which is no Exception and cannot be imported.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise InputError(
            f"{prefix}The file cannot be read as {kind} data. It may be damaged or protected by a "
            "password: save it again, as CSV if you can."
        ) from None


def _from_frame(frame: pd.DataFrame) -> pa.Table:
    limits.check_shape(*frame.shape)
    named_index = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named_index) if named_index else frame
    return pa.table([series_text(series) for _, series in frame.items()], list(map(cell_text, frame.columns)))


def _read_parquet(data: bytes) -> pa.Table:
    from pyarrow import parquet

    file = parquet.ParquetFile(pa.BufferReader(data))
    about, names = file.metadata, file.schema_arrow.names
    limits.check_shape(about.num_rows, about.num_columns)
    limits.check_unpacked_size(sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
    require(about.num_rows and names, NO_RECORDS)
    batches, unpacked = [], 0
    for batch in file.iter_batches(_CELLS_AT_A_TIME // len(names)):
        batches.append(pa.record_batch([column_text(column) for column in batch.columns], names))
        unpacked += batches[-1].nbytes
        limits.check_unpacked_size(unpacked)
    return pa.Table.from_batches(batches).select([name for name in names if "__index_level_" not in name])


def _read_statistical(data: bytes, kind: str) -> pa.Table:
    import pyreadstat

    read = getattr(pyreadstat, _READSTAT[kind])
    _, about = read(io.BytesIO(data), metadataonly=True)
    limits.check_shape(about.number_rows or 0, about.number_columns)
    # Transport files do not state their length, so read one row more than is allowed.
    most_rows = min(limits.MAX_ROWS, limits.MAX_CELLS // about.number_columns)
    frame, about = read(io.BytesIO(data), row_limit=most_rows + 1)
    # Two files may number the same categories differently, so labels are what can be compared.
    return _from_frame(pyreadstat.set_value_labels(frame, about, formats_as_category=False))


def _from_bytes(data: bytes, kind: str, sheet: str | None) -> pa.Table:
    limits.check_size(len(data))
    require(kind != "other", NOT_A_TABLE)
    if kind == "Excel":
        from reclink_core.files.workbook import read_workbook

        return read_workbook(data, sheet)
    if kind == "Parquet":
        return _read_parquet(data)
    return read_delimited(data) if kind == "CSV" else _read_statistical(data, kind)


def _without_spacers(table: pa.Table, empty: pa.ChunkedArray, in_place: bool) -> pa.Table:
    """Drop the `empty` rows that are not records. Dropping one that is would renumber all those after it.

    One may be a record with every value missing if each column has gaps elsewhere too.
    """
    filled = pc.indices_nonzero(pc.invert(empty))
    require(len(filled), NO_RECORDS)
    records = table.take(filled)
    if in_place or all(pc.any(pc.equal(column, "")).as_py() for column in records.columns):
        return table.slice(0, filled[-1].as_py() + 1)
    return records


def _tidy(table: pa.Table, in_place: bool = False) -> pd.DataFrame:
    """Trim every cell, and drop empty columns that have no name. Records stay `in_place` if asked."""
    columns = {
        name: pc.utf8_trim_whitespace(column)
        for name, typed, column in zip(
            distinct_names(table.column_names), table.column_names, table.columns, strict=True
        )
        if typed.strip() or pc.any(pc.not_equal(pc.utf8_trim_whitespace(column), "")).as_py()
    }
    table, empty = pa.table(columns), pa.scalar(True)
    require(table.num_rows, NO_RECORDS)
    for column in table.columns:
        empty = pc.and_(empty, pc.equal(column, ""))
        if not pc.any(empty).as_py():
            break
    else:
        table = _without_spacers(table, empty, in_place)
    return pd.DataFrame({name: pd.array(table[name], dtype="str") for name in columns}, copy=False)


def sheet_names(data: bytes, name: str | None = None) -> list[str]:
    """The visible sheets of a workbook; none for any other kind of file."""
    if file_format(data) != "Excel":
        return []
    from reclink_core.files.workbook import visible_sheets

    with reading(name, "Excel"):
        return visible_sheets(data)


def read_table(source: Source, *, name: str | None = None, sheet: str | None = None) -> pd.DataFrame:
    """Read a table with every cell as trimmed text, and "" where a value is missing.

    Parameters
    ----------
    source
        A path, a file's bytes or a data frame. Files may be CSV, TSV, Excel, Parquet, SAS, Stata or SPSS.
    name
        What to call the file in messages; a path's file name by default.
    sheet
        The worksheet to read. Needed only when several hold a table.

    Examples
    --------
    >>> read_table(b"Cohort, 2024\\n\\nid;surname;zip\\n1;Null;02134\\n").to_dict("records")
    [{'id': '1', 'surname': 'Null', 'zip': '02134'}]
    """
    if isinstance(source, pd.DataFrame):
        with reading(name):
            return _tidy(_from_frame(source), in_place=True)
    if isinstance(source, bytes):
        data, kind = source, file_format(source, name)
    else:
        require(isinstance(source, str | os.PathLike), "Give a table as a path, bytes or a pandas DataFrame.")
        path = Path(source).expanduser()
        name = path.name if name is None else name
        with reading(name), path.open("rb") as file:
            size = path.stat().st_size
            limits.check_size(size)
            data = file.read(size or limits.MAX_BYTES + 1)  # a pipe has no size
        kind = file_format(data, path.name)
    with reading(name, kind):
        return _tidy(_from_bytes(data, kind, sheet))
