"""A user's changes to a plan's identifiers, each with everything that follows from it."""

from collections.abc import Sequence
from dataclasses import replace
from math import isclose
from typing import Any

from reclink_core.identifiers.appraisal import appraiser_for
from reclink_core.identifiers.catalogue import BIRTH, NAMES, PLACE, SSN, Catalogue
from reclink_core.planning.adopt import adopt
from reclink_core.planning.identifier_inputs import Edit, Tier
from reclink_core.planning.plan import Plan


def tick(plan: Plan, keys: Sequence[str]) -> Plan:
    """Request `keys`. One that is newly ticked takes the place of the other forms of the same thing."""
    kept = set(keys)
    for new in kept - set(plan.identifiers.ticked):
        forms = next((family for family in (BIRTH, PLACE, SSN) if new in family), ())
        if new == "initials" and kept >= set(NAMES):
            forms = NAMES
        kept -= set(forms).intersection(plan.identifiers.ticked)
    return plan.changed({"identifiers.ticked": Catalogue(plan.identifiers).tidy(kept)})


def change(plan: Plan, key: str, **values: Any) -> Plan:
    """Set fields of the `Edit` for `key`; with no `values`, go back to its defaults."""
    others = [edit for edit in plan.identifiers.edits if edit.identifier != key]
    current = Catalogue(plan.identifiers).edit(key).model_dump()
    edited = current | values
    changed = values and edited != Edit(identifier=key).model_dump()
    return plan.changed({"identifiers.edits": [*others, edited] if changed else others})


def add_own(plan: Plan, name: str, tier: Tier) -> Plan:
    """Add an identifier to the catalogue and to the request."""
    inputs, name = plan.identifiers, name.strip()
    own = [*inputs.own, {"name": name, "tier": tier}]
    return plan.changed({"identifiers.own": own, "identifiers.ticked": [*inputs.ticked, name]})


def remove_own(plan: Plan, name: str) -> Plan:
    """Take one of the user's own identifiers out of everything that mentions it."""
    inputs = plan.identifiers
    ticked, *comparisons = ([key for key in keys if key != name] for keys in (inputs.ticked, *inputs.comparisons))
    own = [each for each in inputs.own if each.name != name]
    changes = {"identifiers.own": own, "identifiers.ticked": ticked, "identifiers.comparisons": comparisons}
    return change(plan, name).changed(changes)


def adopt_forecast(plan: Plan) -> Plan:
    """Make the request's forecast, at its best threshold, the plan's accuracy."""
    curve = appraiser_for(plan).request.curve
    scaled = replace(curve, count=curve.count * plan.design.n / curve.n_records, n_records=plan.design.n)
    return adopt(plan, scaled if scaled.has_error_rates == curve.has_error_rates else curve, source="forecast")


def uses_forecast(plan: Plan) -> bool:
    """Whether the plan's accuracy is what the request, as it now stands, is forecast to give."""
    choice = appraiser_for(plan).request.choice
    return not plan.accuracy.differs and all(
        isclose(plan.get(f"accuracy.{name}"), getattr(choice, name), rel_tol=1e-4, abs_tol=1e-7)
        for name in plan.accuracy_names
    )
