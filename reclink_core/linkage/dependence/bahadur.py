"""The second-order Bahadur model: agreement on several fields, correlated in pairs."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import ROUND_DOWN, Context
from functools import cache, cached_property

import numpy as np
from numpy.typing import ArrayLike

from reclink_core.errors import InputError, require
from reclink_core.hints import Array
from reclink_core.planning.efficiency import proportion

MOST_FIELDS = 16
_ROUNDING = 1e-9
_CONSTRAINTS_A_ROUND = 64


@cache
def patterns(n_fields: int) -> Array:
    """Every agreement pattern, 1 for agree. Row i is i in binary, the first field being the highest digit."""
    require(
        n_fields <= MOST_FIELDS,
        f"{n_fields} fields have too many agreement patterns to list: keep at most {MOST_FIELDS} fields.",
    )
    table = (np.arange(2**n_fields)[:, None] >> np.arange(n_fields)[::-1] & 1).astype(float)
    table.flags.writeable = False
    return table


def independent_probabilities(agreement: Array) -> Array:
    """Each pattern's probability when fields are independent. Fields lie along the last axis."""
    product = np.ones((*agreement.shape[:-1], 1))
    for chance in np.moveaxis(agreement, -1, 0)[::-1, ..., None]:
        product = np.concatenate([product * (1 - chance), product * chance], axis=-1)
    return product


@dataclass(frozen=True)
class Range:
    """The values that a correlation can take."""

    lowest: float
    highest: float

    def __str__(self) -> str:
        """Both ends to three figures, rounded towards 0 so that they are themselves feasible."""
        inwards = Context(prec=3, rounding=ROUND_DOWN)
        ends = (inwards.create_decimal(f"{end:.12g}").normalize() for end in (self.lowest, self.highest))
        return " to ".join(f"{end:f}".replace("-", "−") for end in ends)


