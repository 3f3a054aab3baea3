"""What identifiers buy a study, in sentences that a lay member of a board can read aloud."""

import math
from collections.abc import Collection

from reclink_core.identifiers.appraisal import LOOKALIKES, Appraisal, Appraiser
from reclink_core.identifiers.catalogue import NAMES, OLDEST_SAFE_AGE, SMALLEST_SAFE_AREA, Keys, label
from reclink_core.identifiers.comparison import Compared, names_question, safe_harbor
from reclink_core.identifiers.editing import uses_forecast
from reclink_core.identifiers.forecast import POOR_RECORD_ERRORS
from reclink_core.identifiers.search import Search
from reclink_core.planning.accuracy_inputs import SOURCES
from reclink_core.planning.identifier_inputs import TIER_NAMES
from reclink_core.planning.plan import Plan
from reclink_core.presentation.sizing_words import accuracy_values
from reclink_core.presentation.words import listed, people, percent

POWER = "Power is the chance that the study detects the effect it is looking for, if that effect is real."
CHART_TERMS = (
    "Safe Harbor is what HIPAA allows in de-identified data. The pessimistic case has more errors and more "
    "people who look alike."
)
TERMS = (
    "Efficiency is the share of the study's information that linkage keeps. "
    "“Unique” is the share of the population whom the identifiers single out."
)
TIERS = (
    "Under HIPAA, Safe Harbor identifiers may stay in de-identified data. A limited data set is protected "
    "health information and needs a data use agreement. Direct identifiers need authorisation or a waiver."
)
OPTIMISM = (
    "The forecast treats identifiers as unrelated and errors as random, so real files usually link less "
    "well, sometimes worse than the pessimistic case. Confirm a narrow margin with a pilot linkage."
)
NECESSITY = (
    "Each row gives up one thing and keeps the rest of the request. Where there are still enough people, "
    "the study could do without it; giving up two such things together may not leave enough."
)
RATES = (
    "“Shared by” is how often two different people have the same value. “Wrong” is the share of each file's "
    "records with a wrong value, and “missing” the share of record pairs that lack it."
)
EQUAL_ACCURACY = "Each set is taken to be equally accurate in all groups."
_LONGEST_NAME = 40
_LAST_PRINTABLE = "\u052f"  # the font of printed charts covers Latin, Greek and Cyrillic


def names_of(keys: Collection[str]) -> str:
    """Identifiers as a phrase, with first name and surname together called "names"."""
    instead = {}
    if {"first_name", "surname"} <= set(keys):
        instead = dict.fromkeys(NAMES, "names")
    elif "surname" in keys:
        instead = {"initials": "first initial"}
    elif "first_name" in keys:
        instead = {"initials": "last initial"}
    return listed(list(dict.fromkeys(instead.get(key, label(key)) for key in keys))) or "no identifiers"


def accuracy_terms(plan: Plan) -> str:
    """What the plan's two measures of accuracy mean."""
    if plan.link_is_outcome:
        return (
            "Sensitivity is the share of people with the event who are linked. The false positive fraction "
            "(FPF) is the share of people without it who are falsely linked."
        )
    return "Precision is the share of links that are to the right person."


def rounded_percent(share: float) -> str:
    """A forecast share, in no more detail than the forecast can bear."""
    return "under 0.1%" if share < 0.001 else "over 99%" if share > 0.99 else percent(share)


def needed(appraisal: Appraisal) -> str:
    """The people needed, for a table or a chart."""
    return people(appraisal.needed) if math.isfinite(appraisal.needed) else "Out of reach"


def set_name(appraiser: Appraiser, keys: Keys, position: int) -> str:
    """A short name that says how `keys`, at `position` in a comparison, differs from the request."""
    requested = appraiser.requested
    dropped, added = ([key for key in requested if key not in keys], [key for key in keys if key not in requested])
    if not dropped:
        name = f"With {names_of(added)} added" if added else "As requested"
    elif not added:
        name = "Without " + " or ".join(names_of(dropped).rsplit(" and ", 1))
    else:
        name = f"With {names_of(added)} instead of {names_of(dropped)}"
    if len(name) <= _LONGEST_NAME and max(name) <= _LAST_PRINTABLE:
        return name
    return (
        "With Safe Harbor only" if keys == safe_harbor(appraiser.catalogue, requested) else f"With set {position + 1}"
    )


