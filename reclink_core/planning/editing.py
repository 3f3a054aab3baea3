"""A user's change to a plan, with everything that follows from it."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from reclink_core.errors import InputError
from reclink_core.planning import derived
from reclink_core.planning.plan import Plan
from reclink_core.planning.scenario import with_accuracy
from reclink_core.planning.uncertainty import review_estimate

_TYPED = {
    "accuracy.error_source": {"accuracy.sensitivity", "accuracy.fpf"},
    "accuracy.link_source": {"accuracy.share", "accuracy.precision"},
}


def reviewed_paths(plan: Plan) -> set[str]:
    """The accuracy inputs that a review sets. A review of links alone cannot tell the first of the two."""
    if plan.uncertainty.kind != "review":
        return set()
    both = plan.link_is_outcome and plan.uncertainty.non_links_reviewed > 0
    return {f"accuracy.{name}" for name in plan.accuracy_names[0 if both else 1 :]}


def edit(plan: Plan, changes: Mapping[str, Any]) -> Plan:
    """Change stored or derived inputs, keeping the accuracy and its stated source in step.

    An accuracy that is typed becomes an assumption. While a review is in use, its counts set it.
    """
    stored = derived.stored(plan, changes)
    if reviewed_paths(plan) & set(changes) or (plan.uncertainty.kind == "review" and "meaning" in changes):
        stored.setdefault("uncertainty.kind", "none")
    for source, paths in _TYPED.items():
        if paths & set(stored):
            stored.setdefault(source, "assumed")
    new = plan.changed(stored)
    if new.uncertainty.kind == "review":
        with suppress(
            InputError
        ):  # Counts that contradict each other are kept, and refused where they are used.
            estimate = with_accuracy(new, *review_estimate(new)) | {"accuracy.differs": new.accuracy.differs}
            return new.changed(estimate | {new.source_path: "review"})
    return new
