"""Chosen columns of a file of any length, a batch at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
from pyarrow import csv as arrow_csv

from reclink_core.errors import InputError, require
from reclink_core.files import limits
from reclink_core.files.columns import distinct_names
from reclink_core.files.delimited import HEAD_BYTES, find_layout
from reclink_core.files.read import Source, file_format, read_table

WHOLE_BYTES = 16 * limits.MEGABYTE
"""A CSV file up to this size goes through `read_table`, and so may be as untidy as any other."""

_ROWS_AT_A_TIME = 200_000


@dataclass(frozen=True)
class Batches:
    """A table's column names, and a function that yields the named columns in batches."""

    names: list[str]
    read: Callable[[list[str]], Iterator[pa.RecordBatch]]


def _open(file: Path | bytes) -> pa.NativeFile:
    return pa.BufferReader(file) if isinstance(file, bytes) else pa.OSFile(str(file))


def _parquet(files: Sequence[Path | bytes]) -> Batches:
    from pyarrow import parquet

    def read(names: list[str]) -> Iterator[pa.RecordBatch]:
        for file in files:
            with _open(file) as stream:
                reader = parquet.ParquetFile(stream, buffer_size=limits.MEGABYTE, pre_buffer=False)
                yield from reader.iter_batches(_ROWS_AT_A_TIME, columns=names)

    with _open(files[0]) as stream:
        return Batches(parquet.read_schema(stream).names, read)


def _delimited(file: Path | bytes, head: bytes) -> Batches:
    layout = find_layout(head)
    all_names = distinct_names(layout.names)

    def read(names: list[str]) -> Iterator[pa.RecordBatch]:
        try:
            with _open(file) as stream:
                yield from arrow_csv.open_csv(
                    stream,
                    arrow_csv.ReadOptions(
                        column_names=all_names, skip_rows=layout.skipped_lines, block_size=HEAD_BYTES
                    ),
                    arrow_csv.ParseOptions(delimiter=layout.separator, newlines_in_values=True),
                    arrow_csv.ConvertOptions(include_columns=names, default_column_type=pa.string()),
                )
        except pa.ArrowInvalid:
            raise InputError(
                "A row has too many or too few cells, or is not UTF-8: remove any notes at the end, "
                "or save the pairs as Parquet."
            ) from None

    return Batches(all_names, read)


def open_batches(source: Source, sheet: str | None = None) -> Batches:
    """Stream Parquet, a folder of Parquet files or a large CSV file; read anything else whole."""
    if isinstance(source, bytes):
        file: Path | bytes = source
        head, size = source[:HEAD_BYTES], len(source)
    elif isinstance(source, str | Path):
        file = Path(source).expanduser()
        if file.is_dir():
            parts = sorted(file.glob("*.parquet"))
            require(parts, "The folder holds no Parquet files: choose the one that Splink wrote.")
            return _parquet(parts)
        with file.open("rb") as stream:
            head, size = stream.read(HEAD_BYTES), file.stat().st_size
    else:
        file, head, size = b"", b"", 0
    if file_format(head) == "Parquet":
        return _parquet([file])
    if file_format(head) == "CSV" and size > WHOLE_BYTES:
        return _delimited(file, head)
    table = pa.Table.from_pandas(read_table(source, name="", sheet=sheet))
    return Batches(table.column_names, lambda names: iter(table.select(names).to_batches(_ROWS_AT_A_TIME)))
