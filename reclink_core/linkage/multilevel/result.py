"""What the multi-level model adds to a fit: the matched hospitals, its gain, and a three-way decision."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from reclink_core.errors import require
from reclink_core.planning.efficiency import proportion

DECISIONS = ("link", "undecided", "non-link")


@dataclass(frozen=True, eq=False)
class HospitalMatches:
    """Which hospitals matched, and what knowing that gained.

    Attributes
    ----------
    table
        Each hospital of file A with its likeliest partner and any other that is likelier than not:
        hospital_a, hospital_b, probability, records_a, records_b and matches (the expected patients in
        both). When names were compared, also name_a, name_b and names (how alike they are). A hospital
        with no plausible partner has a blank hospital_b.
    gain
        At each recall, the model's estimate of the share of false links under `multilevel` and under
        `fellegi_sunter`. The latter is nan when there are too few fields to fit it.
    n_a, n_b
        Hospitals in each file.
    """

    table: pd.DataFrame
    gain: pd.DataFrame
    n_a: int
    n_b: int

    def n_matched(self, least: float) -> int:
        """Hospitals of file A whose likeliest partner has at least this probability."""
        return int(self.table.index[self.table["probability"] >= least].nunique())


def decide(probability: ArrayLike, link_from: float = 0.9, non_link_up_to: float = 0.1) -> pd.Categorical:
    """Call each candidate a link, undecided or a non-link, by two cut-offs on its link probability.

    Examples
    --------
    >>> list(decide([0.95, 0.5, 0.02]))
    ['link', 'undecided', 'non-link']
    """
    link_from, non_link_up_to = proportion("cut-off", [link_from, non_link_up_to])
    require(non_link_up_to <= link_from, "The cut-off for a non-link is above the cut-off for a link: swap them.")
    probability = np.asarray(probability)
    codes = np.select([probability >= link_from, probability > non_link_up_to], [0, 1], 2)
    return pd.Categorical.from_codes(codes, DECISIONS)
