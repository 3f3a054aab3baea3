"""What a set of identifiers means for one study: its accuracy, the people it needs and what it reveals."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from reclink_core.errors import InputError, require
from reclink_core.identifiers.catalogue import Catalogue, Keys
from reclink_core.identifiers.forecast import forecast_sets
from reclink_core.planning import sizing
from reclink_core.planning.curve import Choice, ThresholdCurve
from reclink_core.planning.derived import event_rate
from reclink_core.planning.identifier_inputs import LARGEST_REGISTRY, TIERS, IdentifierInputs, Tier
from reclink_core.planning.plan import Plan
from reclink_core.planning.scenario import PERFECT, with_accuracy
from reclink_core.planning.thresholds import Consequences, consequences

LOOKALIKES = 3
"""In the pessimistic case, how many times more people resemble each other than chance would have it."""

WORTHLESS = 0.001
"""An efficiency below which no sample size is given: the forecast cannot tell it from nothing."""

_COHORT = 10**6  # a curve gives an FPF only if it holds some people without the event, however common that is


@dataclass(frozen=True)
class Appraisal:
    """A set of identifiers, linked at its best threshold.

    `needed` is the people to enrol, inf if no number is enough. `power` is with the people available,
    and `enough` says whether they suffice. `unique` is the share of the population singled out.
    """

    keys: Keys
    tier: Tier
    unique: float
    bits: float
    curve: ThresholdCurve
    choice: Choice
    efficiency: float
    needed: float = np.inf
    power: float = np.nan
    enough: bool = False

    @property
    def exposure(self) -> tuple[int, float, float]:
        """Sorts sets from the least identifying: by tier, then by the share who are unique."""
        return TIERS.index(self.tier), round(self.unique, 3), self.bits


class _Forecaster:
    """The slow half of an appraisal, which of a study's design depends only on its event rate."""

    def __init__(self, inputs: IdentifierInputs, event_rate: float | None) -> None:
        self.catalogue = Catalogue(inputs)
        self.event_rate = event_rate
        # A registry of outcomes holds exactly the people who had the event.
        self.overlap = event_rate or inputs.overlap
        self._found: dict[tuple[Keys, bool], Appraisal] = {}

    def unsized(self, sets: Sequence[Keys], pessimistic: bool = False) -> list[Appraisal]:
        """Each set at its best threshold."""
        inputs = self.catalogue.inputs
        fields = {keys: self.catalogue.fields(keys) for keys in sets if (keys, pessimistic) not in self._found}
        new = sorted(fields, key=lambda keys: list(map(id, fields[keys])))  # Neighbours share their work.
        forecasts = forecast_sets(
            (fields[keys] for keys in new),
            min(inputs.registry_size * (LOOKALIKES if pessimistic else 1), LARGEST_REGISTRY),
            self.overlap,
            poor_records=inputs.poor_records if pessimistic else 0.0,
            cohort_size=_COHORT,
        )
        for keys, forecast in zip(new, forecasts, strict=False):
            self._found[keys, pessimistic] = self._at_best_threshold(keys, forecast.curve)
        return [self._found[keys, pessimistic] for keys in sets]

    def _at_best_threshold(self, keys: Keys, curve: ThresholdCurve) -> Appraisal:
        choice = curve.choose("are" if self.event_rate else "npp", event_rate=self.event_rate)
        efficiency = float(curve.efficiency(self.event_rate).max())
        privacy = self.catalogue.tier(keys), self.catalogue.share_unique(keys), self.catalogue.bits(keys)
        return Appraisal(keys, *privacy, curve, choice, efficiency)


@lru_cache(maxsize=256)
def _people_needed(study: Plan, accuracy: tuple[tuple[str, Any], ...]) -> int:
    """Remembered apart from the `Appraiser`, since it stays the same when the people available change."""
    return sizing.solve(study, dict(accuracy)).n


