"""Warnings about a pairwise fit. They name columns and give counts, and never quote a value."""

from reclink_core.linkage.columns import meaning
from reclink_core.linkage.fit import Estimate
from reclink_core.linkage.people import People
from reclink_core.linkage.records import Records

FEWEST_FIELDS = 3
_MANY_MISSED = 0.05
_OF_A_HOUSEHOLD = {"surname", "address", "postcode", "town", "phone", "hospital"}


def is_identified(estimate: Estimate, records: Records) -> bool:
    """With too few fields, only values that single people out can show how many have a match."""
    enough = len(records.fields) >= FEWEST_FIELDS
    return enough or bool(estimate.probability.sum() >= 0.6 * estimate.any_match.sum())


def cautions(estimate: Estimate, records: Records) -> list[str]:
    """What makes the estimate less sure, the gravest first."""
    warnings = []
    overlaps = estimate.status != "no evidence of overlap"
    if not overlaps:
        warnings.append(
            "There is no evidence of overlap: the files agree no more than chance would make them, so "
            "nothing was linked. If they should share people, check the pairing of columns or add a field."
        )
    if len(records.fields) < FEWEST_FIELDS:
        warnings.append(
            f"Too few fields: with fewer than {FEWEST_FIELDS}, the files cannot show how often true "
            "matches disagree, so the probabilities rest on assumptions. Add a field."
        )
    if overlaps and {meaning(field.name) for field in records.fields} <= _OF_A_HOUSEHOLD:
        warnings.append(
            "Every field is one that a household shares, so a link may be to a relative, and the "
            "probabilities do not allow for that. Add a first name or a date of birth."
        )
    if estimate.probability[estimate.probability >= 0.5].sum() < estimate.overlap * records.n_a / 2:
        warnings.append(
            "Weak evidence: most matches cannot be told from look-alikes, so the overlap and the "
            "probabilities may be well off. Add a field, or check them against a reviewed sample."
        )
    names, levels, all_m, all_u = (estimate.parameters[column].to_numpy() for column in ("field", "level", "m", "u"))
    # A field on which matches agree only by chance has m = u, give or take sampling error and the prior.
    margin = min(0.05 + 4 / (estimate.overlap * records.n_a + 1), 0.2)
    warnings += [
        f'Matches agree on "{name}" no more often than other pairs do (m ≤ u, or nearly), so it adds '
        "nothing. Check that it means the same in both files, or leave it out."
        for name, level, m, u in zip(names, levels, all_m, all_u, strict=True)
        if overlaps and level == "equal" and m - u <= margin * (1 - u)
    ]
    if estimate.never_compared > _MANY_MISSED:
        warnings.append(
            f"About {estimate.never_compared:.0%} of matches were never compared, because they fall outside "
            "the blocks or agree exactly on too little. They count as missed in the sensitivity."
        )
    return warnings


def repeat_notes(a: People, b: People) -> list[str]:
    """Say where identical rows were taken for one person."""
    return [
        f"In file {side}, {people.n_repeats:,} of the rows duplicate another row too exactly for chance, "
        "so each was taken for the same person again."
        for side, people in (("A", a), ("B", b))
        if people.n_repeats
    ]
