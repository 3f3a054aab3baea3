"""The sample-size paragraph for a protocol."""

import math

from reclink_core import __version__
from reclink_core.errors import InputError
from reclink_core.planning.accuracy_inputs import SOURCES
from reclink_core.planning.plan import Plan
from reclink_core.planning.scenario import Scenario, with_accuracy
from reclink_core.planning.sizing import Sizing, Solution, size_study, solve
from reclink_core.planning.uncertainty import assure, pessimistic_accuracy
from reclink_core.presentation.sizing_words import accuracy_values, assumptions, effect_phrase
from reclink_core.presentation.words import false_links, listed, number, people, percent

_TESTS = {
    "proportions": "z test of two proportions (pooled variance)",
    "survival": "log-rank test",
    "contrast": "Wald test of a contrast of proportions",
    "continuous": "t test of the group's coefficient in a linear model",
    "binary": "score test of two proportions",
    "count": "score test of two mean counts (variance estimated from the data)",
    "known_n": "test",
}


def _meaning(plan: Plan) -> str:
    if plan.link_is_outcome:
        return "The outcome is ascertained by record linkage: a link counts as an event, and unlinked people as event-free."
    return "The outcome is obtained by record linkage, and people who are not linked are left out of the analysis."


def _background(plan: Plan) -> str:
    """What the effect is measured against."""
    design = plan.design
    second = f" and {percent(design.risk_2, 4)} in group 2" if design.solve_for != "effect" else ""
    match plan.kind:
        case "proportions" | "binary":
            return f"a true risk of {percent(design.risk, 4)} in group 1{second}"
        case "survival":
            return f"constant hazards, equal follow-up and a true risk of {percent(design.risk, 4)} in group 1 over that time"
        case "contrast":
            risks = listed([percent(group.risk, 4) for group in design.groups])
            return f"true risks of {risks} and contrast weights of {listed([number(g.weight) for g in design.groups])}"
        case "continuous":
            return f"a standard deviation of {number(design.sd, 4)} within groups"
        case "count":
            return f"a mean count of {number(design.mean_count, 4)} in group 1 and a variance of {number(design.dispersion)} times the mean"
    return (
        f"an event rate of {percent(design.risk, 4)}"
        if plan.link_is_outcome
        else "the original calculation's inputs"
    )


def _design(plan: Plan, sizing: Sizing) -> str:
    design = plan.design
    test = f"{'two' if design.sides == 2 else 'one'}-sided {_TESTS[plan.kind]} at alpha = {number(design.alpha, 4)}"
    if plan.kind == "known_n":
        return (
            f"We start from a calculation in which {people(design.known_n)} people give {percent(design.power, 4)} "
            f"power in a {test}, and assume {_background(plan)}."
        )
    allocation = ":".join(number(weight) for weight in Scenario(plan).design.weights)
    effect = "" if design.solve_for == "effect" else f", to detect {effect_phrase(plan, sizing.actual)}"
    return f"We will use a {test}, with {allocation} allocation{effect}, assuming {_background(plan)}."


def _covariates(plan: Plan) -> str:
    design = plan.design
    if plan.link_is_outcome or plan.kind == "known_n":
        return ""
    parts = []
    if design.explained and plan.kind == "continuous":
        parts.append(f"explain {percent(design.explained, 3)} of the variance within groups")
    if design.confounding:
        parts.append(f"have a correlation of {number(design.confounding)} with the group")
    false_mean = Scenario(plan).design.file_b_mean  # type: ignore[attr-defined]
    adjusted = f"The analysis adjusts for covariates that {listed(parts)}. " if parts else ""
    brought = "the study's own mean" if false_mean is None else f"a mean of {number(false_mean, 4)}"
    return f"{adjusted}Falsely linked outcomes are taken to have {brought}."


