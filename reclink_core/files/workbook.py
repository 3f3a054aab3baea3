"""Excel workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import IO

import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from reclink_core.errors import require
from reclink_core.files import limits
from reclink_core.files.cells import cell_text, cells_text
from reclink_core.files.header import NO_RECORDS, ROWS_SEARCHED, find_header, records_only

# Of the cells that are filled.
_COLUMN = re.compile(rb' r="([A-Z]{1,3}+)\d++"[^>/]*+>')
_LAST_ROW = re.compile(rb'.* r="[A-Z]{1,3}(\d+)"[^>/]*>', re.DOTALL)
_ROWS_AT_A_TIME = 2_000


def _check_span(sheet: IO[bytes]) -> None:
    """Refuse a sheet by its farthest cells, before a grid of that size is laid out in memory."""
    n_rows = n_columns = 0
    overlap = b""
    while block := sheet.read(limits.MEGABYTE):
        if last := _LAST_ROW.match(overlap + block):
            letters = max(set(_COLUMN.findall(last[0])), key=lambda letters: (len(letters), letters))
            position = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
            n_rows, n_columns = max(n_rows, int(last[1])), max(n_columns, position)
            limits.check_sheet_shape(n_rows, n_columns)
        overlap = block[-200:]


def _open(data: bytes) -> CalamineWorkbook:
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            limits.check_unpacked_size(sum(member.file_size for member in archive.infolist()))
            require(
                "xl/workbook.xml" in archive.namelist(),
                "The file is an archive or a document, not an Excel workbook: unpack it, or save it as .xlsx or CSV.",
            )
    return CalamineWorkbook.from_filelike(io.BytesIO(data))


def _check_spans(data: bytes) -> None:
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.namelist():
                if member.startswith("xl/worksheets/"):
                    with archive.open(member) as sheet:
                        _check_span(sheet)


def _visible(workbook: CalamineWorkbook) -> list[str]:
    return [
        sheet.name
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]


def visible_sheets(data: bytes) -> list[str]:
    """The names of the worksheets that Excel shows."""
    return _visible(_open(data))


def _choose(workbook: CalamineWorkbook, name: str | None) -> CalamineSheet:
    names = _visible(workbook)
    listed = ", ".join(f'"{name}"' for name in names)
    if name is not None:
        require(name in workbook.sheet_names, f'There is no sheet "{name}": choose one of {listed}.')
        return workbook.get_sheet_by_name(name, load_merged_cells=False)
    sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    narrowest = 1 if len(names) == 1 else 2
    tables = list(islice((sheet for sheet in sheets if sheet.height > 1 and sheet.width >= narrowest), 2))
    require(tables, NO_RECORDS)
    require(len(tables) == 1, f"Several sheets hold a table: choose one of {listed}.")
    return tables[0]


def _blocks(rows: Iterator[list], size: int) -> Iterator[list[list]]:
    while block := list(islice(rows, size)):
        yield block


def read_workbook(data: bytes, sheet: str | None) -> pa.Table:
    """Every cell of the named sheet, or of the only sheet that holds a table, as text."""
    workbook = _open(data)
    _check_spans(data)
    chosen = _choose(workbook, sheet)
    require(chosen.height > 1, NO_RECORDS)
    limits.check_sheet_shape(chosen.height, chosen.width)
    top = [list(map(cell_text, row)) for row in islice(chosen.iter_rows(), ROWS_SEARCHED)]
    header = find_header(top)
    batches = [
        pa.record_batch([cells_text(column) for column in zip(*block, strict=True)], top[header])
        for block in _blocks(islice(chosen.iter_rows(), header + 1, None), _ROWS_AT_A_TIME)
    ]
    require(batches, NO_RECORDS)
    return records_only(pa.Table.from_batches(batches).combine_chunks())
