"""The analysis that the user has set up, and the pilot's threshold, whose rules can draw on it."""

from contextlib import suppress

from pages.common.pilot import Pilot
from pages.common.rules import Chosen, choose_threshold
from pages.common.uploads import PRIVATE, kept
from reclink_core.errors import InputError
from reclink_core.linkage.analysis import LinkedStudy, prepare
from reclink_core.planning.curve import Choice, Rule
from reclink_core.planning.thresholds import Consequences


def linked_study(pilot: Pilot) -> LinkedStudy:
    """The study of the chosen treatment and outcome, kept until they or the fit change."""
    model = {name: getattr(pilot.work.setup, name) for name in ("treatment", "outcome", "covariates", "family")}
    return kept(
        f"{pilot.work.source}_study",
        (pilot.fit.curve, model),
        lambda: prepare(pilot.fit, pilot.work.files.a, pilot.work.files.b, **model),
    )


def pilot_threshold(pilot: Pilot, found: Consequences | None) -> Chosen:
    """The controls for the pilot's one threshold, on whichever page they are drawn."""

    def from_data() -> dict[Rule, Choice]:
        if pilot.work.setup.treatment and pilot.work.setup.outcome:
            with suppress(InputError):  # The Analysis tab says why; the plan's formula stands in.
                study = linked_study(pilot)
                return {"ppv": study.choose("ppv"), "mev": study.choose("mev")}
        return {}

    key = f"{PRIVATE}threshold_{pilot.work.source}"
    return choose_threshold(pilot.fit.curve, found, key, from_data=from_data)
