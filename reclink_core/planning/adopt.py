"""Making a threshold curve the plan's accuracy, without revealing a small cell."""

import numpy as np

from reclink_core.errors import require
from reclink_core.hints import Array
from reclink_core.planning import derived
from reclink_core.planning.accuracy_inputs import Source
from reclink_core.planning.curve import Choice, ThresholdCurve
from reclink_core.planning.plan import Plan
from reclink_core.planning.scenario import with_accuracy
from reclink_core.planning.stored_curve import MOST_ROWS, PilotSummary, StoredCurve

SMALLEST_CELL = 11
"""No count of 1 to 10 people from an uploaded file may be shown or derivable."""

_SPREAD = 20


def best_choice(plan: Plan, curve: ThresholdCurve) -> Choice:
    """The most efficient threshold for what a link means in this plan."""
    if plan.link_is_outcome:
        return curve.choose("are", event_rate=derived.event_rate(plan))
    return curve.choose("npp")


def _cuts(curve: ThresholdCurve, chosen: int, smallest: float) -> tuple[Array, int]:
    """The rows to keep, each at least `smallest` records from the next, and the one nearest to `chosen`."""
    rows = curve.rows
    linked = rows.n_linked.astype(float)
    last = len(linked) - 1
    if curve.n_records - linked[last] < smallest:
        linked[last] = curve.n_records
    allowed = np.flatnonzero((linked >= smallest) & ((linked <= linked[last] - smallest) | (linked == linked[last])))
    require(
        len(allowed),
        f"Fewer than {SMALLEST_CELL} records have a candidate, which is too few to share in a plan: use larger files.",
    )
    chosen = int(allowed[np.argmin(np.abs(linked[allowed] - linked[chosen]))])

    landmarks = [curve.choose(rule).n_linked for rule in ("npp", "p50", "p99")]
    by_count = np.searchsorted(linked, [*landmarks, *np.linspace(0, linked[last], _SPREAD)])
    by_score = np.searchsorted(-rows.threshold, -np.linspace(rows.threshold[0], rows.threshold[last], _SPREAD))
    kept = {last, chosen}
    for row in allowed if len(allowed) <= MOST_ROWS else np.minimum([*by_count, *by_score], last):
        if np.abs(linked[row] - np.array([0, *linked[list(kept)]])).min() >= smallest:
            kept.add(int(row))
    return np.array(sorted(kept)), chosen


def _condensed(curve: ThresholdCurve, threshold: float, smallest: float) -> dict[str, object]:
    """The fields of a `StoredCurve` whose rows are merged, rather than blanked, into large enough cells."""
    rows = curve.rows
    cuts, chosen = _cuts(curve, int(np.count_nonzero(rows.threshold >= threshold)) - 1, smallest)
    cell = np.searchsorted(-rows.threshold[cuts], -curve.scores)
    count = np.bincount(cell, curve.count)
    if curve.n_records - count.sum() < smallest:
        count[-1] += max(curve.n_records - count.sum(), 0)

    def means(chance: Array) -> list[float]:
        return [float(f"{min(mean, 1):.7g}") for mean in np.bincount(cell, curve.count * chance) / count]

    return {
        "threshold": float(rows.threshold[chosen]),
        "score_name": curve.score_name,
        "score": rows.threshold[cuts].tolist(),
        "count": count.tolist(),
        "probability": means(curve.probability),
        "any_match": None if curve.any_match is None else means(curve.any_match),
        "n_records": curve.n_records,
        "unlisted_matches": curve.unlisted_matches,
    }


def _rounded(records: int) -> int:
    """To two significant figures, so that the records left unlinked in file B cannot be derived."""
    return max(int(float(f"{records:.2g}")) // 100 * 100, 100)


def adopt(
    plan: Plan,
    curve: ThresholdCurve,
    *,
    source: Source,
    threshold: float | None = None,
    pilot: PilotSummary | None = None,
    typed: bool = False,
) -> Plan:
    """Take the plan's accuracy from `curve` at `threshold`, or at its best one.

    When a link is the outcome, `threshold` is on `curve.for_outcome`. Unless the curve is a forecast or
    was `typed` by the user, rows are merged until none holds fewer than 11 records, and the accuracy is
    read from the merged curve, which may move the threshold to a neighbouring row.
    """
    require(
        curve.calibrated,
        "These probabilities are not calibrated, so they cannot set a sample size: "
        "use the one-to-one model, or recalibrate them with a truth file or a reviewed sample.",
    )
    best = best_choice(plan, curve)
    curve = curve.for_outcome if plan.link_is_outcome else curve
    threshold = best.threshold if threshold is None else threshold
    require(curve.at(threshold).n_linked, "No record is linked at that threshold: choose a lower one.")
    smallest = 0 if typed or source == "forecast" else SMALLEST_CELL
    if pilot:
        same_file = pilot.registry_size == pilot.n_b
        rounded = {"n_b": _rounded(pilot.n_b), "overlap": pilot.overlap and float(f"{pilot.overlap:.2g}")}
        pilot = pilot.model_copy(update=rounded | ({"registry_size": rounded["n_b"]} if same_file else {}))
    stored = StoredCurve.model_validate(
        {"source": source, "meaning": plan.meaning, "pilot": pilot, **_condensed(curve, threshold, smallest)}
    )
    return move_threshold(plan.changed({"curve": stored}), stored.threshold)


def move_threshold(plan: Plan, threshold: float) -> Plan:
    """Take the plan's accuracy from the curve that it already holds, at `threshold`."""
    assert plan.curve is not None and plan.curve.meaning == plan.meaning
    choice = plan.curve.restore().at(threshold)
    accuracy = with_accuracy(plan, *(getattr(choice, name) for name in plan.accuracy_names))
    origin = {plan.source_path: plan.curve.source, "curve.threshold": choice.threshold, "uncertainty.kind": "none"}
    return plan.changed(accuracy | origin)
