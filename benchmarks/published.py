"""Reproduce the published results: `python -m benchmarks.published`. Exits non-zero on any miss."""

import sys
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc

from benchmarks import published_values as published
from benchmarks.harness import print_table
from reclink_core.linkage.dependence.bahadur import Bahadur
from reclink_core.simulation import blocked, multilevel, thresholds
from reclink_core.simulation.runner import Run


@dataclass(frozen=True)
class Figure:
    """Our value beside the published one. Without a tolerance it is shown but not held to it."""

    ours: float
    published: float
    tolerance: float = np.inf
    error: float = 0.0
    style: str = ".2f"

    def holds(self, errors: float = 0) -> bool:
        """Whether it is within the tolerance, plus this many Monte Carlo standard errors."""
        return bool(abs(self.ours - self.published) <= self.tolerance + errors * self.error + 1e-12)

    def __str__(self) -> str:
        return f"{self.ours:{self.style}} ({self.published:{self.style}})" + ("" if self.holds() else " MISS")


@dataclass(frozen=True)
class Claim:
    """A published statement, and whether we find the same."""

    true: bool

    def holds(self, errors: float = 0) -> bool:
        """The same as `true`."""
        return self.true

    def __str__(self) -> str:
        return "yes" if self.true else "no: MISS"


@dataclass(frozen=True)
class Table:
    """One published table or example."""

    title: str
    note: str
    header: list[str]
    rows: list[list[object]]

    def misses(self, errors: float = 0) -> list[list[object]]:
        """The rows with a figure that does not hold."""
        return [
            row for row in self.rows if not all(cell.holds(errors) for cell in row if isinstance(cell, Figure | Claim))
        ]


def kelley_example_1() -> Table:
    """The Tampa correlations: infeasible, projected, and not significant."""
    estimated, printed = (
        Bahadur.of(published.KELLEY_AGREEMENT, rho) for rho in (published.KELLEY_ESTIMATED, published.KELLEY_PROJECTED)
    )
    nearest = estimated.nearest_feasible()
    ours, theirs = (np.sum((m.correlation - estimated.correlation) ** 2) / 2 for m in (nearest, printed))
    p_value, (low, high) = chdtrc(10, published.KELLEY_T), published.KELLEY_P_RANGE
    return Table(
        "Kelley, Example 1",
        "The sample behind T is not published, so T is taken as printed.",
        ["Statement", "Found"],
        [
            ["The estimated correlations are infeasible", Claim(not estimated.feasible)],
            ["The printed projection is feasible, and so is ours", Claim(printed.feasible and nearest.feasible)],
            [f"Ours is no further: squared distance {ours:.2e} ({theirs:.2e})", Claim(ours <= theirs)],
            [
                f"T = {published.KELLEY_T} on 10 degrees of freedom: p = {p_value:.3f} ({low} to {high})",
                Claim(low < p_value < high),
            ],
        ],
    )


def kelley_example_2() -> Table:
    """The true error rates as linear functions of the correlations."""
    rates, above = blocked.BlockedSettings().rates(), np.triu_indices(3, 1)
    rows: list[list[object]] = []
    for name, theirs in [
        ("false_non_match", published.KELLEY_FALSE_NON_MATCH),
        ("false_match", published.KELLEY_FALSE_MATCH),
    ]:
        ours = [getattr(rates, name), *getattr(rates, f"{name}_coefficients")[above]]
        figures = (Figure(*pair, published.ROUNDING_TOLERANCE, style=".5f") for pair in zip(ours, theirs, strict=True))
        rows.append([name.replace("_", " ", 1).replace("_", "-").capitalize(), *figures])
    return Table(
        "Kelley, Example 2",
        f"Tolerance {published.ROUNDING_TOLERANCE}, the printed rounding. u₃ is 0.45, as in Example 3.",
        ["Rate", "Independent", "Fields 1 and 2", "Fields 1 and 3", "Fields 2 and 3"],
        rows,
    )


