"""The sample-size paragraph for a protocol."""

import math
from typing import Any

from reclink_core import __version__
from reclink_core.errors import InputError
from reclink_core.planning import derived
from reclink_core.planning.accuracy_inputs import SOURCES
from reclink_core.planning.designs.brought import BroughtOutcome
from reclink_core.planning.designs.proportions import LinkedEvents
from reclink_core.planning.plan import Plan
from reclink_core.planning.scenario import Scenario
from reclink_core.planning.sizing import Sizing, Solution, main_effect, size_study, solve
from reclink_core.planning.solver import InvalidTest
from reclink_core.planning.uncertainty import assure, pessimistic_changes, plausible_range
from reclink_core.presentation import sizing_words
from reclink_core.presentation.sizing_words import accuracy_values, effect_phrase
from reclink_core.presentation.words import capitalised, false_links, listed, number, people, percent

_TESTS = {
    "proportions": "z test of two proportions (pooled variance)",
    "survival": "log-rank test",
    "contrast": "Wald test of a contrast of proportions",
    "continuous": "t test of the group's coefficient in a linear model",
    "binary": "score test of two proportions",
    "count": "score test of two mean counts (variance estimated from the data)",
    "known_n": "test",
}
_DIGITS = 5  # Inputs are given in full, so that the calculation can be repeated.


def _meaning(plan: Plan) -> str:
    if not plan.link_is_outcome:
        return "The outcome is obtained by record linkage, and people who are not linked are left out of the analysis."
    return "The outcome is ascertained by record linkage: a link counts as an event, and unlinked people as event-free."


def _background(plan: Plan, study: Solution) -> str:
    """What the effect is measured against."""
    design = plan.design
    risks = study.design.risk if isinstance(study.design, LinkedEvents) else getattr(study.design, "mean", [])
    shown = [percent(risk, _DIGITS - 1) for risk in risks]
    match plan.kind:
        case "proportions" | "binary":
            return f"a true risk of {shown[0]} in group 1 and {shown[1]} in group 2"
        case "survival":
            return f"constant hazards, equal follow-up and a true risk of {shown[0]} in group 1 over that time"
        case "contrast":
            weights = listed([number(group.weight, _DIGITS) for group in design.groups])
            return f"true risks of {listed(shown)} and contrast weights of {weights}"
        case "continuous":
            mean = "" if design.file_b_mean is None else f"a mean of {number(design.mean, _DIGITS)} in group 1 and "
            return f"{mean}a standard deviation of {number(design.sd, _DIGITS)} within groups"
        case "count":
            spread = f"a variance {number(design.dispersion, _DIGITS)} times the mean"
            mean = f"a mean count of {number(design.mean_count, _DIGITS)} in group 1"
            return f"{mean} and {spread if design.dispersion > 1 else 'Poisson variation'}"
    rate = f"an event rate of {percent(design.known_rate, _DIGITS)}"
    return rate if plan.link_is_outcome else "the original calculation's inputs"


def _design(plan: Plan, study: Solution) -> str:
    design = plan.design
    sides = "two" if design.sides == 2 else "one"
    test = f"{sides}-sided {_TESTS[plan.kind]} at alpha = {number(design.alpha, _DIGITS)}"
    if plan.kind == "known_n":
        return (
            f"We start from a calculation in which {people(design.known_n)} people give {percent(design.power, 4)} "
            f"power in a {test}, and assume {_background(plan, study)}."
        )
    allocation = ":".join(number(weight, 4) for weight in study.design.weights)
    effect = effect_phrase(plan, study, 3 if design.solve_for == "effect" else _DIGITS - 1)
    return (
        f"We will use a {test}, with {allocation} allocation, to detect {effect}, assuming {_background(plan, study)}."
    )


def _model(plan: Plan, study: Solution) -> str:
    """What a missed or false link does in this design."""
    design = plan.design
    if plan.kind == "survival":
        return "A missed event is censored at the end of follow-up, and a false link gets a uniformly random date."
    if not isinstance(study.design, BroughtOutcome):
        return ""
    parts = []
    if design.explained and plan.kind == "continuous":
        parts.append(f"explain {percent(design.explained, _DIGITS)} of the variance within groups")
    if design.confounding:
        parts.append(f"have a correlation of {number(design.confounding, _DIGITS)} with the group")
    adjusted = f"The analysis adjusts for covariates that {listed(parts)}. " if parts else ""
    false_mean = study.design.file_b_mean
    brought = "the study's own mean" if false_mean is None else f"a mean of {number(false_mean, _DIGITS)}"
    return f"{adjusted}Falsely linked outcomes are taken to have {brought}."


def _values(scenario: Scenario) -> str:
    plan = scenario.plan
    pairs = list(zip(*map(scenario.per_group, plan.accuracy_names), strict=True))
    if not plan.accuracy.differs:
        return accuracy_values(plan, *pairs[0])
    return "; ".join(f"{accuracy_values(plan, *pair)} in group {group}" for group, pair in enumerate(pairs, start=1))


