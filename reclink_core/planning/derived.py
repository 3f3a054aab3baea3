"""Inputs that a plan does not store because they follow from others: ratios, specificity, the event rate."""

from collections.abc import Mapping
from typing import Any

from reclink_core.errors import require
from reclink_core.hints import Numbers
from reclink_core.planning import efficiency
from reclink_core.planning.design_inputs import FPF, RATIO, RISK, SENSITIVITY, DesignInputs
from reclink_core.planning.inputs import Spec
from reclink_core.planning.plan import Plan, declared

_SPECS = {
    "design.risk_ratio": Spec("Risk ratio", "Group 2's true risk over group 1's.", **RATIO),
    "design.odds_ratio": Spec("Odds ratio", "Group 2's true odds of the event over group 1's.", **RATIO),
    "design.event_rate": Spec(
        "Event rate",
        "The true share of all the study's people who have the event. Changing it scales each group's risk.",
        **RISK,
    ),
    "accuracy.specificity": Spec("Specificity", "The share of people without the event who are not linked.", **FPF),
    "accuracy.ppv": Spec(
        "PPV", "Positive predictive value: the share of linked people who truly had the event.", **SENSITIVITY
    ),
}


def spec(path: str) -> Spec:
    """The declaration of a stored or derived input."""
    found = _SPECS.get(path) or declared(*path.split("."))
    if found is None:
        raise KeyError(path)
    return found


def odds(risk: Numbers) -> Numbers:
    """Events per non-event."""
    return risk / (1 - risk)


def _event_rate(design: DesignInputs, scale: float = 1.0) -> float:
    if design.test == "known_n":
        return design.known_rate
    if design.test == "contrast" and design.groups:
        return scale * sum(g.risk * g.size for g in design.groups) / sum(g.size for g in design.groups)
    risk = scale * design.risk
    second = 1 - max(1 - risk, 0) ** design.hazard_ratio if design.test == "survival" else scale * design.risk_2
    return (risk + design.ratio * second) / (1 + design.ratio)


def event_rate(plan: Plan) -> float:
    """The average of the groups' true risks, for a study in which a link is the outcome."""
    return _event_rate(plan.design)


def value(plan: Plan, path: str) -> Any:
    """The value of a stored or derived input."""
    design, accuracy = plan.design, plan.accuracy
    match path:
        case "design.risk_ratio":
            return design.risk_2 / design.risk
        case "design.odds_ratio":
            return odds(design.risk_2) / odds(design.risk)
        case "design.event_rate":
            return event_rate(plan)
        case "accuracy.specificity":
            return 1 - accuracy.fpf
        case "accuracy.ppv":
            return efficiency.ppv(accuracy.sensitivity, accuracy.fpf, accuracy.ppv_event_rate)
    return plan.get(path)


def _scaled_risks(design: DesignInputs, rate: float) -> dict[str, Any]:
    require(RISK["low"] <= rate <= RISK["high"], _SPECS["design.event_rate"].out_of_range)
    if design.test == "known_n":
        return {"design.known_rate": rate}
    scale = 1.0
    for _ in range(200):  # One step is exact, except for survival, whose second risk is not proportional.
        scale *= rate / _event_rate(design, scale)
    risks = {"design.risk": design.risk * scale}
    if design.test == "proportions":
        risks["design.risk_2"] = design.risk_2 * scale
    groups = [{**vars(group), "risk": group.risk * scale} for group in design.groups]
    scaled = [group["risk"] for group in groups] if design.test == "contrast" else list(risks.values())
    require(
        all(RISK["low"] <= risk <= RISK["high"] for risk in scaled),
        "That event rate would take one group's risk to 0% or 100%: choose a less extreme rate, "
        "or a smaller effect on the Sample size page.",
    )
    return {"design.groups": groups} if design.test == "contrast" else risks


def stored(plan: Plan, changes: Mapping[str, Any]) -> dict[str, Any]:
    """Turn changes to any inputs, which may be arrays, into changes to stored ones.

    A ratio or PPV that the user chose to enter keeps its value when the inputs behind it change.
    """
    out = dict(changes)
    design, accuracy = plan.design, plan.accuracy
    if "design.risk" in out and design.effect_as != "risk_2" and plan.kind in ("proportions", "binary"):
        out.setdefault(f"design.{design.effect_as}", value(plan, f"design.{design.effect_as}"))
    if accuracy.false_links_as == "ppv" and {"accuracy.sensitivity", "accuracy.ppv_event_rate"} & set(out):
        out.setdefault("accuracy.ppv", value(plan, "accuracy.ppv"))

    risk = out.get("design.risk", design.risk)
    if "design.risk_ratio" in out:
        out.setdefault("design.risk_2", risk * out.pop("design.risk_ratio"))
    if "design.odds_ratio" in out:
        second = odds(risk) * out.pop("design.odds_ratio")
        out.setdefault("design.risk_2", second / (1 + second))
    if "design.event_rate" in out:
        out |= _scaled_risks(design, out.pop("design.event_rate"))
    if "accuracy.specificity" in out:
        out["accuracy.fpf"] = 1 - out.pop("accuracy.specificity")
    if "accuracy.ppv" in out:
        sensitivity = out.get("accuracy.sensitivity", accuracy.sensitivity)
        rate = out.get("accuracy.ppv_event_rate", accuracy.ppv_event_rate)
        out.setdefault("accuracy.fpf", efficiency.fpf_from_ppv(sensitivity, out.pop("accuracy.ppv"), rate))
    return out
