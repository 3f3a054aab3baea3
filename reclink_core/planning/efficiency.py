"""How much of a study's information survives linkage error."""

import numpy as np

from reclink_core.errors import InputError, require
from reclink_core.hints import Numbers


def proportion(name: str, value: Numbers, *, strict: bool = False) -> Numbers:
    """Return `value` as floats, refusing any outside [0, 1], or outside (0, 1) when `strict`."""
    try:
        value = np.asarray(value, dtype=float)[()]
    except (TypeError, ValueError):
        raise InputError(f"The {name} must be a number between 0 and 1.") from None
    inside = (value > 0) & (value < 1) if strict else (value >= 0) & (value <= 1)
    ends = "above 0 and below 1" if strict else "from 0 to 1"
    require(np.all(inside), f"The {name} must be a proportion {ends}: write 5% as 0.05.")
    return value


def checked_errors(sensitivity: Numbers, fpf: Numbers) -> tuple[Numbers, Numbers]:
    """Return both error rates as floats, refusing a linkage that is no better than chance."""
    sensitivity, fpf = proportion("sensitivity", sensitivity), proportion("FPF", fpf)
    require(
        np.all(sensitivity > fpf),
        "The FPF must be below the sensitivity, or linkage is no better than chance: "
        "lower the FPF or raise the sensitivity.",
    )
    return sensitivity, fpf


def observed_rate(sensitivity: Numbers, fpf: Numbers, event_rate: Numbers) -> Numbers:
    """The share of people who are linked, μ* = (φ − ψ)μ + ψ."""
    return (sensitivity - fpf) * event_rate + fpf


@np.errstate(divide="ignore", invalid="ignore")
def masked_are(sensitivity: Numbers, fpf: Numbers, event_rate: Numbers) -> Numbers:
    """`are` without its checks: nan wherever the linkage is no better than chance."""
    gap = np.where(sensitivity > fpf, np.subtract(sensitivity, fpf), np.nan)
    observed = gap * event_rate + fpf
    return (gap**2 * event_rate * (1 - event_rate) / (observed * (1 - observed)))[()]


def are(sensitivity: Numbers, fpf: Numbers, event_rate: Numbers) -> Numbers:
    """Asymptotic relative efficiency of a study in which a link is the outcome.

    Parameters
    ----------
    sensitivity
        φ, the chance that a person with the event is linked.
    fpf
        ψ, the chance that a person without the event is linked to anything.
    event_rate
        μ, the true share of people with the event.

    Returns
    -------
    The share of the information that is kept. Arguments broadcast. A single linkage with φ ≤ ψ is
    refused; within an array it gives nan.

    Examples
    --------
    >>> round(float(are(sensitivity=0.9, fpf=0.001, event_rate=0.2)), 2)
    0.87
    """
    sensitivity, fpf = proportion("sensitivity", sensitivity), proportion("FPF", fpf)
    if np.ndim(sensitivity) == np.ndim(fpf) == 0:
        checked_errors(sensitivity, fpf)
    return masked_are(sensitivity, fpf, proportion("event rate", event_rate, strict=True))


def ppv(sensitivity: Numbers, fpf: Numbers, event_rate: Numbers) -> Numbers:
    """Positive predictive value: the share of linked people who truly had the event."""
    return sensitivity * event_rate / observed_rate(sensitivity, fpf, event_rate)


def fpf_from_ppv(sensitivity: float, ppv: float, event_rate: float) -> float:
    """The FPF implied by a PPV that was measured at `event_rate`."""
    return sensitivity * event_rate * (1 - ppv) / (ppv * (1 - event_rate))


def rule_of_thumb(sensitivity: Numbers, fpf: Numbers, event_rate: Numbers) -> Numbers:
    """Sensitivity × PPV, which is close to the ARE when the event is rare."""
    return sensitivity * ppv(sensitivity, fpf, event_rate)


def linked_efficiency(share: Numbers, precision: Numbers) -> Numbers:
    """Efficiency of a study in which a link brings the outcome, πP²."""
    return share * precision**2
