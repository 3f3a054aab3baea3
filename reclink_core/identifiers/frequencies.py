"""Value frequencies for the catalogue, fitted to the study's area and ages."""

import numpy as np
from scipy.special import ndtri

from reclink_core.identifiers import census
from reclink_core.identifiers.identifier import Identifier, Spread
from reclink_core.planning.identifier_inputs import IdentifierInputs

RESIDENTS_PER_HOSPITAL = 60_000
ADMISSION_YEARS = 3
_QUANTILES = ndtri((np.arange(16) + 0.5) / 16)


def residents(inputs: IdentifierInputs) -> int:
    """People of all ages in the study's area."""
    return census.RESIDENTS if inputs.area == "nation" else inputs.residents


def default_spread(key: str, inputs: IdentifierInputs) -> Spread:
    """The frequencies of an identifier before any edit. A key outside the catalogue is the user's own."""
    match key:
        case "sex":
            return _of_counts(census.SEXES)
        case "birth_year" | "birth_month" | "birth_date":
            years = _of_counts(census.age_shares(inputs.youngest, inputs.oldest))
            per_year = {"birth_year": 1, "birth_month": 12, "birth_date": 365.25}[key]
            return Spread(years.share, years.frequency / per_year)
        case "state":
            return census.ranked(census.STATES) if inputs.area == "nation" else _equal(1)
        case "zip3" | "county" if inputs.area == "county":
            return _equal(1)
        case "zip3" | "county" | "zip5":
            table = {"zip3": census.THREE_DIGIT_ZIPS, "county": census.COUNTIES, "zip5": census.ZIPS}[key]
            return _places_within(census.ranked(table), residents(inputs))
        case "initials":
            return _of_counts(np.outer(census.FIRST_INITIALS, census.SURNAME_INITIALS).ravel())
        case "first_name":
            return census.ranked(census.FIRST_NAMES)
        case "surname":
            return census.ranked(census.SURNAMES)
        case "ssn4":
            return _equal(9_999)
        case "ssn":
            return _equal(1e12)  # issued once, so two people share one only through a mistake
        case "hospital":
            return _uneven(residents(inputs) / RESIDENTS_PER_HOSPITAL, sigma=1.0)
        case "admission_date":
            return Spread(np.array([0.8, 0.2]), np.array([0.8 / 5, 0.2 / 2]) / (52 * ADMISSION_YEARS))
    return with_chance_agreement(_equal(1), 0.01)


def with_chance_agreement(spread: Spread, chance: float) -> Spread:
    """`spread` with every frequency raised to the power at which two people agree with `chance`."""
    if spread.frequency.max() >= 1:
        spread = _uneven(100, sigma=0.5)
    logs, power = np.log(spread.frequency), 0.0
    for _ in range(30):  # Newton's method, on a function that is convex and falling
        terms = spread.share * np.exp(power * logs)
        power -= np.log(terms.sum() / chance) * terms.sum() / (terms @ logs)
    return Spread(spread.share, np.minimum(spread.frequency**power, 1))


def _of_counts(counts: object) -> Spread:
    return Identifier("", np.asarray(counts)).spread


def _equal(values: float) -> Spread:
    return Spread(np.ones(1), np.array([1 / values]))


def _uneven(values: float, sigma: float) -> Spread:
    """Groups of log-normal size, as the people in them see it."""
    size = np.exp(sigma * _QUANTILES + sigma**2 / 2)
    return Spread(np.full(len(size), 1 / len(size)), np.minimum(size / values, 1))


def _places_within(national: Spread, residents: int) -> Spread:
    """An area holds places of the sizes found across the country, as far as they fit in it."""
    frequency = national.frequency * census.RESIDENTS / residents
    fits = frequency <= 1
    return Spread(national.share[fits], frequency[fits]) if fits.any() else _equal(1)
