"""Built-in plans and threshold curves. The studies are illustrations, not real ones."""

from typing import Any

import numpy as np

from reclink_core.errors import require
from reclink_core.planning import derived
from reclink_core.planning.curve import ThresholdCurve
from reclink_core.planning.plan import Plan
from reclink_core.planning.tradeoffs import Frontier

EXAMPLES: dict[str, dict[str, Any]] = {
    "registry": {},
    "cancer": {
        "title": "Rare cancer study",
        "design.risk": 0.004,
        "design.risk_2": 0.006,
        "design.effect_as": "risk_ratio",
        "design.n": 60_000,
        "accuracy.sensitivity": 0.85,
        "accuracy.fpf": 0.002,
        "accuracy.ppv_event_rate": 0.005,
    },
    "survival": {
        "title": "Survival study",
        "design.test": "survival",
        "design.risk": 0.2,
        "design.risk_2": 0.15,
        "design.hazard_ratio": 0.7,
        "design.n": 2_000,
        "accuracy.sensitivity": 0.8,
        "accuracy.fpf": 0.02,
        "accuracy.ppv_event_rate": 0.2,
    },
    "claims": {
        "title": "Claims cost study",
        "meaning": "brings_outcome",
        "design.mean": 12_000,
        "design.difference": 600,
        "design.sd": 6_000,
        "design.explained": 0.2,
        "design.confounding": 0.4,
        "accuracy.share": 0.46,
        "accuracy.precision": 0.87,
    },
}

# Link probability and records for each agreement pattern in Table 2.1 of the source dissertation.
PUBLISHED_PATTERNS = (
    (0.9828, 1861), (0.9325, 36), (0.9311, 604), (0.7699, 551), (0.7382, 1554), (0.3415, 29),
    (0.0962, 78), (0.0821, 2746), (0.0796, 199), (0.0366, 1687), (0.0104, 82), (0.0065, 114),
    (0.0018, 161), (0.0009, 45), (0.0003, 46), (0.0002, 5), (0.0002, 7), (0.0, 13),
)  # fmt: skip
PUBLISHED_RECORDS = 10_000


def example(name: str) -> Plan:
    """The built-in plan of that name."""
    require(name in EXAMPLES, f"There is no example of that name: choose one of {', '.join(EXAMPLES)}.")
    return Plan().changed(EXAMPLES[name])


def published_curve(plan: Plan) -> ThresholdCurve:
    """The dissertation's example for this meaning of a link: Table 2.1, or the curve ψ = 0.01^(1/φ)."""
    if not plan.link_is_outcome:
        probability, count = np.transpose(PUBLISHED_PATTERNS)
        return ThresholdCurve.from_table(probability, count, PUBLISHED_RECORDS)
    frontier, rate = Frontier.from_formula(0.01, n_points=51), derived.event_rate(plan)
    matched = np.diff(frontier.sensitivity, prepend=0) * rate
    linked = matched + np.diff(frontier.fpf, prepend=0) * (1 - rate)
    people = plan.design.n
    return ThresholdCurve.from_table(matched / linked, linked * people, people, any_match=matched / linked)
