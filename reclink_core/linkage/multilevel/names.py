"""Compare hospital names by the share of their words that they have in common."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from reclink_core.hints import Array

LEVELS = ("different", "similar", "alike", "not compared")
DIFFERENT, SIMILAR, ALIKE, NOT_COMPARED = range(4)

_IN_FULL = {
    "st": "saint",
    "mt": "mount",
    "ft": "fort",
    "univ": "university",
    "mem": "memorial",
    "meml": "memorial",
    "va": "veterans",
    "co": "county",
    "comm": "community",
    "n": "north",
    "e": "east",
    "w": "west",
}
_COMMON = (
    "the of and at for inc llc hospital hospitals hosp medical med center centre ctr cntr mc health "
    "healthcare hlth system regional reg general gen clinic campus nhs trust foundation"
)


def words(name: str) -> frozenset[str]:
    """A name's distinctive words, without case, accents, punctuation, plurals or abbreviations.

    Examples
    --------
    >>> words("ST. MARY'S MED CTR") == words("Saint Mary Hospital")
    True
    """
    plain = re.sub(r"[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", name.casefold()))
    found = {_IN_FULL.get(word, word) for word in re.findall(r"[^\W\d_]+", plain)} - set(_COMMON.split())
    return frozenset(word.removesuffix("s") for word in found) - {""}


def name_levels(names_a: Sequence[str], names_b: Sequence[str]) -> Array:
    """For each pair of hospitals, whether Jaccard's index is above 0.75, from 0.25 to 0.75, or below."""
    sets = [words(name) for name in (*names_a, *names_b)]
    sizes = np.array([len(found) for found in sets])
    vocabulary, column = np.unique([word for found in sets for word in found], return_inverse=True)
    has_word = sparse.csr_array(
        (np.ones(len(column)), column, np.r_[0, sizes.cumsum()]), shape=(len(sets), len(vocabulary))
    )
    split = len(names_a)
    common = (has_word[:split] @ has_word[split:].T).toarray()
    size_a, size_b = sizes[:split, None], sizes[None, split:]
    either = size_a + size_b - common
    level = (common >= 0.25 * either).astype(np.int8) + (common > 0.75 * either)
    return np.where((size_a == 0) | (size_b == 0), NOT_COMPARED, level)