class Appraiser:
    """Appraises sets of identifiers for one plan, whose own accuracy plays no part.

    Raises `InputError` when the plan's design cannot be sized even with perfect linkage.
    """

    def __init__(self, plan: Plan) -> None:
        inputs = plan.identifiers
        require(inputs.youngest <= inputs.oldest, "The youngest age is above the oldest: swap the two.")
        self.plan = plan
        self._forecaster = _forecaster_for(
            inputs.model_copy(update={"ticked": (), "comparisons": (), "in_report": True}),
            event_rate(plan) if plan.link_is_outcome else None,
        )
        self.catalogue, self.overlap = self._forecaster.catalogue, self._forecaster.overlap
        self.requested = self.catalogue.tidy(inputs.ticked)
        self._study = Plan(meaning=plan.meaning, design=plan.design).changed(
            {"design.solve_for": "n", "design.n": Plan().design.n}
        )
        self.perfect = _people_needed(self._study, tuple(PERFECT.items()))
        self._appraised: dict[tuple[Keys, bool], Appraisal] = {}

    @property
    def request(self) -> Appraisal:
        """The requested set."""
        return self.appraise(self.requested)

    def appraise(self, keys: Iterable[str], *, pessimistic: bool = False) -> Appraisal:
        """One set, sized by the plan's own method, so that adopting it gives the same answer."""
        keys = self.catalogue.tidy(keys)
        if (keys, pessimistic) not in self._appraised:
            (found,) = self._forecaster.unsized([keys], pessimistic)
            needed = self._needed(found)
            power = self.power_with(found, self.plan.design.n)
            self._appraised[keys, pessimistic] = self._sized(found, needed, power)
        return self._appraised[keys, pessimistic]

    def screen(self, sets: Sequence[Keys]) -> list[Appraisal]:
        """Many sets at once, sized by the normal approximation."""
        found = self._forecaster.unsized(sets)
        usable = [each for each in found if each.efficiency >= WORTHLESS]
        sized = {}
        if usable:
            changes = self._accuracy(*usable)
            sizes = np.column_stack([solve(self.plan, changes) for solve in (sizing.people_needed, sizing.power_of)])
            sized = {each.keys: self._sized(each, *size) for each, size in zip(usable, sizes, strict=True)}
        return [sized.get(each.keys) or self._sized(each, np.inf, self.plan.design.alpha) for each in found]

    def thresholds(self) -> Consequences:
        """What each threshold does to the study with the request."""
        require(
            self.request.efficiency >= WORTHLESS,
            "No threshold links enough people correctly on these identifiers: request more of them.",
        )
        return workable(consequences(self.plan, self.request.curve))

    def power_with(self, appraisal: Appraisal, people: float) -> float:
        """The study's power with this set and `people` enrolled; alpha if the set is worthless."""
        if appraisal.efficiency >= WORTHLESS:
            changes = {**self._accuracy(appraisal), "design.solve_for": "power", "design.n": int(people)}
            with suppress(InputError):
                return sizing.solve(self.plan, changes).power
        return self.plan.design.alpha

    def _needed(self, appraisal: Appraisal) -> float:
        if appraisal.efficiency >= WORTHLESS:
            with suppress(InputError):
                return _people_needed(self._study, tuple(self._accuracy(appraisal).items()))
        return np.inf

    def _sized(self, appraisal: Appraisal, needed: float, power: float) -> Appraisal:
        return replace(appraisal, needed=needed, power=power, enough=bool(needed <= self.plan.design.n))

    def _accuracy(self, *appraisals: Appraisal) -> dict[str, Any]:
        values = [[getattr(each.choice, name) for each in appraisals] for name in self.plan.accuracy_names]
        return with_accuracy(self.plan, *np.squeeze(values))


def workable(found: Consequences) -> Consequences:
    """`found` without the rules that choose a worthless threshold. The recommended rule always stays."""
    best = next(iter(found.choices))
    kept = {
        rule: choice
        for rule, choice in found.choices.items()
        if rule == best or (choice.n_linked and found.efficiency[found.position(choice)] >= WORTHLESS)
    }
    return replace(found, choices=kept)


def appraiser_for(plan: Plan) -> Appraiser:
    """An `Appraiser` that remembers its work for as long as the design and the identifiers stay the same."""
    return _remembered(Plan(meaning=plan.meaning, design=plan.design, identifiers=plan.identifiers))


# Shared between users, which is safe because a plan holds nothing about any person.
_remembered = lru_cache(maxsize=16)(Appraiser)
_forecaster_for = lru_cache(maxsize=8)(_Forecaster)