def kelley_example_3(run: Run) -> Table:
    """The blocked experiment."""
    settings, limit = blocked.BlockedSettings(), published.BLOCKED_TOLERANCES
    both = blocked.study(settings, run).merge(published.KELLEY_BLOCKED, on=["rho", "psi"])
    theirs = {
        "false_non_match": both["false_non_matches"] / both["matches"],
        "false_match": both["false_matches"] / both["non_matches"],
    }
    return Table(
        "Kelley, Example 3",
        f"{run.replicates * settings.blocks:,} blocks. Tolerances: false non-match rate "
        f"{limit['false_non_match']}, false match rate {limit['false_match']}.",
        ["ρ", "ψ", "False non-match rate", "False match rate"],
        [
            [f"{row['rho']:g}", f"{row['psi']:g}"]
            + [Figure(row[name], theirs[name][k], limit[name], row[f"{name}_error"], ".4f") for name in limit]
            for k, row in both.iterrows()
        ],
    )


def threshold_tables(run: Run) -> Table:
    """The six threshold rules, in all nine scenarios."""
    limit = published.THRESHOLD_TOLERANCES
    settings = thresholds.ThresholdSettings(correlations=tuple(published.THRESHOLD_TABLES))
    both = thresholds.study(settings, run).merge(
        published.THRESHOLD_RULES.rename(columns={"a": "correlation", "beta_ratio": "ratio"}),
        on=["correlation", "ratio", "rule"],
        suffixes=("", "_published"),
    )

    def figure(row: dict[str, float], name: str, tolerance: float, style: str = ".2f") -> Figure:
        return Figure(row[name], row[f"{name}_published"], tolerance, row[f"{name}_error"], style)

    return Table(
        "Dissertation, Tables 2.2 to 2.4",
        f"{run.replicates:,} replicates. Tolerances: links {published.LINKS_TOLERANCE:.0%}, "
        + ", ".join(f"{name} {value}" for name, value in limit.items())
        + ". Sign errors have none.",
        ["Table", "a", "β₂/β₁", "Rule", "Links", "Precision", "Attenuation", "Power", "Sign error"],
        [
            [
                published.THRESHOLD_TABLES[row["correlation"]],
                row["correlation"],
                row["ratio"],
                row["rule"],
                figure(row, "n_linked", published.LINKS_TOLERANCE * row["n_linked_published"], ",.0f"),
                *(figure(row, name, tolerance) for name, tolerance in limit.items()),
                figure(row, "sign_error", np.inf, ".3f"),
            ]
            for row in both.to_dict("records")
        ],
    )


def multilevel_table(run: Run) -> Table:
    """False match rates of the multi-level model and of Fellegi-Sunter."""
    ours = multilevel.study(multilevel.MultilevelSettings(), run)
    ours = ours.set_index(["scenario", "hospital_names", "recall"]) * 100
    columns = {
        "fs_with_names": (True, "fellegi_sunter"),
        "multilevel_with_names": (True, "multilevel"),
        "fs_patient_only": (False, "fellegi_sunter"),
        "multilevel_patient_only": (False, "multilevel"),
    }
    limit, rows = published.MULTILEVEL_TOLERANCES, []
    for row in published.MULTILEVEL.to_dict("records"):
        cells = [row["scenario"], f"{row['recall_percent']}%"]
        held = limit if row["recall_percent"] <= published.HIGHEST_HELD_RECALL else {}
        for column, (names, model) in columns.items():
            own = ours.loc[f"Scenario {row['scenario']}", names, row["recall_percent"] / 100]
            cells.append(Figure(own[model], row[column], held.get(column, np.inf), own[f"{model}_error"], ".1f"))
        rows.append(cells)
    return Table(
        "Dissertation, Table 4.1",
        f"{run.replicates:,} replicates. False links, in percent. Tolerances, up to "
        f"{published.HIGHEST_HELD_RECALL}% recall: multi-level {limit['multilevel_patient_only']} points, "
        f"Fellegi-Sunter without names {limit['fs_patient_only']:g} points. The rest have none.",
        ["Scenario", "Recall", "Fellegi-Sunter, names", "Multi-level, names", "Fellegi-Sunter", "Multi-level"],
        rows,
    )


def main() -> int:
    """Print every table, ours first and the published figure in brackets."""
    run = Run(seed=0, workers=2)
    tables = [
        kelley_example_1(),
        kelley_example_2(),
        kelley_example_3(replace(run, replicates=300)),
        threshold_tables(replace(run, replicates=1_000)),
        multilevel_table(replace(run, replicates=40)),
    ]
    for table in tables:
        print(f"### {table.title}\n\n{table.note}\n")
        print_table(table.header, table.rows)
    misses = sum(len(table.misses()) for table in tables)
    print(f"Rows outside their tolerance: {misses} of {sum(len(table.rows) for table in tables)}.")
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
