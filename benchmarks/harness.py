"""Timing and table printing shared by the benchmarks."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """One measurement, and the limit or baseline that it is divided by to give its ratio."""

    feature: str
    interface: str
    input: str
    measured: float
    against: float
    basis: str = "target"
    unit: str = "s"


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """Median wall time of `work`, after one run that is not timed."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def command(*arguments: object) -> Callable[[], object]:
    """A call that runs `reclink` with `arguments` in a new process."""
    line = [sys.executable, "-m", "reclink_core", *map(str, arguments)]
    return lambda: subprocess.run(line, check=True, capture_output=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is known."""
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()


def _amount(value: float, unit: str) -> str:
    if unit == "s" and value < 1:
        return f"{value * 1000:.3g} ms"
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def print_rows(rows: Iterable[Row]) -> None:
    """Print measurements with their ratios; a ratio above 1 is over the limit or baseline."""
    print_table(
        ["Feature", "Interface", "Input", "Measured", "Against", "Ratio"],
        (
            [
                row.feature,
                row.interface,
                row.input,
                _amount(row.measured, row.unit),
                f"{_amount(row.against, row.unit)} ({row.basis})",
                f"{row.measured / row.against:.2f}",
            ]
            for row in rows
        ),
    )
