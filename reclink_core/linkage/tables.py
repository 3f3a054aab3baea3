"""The two files as tables in the order of their IDs or their contents, so that row order cannot matter."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reclink_core.errors import require
from reclink_core.files.columns import column_key, find_column
from reclink_core.files.read import Source, read_table
from reclink_core.files.values import as_text
from reclink_core.hints import Array
from reclink_core.linkage.threads import in_parallel

Columns = str | Sequence[str | None]
"""One column name for both files, or file A's and file B's."""


@dataclass(frozen=True, eq=False)
class File:
    """One file, sorted by ID if it has one, and otherwise in an order that its values decide.

    Attributes
    ----------
    side
        "A" or "B".
    ids
        Each row's ID; its number in the file, from 1, if the file has no ID column.
    position
        Where each row was in the file as given.
    reserved
        Columns that are never compared, each with the reason.
    roles
        The column that plays each role, such as "person ID".
    """

    side: str
    table: pd.DataFrame
    ids: pd.Series
    position: Array
    reserved: dict[str, str]
    roles: dict[str, str]

    @property
    def label(self) -> str:
        """What messages call the file."""
        return f"file {self.side}"

    def column(self, role: str) -> pd.Series | None:
        """The column that plays `role`, if any does."""
        return self.table[self.roles[role]] if role in self.roles else None


def quoted(columns: Iterable[str]) -> str:
    """Column names as a list in a sentence."""
    *most, last = (f'"{column}"' for column in columns)
    return f"{', '.join(most)} and {last}" if most else last


def _has(table: pd.DataFrame, name: str) -> bool:
    return column_key(name) in map(column_key, table.columns)


def _wherever(tables: Sequence[pd.DataFrame], name: str) -> list[str | None]:
    require(any(_has(table, name) for table in tables), f'Neither file has a column "{name}": check its spelling.')
    return [name if _has(table, name) else None for table in tables]


def _each(columns: Columns | None, role: str) -> Sequence[str | None]:
    if columns is None or isinstance(columns, str):
        return columns, columns
    require(
        isinstance(columns, Sequence) and len(columns) == 2,
        f"Give the {role} as one column name, or as two: file A's and file B's.",
    )
    return columns


def open_files(
    a: Source,
    b: Source,
    id: Columns | None,
    *,
    exclude: Iterable[str] = (),
    person_id: Columns | None = None,
    cluster: Columns | None = None,
) -> tuple[File, File]:
    """Read both files and find the columns that the options of `link` name."""
    sources = a, b
    names = [
        f"File {side}" if isinstance(own, pd.DataFrame | bytes) else None
        for side, own in zip("AB", sources, strict=True)
    ]
    tables = in_parallel(lambda k: read_table(sources[k], name=names[k]), range(2))
    named = {
        "ID": ["id" if _has(table, "id") else None for table in tables] if id is None else _each(id, "ID"),
        "person ID": _wherever(tables, person_id) if isinstance(person_id, str) else _each(person_id, "person ID"),
        "cluster": _each(cluster, "cluster"),
    }
    require(cluster is None or None not in named["cluster"], "Name the cluster column of both files.")
    excluded = [_wherever(tables, name) for name in ([exclude] if isinstance(exclude, str) else exclude)]

    def open_one(k: int) -> File:
        table, side = tables[k], "AB"[k]
        roles = {
            role: find_column(table, name, f"file {side}")
            for role, columns in named.items()
            if (name := columns[k]) is not None
        }
        reserved = {
            find_column(table, name, f"file {side}"): "it is for the analysis, which linkage must not depend on"
            for columns in excluded
            if (name := columns[k]) is not None
        } | {column: f"it is the {role}" for role, column in roles.items()}
        if "ID" not in roles:
            position = _order_by_values(table.drop(columns=list(reserved)))
            return File(side, table.take(position), pd.Series(position + 1), position, reserved, roles)
        position, ids = _records_by_id(table, roles["ID"], side), _as_given(sources[k], table[roles["ID"]])
        if len(position) < len(table) or np.any(position[1:] < position[:-1]):
            table, ids = table.take(position), ids.take(position)
        return File(side, table, ids, position, reserved, roles)

    file_a, file_b = in_parallel(open_one, range(2), min(map(len, tables)))
    return file_a, file_b


def _order_by_values(table: pd.DataFrame) -> Array:
    """The rows by a hash of their values, so that ties go to no value in particular."""
    key = np.zeros(len(table), np.uint64)
    for column in sorted(table):
        encoded = as_text(pa.array(table[column])).dictionary_encode()
        hashes = pd.util.hash_array(encoded.dictionary.to_numpy(zero_copy_only=False), categorize=False)
        key = key * np.uint64(31) + hashes[encoded.indices.to_numpy()]
    return np.argsort(key, kind="stable")


def _records_by_id(table: pd.DataFrame, column: str, side: str) -> Array:
    """The rows by ID, without the blank rows that a data frame keeps so that its positions hold."""
    if pc.all(pc.not_equal(pa.array(table[column]), "")).as_py():
        return _order_of(table[column], side)
    filled = np.flatnonzero((table != "").any(axis="columns"))
    return filled[_order_of(table[column].take(filled), side)]


def _order_of(ids: pd.Series, side: str) -> Array:
    """The rows by ID, shortest first so that numbers are in order. Each must have an ID of its own."""
    text = pa.array(ids)
    length = pc.binary_length(text)
    n_empty = pc.sum(pc.equal(length, 0)).as_py()
    require(
        not n_empty,
        f'The ID column "{ids.name}" is empty in {n_empty:,} of the rows of file {side}: '
        "give every row an ID, or choose another column.",
    )
    later = pc.or_(
        pc.greater(length[1:], length[:-1]), pc.and_(pc.equal(length[1:], length[:-1]), pc.greater(text[1:], text[:-1]))
    )
    if pc.all(later).as_py():
        return np.arange(len(ids))
    keys = pa.table({"length": length, "id": text})
    order = pc.sort_indices(keys, [("length", "ascending"), ("id", "ascending")])
    ordered = text.take(order)
    n_repeats = pc.sum(pc.equal(ordered[1:], ordered[:-1])).as_py() or 0
    require(
        not n_repeats,
        f'The ID column "{ids.name}" repeats an earlier value in {n_repeats:,} of the rows of file {side}: '
        "choose a column that differs in every row. A column that a person's rows share is the person ID.",
    )
    return order.to_numpy().astype(np.intp)


def _as_given(source: Source, ids: pd.Series) -> pd.Series:
    """A data frame's IDs keep their own type, so that the links can be merged back on to it."""
    if isinstance(source, pd.DataFrame) and len(source) == len(ids) and list(source).count(ids.name) == 1:
        return source[ids.name]
    return ids
