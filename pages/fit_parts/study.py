"""The analysis that the user has set up, which both the threshold rules and the Analysis tab use."""

from pages.common.pilot import Pilot
from pages.common.uploads import kept
from reclink_core.linkage.analysis import LinkedStudy, prepare


def linked_study(pilot: Pilot) -> LinkedStudy:
    """The study of the chosen treatment and outcome, kept until they or the fit change."""
    model = {
        name: getattr(pilot.work.setup, name) for name in ("treatment", "outcome", "covariates", "family")
    }
    return kept(
        f"{pilot.work.source}_study",
        (pilot.fit.curve, model),
        lambda: prepare(pilot.fit, pilot.work.files.a, pilot.work.files.b, **model),
    )
