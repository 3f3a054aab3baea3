"""Accuracy, calibration and speed from CSV to links, with Splink run beside it.

python -m benchmarks.linking [DATA_DIR]

DATA_DIR holds a folder for each labelled pair, with a.csv, b.csv and truth.csv (id_a, id_b). Without it
the pair is synthetic. Splink runs on the pairs that `benchmarks.splink_peer` has a set-up for.
"""

import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from benchmarks.harness import print_table, seconds
from benchmarks.scale import write_pair
from benchmarks.splink_peer import SET_UPS, splink_pairs
from reclink_core.files.read import read_table
from reclink_core.linkage.link import link
from reclink_core.planning.efficiency import masked_are

EVENT_RATE = 0.2

# The least F1, and the largest gap between claimed and true precision.
TARGETS = {
    "febrl4": (0.9995, 0.01),
    "febrl4_crude": (0.938, 0.01),
    "fake_1000": (0.91, 0.04),
    "historical": (0.89, 0.01),
    "shiw_italy": (0.77, 0.03),
}


@dataclass(frozen=True)
class Score:
    """Of the links with a probability of at least 0.5: F1, mean probability, and the share that is right."""

    f1: float
    claimed: float
    precision: float
    seconds: float

    @classmethod
    def of(cls, links: pd.DataFrame, truth: pd.DataFrame, taken: float) -> "Score":
        links = links[links["probability"] >= 0.5]
        right = len(links.merge(truth))
        f1 = 2 * right / (len(links) + len(truth))
        return cls(f1, links["probability"].mean(), right / max(len(links), 1), taken)

    def cells(self) -> list[str]:
        return [f"{self.f1:.4f}", f"{self.claimed:.3f}", f"{self.precision:.3f}", f"{self.seconds:.2f} s"]


def ours(folder: Path, truth: pd.DataFrame) -> Score:
    """The default model, with no set-up."""

    def run() -> pd.DataFrame:
        return link(folder / "a.csv", folder / "b.csv", id="id").links

    return Score.of(run(), truth, seconds(run))


def splink(folder: Path, truth: pd.DataFrame) -> Score:
    """Each record's best candidate from the faster of two runs."""
    times = []
    for _ in range(2):
        start = time.perf_counter()
        pairs = splink_pairs(folder, SET_UPS[folder.name])
        times.append(time.perf_counter() - start)
    ranked = pairs.sort_values(["probability", "id_b"], ascending=[False, True])
    return Score.of(ranked.drop_duplicates("id_a"), truth, min(times))


def outcome_row(folder: Path, truth: pd.DataFrame) -> list[str] | None:
    """Claimed and true error rates when a link is the outcome, at the threshold with the best ARE."""
    fit = link(folder / "a.csv", folder / "b.csv", id="id")
    if not fit.curve.has_error_rates:
        return None
    choice = fit.curve.choose("are", event_rate=EVENT_RATE)
    matched = fit.links.loc[fit.links["any_match"] >= choice.threshold, "id_a"].isin(truth["id_a"])
    true = matched.sum() / len(truth), (~matched).sum() / max(fit.n_a - len(truth), 1)
    claimed = choice.sensitivity, choice.fpf
    figures = [(found, fpf, masked_are(found, fpf, EVENT_RATE)) for found, fpf in (claimed, true)]
    return [folder.name, *(f"{x:.3f}, {y:.3f}" for x, y in zip(*figures, strict=True))]


def report(folders: list[Path]) -> None:
    """Print a row for each tool on each pair."""
    rows, speedups = [], []
    for folder in folders:
        truth = read_table(folder / "truth.csv")
        own, peer = ours(folder, truth), splink(folder, truth) if folder.name in SET_UPS else None
        target = speedup = ""
        if folder.name in TARGETS:
            f1, gap = TARGETS[folder.name]
            met = own.f1 >= f1 and abs(own.claimed - own.precision) <= gap
            target = f"F1 {f1}, gap {gap}: {'met' if met else 'missed'}"
        if peer:
            speedups.append(peer.seconds / own.seconds)
            speedup = f"{speedups[-1]:.1f}×"
        rows.append([folder.name, "RecLink Planner", *own.cells(), speedup, target])
        rows += [["", "Splink", *peer.cells(), "", ""]] if peer else []
    print_table(["Pair", "Tool", "F1", "Claimed precision", "True precision", "Time", "Faster", "Target"], rows)
    print_table(
        ["Claimed, true", "Sensitivity", "FPF", f"ARE at an event rate of {EVENT_RATE}"],
        filter(None, (outcome_row(folder, read_table(folder / "truth.csv")) for folder in folders)),
    )
    if speedups:
        print(f"Geometric mean: {statistics.geometric_mean(speedups):.1f} times as fast as Splink.")


def main() -> None:
    if len(sys.argv) > 1:
        report(sorted(path.parent for path in Path(sys.argv[1]).glob("*/truth.csv")))
        return
    with tempfile.TemporaryDirectory() as scratch:
        report([write_pair(Path(scratch) / "synthetic", 5_000, 20_000)])


if __name__ == "__main__":
    main()
