"""How linking grows with the files, and how well a small pilot predicts a large linkage.

python -m benchmarks.scale

Each linkage of synthetic CSV files with names runs in a new process, so that its peak memory is its own.
"""

import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from benchmarks.harness import Row, command, print_rows, print_table, seconds
from reclink_core.files.read import read_table
from reclink_core.linkage.link import link
from reclink_core.linkage.rescale import rescale
from reclink_core.simulation import synthetic

N_A, N_B = 10_000, 250_000


@dataclass(frozen=True)
class Cost:
    """What one linkage took, imports aside, and its F1."""

    seconds: float
    megabytes: float
    f1: float


def write_pair(folder: Path, n_a: int, n_b: int) -> Path:
    """Write a.csv, b.csv and truth.csv, with half of file A in file B."""
    pair = synthetic.generate(replace(synthetic.named(n_a, n_b), outcome=None), seed=1)
    folder.mkdir()
    for name in ("a", "b", "truth"):
        getattr(pair, name).to_csv(folder / f"{name}.csv", index=False)
    return folder


def _measure(folder: Path) -> Cost:
    start = time.perf_counter()
    links = link(folder / "a.csv", folder / "b.csv", id="id").links.query("probability >= 0.5")
    taken = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    truth = read_table(folder / "truth.csv")
    return Cost(taken, peak, 2 * len(links.merge(truth)) / (len(links) + len(truth)))


def _in_new_process(work: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def growth(scratch: Path) -> Iterator[Row]:
    """The base size against its limits, then ten times the records against twelve times its cost."""
    limit, basis = Cost(15, 1_500, 0), "target"
    for factor in (1, 10):
        folder = _in_new_process(write_pair, scratch / str(factor), factor * N_A, factor * N_B)
        cost = min((_in_new_process(_measure, folder) for _ in range(2)), key=lambda own: own.seconds)
        size = f"{factor * N_A:,} × {factor * N_B:,} (F1 {cost.f1:.3f})"
        yield Row("Link: time", "Python", size, cost.seconds, limit.seconds, basis)
        yield Row("Link: memory", "Python", size, cost.megabytes, limit.megabytes, basis, "MB")
        if factor == 1:
            run = command("link", folder / "a.csv", folder / "b.csv", "--id", "id", "--out", scratch / "out.csv")
            yield Row("Link: time", "Command line", size, seconds(run, repeats=1), limit.seconds)
        limit, basis = Cost(12 * cost.seconds, 12 * cost.megabytes, 0), "12 × the smaller"


def pilots() -> Iterator[list[str]]:
    """The best efficiency on a tenth of file B, as predicted from that for all of it, and as it turns out."""
    for name, design in {"No names": synthetic.crude(N_A, N_B), "Names": synthetic.named(N_A, N_B)}.items():
        pair = synthetic.generate(replace(design, outcome=None), seed=2)
        pilot, full = link(pair.a, pair.b.iloc[: N_B // 10]), link(pair.a, pair.b)
        overlap = design.n_shared / N_A
        linked = full.links["probability"] >= full.curve.choose("npp").threshold
        true = pair.correct(full.links[linked]).mean() ** 2 * linked.sum() / N_A
        curves = pilot.curve, rescale(pilot, N_B, overlap), full.curve
        yield [name, *(f"{curve.efficiency().max():.3f}" for curve in curves), f"{true:.3f}"]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        print_rows(growth(Path(scratch)))
    print_table(["Efficiency", "Pilot", "Predicted", "Full fit", "Full, by the truth"], pilots())


if __name__ == "__main__":
    main()
