"""Run a study's replicates: seeded, in parallel, with progress, and with Monte Carlo error."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from reclink_core.errors import require
from reclink_core.hints import Numbers, Progress

T = TypeVar("T")

MOST_REPLICATES = 100_000
MOST_RECORDS = 3_000_000
"""The most records that one replicate may draw."""
MOST_WORK = 5_000_000_000
"""The most records that a whole run may draw."""
MOST_WORKERS = 256
_BATCH_RECORDS = 1_000_000  # A fraction of a second, so that progress moves and a stop is prompt.


@dataclass(frozen=True)
class Run:
    """How to run a study.

    Attributes
    ----------
    replicates, seed
        Replicate i has its own random stream, fixed by `seed` and i alone.
    workers
        Processes to use. None leaves it to `joblib.parallel_config`, which is one process unless a
        backend such as Dask has been set. The results do not depend on it.
    progress
        Told the share done after each batch. An exception that it raises cancels the run.
    stop
        Asked after each batch. True ends the run early with the replicates so far.
    """

    replicates: int = 100
    seed: int = 0
    workers: int | None = None
    progress: Progress | None = None
    stop: Callable[[], bool] | None = None

    def __post_init__(self) -> None:
        require(
            2 <= self.replicates <= MOST_REPLICATES,
            f"A run needs from 2 to {MOST_REPLICATES:,} replicates: choose a number in that range.",
        )
        require(self.seed >= 0, "The seed must be a whole number, 0 or more.")
        require(
            self.workers is None or 1 <= self.workers <= MOST_WORKERS,
            f"The number of workers must be from 1 to {MOST_WORKERS}.",
        )


@dataclass(frozen=True)
class Estimate:
    """A mean over replicates, and its Monte Carlo standard error."""

    mean: Numbers
    error: Numbers


def estimate(values: ArrayLike) -> Estimate:
    """Average over the first axis, leaving out nan.

    Examples
    --------
    >>> power = estimate([1, 0, 1, 1, float("nan")])
    >>> float(power.mean), float(power.error)
    (0.75, 0.25)
    """
    values = np.asarray(values, dtype=float)
    count = np.sum(~np.isnan(values), axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.nansum(values, axis=0) / count
        return Estimate(mean, np.sqrt(np.nansum((values - mean) ** 2, axis=0) / (count - 1) / count))


def replicate(once: Callable[[np.random.Generator], T], run: Run, *, records: float, work: float = 0) -> list[T]:
    """Call `once` for each replicate, and return the results in order.

    Parameters
    ----------
    once
        One replicate, which takes all its randomness from the generator that it is given.
    records
        About how many records one replicate draws. It sizes the batches and refuses oversized runs.
    work
        Any further work in one replicate, as the number of records that would take as long to draw.

    Examples
    --------
    >>> draws = replicate(lambda rng: rng.random(), Run(replicates=3, seed=1), records=1)
    >>> draws == replicate(lambda rng: rng.random(), Run(replicates=5, seed=1), records=1)[:3]
    True
    """
    from joblib import Parallel, delayed

    work = max(records + work, 1)
    require(
        records <= MOST_RECORDS,
        f"One replicate would draw {records:,.0f} records and the limit is {MOST_RECORDS:,}: simulate a smaller study.",
    )
    require(
        work * run.replicates <= MOST_WORK,
        f"This run is too large: at this size, ask for at most {int(MOST_WORK // work):,} replicates, "
        "or simulate a smaller study.",
    )
    size = int(np.clip(_BATCH_RECORDS // work, 1, max(1, run.replicates // 20)))
    stopped = False

    def batches() -> Iterator[object]:
        for start in range(0, run.replicates, size):
            if not stopped:
                yield delayed(_batch)(once, run.seed, range(start, min(start + size, run.replicates)))

    results: list[T] = []
    for batch in Parallel(run.workers, return_as="generator", batch_size=1)(batches()):
        results += batch
        if run.progress:
            run.progress(len(results) / run.replicates, f"{len(results):,} of {run.replicates:,} replicates")
        stopped = stopped or bool(run.stop and run.stop())
    return results


def _batch(once: Callable[[np.random.Generator], T], seed: int, indices: Sequence[int]) -> list[T]:
    return [once(np.random.default_rng([seed, index])) for index in indices]
