"""A plan's inputs, any of which may be swapped for arrays, and the design that they describe."""

from collections.abc import Mapping
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np

from reclink_core.errors import require
from reclink_core.hints import Numbers
from reclink_core.planning import derived
from reclink_core.planning.designs.base import Design, Test, round_up
from reclink_core.planning.designs.brought import Binary, Continuous, Count
from reclink_core.planning.designs.known import KnownSize
from reclink_core.planning.designs.proportions import Contrast, LinkedEvents, TwoProportions
from reclink_core.planning.designs.survival import Survival, second_risk
from reclink_core.planning.efficiency import checked_errors, linked_efficiency, masked_are
from reclink_core.planning.plan import Plan

PERFECT = {
    "accuracy.sensitivity": 1.0,
    "accuracy.fpf": 0.0,
    "accuracy.share": 1.0,
    "accuracy.precision": 1.0,
    "accuracy.differs": False,
}
"""The changes that take linkage error away."""

_LARGEST_LOG_RATIO = np.log(1000)


def with_accuracy(plan: Plan, first: Numbers, second: Numbers) -> dict[str, Any]:
    """The changes that give every group this sensitivity and FPF, or this share linked and precision."""
    names = [f"accuracy.{name}" for name in plan.accuracy_names]
    return {names[0]: first, names[1]: second, "accuracy.differs": False}


class Scenario:
    """`plan` with `changes`, which map dotted paths to numbers or to arrays that broadcast."""

    def __init__(self, plan: Plan, changes: Mapping[str, Any] | None = None) -> None:
        self.plan = plan
        changed = {path.split(".")[1]: value for path, value in derived.stored(plan, changes or {}).items()}
        self.inputs = SimpleNamespace(**(vars(plan.design) | vars(plan.accuracy) | changed))
        self.test = Test(self.inputs.alpha, self.inputs.sides)

    def per_group(self, name: str) -> list[Numbers]:
        """One accuracy measure for each group."""
        inputs = self.inputs
        first = getattr(inputs, name)
        if self.plan.kind == "contrast":
            own = [getattr(group, name) for group in inputs.groups]
        else:
            own = [None, getattr(inputs, f"{name}_2")]
        return [value if inputs.differs and value is not None else first for value in own]

    @cached_property
    def entered(self) -> Design:
        """The study with the effect as it was entered."""
        return self.design_with(None)

    @cached_property
    def design(self) -> Design:
        """`entered`, unless a change to "design.effect_size" has put a solved effect in its place."""
        size = getattr(self.inputs, "effect_size", None)
        return self.entered if size is None else self.design_with(size)

    def design_with(self, size: Numbers) -> Design:
        """The study with an effect in the planned direction, from none (`size` 0) to the largest (1)."""
        v, kind = self.inputs, self.plan.kind
        first, second = map(self.per_group, self.plan.accuracy_names)
        if size is not None:
            size = size**2  # Small effects get the finer steps.
            ratio = np.exp(self.entered.direction * size * _LARGEST_LOG_RATIO)
        if kind == "known_n":
            attenuation = v.sensitivity - v.fpf if self.plan.link_is_outcome else v.precision
            multiple = 1.0 if size is None else 100 * size
            return KnownSize(v.known_n, v.power, self.test, self.efficiency, attenuation, multiple)
        if kind == "contrast":
            risks, sizes, weights = ([getattr(g, name) for g in v.groups] for name in ("risk", "size", "weight"))
            excess = sum(weights) / max(sum(map(bool, weights)), 1)  # From weights typed as 0.333.
            weights = [weight and weight - excess for weight in weights]
            contrast = Contrast(risks, sizes, first, second, weights)
            if size is None:
                return contrast
            return contrast.scaled(size * sum(map(abs, weights)) / 2 / abs(contrast.effects[0].true))
        if kind == "survival":
            hazard_ratio = v.hazard_ratio if size is None else ratio
            risk_2 = np.where(hazard_ratio == 1, v.risk, second_risk(v.risk, hazard_ratio))[()]
            return Survival([v.risk, risk_2], [1.0, v.ratio], first, second)

        shared = v.ratio, first, second, v.confounding
        if kind == "continuous":
            difference = v.difference if size is None else self.entered.direction * size * 20 * v.sd
            return Continuous([v.mean, v.mean + difference], *shared, v.file_b_mean, v.sd, v.explained)
        if kind == "count":
            means = [v.mean_count, v.mean_count * (v.rate_ratio if size is None else ratio)]
            return Count(means, *shared, v.file_b_count, v.dispersion)
        limit = None if size is None else np.where(self.entered.direction > 0, 1 - 1e-9, 1e-9)
        risks = [v.risk, v.risk_2 if size is None else (v.risk + size * (limit - v.risk))[()]]
        if kind == "binary":
            return Binary(risks, *shared, v.file_b_risk)
        return TwoProportions(risks, [1.0, v.ratio], first, second)

    @property
    def efficiency(self) -> Numbers:
        """The small-effect efficiency, at the groups' average event rate and accuracy."""
        v = self.inputs
        if self.plan.kind == "known_n":
            weights, risks = [1.0, 0.0], [v.known_rate] * 2
        else:
            weights = list(self.design.weights)
            risks = list(self.design.risk) if isinstance(self.design, LinkedEvents) else []

        def average(values: list[Numbers]) -> Numbers:
            return sum(w * value for w, value in zip(weights, values, strict=True)) / sum(weights)

        first, second = (average(self.per_group(name)) for name in self.plan.accuracy_names)
        if self.plan.link_is_outcome:
            return masked_are(first, second, average(risks))
        return linked_efficiency(first, second)

    @property
    def possible(self) -> Numbers:
        """Whether each scenario makes sense: linkage is better than chance and the risks are below 1."""
        possible = self.inputs.power > self.inputs.alpha
        if self.plan.kind in ("proportions", "binary"):
            possible = possible & (self.inputs.risk_2 < 1)
        if self.plan.link_is_outcome:
            for sensitivity, fpf in zip(self.per_group("sensitivity"), self.per_group("fpf"), strict=True):
                possible = possible & (sensitivity > fpf)
        return possible

    def check(self) -> None:
        """Raise `InputError` if a single scenario's inputs contradict one another."""
        v = self.inputs
        if self.plan.kind == "contrast":
            weights = [group.weight for group in v.groups]
            require(
                any(weights) and abs(sum(weights)) <= 0.011 * max(map(abs, weights)),
                "The contrast needs at least two groups with weights that add up to zero, such as −1, 0 and 1.",
            )
        require(
            not (v.differs and self.plan.kind == "known_n"),
            "Errors that differ by group bias the result by an amount that depends on the groups: "
            "start from a design with two groups, or turn off “Accuracy differs by group”.",
        )
        if self.plan.link_is_outcome:
            checked_errors(self.per_group("sensitivity"), self.per_group("fpf"))

    def enrolled(self, n1: Numbers) -> list[Numbers]:
        """People to enrol in each group, so that group 1 has `n1` left after dropout."""
        return [round_up(size / (1 - self.inputs.dropout)) for size in self.design.sizes(n1)]

    def n1_of(self, enrolled: Numbers) -> Numbers:
        """People left in group 1 after dropout, out of `enrolled` in all."""
        return enrolled * (1 - self.inputs.dropout) / sum(self.design.weights)
