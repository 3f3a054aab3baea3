"""Reading tables, refusing oversized ones and importing scored pairs: python -m benchmarks.reading"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

from benchmarks.harness import Row, print_rows, seconds
from reclink_core.files import limits
from reclink_core.files.read import read_table
from reclink_core.simulation import synthetic

PAIRS, PAIRS_AT_A_TIME = 20_000_000, 1_000_000

# Run in a new process, so that the peak memory is that of this work alone.
_MEASURE = """
import json, re, sys, time
start = time.perf_counter()
from reclink_core.errors import InputError
from reclink_core.files.read import read_table
from reclink_core.files.scores import read_scores
try:
    read_scores(sys.argv[2]).curve.choose("npp") if sys.argv[1] == "scores" else read_table(sys.argv[2])
except InputError as error:
    assert "over the limit" in str(error), error
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())
print(json.dumps({"s": time.perf_counter() - start, "MB": int(peak[1]) / 1024}))
"""


def _measured(feature: str, reader: str, path: Path, label: str, seconds_allowed: float, basis: str) -> Iterator[Row]:
    line = [sys.executable, "-c", _MEASURE, reader, str(path)]
    used = json.loads(subprocess.run(line, check=True, capture_output=True).stdout)
    path.unlink()
    for unit, limit in (("s", seconds_allowed), ("MB", 1024)):
        yield Row(feature, "new process", label, used[unit], limit, basis, unit)


def reading(folder: Path) -> Iterator[Row]:
    """Tables of six columns, against the target and against pandas reading every cell as text."""
    path = folder / "people"
    read = partial(read_table, path)
    for n_rows in (5_000, 250_000, 2_500_000):
        people = synthetic.generate(synthetic.named(100, n_rows), 0).b
        csv.write_csv(pa.table(people), path)
        plain = seconds(partial(pd.read_csv, path, dtype=str, keep_default_na=False), 1)
        yield Row("Read", "Python", f"CSV, {n_rows:,} rows", seconds(read, 3), plain, "pandas")
        if n_rows == 250_000:
            for form, save in {
                "CSV": partial(people.to_csv, index=False),
                "UTF-16 TSV": partial(people.to_csv, index=False, sep="\t", encoding="utf-16"),
                "Parquet": people.to_parquet,
                "Stata": partial(people.to_stata, write_index=False, version=118),
                "Excel": partial(people.to_excel, index=False, engine="openpyxl"),
            }.items():
                with path.open("wb") as file:
                    save(file)
                yield Row("Read", "Python", f"{form}, {n_rows:,} rows", seconds(read), 2)


def refusing(folder: Path) -> Iterator[Row]:
    """Files past the limits."""
    path = folder / "oversized"
    path.write_bytes(b"id,x\n" + b"1,2\n" * (10 * limits.MAX_ROWS))
    yield from _measured("Refuse", "table", path, f"CSV, {10 * limits.MAX_ROWS:,} rows", 5, "budget")


def _pairs(n_records: int) -> Iterator[pa.Table]:
    rng = np.random.default_rng(0)

    def ids(prefix: str, n_ids: int) -> pa.Array:
        numbers = pa.array(rng.integers(n_ids, size=PAIRS_AT_A_TIME)).cast(pa.string())
        return pc.binary_join_element_wise(prefix, numbers, "")

    for _ in range(PAIRS // PAIRS_AT_A_TIME):
        weight = rng.normal(-8, 8, PAIRS_AT_A_TIME)
        yield pa.table(
            {
                "match_weight": weight,
                "match_probability": 1 / (1 + 2**-weight),
                "source_dataset_l": pa.repeat("a", len(weight)),
                "source_dataset_r": pa.repeat("b", len(weight)),
                "id_l": ids("A", n_records),
                "id_r": ids("B", PAIRS),
            }
        )


def importing(folder: Path) -> Iterator[Row]:
    """Splink's predictions in random order, which is the hardest for keeping each record's best."""
    path = folder / "pairs"
    for form, writer, n_records in [
        ("CSV", csv.CSVWriter, 2_000_000),
        ("Parquet", parquet.ParquetWriter, 2_000_000),
        ("Parquet", parquet.ParquetWriter, 10_000_000),
    ]:
        with writer(path, next(_pairs(n_records)).schema) as file:
            for table in _pairs(n_records):
                file.write_table(table)
        label = f"{form}, {PAIRS:,} pairs, {n_records:,} records in file A"
        yield from _measured("Import scores", "scores", path, label, 30, "target")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_rows(row for part in (reading, refusing, importing) for row in part(Path(scratch)))
