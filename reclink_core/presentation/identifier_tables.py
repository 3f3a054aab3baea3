"""Tables of identifier sets, shared by the Identifiers page and the report."""

import math

import pandas as pd

from reclink_core.identifiers.appraisal import Appraisal, Appraiser
from reclink_core.identifiers.catalogue import Catalogue, Keys, label
from reclink_core.identifiers.comparison import Compared, reductions
from reclink_core.planning.identifier_inputs import TIER_NAMES
from reclink_core.presentation.identifier_words import names_of, needed, rounded_percent, set_name
from reclink_core.presentation.words import MISSING, capitalised, number, people, percent

_ACCURACY = {"sensitivity": "Sensitivity", "fpf": "FPF", "share": "Share linked", "precision": "Precision"}


def _roughly(amount: float) -> str:
    amount = float(f"{amount:.2g}")
    for unit, name in ((1e12, "trillion"), (1e9, "billion"), (1e6, "million")):
        if amount >= unit:
            return f"{number(amount / unit)} {name}"
    return number(amount)


def _fpf(value: float) -> str:
    return percent(value) if value >= 1e-5 else "under 0.001%"


def _power(appraiser: Appraiser, found: Appraisal) -> str:
    """Never rounded up to a power that the set does not reach."""
    shown = rounded_percent(found.power)
    reaches = shown == rounded_percent(appraiser.plan.design.power)
    return f"under {shown}" if reaches and not found.enough and shown[0].isdigit() else shown


def comparison_table(appraiser: Appraiser, rows: list[Compared], *, detailed: bool = True) -> pd.DataFrame:
    """The sets side by side, one column each. Without `detailed`, only what a lay reader needs."""
    available = people(appraiser.plan.design.n)

    def column(row: Compared) -> dict[str, str]:
        found = row.expected
        cells = {
            "Identifiers": capitalised(names_of(found.keys)),
            "HIPAA tier": TIER_NAMES[found.tier],
            "People who are unique": rounded_percent(found.unique),
            "People needed": needed(found),
            "People needed, pessimistic": needed(row.pessimistic),
            f"Power with {available} people": _power(appraiser, found),
        }
        if detailed:
            cells["Power, pessimistic"] = _power(appraiser, row.pessimistic)
            cells["Efficiency"] = rounded_percent(found.efficiency)
            for name in appraiser.plan.accuracy_names:
                value = getattr(found.choice, name)
                shown = _fpf(value) if name == "fpf" else rounded_percent(value)
                cells[_ACCURACY[name]] = shown if math.isfinite(found.needed) else MISSING
        return cells

    names = [set_name(appraiser, row.expected.keys, position) for position, row in enumerate(rows)]
    return pd.DataFrame(map(column, rows), index=names).T.rename_axis("Set").reset_index()


def necessity_table(appraiser: Appraiser) -> pd.DataFrame:
    """The minimum-necessary table: what is lost when one identifier is coarsened or withheld."""
    requested = appraiser.request

    def row(change: str, found: Appraisal) -> dict[str, str]:
        extra = found.needed - requested.needed
        return {
            "Change": change,
            "HIPAA tier": TIER_NAMES[found.tier],
            "Unique": rounded_percent(found.unique),
            "People needed": needed(found),
            "Extra people": MISSING if found is requested else "None" if extra <= 0 else people(extra),
            "Power": _power(appraiser, found),
            "Enough people?": "Yes" if found.enough else "No",
        }

    rows = [row("As requested", requested)]
    for each in reductions(appraiser.catalogue, appraiser.requested):
        instead = "its initial" if each.replacement == "initials" else label(each.replacement or "")
        change = f"reduced to {instead}" if instead else "withheld"
        rows.append(row(f"{capitalised(label(each.key))} {change}", appraiser.appraise(each.keys)))
    return pd.DataFrame(rows)


def assumptions_table(catalogue: Catalogue, keys: Keys) -> pd.DataFrame:
    """Each identifier's rates, and where they came from."""

    def rate(value: float, entered: float | None) -> str:
        return f"{percent(value, 3)}, {'assumed' if entered is None else 'entered'}"

    def row(key: str) -> dict[str, str]:
        identifier, edit = catalogue.identifier(key), catalogue.edit(key)
        source = "A pilot file" if edit.pilot else catalogue.entries[key].source
        return {
            "Identifier": capitalised(label(key)),
            "Source of the frequencies": source if edit.one_in is None else "Entered",
            "Shared by": f"1 in {_roughly(1 / identifier.chance_agreement)}",
            "Wrong": rate(1 - identifier.accuracy, edit.error),
            "Missing": rate(identifier.missing, edit.missing),
        }

    return pd.DataFrame(map(row, keys))
