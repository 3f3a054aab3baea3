"""The part of a plan that describes the study and its test."""

from typing import Any, Literal

from reclink_core.planning.inputs import Input, Section

MOST_PEOPLE = 10**9
Method = Literal["auto", "normal", "exact"]

RISK: dict[str, Any] = {"low": 0.000001, "high": 0.9999, "step": 0.005, "percent": True}
RATIO: dict[str, Any] = {"low": 0.01, "high": 100.0, "step": 0.05}
SENSITIVITY: dict[str, Any] = {"low": 0.001, "high": 1.0, "step": 0.01, "percent": True}
FPF: dict[str, Any] = {"low": 0.0, "high": 1.0, "step": 0.001, "percent": True}
FILE_B_INPUT = {"continuous": "file_b_mean", "count": "file_b_count", "binary": "file_b_risk"}
"""For each outcome that a link brings, the input that holds its mean in file B."""
_KNOWN_N = "A sample size I already have"


class Group(Section):
    """One group or stratum of a contrast."""

    name: str = Input("", "Group", max_length=60)
    risk: float = Input(0.05, "Risk", **RISK)
    size: float = Input(1.0, "Size", "Relative to the other groups.", **RATIO)
    weight: float = Input(0.0, "Weight", "The contrast's weights must add up to zero.", low=-100.0, high=100.0)
    sensitivity: float | None = Input(None, "Sensitivity", "Empty: the plan's sensitivity.", **SENSITIVITY)
    fpf: float | None = Input(None, "FPF", "Empty: the plan's FPF.", **FPF)


class DesignInputs(Section):
    """The groups, the effect and the test. Each design reads only the inputs that it needs."""

    test: Literal["proportions", "survival", "contrast", "known_n"] = Input(
        "proportions",
        "Design",
        "How the groups will be compared.",
        options={
            "proportions": "Two proportions",
            "survival": "Time to event (log-rank)",
            "contrast": "A contrast over several groups",
            "known_n": _KNOWN_N,
        },
    )
    outcome: Literal["continuous", "binary", "count", "known_n"] = Input(
        "continuous",
        "Design",
        "The kind of outcome that a link brings.",
        options={
            "continuous": "Two means",
            "binary": "Two proportions",
            "count": "Two mean counts",
            "known_n": _KNOWN_N,
        },
    )
    solve_for: Literal["n", "power", "effect"] = Input(
        "n", "Solve for", options={"n": "Sample size", "power": "Power", "effect": "Detectable effect"}
    )
    power: float = Input(
        0.8, "Power", "The chance of detecting the effect if it is real.", low=0.1, high=0.9999, step=0.05, percent=True
    )
    n: int = Input(
        10_000, "People available", "Everyone who can be enrolled, in all groups.", low=4, high=MOST_PEOPLE, step=100
    )
    known_n: int = Input(
        1_000,
        "Sample size without linkage error",
        "The total from your own calculation, before any allowance for dropout.",
        low=4,
        high=MOST_PEOPLE,
        step=100,
    )
    known_rate: float = Input(0.025, "Event rate", "The true share of those people who have the event.", **RISK)
    alpha: float = Input(
        0.05,
        "Alpha",
        "The accepted chance of finding an effect when there is none (type I error).",
        low=0.00000001,
        high=0.4,
        step=0.005,
        percent=True,
    )
    sides: Literal[1, 2] = Input(2, "Test", options={2: "Two-sided", 1: "One-sided"})
    ratio: float = Input(1.0, "People in group 2 for each in group 1", **RATIO)
    dropout: float = Input(
        0.0, "Dropout", "The share of enrolled people lost before linkage.", low=0.0, high=0.95, step=0.01, percent=True
    )
    method: Method = Input(
        "auto",
        "Calculation",
        "Automatic uses the normal approximation, and the exact distribution when expected counts are small.",
        options={"auto": "Automatic", "normal": "Normal approximation", "exact": "Exact"},
    )

    risk: float = Input(0.02, "Risk in group 1", "The true share of the reference group who have the event.", **RISK)
    risk_2: float = Input(0.03, "Risk in group 2", "The true share of the other group who have the event.", **RISK)
    effect_as: Literal["risk_2", "risk_ratio", "odds_ratio"] = Input(
        "risk_2",
        "Enter the effect as",
        options={"risk_2": "Two risks", "risk_ratio": "Risk ratio", "odds_ratio": "Odds ratio"},
    )
    hazard_ratio: float = Input(1.5, "Hazard ratio", "Group 2's true event rate over group 1's.", **RATIO)
    groups: tuple[Group, ...] = Input(
        (
            Group(name="Low", risk=0.02, weight=-1),
            Group(name="Medium", risk=0.025, weight=0),
            Group(name="High", risk=0.03, weight=1),
        ),
        "Groups",
        max_length=12,
    )

    mean: float = Input(1.0, "Mean in group 1", low=-1e9, high=1e9, step=0.1)
    difference: float = Input(0.1, "Difference in means", "Group 2 minus group 1.", low=-1e9, high=1e9, step=0.01)
    sd: float = Input(1.0, "Standard deviation", "Of the outcome, within a group.", low=1e-9, high=1e9, step=0.1)
    mean_count: float = Input(0.5, "Mean count in group 1", "Events per person.", low=0.00001, high=1000.0, step=0.1)
    rate_ratio: float = Input(1.2, "Rate ratio", "Group 2's mean count over group 1's.", **RATIO)
    dispersion: float = Input(
        1.0,
        "Variance over mean",
        "1 for Poisson counts, more when they are overdispersed.",
        low=1.0,
        high=100.0,
        step=0.1,
    )
    explained: float = Input(
        0.0,
        "Variance explained by covariates",
        "The R² of the outcome on the covariates, within a group.",
        low=0.0,
        high=0.99,
        step=0.05,
        percent=True,
    )
    confounding: float = Input(
        0.0,
        "Correlation of covariates with group",
        "0 in a randomised study. Adjusting for covariates that differ between the groups costs power.",
        low=-0.95,
        high=0.95,
        step=0.05,
    )
    file_b_mean: float | None = Input(
        None,
        "Mean outcome in file B",
        "What a false link brings on average. Empty: the same as in the study.",
        low=-1e9,
        high=1e9,
        step=0.1,
    )
    file_b_count: float | None = Input(
        None,
        "Mean count in file B",
        "What a false link brings on average. Empty: the same as in the study.",
        low=0.00001,
        high=1000.0,
        step=0.1,
    )
    file_b_risk: float | None = Input(
        None, "Risk in file B", "What a false link brings on average. Empty: the same as in the study.", **RISK
    )
