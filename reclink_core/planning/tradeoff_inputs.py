"""The part of a plan that holds what was typed on the Trade-offs page."""

from reclink_core.planning.design_inputs import FPF, SENSITIVITY
from reclink_core.planning.inputs import Input, Section


class Point(Section):
    """A sensitivity and FPF that some linkage achieves."""

    sensitivity: float = Input(0.9, "Sensitivity", **SENSITIVITY)
    fpf: float = Input(0.001, "FPF", **FPF)


class NamedRule(Point):
    """A linkage rule to compare with others."""

    name: str = Input("", "Rule", max_length=60)


class TradeoffInputs(Section):
    """The alternative linkage, the tables' grids, and the sensitivity-FPF curve."""

    sensitivity: float = Input(
        0.95, "Alternative sensitivity", "The share of people with the event that the other rule links.", **SENSITIVITY
    )
    fpf: float = Input(
        0.005, "Alternative FPF", "The share of people without the event that the other rule falsely links.", **FPF
    )
    sensitivities: tuple[float, ...] = Input((0.7, 0.8, 0.9, 1.0), "Sensitivities", max_length=20, percent=True)
    fpfs: tuple[float, ...] = Input((0.001, 0.002, 0.005, 0.01, 0.015, 0.02), "FPFs", max_length=20, percent=True)
    rules: tuple[NamedRule, ...] = Input(
        (
            NamedRule(name="Strict", sensitivity=0.8, fpf=0.001),
            NamedRule(name="Moderate", sensitivity=0.9, fpf=0.005),
            NamedRule(name="Loose", sensitivity=0.97, fpf=0.03),
        ),
        "Named rules",
        max_length=12,
    )
    own_curve: bool = Input(False, "Use my own points")
    fpf_at_full: float = Input(
        0.01,
        "FPF at 100% sensitivity",
        "The c in FPF = c^(1/sensitivity). Better identifiers make it smaller.",
        low=0.000001,
        high=0.5,
        step=0.005,
        percent=True,
    )
    points: tuple[Point, ...] = Input(
        (
            Point(sensitivity=0.6, fpf=0.0002),
            Point(sensitivity=0.8, fpf=0.001),
            Point(sensitivity=0.9, fpf=0.005),
            Point(sensitivity=0.98, fpf=0.04),
        ),
        "Points",
        max_length=100,
    )