def _accuracy(plan: Plan) -> str:
    first, second = map(Scenario(plan).per_group, plan.accuracy_names)
    source, review = SOURCES[plan.source], plan.uncertainty
    if review.kind == "review":
        source += f" of {people(review.links_reviewed)} links ({people(review.false_links)} false)"
        if plan.link_is_outcome and review.non_links_reviewed:
            source += (
                f" and {people(review.non_links_reviewed)} non-links ({people(review.missed_links)} missed)"
            )
        else:
            source += f", with the {'sensitivity' if plan.link_is_outcome else 'share linked'} assumed"
    if plan.accuracy.differs:
        pairs = enumerate(zip(first, second, strict=True), start=1)
        values = "; ".join(f"{accuracy_values(plan, *pair)} in group {group}" for group, pair in pairs)
    else:
        values = accuracy_values(plan, first[0], second[0])
        values += f" (false positive fraction: {false_links(second[0])})" if plan.link_is_outcome else ""
    return f"We allow for linkage with {values}, {source}."


def _total(solution: Solution) -> str:
    groups = f" ({listed([people(size) for size in solution.groups])})" if len(solution.groups) > 1 else ""
    return f"{people(sum(solution.groups))} people{groups}"


def _result(plan: Plan, sizing: Sizing) -> str:
    actual, perfect, design = sizing.actual, sizing.perfect, plan.design
    dropout, power = percent(design.dropout, 3), percent(design.power, 4)
    if design.solve_for == "n":
        sizes = f"For {power} power the study needs {_total(perfect)} without linkage error and {_total(actual)} with it."
        enrol = f"Allowing for {dropout} dropout, we will enrol {people(actual.n)}."
        return f"{sizes} {enrol if design.dropout else 'No dropout is allowed for.'}"
    lost = f"{dropout} dropout leaves {_total(actual)}" if design.dropout else "no dropout is allowed for"
    enrol = f"We will enrol {people(actual.n)} people; {lost}."
    if design.solve_for == "power":
        return f"{enrol} The power is {percent(perfect.power)} without linkage error and {percent(actual.power)} with it."
    return (
        f"{enrol} With {power} power the study detects {effect_phrase(plan, perfect)} without linkage error "
        f"and {effect_phrase(plan, actual)} with it."
    )


def _pessimistic(plan: Plan, sizing: Sizing) -> str:
    power = percent(plan.design.power, 4)
    if plan.uncertainty.kind != "none":
        assurance = assure(plan)
        chance = percent(plan.uncertainty.assurance)
        if math.isinf(assurance.n_assured):
            return f"Given the uncertainty in the accuracy, no study size gives {chance} assurance of {power} power."
        return (
            f"Given the uncertainty in the accuracy, {chance} assurance of {power} power takes "
            f"{people(assurance.n_assured)} people enrolled, which covers a pessimistic case of "
            f"{accuracy_values(plan, assurance.first, assurance.second)}."
        )
    worse = pessimistic_accuracy(plan)
    case, changes = f"In a pessimistic case of {accuracy_values(plan, *worse)}", with_accuracy(plan, *worse)
    try:
        if plan.design.solve_for == "effect":
            return f"{case}, the study detects {effect_phrase(plan, solve(plan, changes))}."
        left = solve(plan, changes | {"design.solve_for": "power", "design.n": sizing.actual.n}).power
        needed = solve(plan, changes | {"design.solve_for": "n"}).n
    except InputError:
        return f"{case}, the study cannot reach {power} power."
    return f"{case}, the power would be {percent(left)}, and {power} power would take {people(needed)} people enrolled."


def protocol_paragraph(plan: Plan) -> str:
    """The test, effect, linkage accuracy and its source, sample sizes, dropout and a pessimistic case."""
    sizing = size_study(plan)
    method = (
        "the exact distribution of the test statistic" if sizing.actual.exact else "the normal approximation"
    )
    sentences = [
        _meaning(plan),
        _design(plan, sizing),
        _covariates(plan),
        _accuracy(plan),
        _result(plan, sizing),
        _pessimistic(plan, sizing),
        assumptions(plan),
        f"It was made with RecLink Planner {__version__}, using {method}.",
    ]
    return " ".join(filter(None, sentences))
