"""United States value frequencies, summarised from census tables.

A ranked table maps a rank to the percentage of people who hold one of the values up to that rank.
"""

import numpy as np

from reclink_core.hints import Array
from reclink_core.identifiers.identifier import Spread

RESIDENTS = 308_745_538
"""The 2010 census count, for the 50 states and the District of Columbia."""

# fmt: off
# 2010 census. The ZIP tables are of ZIP Code Tabulation Areas, Puerto Rico's included.
STATES = {1: 12.07, 2: 20.21, 4: 32.58, 8: 47.78, 15: 65.85, 25: 83.49, 35: 94.09, 43: 98.10, 51: 100}
THREE_DIGIT_ZIPS = {10: 7.21, 30: 16.44, 100: 38.38, 200: 57.81, 350: 75.88, 500: 86.95, 700: 96.33, 890: 100}
COUNTIES = {
    1: 3.18, 3: 6.19, 10: 12.51, 30: 23.06, 100: 42.01, 200: 56.44, 400: 70.59, 700: 81.32, 1_100: 88.76,
    1_600: 94.17, 2_200: 97.83, 2_800: 99.66, 3_142: 100,
}
ZIPS = {
    30: 0.94, 300: 6.98, 1_000: 18.54, 2_000: 31.55, 4_000: 51.52, 7_000: 71.88, 10_000: 83.92, 14_000: 92.14,
    18_000: 96.16, 22_000: 98.28, 26_000: 99.39, 30_000: 99.89, 32_976: 100,
}

# The Census Bureau's 1990 name files. They stop at 90% of people; the last rank of each table is assumed.
FIRST_NAMES = {
    3: 4.88, 10: 12.26, 30: 21.44, 100: 38.68, 300: 60.33, 1_000: 80.33, 3_000: 88.32, 5_163: 90.0,
    100_000: 100,
}
SURNAMES = {
    1: 1.01, 3: 2.52, 10: 5.62, 30: 10.47, 100: 18.83, 300: 29.49, 1_000: 43.39, 3_000: 57.04, 10_000: 71.10,
    30_000: 81.67, 88_799: 90.48, 1_000_000: 100,
}
# People in 1,000 with each initial, from the same files.
FIRST_INITIALS = (134, 100, 80, 74, 72, 65, 62, 56, 46, 46, 42, 41, 33, 31, 28, 23, 18, 18, 15, 7, 5, 2, 1)
SURNAME_INITIALS = (
    97, 93, 92, 79, 78, 67, 58, 53, 49, 47, 44, 36, 36, 34, 34, 27, 19, 17, 14, 13, 6, 3, 3, 2, 2,
)

# Thousands of people in the 2000 census (IPUMS USA): by sex, and in five-year age groups, the last from 90.
SEXES = (143_557, 137_863)
_AGE_GROUPS = (
    19_046, 20_622, 20_586, 19_930, 19_056, 19_178, 20_325, 23_111, 22_809, 20_186, 17_419, 13_380, 10_792,
    9_258, 8_977, 7_268, 5_125, 2_952, 1_401,
)
# fmt: on


def ranked(table: dict[int, float]) -> Spread:
    """The groups of a ranked table, taking the values between two listed ranks to be equally common."""
    share = np.diff(list(table.values()), prepend=0) / 100
    return Spread(share, share / np.diff(list(table), prepend=0))


def age_shares(youngest: int, oldest: int) -> Array:
    """The share of all residents at each year of age. From 90, each year has 20% fewer than the last."""
    oldest_old = _AGE_GROUPS[-1] * 0.2 * 0.8 ** np.arange(30)
    people = np.concatenate([np.repeat(_AGE_GROUPS[:-1], 5) / 5, oldest_old])
    return people[youngest : oldest + 1] / people.sum()
