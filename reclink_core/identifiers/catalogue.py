"""The identifiers a study can ask for: their defaults, how they nest, and their HIPAA tiers."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np

from reclink_core.identifiers import census, frequencies
from reclink_core.identifiers.identifier import Identifier, Spread
from reclink_core.identifiers.uniqueness import share_unique
from reclink_core.planning.identifier_inputs import CATALOGUE, TIERS, Edit, IdentifierInputs, Tier

Keys = tuple[str, ...]
"""A set of identifiers, in the catalogue's order."""


@dataclass(frozen=True)
class Entry:
    """One identifier's defaults. Error and missing rates are assumptions; `source` is for the frequencies.

    `coarser` lists what can be asked for in its place, one step less identifying.
    """

    tier: Tier
    error: float
    missing: float
    source: str
    coarser: Keys = ()


_AGES = "US census 2000 ages (IPUMS USA)"
_BIRTHS = f"{_AGES}; births assumed even through the year"
_PLACES = "US census 2010"
_NAMES = "US census 1990 name files"
_RARE_NAMES = f"{_NAMES}; the rarest tenth assumed"
_HOSPITALS = f"Assumed: one per {frequencies.RESIDENTS_PER_HOSPITAL:,} residents, of uneven size"
_ADMISSIONS = f"Assumed: {frequencies.ADMISSION_YEARS} years of admissions, fewer at weekends"

ENTRIES = {
    "sex": Entry("safe_harbor", 0.005, 0.005, "US census 2000 (IPUMS USA)"),
    "birth_year": Entry("safe_harbor", 0.01, 0.005, _AGES),
    "birth_month": Entry("limited", 0.015, 0.01, _BIRTHS, ("birth_year",)),
    "birth_date": Entry("limited", 0.02, 0.01, _BIRTHS, ("birth_month",)),
    "state": Entry("safe_harbor", 0.02, 0.005, _PLACES),
    "zip3": Entry("safe_harbor", 0.05, 0.03, _PLACES, ("state",)),
    "county": Entry("limited", 0.05, 0.03, _PLACES, ("state",)),
    "zip5": Entry("limited", 0.10, 0.03, _PLACES, ("zip3", "county")),
    "initials": Entry("direct", 0.02, 0.01, _NAMES),
    "first_name": Entry("direct", 0.05, 0.01, _RARE_NAMES, ("initials",)),
    "surname": Entry("direct", 0.04, 0.01, _RARE_NAMES, ("initials",)),
    "ssn4": Entry("direct", 0.01, 0.2, "Assumed: all equally common"),
    "ssn": Entry("direct", 0.02, 0.2, "Assumed: shared only by mistake", ("ssn4",)),
    "hospital": Entry("safe_harbor", 0.03, 0.02, _HOSPITALS),
    "admission_date": Entry("limited", 0.05, 0.02, _ADMISSIONS),
}
NAMES: Keys = ("initials", "first_name", "surname")
BIRTH: Keys = ("birth_year", "birth_month", "birth_date")
PLACE: Keys = ("state", "county", "zip3", "zip5")
SSN: Keys = ("ssn4", "ssn")

OLDEST_SAFE_AGE, SMALLEST_SAFE_AREA = 89, 20_000
_LOCAL_HOSPITAL_SHARE = 0.3  # of the people from one place who use the same hospital; an assumption


def label(key: str) -> str:
    """An identifier's name in a sentence."""
    return CATALOGUE.get(key, key)


def in_place_of(key: str) -> Keys:
    """Everything that can be asked for instead of `key`, finest first."""
    nearest = ENTRIES[key].coarser if key in ENTRIES else ()
    return tuple(dict.fromkeys([*nearest, *(further for each in nearest for further in in_place_of(each))]))


