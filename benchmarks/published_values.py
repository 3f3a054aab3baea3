"""The published figures that the simulations are held to, and how close they must come."""

from pathlib import Path

import numpy as np
import pandas as pd

_TABLES = Path(__file__).with_name("published_tables")

THRESHOLD_RULES = pd.read_csv(_TABLES / "threshold_rules.csv")
"""The dissertation's Tables 2.2 to 2.4."""
THRESHOLD_TABLES = {0.4: "2.2", 0.0: "2.3", 0.2: "2.4"}
THRESHOLD_TOLERANCES = {"precision": 0.03, "attenuation": 0.07, "power": 0.06}
LINKS_TOLERANCE = 0.05
"""As a share of the published number of links."""

MULTILEVEL = pd.read_csv(_TABLES / "multilevel_false_match.csv")
"""The dissertation's Table 4.1, in percent."""
MULTILEVEL_TOLERANCES = {"multilevel_with_names": 1.5, "multilevel_patient_only": 1.5, "fs_patient_only": 4.0}
HIGHEST_HELD_RECALL = 90

KELLEY_AGREEMENT = (0.86, 0.78, 0.83, 0.93, 0.99)
"""Kelley's Example 1. The correlations follow, as estimated and as projected."""
KELLEY_ESTIMATED, KELLEY_PROJECTED = np.zeros((2, 5, 5))
_ABOVE = np.triu_indices(5, 1)
KELLEY_ESTIMATED[_ABOVE] = np.array([22, 268, -20, -111, 87, -52, -379, -168, -12, -126]) / 10_000
KELLEY_PROJECTED[_ABOVE] = np.array([32, 267, -1, -46, 87, -36, -324, -168, -12, -19]) / 10_000
KELLEY_T, KELLEY_P_RANGE = 14.54, (0.1, 0.25)

KELLEY_FALSE_NON_MATCH = (0.026, 0.096, 0.046, 0.062)
"""Kelley's Example 2: the rate under independence, then the coefficients of fields 12, 13 and 23."""
KELLEY_FALSE_MATCH = (0.02525, 0.036, 0.098, -0.007)
ROUNDING_TOLERANCE = 0.0005

KELLEY_BLOCKED = pd.read_csv(_TABLES / "blocked_dependence.csv")
"""Kelley's Example 3, as counts."""
BLOCKED_TOLERANCES = {"false_non_match": 0.015, "false_match": 0.002}
