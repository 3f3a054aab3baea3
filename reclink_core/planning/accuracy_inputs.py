"""The parts of a plan that describe the linkage: its accuracy, how sure that is, and its price."""

from typing import Any, Literal

from reclink_core.planning.design_inputs import FPF, MOST_PEOPLE, RISK, SENSITIVITY
from reclink_core.planning.inputs import Input, Section

Meaning = Literal["is_outcome", "brings_outcome"]
Source = Literal["assumed", "review", "forecast", "pilot", "imported", "table"]
SOURCES: dict[Source, str] = {
    "assumed": "assumed",
    "review": "estimated from a clerical review",
    "forecast": "forecast from the identifiers",
    "pilot": "estimated from a pilot linkage",
    "imported": "estimated from imported scores",
    "table": "taken from a table of link probabilities",
}

_SHARE: dict[str, Any] = {**SENSITIVITY, "low": 0.000001}
_COUNT: dict[str, Any] = {"low": 0, "high": MOST_PEOPLE, "step": 1}
_AROUND = "Empty: the plan's value with the odds of an error halved or doubled."
_MONEY: dict[str, Any] = {"low": 0.0, "high": 1e12}


class AccuracyInputs(Section):
    """Sensitivity and FPF when a link is the outcome; share linked and precision when it brings one."""

    sensitivity: float = Input(0.9, "Sensitivity", "The share of people with the event who are linked.", **SENSITIVITY)
    fpf: float = Input(
        0.002,
        "FPF",
        "False positive fraction: the share of people without the event who are falsely linked. 0.1% is 1 in 1,000.",
        **FPF,
    )
    error_source: Source = Input("assumed", "Source of the sensitivity and FPF", options=SOURCES)
    false_links_as: Literal["fpf", "specificity", "ppv"] = Input(
        "fpf", "Enter false links as", options={"fpf": "FPF", "specificity": "Specificity", "ppv": "PPV"}
    )
    ppv_event_rate: float = Input(
        0.025,
        "Event rate where the PPV was measured",
        "A PPV depends on how common the event was, so it gives an FPF only together with that rate.",
        **RISK,
    )
    share: float = Input(0.8, "Share linked", "The share of the study's people who are linked.", **_SHARE)
    precision: float = Input(0.95, "Precision", "The share of links that are to the right person.", **_SHARE)
    link_source: Source = Input("assumed", "Source of the share linked and precision", options=SOURCES)

    differs: bool = Input(
        False, "Accuracy differs by group", "For example when one group's names change or are misspelt more often."
    )
    sensitivity_2: float | None = Input(None, "Sensitivity in group 2", "Empty: as in group 1.", **SENSITIVITY)
    fpf_2: float | None = Input(None, "FPF in group 2", "Empty: as in group 1.", **FPF)
    share_2: float | None = Input(None, "Share linked in group 2", "Empty: as in group 1.", **_SHARE)
    precision_2: float | None = Input(None, "Precision in group 2", "Empty: as in group 1.", **_SHARE)


class UncertaintyInputs(Section):
    """A clerical review's counts, or a plausible range for the accuracy."""

    kind: Literal["none", "review", "range"] = Input(
        "none",
        "What is known about the accuracy",
        options={"none": "The values entered", "review": "Counts from a review", "range": "A plausible range"},
    )
    assurance: float = Input(
        0.9,
        "Assurance",
        "The chance that the study reaches its power, given what is known about the accuracy.",
        low=0.5,
        high=0.99,
        step=0.05,
        percent=True,
    )
    links_reviewed: int | None = Input(None, "Links reviewed", **_COUNT)
    false_links: int | None = Input(None, "Of those, false links", **_COUNT)
    non_links_reviewed: int | None = Input(None, "Non-links reviewed", "0 if only links were reviewed.", **_COUNT)
    missed_links: int | None = Input(None, "Of those, missed links", **_COUNT)
    sampling: Literal["separately", "together"] = Input(
        "separately",
        "How the records were sampled",
        "Links and non-links that were sampled at different rates are weighted back to the whole file.",
        options={
            "separately": "Links and non-links separately",
            "together": "Without regard to linkage (validation sample)",
        },
    )
    all_links: int | None = Input(None, "Links in the whole file", **_COUNT)
    all_non_links: int | None = Input(None, "Non-links in the whole file", **_COUNT)

    sensitivity_low: float | None = Input(None, "Lowest sensitivity", _AROUND, **SENSITIVITY)
    sensitivity_high: float | None = Input(None, "Highest sensitivity", _AROUND, **SENSITIVITY)
    fpf_low: float | None = Input(None, "Lowest FPF", _AROUND, **FPF)
    fpf_high: float | None = Input(None, "Highest FPF", _AROUND, **FPF)
    share_low: float | None = Input(None, "Lowest share linked", _AROUND, **_SHARE)
    share_high: float | None = Input(None, "Highest share linked", _AROUND, **_SHARE)
    precision_low: float | None = Input(None, "Lowest precision", _AROUND, **_SHARE)
    precision_high: float | None = Input(None, "Highest precision", _AROUND, **_SHARE)

    before_review: AccuracyInputs | None = None
    """The accuracy as it was entered, for as long as a review's estimate stands in its place."""


class CostInputs(Section):
    """An offer of better linkage. Any currency will do, used throughout."""

    per_person: float = Input(100.0, "Cost per participant", **_MONEY, step=10.0)
    price: float = Input(50_000.0, "Fixed price of better identifiers", **_MONEY, step=1000.0)
    price_per_person: float = Input(0.0, "Their price per participant", **_MONEY, step=1.0)
    sensitivity: float = Input(0.98, "Sensitivity with them", **SENSITIVITY)
    fpf: float = Input(0.0001, "FPF with them", **FPF)
    share: float = Input(0.95, "Share linked with them", **_SHARE)
    precision: float = Input(0.995, "Precision with them", **_SHARE)
