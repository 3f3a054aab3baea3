"""The request beside its alternatives: whole sets, and each identifier withheld or coarsened."""

from dataclasses import dataclass

from reclink_core.identifiers.appraisal import Appraisal, Appraiser
from reclink_core.identifiers.catalogue import NAMES, Catalogue, Keys, in_place_of
from reclink_core.planning.identifier_inputs import MOST_COMPARISONS


@dataclass(frozen=True)
class NamesQuestion:
    """The request with names, with initials in their place, and with neither."""

    named: Appraisal
    initials: Appraisal
    unnamed: Appraisal


@dataclass(frozen=True)
class Compared:
    """One set of a comparison, as expected and in the pessimistic case."""

    expected: Appraisal
    pessimistic: Appraisal


@dataclass(frozen=True)
class Reduction:
    """A set in which `key` is replaced by something coarser or, with no `replacement`, withheld."""

    key: str
    replacement: str | None
    keys: Keys


def names_question(appraiser: Appraiser) -> NamesQuestion:
    """Appraise names, whether or not the request includes them. One name stands for both if it is enough."""
    requested = set(appraiser.requested)
    suffices = requested & set(NAMES[1:]) and appraiser.request.enough
    named, unnamed = requested if suffices else requested | set(NAMES), requested - set(NAMES)
    return NamesQuestion(*map(appraiser.appraise, (named, unnamed | {"initials"}, unnamed)))


def safe_harbor(catalogue: Catalogue, keys: Keys) -> Keys:
    """As much of `keys` as Safe Harbor allows."""
    offers = (offer for key in keys for offer in (key, *in_place_of(key)))
    return catalogue.tidy(offer for offer in offers if catalogue.tier([offer]) == "safe_harbor")


def alternatives(appraiser: Appraiser) -> list[Keys]:
    """The user's sets to compare with; without any, those that a board usually asks about."""
    catalogue, requested = appraiser.catalogue, appraiser.requested
    sets = [catalogue.tidy(keys) for keys in appraiser.plan.identifiers.comparisons]
    if not any(sets):
        names = names_question(appraiser)
        indirect = tuple(key for key in requested if catalogue.tier([key]) != "direct")
        sets = [names.named.keys, names.initials.keys, names.unnamed.keys, indirect]
        sets.append(safe_harbor(catalogue, requested))
        decisive = names.initials.enough and not names.unnamed.enough
        if indirect != names.unnamed.keys and not decisive:  # Make room for the set with no direct identifier.
            sets.remove(names.initials.keys)
    return [keys for keys in dict.fromkeys(sets) if keys and keys != requested][:MOST_COMPARISONS]


def compare(appraiser: Appraiser) -> list[Compared]:
    """The request, then its alternatives."""
    return [
        Compared(appraiser.appraise(keys), appraiser.appraise(keys, pessimistic=True))
        for keys in (appraiser.requested, *alternatives(appraiser))
    ]


def reductions(catalogue: Catalogue, keys: Keys) -> list[Reduction]:
    """Every way to ask for less of one identifier."""
    return [
        Reduction(key, replacement, catalogue.tidy({*keys, replacement or key} - {key}))
        for key in keys
        for replacement in (*in_place_of(key), None)
        if replacement not in keys
    ]
