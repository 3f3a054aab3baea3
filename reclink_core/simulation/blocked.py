"""Kelley's experiment: the three-way rule on blocks of records, with one-to-one assignment."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from reclink_core.errors import require
from reclink_core.hints import Array
from reclink_core.linkage.dependence.rates import ErrorRates, error_rates
from reclink_core.planning.efficiency import proportion
from reclink_core.simulation.runner import Run, estimate, replicate


@dataclass(frozen=True)
class BlockedSettings:
    """The experiment. The defaults are those of Kelley's Example 3.

    Attributes
    ----------
    m, u, max_false_non_match, max_false_match
        As for `error_rates`. They set the cut-offs.
    correlations
        The (ρ, ψ) to try, each common to every pair of fields.
    rows, columns, blocks
        Each replicate has `blocks` blocks of `rows` records of file A by `columns` of file B.
    match_chance
        The chance that a record of file A has its match in the block.
    """

    m: tuple[float, ...] = (0.9, 0.85, 0.95)
    u: tuple[float, ...] = (0.05, 0.1, 0.45)
    max_false_non_match: float = 0.03
    max_false_match: float = 0.03
    correlations: tuple[tuple[float, float], ...] = (
        (0, 0),
        (0.05, 0),
        (0, 0.05),
        (0.05, 0.05),
        (0, 0.15),
        (0.15, 0),
        (0.15, 0.15),
    )
    rows: int = 5
    columns: int = 6
    blocks: int = 100
    match_chance: float = 0.6

    def __post_init__(self) -> None:
        require(
            1 <= self.rows <= self.columns and self.columns >= 2 and self.blocks >= 1,
            "A block needs at least 1 record of file A, and at least 2 and as many of file B: change the block's size.",
        )
        require(self.correlations, "Give at least one pair of correlations to try.")
        require(proportion("chance of a match", self.match_chance) > 0, "Set the chance of a match above 0.")

    def rates(self, rho: float = 0.0, psi: float = 0.0) -> ErrorRates:
        """The rule and its error rates on separate pairs, without blocks."""
        return error_rates(self.m, self.u, self.max_false_non_match, self.max_false_match, rho, psi)


def blocked_rates(rates: list[ErrorRates], settings: BlockedSettings, rng: np.random.Generator) -> Array:
    """One replicate: a row of false non-match rate and false match rate for each of `rates`.

    A true pair is missed unless it is assigned and above the lower cut-off. A false pair counts when
    it is assigned and at or above the upper one.
    """
    from scipy.optimize import linear_sum_assignment

    shape = (settings.blocks, settings.rows, settings.columns)
    # Matches lie in random columns, so that the solver's way of breaking ties cannot favour them.
    partner = rng.random((settings.blocks, settings.columns)).argsort(axis=1)[:, : settings.rows, None]
    is_match = (partner == np.arange(settings.columns)) & (rng.random(partner.shape) < settings.match_chance)
    results = []
    for each in rates:
        pattern = np.where(is_match, each.matched.sample(shape, rng), each.unmatched.sample(shape, rng))
        chosen = [linear_sum_assignment(block, maximize=True)[1] for block in each.rule.weight[pattern]]
        assigned = np.array(chosen)[..., None] == np.arange(settings.columns)
        missed = (~assigned | each.rule.non_link[pattern])[is_match]
        false = (assigned & each.rule.link[pattern])[~is_match]
        results.append([missed.mean() if missed.size else np.nan, false.mean()])
    return np.array(results)


def study(settings: BlockedSettings, run: Run) -> pd.DataFrame:
    """The error rates per pair, a row for each of the settings' correlations.

    Returns
    -------
    Columns rho, psi, false_non_match and false_match. Each rate also has its Monte Carlo error
    (`_error`), its value on separate pairs (`_unblocked`), and Kelley's shortcut (`_shortcut`).
    """
    tried = list(dict.fromkeys([(0.0, 0.0), *settings.correlations]))
    rates = [settings.rates(rho, psi) for rho, psi in tried]
    pairs = settings.blocks * settings.rows * settings.columns * len(tried)
    simulated = estimate(replicate(partial(blocked_rates, rates, settings), run, records=pairs))
    shortcuts = [each.blocked(*simulated.mean[0]) for each in rates]
    table = pd.DataFrame(tried, columns=["rho", "psi"])
    for column, name in enumerate(["false_non_match", "false_match"]):
        table[name] = simulated.mean[:, column]
        table[f"{name}_error"] = simulated.error[:, column]
        table[f"{name}_unblocked"] = [getattr(each, name) for each in rates]
        table[f"{name}_shortcut"] = [getattr(each, name) for each in shortcuts]
    return table.iloc[[tried.index(each) for each in settings.correlations]].reset_index(drop=True)
