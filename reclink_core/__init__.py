"""RecLink Planner: plan studies that rely on probabilistic record linkage.

Each public name is imported on first use, so that importing the package is instant.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "InputError": "errors",
    "are": "planning.efficiency",
    "required_sensitivity": "planning.tradeoffs",
    "break_even_fpf": "planning.tradeoffs",
    "two_proportions": "planning.api",
    "time_to_event": "planning.api",
    "ThresholdCurve": "planning.curve",
    "Plan": "planning.plan",
    "load_plan": "planning.storage",
    "size_study": "planning.sizing",
    "read_table": "files.read",
    "link": "linkage.link",
    "error_rates": "linkage.dependence.rates",
    "Identifier": "identifiers.identifier",
    "forecast": "identifiers.forecast",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
