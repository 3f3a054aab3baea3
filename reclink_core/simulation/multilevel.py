"""The multi-level model against Fellegi-Sunter, on files whose hospitals have no shared ID."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from reclink_core.errors import require
from reclink_core.hints import Array
from reclink_core.linkage.multilevel.counts import Clustered, pattern_of
from reclink_core.linkage.multilevel.gain import RECALLS, by_name_level, false_share, fellegi_sunter_false_share
from reclink_core.linkage.multilevel.model import Pairs, fit_mixture
from reclink_core.linkage.multilevel.names import name_levels
from reclink_core.planning.efficiency import proportion
from reclink_core.simulation import spelling
from reclink_core.simulation.population import draw
from reclink_core.simulation.runner import Run, estimate, replicate
from reclink_core.simulation.synthetic import clustered

MOST_HOSPITAL_PAIRS = 2_000_000
MODELS = ("fellegi_sunter", "multilevel")
REPORTED_RECALLS = (0.5, 0.8, 0.9, 0.95)
ALL_RECALLS = tuple(RECALLS.tolist())
_WORK_PER_HOSPITAL_PAIR = 20  # In records drawn, which is how the runner measures work.


@dataclass(frozen=True)
class Scenario:
    """The records in each hospital of each file, and the share of file A that is in file B.

    File A's hospitals are a random choice of file B's.
    """

    name: str
    sizes_a: tuple[int, ...]
    sizes_b: tuple[int, ...]
    overlap: float = 1.0

    def __post_init__(self) -> None:
        require(
            2 <= len(self.sizes_a) <= len(self.sizes_b),
            "File A needs at least 2 hospitals, and file B at least as many: change their numbers.",
        )
        require(
            len(self.sizes_a) * len(self.sizes_b) <= MOST_HOSPITAL_PAIRS,
            f"That is more than {MOST_HOSPITAL_PAIRS:,} pairs of hospitals: simulate fewer hospitals.",
        )
        require(
            min(self.sizes_a) >= 1 and max(self.sizes_a) * self.overlap <= min(self.sizes_b),
            "A hospital has more shared patients than file B has records for it: raise file B's records a hospital.",
        )
        proportion("share of file A in file B", self.overlap)
        require(self.n_shared >= 1, "Nobody is in both files: raise the share of file A that is in file B.")

    @property
    def n_shared(self) -> int:
        """People in both files."""
        return round(self.overlap * sum(self.sizes_a))


PUBLISHED = (
    Scenario("Scenario 1", (10,) * 100, (20,) * 1_000),
    Scenario("Scenario 2", (10,) * 100, (100,) * 1_000),
    Scenario("Scenario 3", (10,) * 100, (200,) * 1_000),
    Scenario("Scenario 4", (1, 2, 3, 4, 5) * 15 + tuple(range(7, 56, 2)), (75, 125, 175, 300) * 250),
)


@dataclass(frozen=True)
class MultilevelSettings:
    """The scenarios, and the recalls to report, in whole percents. The defaults are the published ones."""

    scenarios: tuple[Scenario, ...] = PUBLISHED
    recalls: tuple[float, ...] = REPORTED_RECALLS


def false_shares(scenario: Scenario, rng: np.random.Generator) -> Array:
    """One pair of files: the share of false links by names (with, without), recall and model."""
    design = clustered(scenario.sizes_a, rng.permutation(scenario.sizes_b).tolist(), scenario.n_shared)
    records = draw(design, rng)
    a, b = (
        Clustered(file["hospital"], [file[field.name] for field in design.fields]) for file in (records.a, records.b)
    )
    pairs, shared = Pairs(a, b), np.arange(records.n_shared)
    true_pattern = pattern_of(a, shared, b, shared)
    true_hospitals = a.hospital[shared] * len(b.sizes) + b.hospital[shared]
    names_b = spelling.hospital_names(len(b.sizes), rng)
    results = []
    for names in (name_levels(spelling.reworded(names_b[: len(a.sizes)], rng), names_b), None):
        matches = by_name_level(pairs, names, true_pattern, true_hospitals, np.ones(len(shared)))
        probability = fit_mixture(pairs, names).cell_probability
        likely = probability > 1e-6
        cell = pd.Index(pairs.cells.col[likely] * len(pairs.patterns) + pairs.cells.row[likely])
        found = cell.get_indexer(true_hospitals * len(pairs.patterns) + true_pattern)
        in_cell = np.bincount(found[found >= 0], minlength=len(cell))
        score = np.log(probability[likely]).round(3)  # Among sure hospitals, further digits are noise.
        own = false_share(score, pairs.cells.data[likely], in_cell, len(shared))
        # A recall that these cells cannot reach takes so many more links that nearly all are false.
        results.append([fellegi_sunter_false_share(pairs, names, matches), np.nan_to_num(own, nan=1)])
    return np.transpose(results, (0, 2, 1))


def _all_scenarios(scenarios: tuple[Scenario, ...], rng: np.random.Generator) -> Array:
    return np.array([false_shares(scenario, rng) for scenario in scenarios])


def study(settings: MultilevelSettings, run: Run) -> pd.DataFrame:
    """The share of links that are false, when each model's threshold just reaches a recall.

    Returns
    -------
    Columns scenario, hospital_names, recall, fellegi_sunter and multilevel, the last two each with its
    Monte Carlo error (`_error`).
    """
    scenarios = settings.scenarios
    records = max(sum(each.sizes_a) + sum(each.sizes_b) for each in scenarios)
    work = _WORK_PER_HOSPITAL_PAIR * sum(len(each.sizes_a) * len(each.sizes_b) for each in scenarios)
    simulated = estimate(replicate(partial(_all_scenarios, scenarios), run, records=records, work=work))
    index = [[each.name for each in scenarios], [True, False], RECALLS]
    table = pd.MultiIndex.from_product(index, names=["scenario", "hospital_names", "recall"]).to_frame(False)
    for k, model in enumerate(MODELS):
        table[model], table[f"{model}_error"] = (simulated.mean[..., k].ravel(), simulated.error[..., k].ravel())
    return table[table["recall"].isin(settings.recalls)].reset_index(drop=True)