class Catalogue:
    """The catalogue for one study: its population, with the user's edits and own identifiers."""

    def __init__(self, inputs: IdentifierInputs) -> None:
        self.inputs = inputs
        self.entries = ENTRIES | {
            own.name: Entry(own.tier, 0.02, 0.05, "Assumed: moderately uneven") for own in inputs.own
        }
        self.residents = frequencies.residents(inputs)
        self.population = self.residents * float(census.age_shares(inputs.youngest, inputs.oldest).sum())
        self._identifiers: dict[str, Identifier] = {}
        self._remainders: dict[tuple[str, str], Identifier] = {}

    def edit(self, key: str) -> Edit:
        """What the user changed about `key`, which may be nothing."""
        return next((edit for edit in self.inputs.edits if edit.identifier == key), Edit(identifier=key))

    def identifier(self, key: str) -> Identifier:
        """`key` on its own, as edited."""
        if key not in self._identifiers:
            entry, edit = self.entries[key], self.edit(key)
            if edit.pilot:
                spread = Spread(*np.array([(each.share, each.frequency) for each in edit.pilot]).T)
            else:
                spread = frequencies.default_spread(key, self.inputs)
            if edit.one_in is not None:
                spread = frequencies.with_chance_agreement(spread, 1 / edit.one_in)
            error = entry.error if edit.error is None else edit.error
            missing = entry.missing if edit.missing is None else edit.missing
            self._identifiers[key] = Identifier(label(key), spread.frequency, 1 - error, missing, spread.share)
        return self._identifiers[key]

    def tidy(self, keys: Iterable[str]) -> Keys:
        """`keys` in order, without any that the others already reveal."""
        keys = set(keys)
        revealed = {coarser for key in keys - set(NAMES) for coarser in in_place_of(key)}
        if {"first_name", "surname"} <= keys:
            revealed.add("initials")
        return tuple(key for key in self.entries if key in keys - revealed)

    def fields(self, keys: Collection[str]) -> tuple[Identifier | None, ...]:
        """`keys` as independent fields, each kind always in the same position and None where it is withheld.

        Of nested identifiers only the finest is used. One that overlaps another keeps only what it adds.
        """
        birth, place, ssn = (_finest(family, keys) for family in (BIRTH, PLACE, SSN))
        overlaps = {"first_name": _finest(("sex",), keys), "initials": _finest(NAMES[1:], keys), "hospital": place}
        own = (each.name for each in self.inputs.own)
        order = (birth, place, "sex", "first_name", "surname", "initials", "hospital", "admission_date", ssn, *own)
        used = self.tidy(keys)
        return tuple(self._beyond(key, overlaps.get(key, "")) if key in used else None for key in order)

    def share_unique(self, keys: Collection[str]) -> float:
        """The share of the population whom `keys`, correctly recorded, single out."""
        return share_unique(filter(None, self.fields(keys)), self.population)

    def bits(self, keys: Collection[str]) -> float:
        """How much `keys` reveal, which still tells sets apart when all single out nearly everyone."""
        return sum(field.bits for field in self.fields(keys) if field)

    def tier(self, keys: Iterable[str]) -> Tier:
        """The HIPAA tier of the most identifying of `keys`."""
        return max(map(self._tier_of, keys), key=TIERS.index, default=TIERS[0])

    def _tier_of(self, key: str) -> Tier:
        too_old = key == "birth_year" and self.inputs.oldest > OLDEST_SAFE_AGE
        too_small = key == "zip3" and self.residents <= SMALLEST_SAFE_AREA
        return "limited" if too_old or too_small else self.entries[key].tier

    def _beyond(self, key: str, known: str) -> Identifier:
        """`key` among people who already agree on `known`."""
        whole = self.identifier(key)
        if not known:
            return whole
        if (key, known) not in self._remainders:
            frequency = whole.spread.frequency
            if key == "initials":  # one of its two letters is known
                among = np.sqrt(frequency)
            else:  # a first name belongs to one sex, and a hospital draws on the places around it
                ceiling = np.maximum(frequency, _LOCAL_HOSPITAL_SHARE) if key == "hospital" else 1
                among = np.minimum(frequency / self.identifier(known).chance_agreement, ceiling)
            self._remainders[key, known] = replace(whole, frequencies=among, shares=whole.spread.share)
        return self._remainders[key, known]


def _finest(family: Keys, keys: Collection[str]) -> str:
    return next((key for key in reversed(family) if key in keys), "")
