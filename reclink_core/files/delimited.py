"""CSV and its relatives: any common separator, encoding and line end."""

import csv
import io
import math
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from reclink_core.errors import InputError, require
from reclink_core.files import limits
from reclink_core.files.header import NO_RECORDS, ROWS_SEARCHED, TOTAL, find_header, records_only
from reclink_core.files.write import unguarded

HEAD_BYTES = 4 * limits.MEGABYTE
NOT_A_TABLE = "The file is not a table: save it as CSV (UTF-8), Excel, Parquet, SAS, Stata or SPSS."

_OPEN_QUOTE = 'A value opens with a quote (") that is not closed: remove that quote or close it.'
_MOST_NOTES = 5
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=([\t -~])"?[,;\s]*', re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """How a delimited file is arranged. `skipped_lines` come before its first record."""

    separator: str
    names: list[str]
    skipped_lines: int


def as_utf8(data: bytes) -> bytes:
    """Text saved as UTF-8, UTF-16 or Windows-1252, as UTF-8."""
    if data.isascii() and b"\0" not in data:
        return data
    from charset_normalizer import from_bytes

    # With no threshold, every encoding in which the bytes are valid is returned.
    valid = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    require(valid, "The file's text is in an unknown encoding or is not a table: save it as CSV (UTF-8).")
    return str(min(valid, key=lambda text: _ENCODINGS.index(text.encoding))).encode()


def _rows(lines: list[str], separator: str) -> dict[int, list[str]]:
    """The rows that are not blank, by the number of the line on which each ends."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        return {reader.line_num: row for row in reader if "".join(row).strip()}  # noqa: B035
    except csv.Error:
        return {}


def _usual_width(rows: dict[int, list[str]]) -> int:
    counts = Counter(map(len, rows.values()))
    return max(counts, key=lambda width: (width > 1, counts[width], width), default=0)


def _regularity(rows: dict[int, list[str]]) -> tuple[int, int]:
    width = _usual_width(rows)
    return (width > 1) * sum(len(row) == width for row in rows.values()), width


def find_layout(head: bytes) -> Layout:
    """The separator that splits the first lines most evenly, and the column names."""
    text = io.TextIOWrapper(io.BytesIO(head), encoding="utf-8-sig", errors="replace", newline="")
    lines = list(islice(text, ROWS_SEARCHED))
    separators = _SEPARATORS
    if lines and (declared := _SEPARATOR_LINE.fullmatch(lines[0])) and declared[1] not in '" ':
        separators, lines[0] = declared[1], ""
    splits = {separator: _rows(lines, separator) for separator in separators}
    separator = max(splits, key=lambda separator: _regularity(splits[separator]))
    rows = splits[separator]
    require(rows or not head.strip(), NOT_A_TABLE)
    limits.check_shape(0, max(map(len, rows.values()), default=0))
    header_line = list(rows)[find_header(list(rows.values()))]
    names = rows[header_line]
    require("\0" not in "".join(names), NOT_A_TABLE)
    records = {line: row for line, row in rows.items() if line > header_line}
    width = _usual_width(records)
    # A separator may end the records' lines but not the header's, or the other way round.
    if width and not any("".join(row[min(width, len(names)) :]).strip() for row in rows.values()):
        names = (names + [""] * width)[:width]
    return Layout(separator, names, header_line)


def _body(data: bytes, layout: Layout) -> memoryview:
    """The records' lines, without the few lines of notes that may follow the last separator."""
    separator = layout.separator.encode()
    if separator + b' "' in data[: 2**16] and separator + b'"' not in data[: 2**16]:
        data = data.replace(separator + b' "', separator + b'"')
    line = re.compile(rb"[^\r\n]*(?:\r\n?|\n|\Z)")
    start = sum(len(match[0]) for match in islice(line.finditer(data), layout.skipped_lines))
    end = len(data)
    if len(layout.names) > 1 and (last := data.rfind(separator, start)) >= 0:
        notes = next(line.finditer(data, max(last, data.rfind(b'"', last)))).end()
        end = notes if len(data[notes:].strip().splitlines()) <= _MOST_NOTES else end
    return memoryview(data)[start:end]


def _parse(body: memoryview, layout: Layout, *, quoted: bool) -> pa.Table:
    ragged: list[arrow_csv.InvalidRow] = []

    def skip_or_stop(row: arrow_csv.InvalidRow) -> str:
        cells = [text for cell in row.text.split(layout.separator) if (text := cell.strip())]
        if not cells or TOTAL.fullmatch(cells[0].strip('"')):
            return "skip"
        ragged.append(row)
        return "error"

    batches, n_rows = [], 0
    try:
        for batch in arrow_csv.open_csv(
            pa.BufferReader(body),
            arrow_csv.ReadOptions(column_names=layout.names, block_size=HEAD_BYTES, use_threads=False),
            arrow_csv.ParseOptions(
                delimiter=layout.separator, newlines_in_values=quoted, invalid_row_handler=skip_or_stop
            ),
            arrow_csv.ConvertOptions(default_column_type=pa.large_string(), check_utf8=False),
        ):
            batches.append(batch)
            n_rows += batch.num_rows
            limits.check_shape(n_rows, batch.num_columns)
    except pa.ArrowInvalid:
        require(ragged, _OPEN_QUOTE)
        raise InputError(
            f"Row {ragged[0].number:,} below the column names has {ragged[0].actual_columns} cells where "
            f"{len(layout.names)} are expected: put quotes round values that hold the separator, "
            "or save the file again from a spreadsheet."
        ) from None
    require(n_rows, NO_RECORDS)
    return pa.Table.from_batches(batches)


def read_delimited(data: bytes) -> pa.Table:
    """Every cell of a delimited file, as text."""
    data = as_utf8(data)
    layout = find_layout(data[:HEAD_BYTES])
    body = _body(data, layout)
    require(len(body), NO_RECORDS)
    quoted = b'"' in data
    table = _parse(body, layout, quoted=quoted)
    if quoted and data.count(b"\n" if b"\n" in data else b"\r") > layout.skipped_lines + table.num_rows:
        # A quote left open takes the following records into its cell.
        record = rf"[\r\n](?:[^\r\n]*\x{{{ord(layout.separator):x}}}){{{min(table.num_columns - 1, 50)}}}"
        swallowed = (pc.any(pc.match_substring_regex(column, record)).as_py() for column in table.columns)
        require(not any(swallowed), _OPEN_QUOTE)
    if quoted and b'="' in data:
        # Programs write ="02134" to keep Excel from dropping the zero.
        plain = [pc.replace_substring_regex(column, '^="([^"]*)"$', r"\1") for column in table.columns]
        table = pa.table(plain, layout.names)
    if b"'" in data:
        names = unguarded(pa.array(layout.names)).to_pylist()
        table = pa.table([unguarded(column) for column in table.columns], names)
    return records_only(table)
