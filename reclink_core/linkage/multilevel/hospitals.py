"""Read a file's hospitals: which one each record is in, and what each is called."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reclink_core.errors import require
from reclink_core.files.columns import column_key
from reclink_core.files.values import clean_values
from reclink_core.hints import Array
from reclink_core.linkage.multilevel.names import words

BLANK = "(not recorded)"
_SAMPLE, _FEWEST_NEIGHBOURS, _ALIKE = 20_000, 20, 0.98


@dataclass(frozen=True, eq=False)
class FileHospitals:
    """One file's hospitals.

    Attributes
    ----------
    of_record
        Each record's hospital, as a position in `ids` and `names`.
    columns
        The cluster column, and every other column that describes the hospital and not the patient.
    n_blank
        Records without a hospital.
    """

    of_record: Array
    ids: Array
    names: Array
    columns: tuple[str, ...]
    n_blank: int


def read_hospitals(table: pd.DataFrame, cluster: str, side: str, name: str | None = None) -> FileHospitals:
    """Read the hospitals of file `side`, "A" or "B", from its `cluster` column.

    Their names come from the column `name`, or else from whichever column that describes the hospital
    tells the most of them apart in words. A record of file A without a hospital is taken to be alone
    in one. Those of file B are put together.
    """
    raw, spellings = pd.factorize(table[cluster])
    cleaned = pd.Series(clean_values(spellings.array).to_pylist())
    hospital = pd.factorize(cleaned.mask(cleaned == ""), sort=True)[0][raw]
    n_hospitals, blank = hospital.max() + 1, hospital < 0
    require(
        n_hospitals > 1,
        f'The cluster column "{cluster}" has {"only one value" if n_hospitals else "no values"} in file '
        f"{side}, so there are no hospitals to tell apart: choose the column that holds each record's "
        "hospital, or link without a cluster column.",
    )
    described = [column for column in _hospital_level(table, hospital) if column != cluster]
    hospital[blank] = n_hospitals + (np.arange(blank.sum()) if side == "A" else 0)
    first = table.iloc[np.unique(hospital, return_index=True)[1]]
    name = name or max(
        [*described, cluster],
        key=lambda column: (len(set(map(words, set(first[column])))), "name" in column_key(column)),
    )
    return FileHospitals(
        hospital,
        ids=np.where(np.arange(len(first)) < n_hospitals, first[cluster], BLANK),
        names=first[name].to_numpy(dtype=object),
        columns=tuple(dict.fromkeys([cluster, name, *described])),
        n_blank=int(blank.sum()),
    )


def _hospital_level(table: pd.DataFrame, hospital: Array) -> list[str]:
    """The columns on which two patients of one hospital almost always agree."""
    rows = np.flatnonzero(hospital >= 0)[:: len(hospital) // _SAMPLE + 1]
    rows = rows[np.argsort(hospital[rows], kind="stable")]
    neighbours = np.diff(hospital[rows]) == 0
    found = []
    for column, values in table.iloc[rows].items():
        codes = pd.factorize(values.mask(values == ""))[0]
        compared = neighbours & (codes[1:] >= 0) & (codes[:-1] >= 0)
        if compared.sum() >= _FEWEST_NEIGHBOURS and np.mean(np.diff(codes)[compared] == 0) >= _ALIKE:
            found.append(column)
    return found
