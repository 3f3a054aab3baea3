"""Numbers as a non-statistician reads them."""

import math
from collections.abc import Sequence

from reclink_core.planning.curve import Rule, ScoreName

MISSING = "–"

SCORE_NAMES: dict[ScoreName, str] = {
    "probability": "link probability",
    "any_match": "chance of any match",
    "weight": "match weight",
    "score": "uncorrected probability",
}

RULE_MEANINGS: dict[Rule, str] = {
    "are": "Highest efficiency",
    "npp": "Highest links × precision²",
    "p50": "Probability above 0.5",
    "ppv": "Highest precision² over variance",
    "p99": "Probability of 0.99 or more",
    "mev": "Smallest variance",
    "all": "Every candidate",
}


def number(value: float, digits: int = 3) -> str:
    """To `digits` significant figures, but with every whole unit and never in scientific notation."""
    if not math.isfinite(value):
        return MISSING
    if abs(value) < 1e-12:
        return "0"
    decimals = max(digits - 1 - math.floor(math.log10(abs(value))), 0)
    text = f"{value:,.{decimals}f}".replace("-", "−")
    return text.rstrip("0").rstrip(".") if decimals else text


def people(count: float) -> str:
    """A whole number with thousands separators."""
    return f"{count:,.0f}" if math.isfinite(count) else MISSING


def percent(share: float, digits: int = 2) -> str:
    """A percentage to `digits` significant figures, with more where rounding would claim 100%."""
    if not math.isfinite(share):
        return MISSING
    if 1e-12 < share < 1e-6:
        return "under 0.0001%"
    for shown in range(digits, max(digits, 4) + 1):
        text = number(100 * share, shown)
        if text != "100" or share >= 1 - 1e-12:
            return f"{text}%"
    return "over 99.99%"


def probability(value: float) -> str:
    """A probability or a threshold, rounded down so that "or more" stays true, and never up to 1."""
    if not 0 < value < 1:
        return number(value)
    decimals = min(2 - math.floor(math.log10(min(value, 10 * (1 - value), 0.5))), 6 if value > 0.5 else 12)
    return number(min(math.floor(value * 10**decimals + 1e-9), 10**decimals - 1) / 10**decimals, decimals)


def one_in(share: float) -> str:
    """A share as "1 in 1,000", or as "30 in 100" when it is large."""
    return f"1 in {number(float(f'{1 / share:.2g}'))}" if share <= 0.1 else f"{number(100 * share, 2)} in 100"


def false_links(fpf: float) -> str:
    """An FPF as a clause."""
    if fpf <= 0:
        return "nobody without the event is falsely linked"
    return f"{one_in(fpf)} people without the event {'is' if fpf <= 0.1 else 'are'} falsely linked"


def listed(items: Sequence[str]) -> str:
    """Items as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def capitalised(text: str) -> str:
    """`text` with a capital first letter and the rest untouched."""
    return text[:1].upper() + text[1:]