@dataclass(frozen=True, eq=False)
class Bahadur:
    """P(γ) = Π θᵢ^γᵢ (1 − θᵢ)^(1−γᵢ) · (1 + Σ ρⱼₖZⱼZₖ), Zᵢ being γᵢ standardised. Build one with `of`.

    Attributes
    ----------
    agreement
        θ, each field's chance of agreeing.
    correlation
        ρ, as a symmetric matrix whose diagonal is 0.
    """

    agreement: Array
    correlation: Array

    @classmethod
    def of(cls, agreement: ArrayLike, correlation: ArrayLike = 0.0) -> Bahadur:
        """Check the parameters, though not whether they are feasible.

        `correlation` is one value for every pair of fields, or a matrix: symmetric, or filled on one
        side of the diagonal. The diagonal is ignored.

        Examples
        --------
        >>> Bahadur.of([0.9, 0.85], 0.1).probabilities.round(3).tolist()
        [0.026, 0.074, 0.124, 0.776]
        """
        theta = np.atleast_1d(proportion("chance that a field agrees", agreement, strict=True))
        require(theta.ndim == 1 and len(theta), "Give one chance of agreement for each field.")
        patterns(len(theta))
        shape = f"The correlations must be one number or a {len(theta)} × {len(theta)} matrix of numbers."
        try:
            rho = np.asarray(correlation, dtype=float)
        except (TypeError, ValueError):
            raise InputError(shape) from None
        require(rho.shape in ((), (len(theta), len(theta))), shape)
        rho = np.broadcast_to(rho, (len(theta), len(theta)))
        above, below = np.triu(rho, 1), np.tril(rho, -1).T
        require(np.all(np.abs([above, below]) <= 1), "Each correlation must be a number from −1 to 1.")
        require(
            np.allclose(above, below) or not (above.any() and below.any()),
            "The correlation matrix gives two values for one pair of fields: make it symmetric.",
        )
        half = above if above.any() else below
        return cls(theta, half + half.T)

    @classmethod
    def estimate(cls, counts: Array) -> Bahadur:
        """Estimate from a count of each of `patterns`. A field that never varies gets correlation 0."""
        shares = counts / counts.sum()
        n_fields = len(counts).bit_length() - 1
        theta = counts @ patterns(n_fields) / counts.sum()
        z = _standardised(theta)
        return cls(theta, (z.T * shares) @ z * (1 - np.eye(n_fields)))

    @cached_property
    def z(self) -> Array:
        """`patterns`, standardised."""
        return _standardised(self.agreement)

    @cached_property
    def factors(self) -> Array:
        """1 + Σ ρⱼₖZⱼZₖ: how many times likelier each pattern is than under independence."""
        return 1 + self._pair_sum(self.correlation)

    @property
    def probabilities(self) -> Array:
        """The probability of each of `patterns`. Some are negative if the model is not `feasible`."""
        return independent_probabilities(self.agreement) * self.factors

    @property
    def feasible(self) -> bool:
        """Whether the parameters give a distribution, checked on every pattern."""
        return bool(self.factors.min() > -_ROUNDING)

    @property
    def meets_sufficient_condition(self) -> bool:
        """Bahadur's eigenvalue condition, which proves feasibility but fails for many feasible models."""
        odds = self.agreement / (1 - self.agreement)
        smallest_eigenvalue = 1 + np.linalg.eigvalsh(self.correlation)[0]
        return bool(smallest_eigenvalue >= 1 - 2 / np.maximum(odds, 1 / odds).sum())

    def feasible_range(self, direction: Array | None = None) -> Range:
        """The multiples of the matrix `direction` that are feasible correlations.

        By default, the range of one correlation common to every pair of fields.
        """
        slopes = self._pair_sum(1 - np.eye(len(self.agreement)) if direction is None else direction)
        if not slopes.any():
            return Range(-1.0, 1.0)
        return Range(float(-1 / slopes.max()), float(-1 / slopes.min()))

    def coefficients(self, region: Array) -> Array:
        """For each pair of fields, how the probability of the patterns in `region` changes with ρⱼₖ."""
        weighted = self.z.T * (independent_probabilities(self.agreement) * region)
        return weighted @ self.z * (1 - np.eye(len(self.agreement)))

    def nearest_feasible(self, floor: float = 0.0) -> Bahadur:
        """This model if it is feasible, or else the nearest in least squares with no factor below `floor`."""
        if self.factors.min() > (0 if floor else -_ROUNDING):
            return self
        first, second = np.triu_indices(len(self.agreement), 1)
        nearest, binding = self, np.zeros(len(self.factors), dtype=bool)
        # Few patterns bind, so only the worst offenders become constraints, a round at a time.
        while (broken := np.flatnonzero(~binding & (nearest.factors < floor - _ROUNDING))).size:
            binding[broken[np.argsort(nearest.factors[broken])[:_CONSTRAINTS_A_ROUND]]] = True
            z, step = self.z[binding], np.zeros_like(self.correlation)
            step[first, second] = _shortest(z[:, first] * z[:, second], floor - self.factors[binding])
            nearest = Bahadur(self.agreement, self.correlation + step + step.T)
        return nearest

    def require_feasible(self, among: str = "pairs") -> None:
        """Refuse correlations that would make some pattern's probability negative."""
        if not self.feasible:
            raise InputError(
                f"These correlations among {among} are infeasible, because they give some agreement pattern "
                "a negative probability: move them towards 0. One correlation for every pair of fields can "
                f"run from {self.feasible_range()}."
            )

    def sample(self, size: int | tuple[int, ...], seed: int | np.random.Generator = 0) -> Array:
        """Draw agreement patterns, as row numbers of `patterns`."""
        self.require_feasible()
        chances = np.maximum(self.probabilities, 0)
        return np.random.default_rng(seed).choice(len(chances), size, p=chances / chances.sum())

    def _pair_sum(self, matrix: Array) -> Array:
        return np.einsum("pj,pj->p", self.z @ matrix, self.z) / 2


def _standardised(agreement: Array) -> Array:
    spread = np.sqrt(agreement * (1 - agreement))
    return (patterns(len(agreement)) - agreement) / np.where(spread > 0, spread, np.inf)


def _shortest(matrix: Array, bound: Array) -> Array:
    """The shortest x with matrix @ x ≥ bound, through its dual: a non-negative least-squares problem."""
    from scipy.optimize import nnls

    dual = np.vstack([matrix.T, bound]) / np.linalg.norm(matrix, axis=1)
    target = np.zeros(len(dual))
    target[-1] = 1
    residual = dual @ nnls(dual, target, maxiter=100 * dual.size)[0] - target
    return -residual[:-1] / residual[-1]
