"""How the report's figures were worked out, and what they cannot tell."""

from collections.abc import Iterator

from reclink_core.planning.plan import Plan
from reclink_core.planning.stored_curve import PilotSummary
from reclink_core.presentation import identifier_words, sizing_words
from reclink_core.presentation.report.document import Block, Bullets, Heading, Paragraph
from reclink_core.presentation.report.findings import covers_identifiers
from reclink_core.presentation.words import people

_IS_OUTCOME = (
    "A true event rate r is observed as sensitivity × r + FPF × (1 − r). Efficiency is the squared "
    "correlation between being linked and truly having the event."
)
_BRINGS_OUTCOME = (
    "Unlinked people are left out, and false links dilute the effect and add noise. Efficiency is the share "
    "linked times the square of the precision."
)
_DIRECT = (
    "Power is calculated for the outcome as it will be observed, by the normal approximation or, where "
    "expected counts are small, from the test's exact distribution. Sample sizes are rounded up."
)
_KNOWN_N = "The sample size without linkage error is divided by the efficiency, which holds for small effects."
_SURVIVAL = "A missed event is censored at the end of follow-up, and a false link has a date drawn evenly within it."
_FORECAST = (
    "Each file records an identifier correctly or replaces it with a random person's. Agreement on a rare "
    "value weighs more than on a common one, and each person is linked to the registry record of highest "
    "total weight, in bits, if that reaches the threshold. Error rates are averaged over people and allow "
    "for the size of the registry. Nested identifiers, such as birth year within birth date, count once. "
    "Sets are ordered by HIPAA tier (45 CFR 164.514), then by the share of the area's residents of the "
    "study's ages who are unique."
)
_PILOT = (
    "Accuracy is estimated from the link probabilities of the pilot's records, so it is as good as those "
    "probabilities. No value from a record is in this report, and neither is any count of 1 to 10 people."
)
_UNLABELLED = (
    "The pilot was not checked against known matches. Its sensitivity leans high, because a match with most fields "
    "changed goes unseen, so the study may need more people than stated."
)


def pilot_limit(pilot: PilotSummary) -> str:
    """The registry that a pilot's accuracy holds for."""
    size = people(pilot.registry_size or pilot.n_b)
    return f"The pilot's accuracy is for a registry of about {size} records; larger ones give more false links."


def methods(plan: Plan) -> Iterator[Block]:
    """The methods that this plan used, then their limits."""
    pilot = plan.curve_in_use.pilot if plan.curve_in_use else None
    sizing = [_IS_OUTCOME if plan.link_is_outcome else _BRINGS_OUTCOME, _KNOWN_N if plan.kind == "known_n" else _DIRECT]
    yield Paragraph(" ".join(sizing + [_SURVIVAL] * (plan.kind == "survival")), "Sample size.")
    limits = [sizing_words.assumptions(plan)]
    if plan.source == "assumed":
        limits.append("The plan's accuracy is an assumption. A pilot linkage or a clerical review would test it.")
    if pilot and plan.link_is_outcome and not pilot.recalibrated:
        limits.append(_UNLABELLED)
    if covers_identifiers(plan):
        yield Paragraph(_FORECAST, "Forecast from identifiers.")
        limits += [
            identifier_words.OPTIMISM,
            "The forecast counts only exact agreement, so software that credits near misses may do better.",
            "Being unique in a population is not the same as being re-identified.",
        ]
    if pilot:
        yield Paragraph(_PILOT, "Pilot.")
        limits.append(pilot_limit(pilot))
    limits.append(
        "This report informs a board. It is not legal advice or an expert determination, and the plans for "
        "protecting and destroying identifiers are the investigator's to provide."
    )
    yield Heading("Limits", 2)
    yield Bullets(limits)