def _review(plan: Plan) -> str:
    review: Any = plan.uncertainty  # Its counts are all there.
    counts = f"{people(review.links_reviewed)} links ({people(review.false_links)} false)"
    if not plan.link_is_outcome:
        return f"The precision is estimated from a clerical review of {counts}, with a Jeffreys prior"
    if not review.non_links_reviewed:
        return (
            f"The sensitivity is assumed, and the FPF is estimated from a clerical review of {counts} at an event "
            f"rate of {percent(plan.accuracy.ppv_event_rate, _DIGITS)}, with a Jeffreys prior"
        )
    counts += f" and {people(review.non_links_reviewed)} non-links ({people(review.missed_links)} missed)"
    if review.sampling == "separately":
        counts += (
            f", weighted to a file of {people(review.all_links)} links and {people(review.all_non_links)} non-links"
        )
    return f"These rates are estimated from a clerical review of {counts}, with Jeffreys priors"


def _accuracy(plan: Plan) -> str:
    accuracy, values = plan.accuracy, _values(Scenario(plan))
    if plan.link_is_outcome and not accuracy.differs:
        values += f" (the false positive fraction: {false_links(accuracy.fpf)})"
    if plan.uncertainty.before_review:
        return f"We allow for linkage with {values}. {_review(plan)}."
    if plan.link_is_outcome and accuracy.false_links_as == "ppv":
        ppv, rate = percent(derived.value(plan, "accuracy.ppv"), 4), percent(accuracy.ppv_event_rate, _DIGITS)
        values += f", which is a positive predictive value of {ppv} at an event rate of {rate}"
    return f"We allow for linkage with {values}. These rates are {SOURCES[plan.source]}."


def _total(solution: Solution) -> str:
    groups = f" ({listed([people(size) for size in solution.groups])})" if len(solution.groups) > 1 else ""
    return f"{people(sum(solution.groups))} people{groups}"


def _result(plan: Plan, sizing: Sizing) -> str:
    actual, perfect, design = sizing.actual, sizing.perfect, plan.design
    dropout, power = percent(design.dropout, _DIGITS), percent(design.power, 4)
    if design.solve_for == "n":
        enrol = f"Allowing for {dropout} dropout, that means enrolling {people(actual.n)}."
        return (
            f"For {power} power the study needs {_total(perfect)} without linkage error and {_total(actual)} with it. "
            f"{enrol if design.dropout else 'No dropout is allowed for.'}"
        )
    lost = f"{dropout} dropout leaves {_total(actual)}" if design.dropout else "no dropout is allowed for"
    enrol = f"We will enrol {people(actual.n)} people; {lost}."
    if design.solve_for == "power":
        return (
            f"{enrol} The power is {percent(perfect.power)} without linkage error and {percent(actual.power)} with it."
        )
    return (
        f"{enrol} With {power} power the study detects {effect_phrase(plan, perfect)} without linkage error "
        f"and {effect_phrase(plan, actual)} with it."
    )


def _expected(plan: Plan, study: Solution) -> str:
    if plan.kind == "known_n":
        return ""
    effect = main_effect(plan, study.effects)
    events = f"{people(sizing_words.expected_events(study))} linked events and " if plan.link_is_outcome else ""
    return f"We expect {events}an observed {effect.name} of {number(effect.observed)}."


def _assured(plan: Plan) -> str:
    assurance, given = assure(plan), "given the review's sampling error"
    if plan.uncertainty.kind == "range":
        ranges = [" to ".join(percent(end, 4) for end in plausible_range(plan, name)) for name in plan.accuracy_names]
        names = ("sensitivity", "FPF") if plan.link_is_outcome else ("share linked", "precision")
        given = f"with the {names[0]} uniform from {ranges[0]} and the {names[1]} from {ranges[1]}"
    goal = f"{percent(plan.uncertainty.assurance)} assurance of {percent(plan.design.power, 4)} power"
    if math.isinf(assurance.n_assured):
        return f"{capitalised(given)}, no study size gives {goal}."
    return f"{capitalised(given)}, {goal} takes {people(assurance.n_assured)} people enrolled."


def _pessimistic(plan: Plan, study: Solution) -> str:
    power, changes = percent(plan.design.power, 4), study.for_n | pessimistic_changes(plan)
    case = f"In a pessimistic case ({_values(Scenario(plan, changes))})"
    try:
        left = solve(plan, changes | {"design.solve_for": "power", "design.n": study.n}).power
        needed = solve(plan, changes).n
    except InvalidTest:
        return f"{case}, the test would be invalid."
    except InputError:
        return f"{case}, no study would reach {power} power."
    return f"{case}, the power would be {percent(left)}, and {power} power would take {people(needed)} people enrolled."


def protocol_paragraph(plan: Plan) -> str:
    """The test, effect, linkage accuracy and its source, sample sizes, dropout and a pessimistic case."""
    sizing = size_study(plan)
    study = sizing.actual
    sentences = [
        _meaning(plan),
        _design(plan, study),
        _accuracy(plan),
        _model(plan, study),
        _result(plan, sizing),
        _expected(plan, study),
        sizing_words.type_1_caveat(plan, sizing),
        _assured(plan) if plan.is_uncertain else "",
        _pessimistic(plan, study),
        sizing_words.assumptions(plan),
        f"Power was calculated by {sizing_words.calculation(study)} in RecLink Planner {__version__}.",
    ]
    return " ".join(filter(None, sentences))
