"""Work on several fields at once. NumPy, Arrow and RapidFuzz release the interpreter's lock."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from reclink_core.hints import Array, Numbers

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS, _SHORT = 4, 50_000


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item], size: int | None = None) -> list[Result]:
    """`work` applied to each item, in order.

    `size` is about how long the arrays are that it works on. Threads only slow short ones down.
    """
    if size is not None and size < _SHORT:
        return list(map(work, items))
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        return list(pool.map(work, items))


def dot(x: Array, y: Array) -> Numbers:
    """`x @ y` for a vector `y`, without BLAS, whose idle threads would spin on the cores that ours need."""
    return np.einsum("...i,i->...", x, y)
