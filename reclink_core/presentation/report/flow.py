"""The flow diagram of a pilot linkage, drawn from the merged curve that a plan holds."""

from typing import Any

from reclink_core.planning.stored_curve import PilotSummary, StoredCurve
from reclink_core.presentation.figures import BLUE, GREY, axis, figure, label
from reclink_core.presentation.report.document import Chart
from reclink_core.presentation.words import SCORE_NAMES, people, percent, probability

_LEFT, _RIGHT, _TOP, _BOTTOM, _HALF_BOX = 0.25, 0.75, 0.87, 0.13, 0.1


def _box(x: float, y: float, *lines: str) -> dict[str, Any]:
    return {"x": x, "y": y, "text": "<br>".join(map(label, lines)), "showarrow": False, "bordercolor": BLUE}


def _arrow(from_x: float, from_y: float, x: float, y: float) -> dict[str, Any]:
    start = {"ax": from_x, "ay": from_y - _HALF_BOX, "axref": "x", "ayref": "y"}
    return {"x": x, "y": y + _HALF_BOX, "text": "", "showarrow": True, "arrowcolor": GREY, **start}


def pilot_flow(stored: StoredCurve, pilot: PilotSummary) -> Chart:
    """Both files, the comparison, and who was linked. Its counts are sums of cells of 11 or more."""
    choice = stored.restore().at(stored.threshold)
    carried = pilot.registry_size is not None
    linked, unlinked = ("Expected to link", "Expected not to link") if carried else ("Linked", "Not linked")
    compared = f"Compared on {pilot.n_fields} fields" if pilot.n_fields else "Compared"
    rule = f"Linked at a {SCORE_NAMES[stored.score_name]} of {probability(stored.threshold)} or more"
    notes = [
        _box(_LEFT, _TOP, "File A, the study's people", f"{people(stored.n_records)} records"),
        _box(_RIGHT, _TOP, "File B, the registry", f"about {people(pilot.n_b)} records"),
        _box(0.5, 0.5, f"{compared} ({pilot.model} model{', recalibrated' * pilot.recalibrated})", rule),
        _box(_LEFT, _BOTTOM, linked, f"{people(choice.n_linked)} ({percent(choice.share)})"),
        _box(_RIGHT, _BOTTOM, unlinked, f"{people(stored.n_records - choice.n_linked)} ({percent(1 - choice.share)})"),
    ]
    for outer, inner in ((_LEFT, 0.42), (_RIGHT, 0.58)):
        notes += [_arrow(outer, _TOP, inner, 0.5), _arrow(inner, 0.5, outer, _BOTTOM)]
    hidden = axis("", range=[0, 1], visible=False)
    caption = "Flow of records in the pilot linkage. Thresholds were merged so that no small count can be worked out."
    if carried:
        caption += f" The last row is projected to a registry of {people(pilot.registry_size or 0)} records."
    return Chart(caption, figure([], hidden, hidden, annotations=notes), 2.5)
