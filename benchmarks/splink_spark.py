"""Exported settings, run unedited in Splink on DuckDB and on local Spark.

python -m benchmarks.splink_spark [DATA_DIR]

DATA_DIR holds a.csv, b.csv and truth.csv; without it the files are synthetic. Spark needs Java 17
and `pip install pyspark`.
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import pandas as pd

from benchmarks.harness import print_table
from reclink_core.files.read import read_table
from reclink_core.files.scores import read_scores
from reclink_core.linkage.link import link
from reclink_core.linkage.splink_export import export_splink
from reclink_core.simulation import synthetic

LOWEST_PROBABILITY = 0.001


def on_duckdb(data: Path, settings: Path, out: Path) -> None:
    """Score the pairs of a.csv and b.csv into one Parquet file."""
    splink, connection = import_module("splink"), import_module("duckdb").connect()
    database = splink.DuckDBAPI(connection)
    tables = [
        database.register(connection.read_csv(str(data / f"{side}.csv"), all_varchar=True), dataset_display_name=side)
        for side in "ab"
    ]
    linker = splink.Linker(tables, settings, log_level="ERROR")
    linker.inference.predict(LOWEST_PROBABILITY).as_duckdbpyrelation().write_parquet(str(out))


def on_spark(data: Path, settings: Path, out: Path) -> None:
    """Score the same pairs into a folder of Parquet files.

    They are not thresholded: Spark would copy every comparison into the filter, which is far slower.
    """
    builder = import_module("pyspark.sql").SparkSession.builder.master("local[2]")
    options = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "3g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "4",
        "spark.sql.warehouse.dir": str(out.parent / "warehouse"),
    }
    with builder.config(map=options).getOrCreate() as spark:
        spark.sparkContext.setLogLevel("ERROR")
        spark.sparkContext.setCheckpointDir(str(out.parent / "checkpoints"))
        splink = import_module("splink")
        database = splink.SparkAPI(spark_session=spark, register_udfs_automatically=False)
        tables = [
            database.register(spark.read.csv(str(data / f"{side}.csv"), header=True), dataset_display_name=side)
            for side in "ab"
        ]
        linker = splink.Linker(tables, settings, log_level="ERROR")
        linker.inference.predict().as_spark_dataframe().write.parquet(str(out))


def f1(links: pd.DataFrame, truth: pd.DataFrame) -> float:
    """F1 of the best candidates with a probability of at least 0.5."""
    linked = links.loc[links["probability"] >= 0.5, ["id_a", "id_b"]].astype("str")
    return 2 * len(linked.merge(truth)) / (len(linked) + len(truth))


def rows(data: Path, scratch: Path) -> Iterator[list[str]]:
    """The fit itself, then its settings on each back end with the scored pairs read back in."""
    fit, truth = link(data / "a.csv", data / "b.csv", id="id"), read_table(data / "truth.csv")
    yield ["RecLink Planner's fit", f"{f1(fit.links, truth):.4f}", ""]
    settings = scratch / "settings.json"
    settings.write_bytes(export_splink(fit).to_json())
    for name, score in {"DuckDB": on_duckdb, "Spark": on_spark}.items():
        start = time.perf_counter()
        score(data, settings, scratch / name)
        taken = time.perf_counter() - start
        yield [f"Splink on {name}", f"{f1(read_scores(scratch / name).links, truth):.4f}", f"{taken:.1f} s"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = data = Path(folder)
        if len(sys.argv) > 1:
            data = Path(sys.argv[1]).resolve()
        else:
            pair = synthetic.generate(synthetic.named(5_000, 5_000), 0)
            for name in ("a", "b", "truth"):
                table = getattr(pair, name).drop(columns=["treatment", "covariate", "outcome"], errors="ignore")
                table.to_csv(scratch / f"{name}.csv", index=False)
        print_table(["Scored by", "F1", "Time"], rows(data, scratch))


if __name__ == "__main__":
    main()
