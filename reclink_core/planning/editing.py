"""A user's change to a plan, with everything that follows from it."""

from collections.abc import Mapping
from typing import Any

from reclink_core.planning import derived
from reclink_core.planning.plan import Plan

_TYPED = {
    "accuracy.error_source": {"accuracy.sensitivity", "accuracy.fpf"},
    "accuracy.link_source": {"accuracy.share", "accuracy.precision"},
}


def reviewed_paths(plan: Plan) -> set[str]:
    """The accuracy inputs that a review sets. A review of links alone cannot tell the first of the two."""
    if plan.uncertainty.before_review is None:
        return set()
    both = plan.link_is_outcome and bool(plan.uncertainty.non_links_reviewed)
    return {f"accuracy.{name}" for name in plan.accuracy_names[0 if both else 1 :]}


def edit(plan: Plan, changes: Mapping[str, Any]) -> Plan:
    """Change stored or derived inputs, keeping the accuracy and its stated source in step.

    An accuracy that is typed becomes an assumption, and turns off a review that had set it.
    """
    stored = derived.stored(plan, changes)
    typed = {"accuracy.fpf" if path in ("accuracy.ppv", "accuracy.specificity") else path for path in changes}
    if reviewed_paths(plan) & typed:
        kept = {path: plan.get(path) for path in reviewed_paths(plan)}
        stored = kept | stored | {"uncertainty.kind": "none"}
    elif plan.uncertainty.kind == "review" and changes.get("meaning", plan.meaning) != plan.meaning:
        stored["uncertainty.kind"] = "none"
    for source, paths in _TYPED.items():
        if paths & set(stored):
            stored.setdefault(source, "assumed")
    return plan.changed(stored)
