"""The identifier forecast: its accuracy against brute force and census figures, and its speed.

Run as `python -m benchmarks.forecast [DATA_DIR]`. Each folder of DATA_DIR that holds a.csv, b.csv and
truth.csv adds rows for the gap between the forecast and linking those files.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.brute_force import Column, link_all, simulate
from benchmarks.harness import Row, print_rows, print_table, seconds
from reclink_core.files.read import read_table
from reclink_core.hints import Array
from reclink_core.identifiers.appraisal import LOOKALIKES, Appraiser
from reclink_core.identifiers.catalogue import BIRTH, Catalogue, label
from reclink_core.identifiers.forecast import forecast
from reclink_core.identifiers.identifier import Identifier
from reclink_core.identifiers.search import search
from reclink_core.planning.identifier_inputs import IdentifierInputs
from reclink_core.planning.plan import Plan
from reclink_core.presentation.identifier_charts import privacy_chart

EVENT_RATE = 0.1
EIGHT = "sex birth_date zip5 first_name surname ssn hospital admission_date"
_registry_sizes = count(IdentifierInputs().registry_size)
GOLLE = {"zip5": (0.2, 4.2, 63.3), "county": (0.0, 0.2, 14.8)}
"""Golle (2006), Table 1: percent unique on sex, place and birth year, month or date, in the 2000 census."""


@dataclass(frozen=True)
class Case:
    """Catalogue identifiers for people aged 65 to 89, in the whole country unless `residents` is given."""

    keys: str
    registry_size: int
    residents: int | None = None
    poor_records: float = 0.0

    def identifiers(self) -> list[Identifier]:
        """The set, with a whole number of values in each group, so that people can be drawn from it."""
        area = {"area": "state", "residents": self.residents} if self.residents else {}
        whole = []
        for field in filter(None, Catalogue(IdentifierInputs.model_validate(area)).fields(self.keys.split())):
            share = field.spread.share
            values = np.maximum(np.rint(share / field.spread.frequency), 1)
            whole.append(replace(field, frequencies=share / values, shares=share))
        return whole


CASES = (
    Case("sex birth_date", 5_000),
    Case("sex birth_year zip3", 5_000),
    Case("sex birth_year zip5", 20_000),
    Case("sex birth_year zip5", 300_000),
    Case("sex birth_month county", 10_000),
    Case("sex birth_date county", 50_000),
    Case("sex birth_date state", 100_000),
    Case("birth_date zip5", 1_000_000),
    Case("sex birth_date zip5", 60_000, residents=2_000_000),
    Case("sex birth_month zip5", 20_000, residents=10_000_000),
    Case("surname", 5_000),
    Case("first_name surname", 200_000),
    Case("sex birth_year surname", 50_000),
    Case("birth_year initials state", 20_000),
    Case("birth_date initials", 400_000),
    Case("sex birth_year first_name zip3", 100_000),
    Case("birth_year ssn4", 30_000),
    Case("ssn", 500_000),
    Case("sex birth_year ssn4 state", 250_000),
    Case("sex hospital admission_date", 250_000),
    Case("birth_year hospital admission_date", 40_000, residents=5_000_000),
    Case(EIGHT, 100_000),
    Case("sex birth_date zip5", 100_000, poor_records=0.1),
    Case("birth_year first_name surname", 100_000, poor_records=0.1),
)


def against_brute_force(case: Case, each: int = 5_000, seed: int = 0) -> Array:
    """Best efficiencies: rows for the forecast and brute force, columns for the two meanings of a link."""
    identifiers = case.identifiers()
    curve = forecast(identifiers, case.registry_size, poor_records=case.poor_records).curve
    linked = simulate(identifiers, case.registry_size, each, seed, case.poor_records)
    rates = (EVENT_RATE, None)
    return np.array([[curve.efficiency(rate).max() for rate in rates], list(map(linked.best_efficiency, rates))])


def _brute_force_rows() -> Iterator[list[str]]:
    for seed, case in enumerate(CASES):
        best = against_brute_force(case, seed=seed)
        name = case.keys + f", area of {case.residents or 0:,}" * bool(case.residents)
        name += ", pessimistic" * bool(case.poor_records)
        gap = np.abs(best[0] - best[1]).max()
        yield [name, f"{case.registry_size:,}", *(f"{value:.3f}" for value in [*best.T.ravel(), gap])]


def _golle_rows() -> Iterator[list[str]]:
    everyone = Catalogue(IdentifierInputs(youngest=0, oldest=110))
    for place, published in GOLLE.items():
        for birth, percent in zip(BIRTH, published, strict=True):
            ours = everyone.share_unique(["sex", birth, place])
            yield [f"sex, {label(birth)}, {label(place)}", f"{ours:.1%}", f"{percent}%"]


def _measured(a: pd.Series, b: pd.Series, partner: Array) -> tuple[Identifier, Column]:
    """A field with its frequencies taken from file B, and its error and missing rates from the true pairs."""
    codes, _ = pd.factorize(pd.concat([a, b]).str.lower().replace("", None))
    in_a, in_b = codes[: len(a)], codes[len(a) :]
    counts = np.bincount(in_b[in_b >= 0], minlength=codes.max() + 1)
    total = counts.sum()
    frequency = np.maximum(counts - 1, 1 / total) / (total - 1)  # among the other records
    mine, theirs = in_a[partner >= 0], in_b[partner[partner >= 0]]
    compared = (mine >= 0) & (theirs >= 0)
    chance = counts @ frequency / total
    accuracy = np.sqrt(max((np.mean(mine[compared] == theirs[compared]) - chance) / (1 - chance), 0))
    identifier = Identifier(str(a.name), frequency, accuracy, 1 - compared.mean(), shares=counts)
    return identifier, Column(in_a, in_b, np.maximum(counts[in_a], 1) / total)


def _labelled_rows(data: Path) -> Iterator[list[str]]:
    for folder in sorted(path.parent for path in data.glob("*/truth.csv")):
        a, b, truth = (read_table(folder / f"{name}.csv") for name in ("a", "b", "truth"))
        partner = pd.Index(b["id"]).get_indexer(a["id"].map(truth.set_index("id_a")["id_b"]))
        fields = [_measured(a[name], b[name], partner) for name in a.columns.drop("id")]
        overlap = float(np.mean(partner >= 0))
        for used in (fields, fields[:3]):
            identifiers, columns = zip(*used, strict=True)
            linked = link_all(columns, partner, np.random.default_rng(0))
            expected = forecast(identifiers, len(b), overlap).curve
            poor = IdentifierInputs().poor_records
            pessimistic = forecast(identifiers, LOOKALIKES * len(b), overlap, poor_records=poor).curve
            row = [folder.name, "all" if used is fields else ", ".join(each.name for each in identifiers)]
            for rate in (EVENT_RATE, None):
                if rate and overlap == 1:
                    row += ["–"] * 3
                    continue
                best = [curve.efficiency(rate).max() for curve in (expected, pessimistic)]
                real = linked.best_efficiency(rate)
                row += [f"{best[0]:.2f} ({best[1]:.2f})", f"{real:.2f}", f"{best[0] - real:+.2f}"]
            yield row


def _chart_anew(ticked: tuple[str, ...]) -> object:
    """Forecasts are remembered, so each run is for a slightly different registry."""
    inputs = IdentifierInputs(ticked=ticked, registry_size=next(_registry_sizes))
    return privacy_chart(search(Appraiser(Plan(identifiers=inputs))))


def _speed_rows() -> Iterator[Row]:
    eight = Case(EIGHT, 0).identifiers()
    for size in (20_000, 100_000_000):
        taken = seconds(lambda size=size: forecast(eight, size).table)  # type: ignore[misc]
        yield Row("Forecast", "Python", f"8 identifiers, registry of {size:,}", taken, 0.1)
    for ticked in (IdentifierInputs().ticked, tuple(EIGHT.split())):
        taken = seconds(partial(_chart_anew, ticked), 3)
        yield Row("Privacy against efficiency", "Python", f"{len(ticked)} identifiers", taken, 2)


if __name__ == "__main__":
    print_rows(_speed_rows())
    print_table(["Unique on", "Catalogue", "Golle"], _golle_rows())
    print_table(
        ["Identifiers", "Registry", "ARE forecast", "ARE linked", "πP² forecast", "πP² linked", "Largest gap"],
        _brute_force_rows(),
    )
    for data_dir in sys.argv[1:2]:
        measures = [f"{name} {part}" for name in ("ARE", "πP²") for part in ("forecast", "linked", "gap")]
        print_table(["Files", "Fields", *measures], _labelled_rows(Path(data_dir)))