def cost(appraiser: Appraiser, opening: str, reference: Appraisal, other: Appraisal) -> str:
    """What having `other` instead of `reference` does, in a sentence that starts with `opening`."""
    target = percent(appraiser.plan.design.power, 4)
    if math.isinf(other.needed):
        return f"{opening}, too few people are linked correctly for any practical study to have {target} power."
    if math.isinf(reference.needed):
        return f"{opening} the study needs {people(other.needed)} people for {target} power."
    extra = other.needed - reference.needed
    power = rounded_percent(appraiser.power_with(other, reference.needed))
    if abs(extra) < 0.005 * reference.needed:
        return f"{opening} the study needs about as many people, {people(other.needed)}."
    more, moves = ("more", "falls") if extra > 0 else ("fewer", "rises")
    change = f"{people(abs(extra))} {more} {'person' if abs(extra) == 1 else 'people'}"
    effect = "" if power == target else f", or its power {moves} from {target} to {power}"
    return f"{opening} the study needs {change} ({percent(abs(extra) / reference.needed)}){effect}."


def _enough(appraiser: Appraiser, found: Appraisal) -> str:
    """That a set's people are enough, with whatever that rests on."""
    direct = [key for key in found.keys if key not in NAMES and appraiser.catalogue.tier([key]) == "direct"]
    given = f", given the {names_of(direct)}" if direct else ""
    worse = appraiser.appraise(found.keys, pessimistic=True)
    margin = "" if worse.enough else " (in the pessimistic case it would fall short)"
    return f"{people(found.needed)} people are enough{given}{margin}"


def names_answer(appraiser: Appraiser) -> str:
    """Whether the study needs names, given the people available, and what going without them costs."""
    names, design = names_question(appraiser), appraiser.plan.design
    opening = f"With {people(design.n)} people available, the study"
    if names.unnamed.enough:
        return f"{opening} does not need names: without them, {_enough(appraiser, names.unnamed)}."
    if names.initials.enough:
        verdict = f"needs initials, but not full names: with initials, {_enough(appraiser, names.initials)}"
        return f"{opening} {verdict}. {cost(appraiser, 'With neither', names.initials, names.unnamed)}"
    if names.named.enough:
        verdict = f"needs names: with them, {_enough(appraiser, names.named)}"
    else:
        size = f": it needs {people(names.named.needed)}" if math.isfinite(names.named.needed) else ""
        verdict = f"falls short of {percent(design.power, 4)} power even with names{size}"
    return f"{opening} {verdict}. {cost(appraiser, 'Without names', names.named, names.unnamed)}"


def two_powers(plan: Plan) -> str:
    """Why a power in a sentence is not the one in the table."""
    return (
        f"A fall from {percent(plan.design.power, 4)} power is for a study that enrols no extra people; "
        f"the table gives the power with all {people(plan.design.n)}."
    )


def request_answer(appraiser: Appraiser) -> str:
    """What the request achieves and what it reveals."""
    found = appraiser.request
    size = f"needs {people(found.needed)} people" if math.isfinite(found.needed) else "cannot reach its power"
    return (
        f"With {names_of(found.keys)}, linkage keeps {rounded_percent(found.efficiency)} of the information "
        f"and the study {size}. On this set {rounded_percent(found.unique)} of people are unique. HIPAA "
        f"tier: {TIER_NAMES[found.tier]}."
    )


def comparison_sentences(appraiser: Appraiser, rows: list[Compared]) -> list[str]:
    """Each alternative against the request."""
    return [
        cost(appraiser, set_name(appraiser, row.expected.keys, position), rows[0].expected, row.expected)
        for position, row in enumerate(rows[1:], start=1)
    ]


