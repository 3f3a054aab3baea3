"""A plan's answer in sentences and small tables."""

import math
from collections.abc import Sequence

import pandas as pd

from reclink_core.planning.accuracy_inputs import SOURCES
from reclink_core.planning.bias import Bias
from reclink_core.planning.cost import CostComparison
from reclink_core.planning.designs.base import DRAWS, Effect
from reclink_core.planning.designs.proportions import LinkedEvents
from reclink_core.planning.plan import Plan
from reclink_core.planning.sizing import Sizing, Solution, main_effect
from reclink_core.planning.solver import TOLERATED_TYPE_1
from reclink_core.planning.uncertainty import Assurance, assure
from reclink_core.presentation.words import capitalised, false_links, listed, number, people, percent

EQUAL_ERRORS = (
    "This page takes accuracy to be the same in all groups. In this plan it differs by group, which biases the "
    "result: see Sample size."
)


def accuracy_values(plan: Plan, first: float, second: float) -> str:
    """Two accuracy measures, by the names that they have for this meaning of a link."""
    names = ("sensitivity", "FPF") if plan.link_is_outcome else ("share linked", "precision")
    return f"{names[0]} {percent(first, 3)} and {names[1]} {percent(second, 3)}"


def accuracy_clause(plan: Plan) -> str:
    """The plan's accuracy in everyday words."""
    accuracy = plan.accuracy
    if plan.link_is_outcome:
        return f"{percent(accuracy.sensitivity, 3)} of events are found and {false_links(accuracy.fpf)}"
    return f"{percent(accuracy.share, 3)} of people are linked and {percent(accuracy.precision, 3)} of links are right"


def accuracy_line(plan: Plan) -> str:
    """The plan's accuracy and where it came from."""
    whose = "In group 1, " if plan.accuracy.differs else ""
    return f"{whose}{accuracy_clause(plan)} ({SOURCES[plan.source]})."


def effect_phrase(plan: Plan, solution: Solution, digits: int = 3) -> str:
    """The true effect, as "a risk ratio of 1.5"."""
    effect = main_effect(plan, solution.effects)
    if plan.kind == "known_n":
        return f"{number(effect.true)} times the planned effect"
    return f"{'an' if effect.name[0] in 'aeiou' else 'a'} {effect.name} of {number(effect.true, digits)}"


def short_answer(plan: Plan, sizing: Sizing) -> str:
    """The plan's answer in a few words."""
    actual = sizing.actual
    if plan.design.solve_for == "effect":
        return f"{people(actual.n)} people detect {effect_phrase(plan, actual)}"
    if plan.design.solve_for == "power":
        return f"{percent(actual.power)} power with {people(actual.n)} people"
    return f"{people(actual.n)} people for {percent(plan.design.power, 4)} power"


def answer(plan: Plan, sizing: Sizing) -> str:
    """The plan's answer, beside what perfect linkage would give."""
    actual, perfect, power = sizing.actual, sizing.perfect, percent(plan.design.power, 4)
    if plan.design.solve_for == "power":
        return (
            f"With {people(actual.n)} people the power is {percent(actual.power)}; "
            f"with perfect linkage it would be {percent(perfect.power)}."
        )
    if plan.design.solve_for == "effect":
        return (
            f"With {people(actual.n)} people the study detects {effect_phrase(plan, actual)} with {power} power; "
            f"with perfect linkage it would detect {effect_phrase(plan, perfect)}."
        )
    needs = f"The study needs {people(actual.n)} people for {power} power"
    if sizing.extra <= 0:
        return f"{needs}; with perfect linkage it would need {people(perfect.n)}."
    return (
        f"{needs}, {people(sizing.extra)} ({percent(sizing.extra / perfect.n)}) more than with perfect linkage. "
        f"Ignoring linkage error and enrolling {people(perfect.n)} would give {percent(sizing.power_if_ignored)} power."
    )


def assured_answer(plan: Plan, assurance: Assurance) -> str:
    """What it takes to be sure of the power when the accuracy is uncertain."""
    sure = f"{percent(plan.uncertainty.assurance)} sure of {percent(plan.design.power, 4)} power"
    if math.isinf(assurance.n_assured):
        return f"The accuracy is so uncertain that no study can be {sure}: learn more about the linkage first."
    return f"As the accuracy is uncertain, being {sure} takes {people(assurance.n_assured)} people."


def type_1_caveat(plan: Plan, sizing: Sizing) -> str:
    """A warning when counts are so small that the test rejects too often; otherwise nothing."""
    if sizing.type_1_error <= TOLERATED_TYPE_1 * plan.design.alpha:
        return ""
    return (
        f"With counts this small the test's real type I error is {percent(sizing.type_1_error)}, not "
        f"{percent(plan.design.alpha, 3)}: use more equal groups or a lower alpha."
    )


