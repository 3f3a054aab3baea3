"""The one solver that inverts every power function, and the checks on what it returns."""

from collections.abc import Callable

import numpy as np

from reclink_core.errors import InputError, require
from reclink_core.hints import Numbers
from reclink_core.planning.design_inputs import MOST_PEOPLE
from reclink_core.planning.designs.base import Design, Test

TOLERATED_TYPE_1 = 1.2
"""A test is invalid once its real type I error passes this multiple of alpha."""

FEWEST = 2


def smallest(reaches: Callable[[Numbers], Numbers], low: int, high: int, start: Numbers = None) -> Numbers:
    """The whole number in [low, high] at which `reaches` turns true, or inf if there is none.

    Works on whole arrays of problems at once. From `start` it brackets outwards and then bisects, so
    a power that rises in a sawtooth gives the crossing near `start`: a number that reaches, where the
    one before it does not.
    """
    at = np.clip(high if start is None else start, low, high).astype(float)
    step = np.ceil(at / 32) if start is not None else np.inf
    below, above = np.array(low - 1.0), np.array(np.inf)
    for _ in range(200):
        reached = reaches(at[()])
        below, above = np.where(reached, below, at), np.where(reached, at, above)
        unbounded = np.isinf(above)
        if np.all((above - below <= 1) | (below >= high)):
            break
        middle = np.ceil((below + above) / 2)
        at = np.where(unbounded, np.minimum(at + step, high), middle)
        at = np.where(below < low, np.maximum(above - step, middle), at)
        step = step * 2
    return above[()]


def normal_n1(design: Design, test: Test, power: Numbers) -> Numbers:
    """People needed in group 1 by the normal approximation; inf where no number is enough."""
    return smallest(lambda n1: design.normal_power(n1, test) >= power - 1e-12, FEWEST, MOST_PEOPLE)


def solve_n1(design: Design, test: Test, power: float, method: str) -> float:
    """People needed in group 1 by `method`; inf if no number is enough."""
    n1 = normal_n1(design, test, power)
    if method == "normal" or np.isinf(n1):
        return float(n1)
    return float(smallest(lambda n: design.power(n, test, method).value >= power - 1e-12, FEWEST, MOST_PEOPLE, n1))


def type_1_error(design: Design, n1: float, test: Test, method: str) -> float:
    """The real chance of rejecting when there is no effect."""
    return design.without_effect().power(n1, test, method, design.direction).value


def is_biased(design: Design) -> Numbers:
    """Whether linkage error shows an effect where there is none, as it can when it differs by group."""
    null = design.without_effect().statistic
    return np.abs(null.mean) > 1e-9 * null.sd


def is_valid(design: Design, real_alpha: Numbers, test: Test) -> Numbers:
    """Whether a test with this real type I error can be trusted despite any bias."""
    return ~is_biased(design) | (real_alpha <= TOLERATED_TYPE_1 * test.alpha)


class InvalidTest(InputError):
    """Errors that differ by group make the test find effects that are not there."""

    def __init__(self, real_alpha: float, alpha: float, n: float) -> None:
        self.real_alpha, self.alpha, self.n = real_alpha, alpha, n
        super().__init__(
            f"The test is invalid because linkage errors differ by group: with {n:,.0f} people and no true "
            f"effect, its type I error is {real_alpha:.1%} instead of {100 * alpha:g}%, and a larger study "
            "makes that worse, so make the linkage equally accurate in all groups."
        )

    def __reduce__(self) -> tuple[type, tuple[float, float, float]]:
        return type(self), (self.real_alpha, self.alpha, self.n)


def check_valid(design: Design, n1: float, test: Test, method: str) -> None:
    """Raise `InvalidTest` if bias has pushed the type I error too high at this size."""
    if is_biased(design):
        real_alpha = type_1_error(design, n1, test, method)
        if not is_valid(design, real_alpha, test):
            raise InvalidTest(real_alpha, test.alpha, sum(design.sizes(n1)))


def check_power(power: float, test: Test) -> None:
    """Refuse a power that the test has without any effect, or that no study has."""
    require(test.alpha < power < 1, "The power must be above alpha and below 100%: 80% and 90% are usual.")


def required_n1(design: Design, test: Test, power: float, method: str) -> int:
    """People needed in group 1, or an `InputError` that says why no number will do."""
    check_power(power, test)
    require(
        design.effects[0].true != 0,
        "The groups do not differ, so no sample size can detect an effect: enter the smallest effect worth detecting.",
    )
    n1 = solve_n1(design, test, power, method)
    check_valid(design, min(n1, MOST_PEOPLE), test, method)
    require(
        np.isfinite(n1),
        f"No study of up to {MOST_PEOPLE:,} people a group reaches that power: "
        "plan for a larger effect or a more accurate linkage.",
    )
    return int(n1)
