"""How large a table may be, and the refusal past that."""

from reclink_core.errors import require

MEGABYTE = 2**20
MAX_BYTES = 500 * MEGABYTE
MAX_UNPACKED_BYTES = 1_000 * MEGABYTE
MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000
MAX_SHEET_CELLS = 25_000_000

_REMEDY = (
    "Keep only the rows and columns you need, or fit a sample here, export its Splink settings "
    "and run the full linkage in Splink."
)


def _check(amount: float, limit: float, unit: str) -> None:
    require(amount <= limit, f"The file is over the limit of {limit:,.0f} {unit}. {_REMEDY}")


def check_size(n_bytes: int) -> None:
    """Refuse a file that is too large as saved."""
    _check(n_bytes / MEGABYTE, MAX_BYTES / MEGABYTE, "MB")


def check_unpacked_size(n_bytes: int) -> None:
    """Refuse a compressed file that is too large once unpacked."""
    _check(n_bytes / MEGABYTE, MAX_UNPACKED_BYTES / MEGABYTE, "MB once unpacked")


def check_shape(n_rows: int, n_columns: int) -> None:
    """Refuse a table with too many rows, columns or cells."""
    _check(n_rows, MAX_ROWS, "rows")
    _check(n_columns, MAX_COLUMNS, "columns")
    _check(n_rows * n_columns, MAX_CELLS, "cells")


def check_sheet_shape(n_rows: int, n_columns: int) -> None:
    """Refuse a worksheet that spans too many cells, since its empty ones take memory too."""
    check_shape(n_rows, n_columns)
    _check(n_rows * n_columns, MAX_SHEET_CELLS, "cells in a sheet, empty ones included")