def full_answer(plan: Plan, sizing: Sizing) -> str:
    """`answer`, with any caveat, and the assured sample size when the accuracy is uncertain."""
    assured = assured_answer(plan, assure(plan)) if plan.is_uncertain else ""
    return " ".join(filter(None, [answer(plan, sizing), type_1_caveat(plan, sizing), assured]))


def bias_answer(plan: Plan, bias: Bias) -> str:
    """The real type I error, and whether it can be lived with."""
    verdict = "The test stands, but its estimate is biased as below." if bias.valid else "The test is invalid."
    return (
        f"With {people(bias.n)} people and no true effect, the test finds one {percent(bias.type_1_error, 3)} of "
        f"the time, where alpha allows {percent(plan.design.alpha, 3)}. {verdict}"
    )


def intervals(plan: Plan, sizing: Sizing, assurance: Assurance) -> str:
    """The 95% intervals for the efficiency and the sample size."""
    low, high = (people(n) if math.isfinite(n) else "more than any study has" for n in assurance.n)
    return (
        f"The 95% interval is {' to '.join(map(percent, assurance.efficiency))} for the efficiency and "
        f"{low} to {high} for the people needed. The chance that {people(sizing.actual.n)} people give "
        f"{percent(plan.design.power, 4)} power is {percent(assurance.chance)}."
    )


def cost_answer(costs: CostComparison) -> str:
    """The cheaper design, and the price at which the two cost the same."""
    saving = costs.total - costs.total_better
    verdict = (
        f"Better identifiers are worth buying: they save {people(saving)}."
        if saving > 0
        else f"The present linkage is the cheaper design, by {people(-saving)}."
    )
    limit = (
        f"They break even at a fixed price of {people(costs.break_even)}."
        if costs.break_even > 0
        else "They would not pay even with no fixed price."
    )
    return (
        f"{verdict} With them the study enrols {people(costs.n_better)} people and costs "
        f"{people(costs.total_better)}; without them, {people(costs.n)} people and {people(costs.total)}. {limit}"
    )


def calculation(solution: Solution) -> str:
    """How the power was worked out."""
    if not solution.exact:
        return "normal approximation"
    return "exact enumeration" if solution.design.enumerated else f"simulation ({DRAWS:,} draws of the test statistic)"


def expected_events(solution: Solution) -> float:
    """The people who will be linked, and so counted as events, in a study where a link is the outcome."""
    assert isinstance(solution.design, LinkedEvents)
    return sum(size * rate for size, rate in zip(solution.groups, solution.design.observed, strict=True))


def comparison_table(plan: Plan, sizing: Sizing) -> pd.DataFrame:
    """The study without and with linkage error, step by step."""

    def column(solution: Solution) -> dict[str, str]:
        rows = {"People for linkage" if plan.design.dropout else "People": people(sum(solution.groups))}
        if len(solution.groups) > 1:
            rows["By group"] = listed([people(size) for size in solution.groups])
        if plan.design.dropout:
            rows[f"People to enrol, for {percent(plan.design.dropout, 3)} dropout"] = people(solution.n)
        rows["Power"] = percent(solution.power, 3)
        if plan.design.solve_for == "effect":
            rows["Detectable effect"] = capitalised(effect_phrase(plan, solution))
        if isinstance(solution.design, LinkedEvents):
            rows["Events expected"] = people(expected_events(solution))
        return rows | {"Calculation": capitalised(calculation(solution))}

    table = pd.DataFrame({"Perfect linkage": column(sizing.perfect), "With linkage error": column(sizing.actual)})
    return table.rename_axis("Quantity").reset_index()


def effect_table(effects: Sequence[Effect]) -> pd.DataFrame:
    """The true effect and the effect that will be observed, on each scale."""
    rows = [
        (capitalised(effect.name), number(effect.true), number(effect.observed), number(effect.observed - effect.true))
        for effect in effects
        if not effect.name.startswith("log ")
    ]
    return pd.DataFrame(rows, columns=["Effect", "True", "Observed", "Bias"])


def approximation_note(plan: Plan, sizing: Sizing) -> str:
    """The quick N / efficiency figure, for comparison with the direct calculation."""
    kept = f"Linkage keeps {percent(sizing.efficiency, 3)} of the information (the efficiency)."
    if plan.design.solve_for != "n" or plan.kind == "known_n":
        return kept
    return (
        f"{kept} Dividing {people(sizing.perfect.n)} by that gives {people(sizing.n_by_efficiency)}, "
        "an approximation for small effects."
    )


def assumptions(plan: Plan) -> str:
    """What the calculation takes for granted about the linkage."""
    if plan.link_is_outcome:
        return (
            "The calculation assumes that, within a group, being missed or falsely linked is unrelated to "
            "anything else in the analysis."
        )
    return (
        "The calculation assumes that being linked is unrelated to the outcome and the covariates, and that a "
        "falsely linked outcome is unrelated to the person's own covariates. False links share the fields that were "
        "linked or blocked on, so the analysis must adjust for any of those that predict the treatment."
    )
