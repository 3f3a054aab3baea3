"""Names for the array and callback types used throughout."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]

Numbers = Any
"""A number or an array of them. Functions that take these broadcast."""

Progress = Callable[[float, str], None]
"""Told the share of the work done and the name of the current step."""
