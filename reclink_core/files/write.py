"""Writing tables that are safe to open in a spreadsheet, and files that are whole or absent."""

import codecs
import csv
import io
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from reclink_core.errors import InputError, require
from reclink_core.files.cells import cells_text, series_text

# Apostrophes already in front count as part of the formula, so that guarding can be undone exactly.
_FORMULA = r"'*\s*[=+\-@＝＋－＠]"
_NEGATIVE_NUMBER = r"^-(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def _guarded(text: pa.Array) -> pa.Array:
    formula = pc.match_substring_regex(text, f"^{_FORMULA}")
    if not pc.any(formula).as_py():
        return text
    formula = pc.and_not(formula, pc.match_substring_regex(text, _NEGATIVE_NUMBER))
    return pc.if_else(formula, pc.utf8_replace_slice(text, 0, 0, "'"), text)


def unguarded(text: pa.Array) -> pa.Array:
    """`text` without the apostrophes that `safe_csv` puts in front of would-be formulas."""
    if not pc.any(pc.starts_with(text, "'")).as_py():
        return text
    return pc.replace_substring_regex(text, f"^'({_FORMULA})", r"\1")


def safe_csv(frame: pd.DataFrame) -> bytes:
    """`frame` as a UTF-8 CSV file in which no cell can run as a formula.

    Text that starts with =, +, - or @ gets an apostrophe in front, which `read_table` takes off
    again. Numbers are written in full, negative ones included.

    Examples
    --------
    >>> safe_csv(pd.DataFrame({"id": ["=1+1", "007"], "weight": [-2.5, 3.0]}))
    b"id,weight\\n'=1+1,-2.5\\n007,3\\n"
    """
    columns, quoted = [], frame.shape[1] == 1
    for _, series in frame.items():
        text = series_text(series)
        if not pd.api.types.is_numeric_dtype(series):
            text = _guarded(text)
            quoted = quoted or pc.any(pc.match_substring_regex(text, r'[",;\t\r\n]')).as_py()
        columns.append(text if series.dtype.kind not in "iuf" else pa.array(series))
    names = _guarded(cells_text(frame.columns)).to_pylist()
    header, body = io.StringIO(), io.BytesIO()
    csv.writer(header).writerow(names)
    options = arrow_csv.WriteOptions(include_header=False, quoting_style="needed" if quoted else "none")
    arrow_csv.write_csv(pa.table(columns, names), body, options)
    data = header.getvalue().removesuffix("\r\n").encode() + b"\n" + body.getvalue()
    # Excel reads UTF-8 only after a byte-order mark.
    return data if data.isascii() else codecs.BOM_UTF8 + data


def check_destination(path: str | os.PathLike[str], inputs: Iterable[object] = ()) -> None:
    """Refuse to write to `path` if it is one of `inputs`, is not a file, or has no folder."""
    target = Path(path).expanduser()
    require(target.parent.is_dir(), f"The folder for {target} does not exist: create it or choose another.")
    if target.exists():
        require(target.is_file(), f"{target} is not a file: give the name of the file to write.")
        sources = [Path(source).expanduser() for source in inputs if isinstance(source, str | os.PathLike)]
        sources += [part for source in sources for part in source.glob("*.parquet")]  # a folder of scores
        require(
            not any(source.exists() and source.samefile(target) for source in sources),
            f"{target} is one of the input files: choose another name for the output.",
        )


def write_file(path: str | os.PathLike[str], data: bytes, *, inputs: Iterable[object] = ()) -> None:
    """Write `data` whole or not at all, readable by its owner only, and never over one of `inputs`."""
    try:
        check_destination(path, inputs)
        target = Path(path).expanduser().resolve()
        handle, draft = tempfile.mkstemp(dir=target.parent, prefix=".reclink-")
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(data)
            Path(draft).replace(target)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path} cannot be written ({error.strerror}): choose another place.") from None