def pessimistic_case(plan: Plan) -> str:
    """What the pessimistic case assumes."""
    return (
        f"In the pessimistic case {percent(plan.identifiers.poor_records, 3)} of people have poor records, "
        f"on which every error is {POOR_RECORD_ERRORS} times as likely, and strangers look alike "
        f"{LOOKALIKES} times as often."
    )


def search_answer(appraiser: Appraiser, found: Search) -> str:
    """The least identifying set that reaches the power, or that there is none."""
    design, least = appraiser.plan.design, found.least
    goal = f"reaches {percent(design.power, 4)} power with {people(design.n)} people"
    if least is None:
        perfect = f" Even perfect linkage needs {people(appraiser.perfect)}." if appraiser.perfect > design.n else ""
        return f"Neither the request nor any part of it {goal}.{perfect}"
    which = "the request itself" if least.keys == appraiser.requested else names_of(least.keys)
    worse = appraiser.appraise(least.keys, pessimistic=True)
    margin = f"or {people(worse.needed)}" if math.isfinite(worse.needed) else "and is out of reach"
    return (
        f"The least identifying set that {goal} is {which} (HIPAA tier: {TIER_NAMES[least.tier]}; "
        f"{rounded_percent(least.unique)} of people unique). It needs {people(least.needed)} people, "
        f"{margin} in the pessimistic case."
    )


def search_scope(found: Search) -> str:
    """How to read the chart, and how much of the search it shows."""
    tried = len(found.sets)
    scope = "All" if tried == found.possible else f"The most promising {people(tried)} of the"
    return (
        "Each point is a set of identifiers; filled points reach the power with the people available. "
        f"{scope} {people(found.possible)} sets that ask for no more than the request were forecast."
    )


def cautions(appraiser: Appraiser, rows: list[Compared]) -> list[str]:
    """What the tiers and the inputs leave for the board to notice."""
    inputs, keys = appraiser.plan.identifiers, {key for row in rows for key in row.expected.keys}
    notes = []
    if "hospital" in keys:
        notes.append("A hospital's identity is on neither HIPAA list, but it can reveal where people live.")
    if "zip3" in keys:
        notes.append(f"Safe Harbor allows only three-digit ZIPs of more than {SMALLEST_SAFE_AREA:,} people.")
    if "birth_year" in keys and inputs.oldest > OLDEST_SAFE_AGE:
        notes.append(f"Birth year is outside Safe Harbor here, because it shows ages over {OLDEST_SAFE_AGE}.")
    return notes


def setting(appraiser: Appraiser) -> str:
    """The population and the registry that the forecast is for."""
    inputs = appraiser.plan.identifiers
    area = f"{'a state' if inputs.area == 'state' else 'a county or city'} of {people(inputs.residents)}"
    why = " (those who have the event)" if appraiser.plan.link_is_outcome else ""
    members = appraiser.overlap * appraiser.plan.design.n
    doubt = f" That registry is smaller than the {people(members)} people expected in it: check its size."
    return (
        f"The forecast is for people aged {inputs.youngest} to {inputs.oldest} in "
        f"{'the United States' if inputs.area == 'nation' else area}, and a registry of "
        f"{people(inputs.registry_size)} records that holds {percent(appraiser.overlap, 3)} of the study's "
        f"people{why}.{doubt if inputs.registry_size < members else ''}"
    )


def other_accuracy(plan: Plan) -> str:
    """Why the plan's own sample size differs from the request's; empty when it does not."""
    if uses_forecast(plan):
        return ""
    values = accuracy_values(plan, *(plan.get(f"accuracy.{name}") for name in plan.accuracy_names))
    source = "from an earlier forecast or another threshold" if plan.source == "forecast" else SOURCES[plan.source]
    return (
        f"The answer in the sidebar uses {values} ({source}) rather than the forecast for these identifiers, "
        "so the two differ."
    )
