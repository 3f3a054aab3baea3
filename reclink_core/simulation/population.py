"""The hit-miss model: draw people, then record each of them imperfectly in two files.

Everything here is integer codes, which is all that a Monte Carlo study needs.
`reclink_core.simulation.synthetic` spells the codes out as text.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from reclink_core.errors import require
from reclink_core.hints import Array
from reclink_core.planning.efficiency import proportion

MISSING = -1
LOCAL_VALUES = 99_000
"""How many values a local field has over all hospitals."""
_LOCAL_STRIDE = 89  # Neighbouring hospitals' catchments overlap.


@dataclass(frozen=True, eq=False)
class Field:
    """One identifier, and how well the files record it.

    Attributes
    ----------
    frequencies
        How common each value is, on any scale.
    accuracy
        The chance that a file records the true value. Otherwise it is redrawn from the population.
    missing_a, missing_b
        The share of each file's records that lack it.
    typos
        The share of each file's values with one slip of the keyboard, in the text files only.
    local
        Whether each hospital has its own set of values, as with ZIP codes.
    spelling
        Given the number of values, the text of each. Numbers from 1 by default.
    """

    name: str
    frequencies: ArrayLike
    accuracy: float = 1.0
    missing_a: float = 0.0
    missing_b: float = 0.0
    typos: float = 0.0
    local: bool = False
    spelling: Callable[[int], Sequence[str]] | None = None

    def __post_init__(self) -> None:
        proportion("accuracy of a field", self.accuracy)
        proportion("share missing or mistyped", [self.missing_a, self.missing_b, self.typos])

    @property
    def shares(self) -> Array:
        """`frequencies`, summing to 1."""
        frequencies = np.asarray(self.frequencies, dtype=float)
        return frequencies / frequencies.sum()

    @property
    def u(self) -> float:
        """The chance that two people agree (in one hospital, for a local field), typos aside."""
        return float(self.shares @ self.shares)

    @property
    def m(self) -> float:
        """The chance that one person's two records agree, typos aside."""
        return self.accuracy**2 + (1 - self.accuracy**2) * (0 if self.local else self.u)


@dataclass(frozen=True, eq=False)
class Hospitals:
    """The hospitals that people attend. Both files record a person's hospital without error.

    Attributes
    ----------
    sizes
        Each hospital's size in file B, on any scale.
    sizes_a
        The same for file A, when that differs; 0 leaves a hospital out.
    shared_ids
        Whether both files use the same hospital IDs.
    named
        Whether the files also hold hospital names, each in its own words.
    """

    sizes: ArrayLike
    sizes_a: ArrayLike | None = None
    shared_ids: bool = True
    named: bool = False


@dataclass(frozen=True)
class Outcome:
    """A binary treatment and covariate in file A, and a normal outcome of unit noise in file B.

    Attributes
    ----------
    effect, covariate_effect
        The coefficients β₁ and β₂.
    correlation
        a, the correlation of treatment and covariate.
    treatment_spread
        Each hospital's share treated is uniform within this distance of one half.
    outcome_spread
        The standard deviation of hospitals' mean outcomes.
    """

    effect: float = 0.1
    covariate_effect: float = 0.1
    correlation: float = 0.4
    treatment_spread: float = 0.0
    outcome_spread: float = 0.0


@dataclass(frozen=True, eq=False)
class Design:
    """Two files of `n_a` and `n_b` people, `n_shared` of whom are in both."""

    n_a: int
    n_b: int
    n_shared: int
    fields: Sequence[Field]
    hospitals: Hospitals | None = None
    outcome: Outcome | None = None

    def __post_init__(self) -> None:
        require(min(self.n_a, self.n_b) >= 1, "Each file needs at least one record.")
        require(
            0 <= self.n_shared <= min(self.n_a, self.n_b),
            "More people are in both files than one of the files holds: lower the number in both.",
        )


@dataclass(frozen=True)
class Records:
    """Both files as columns of codes. Their first `n_shared` rows are the same people, in order."""

    a: dict[str, Array]
    b: dict[str, Array]
    n_shared: int


def draw(design: Design, rng: np.random.Generator) -> Records:
    """Draw one pair of files."""
    # People are laid out as: only in A, in both, only in B.
    only_a = design.n_a - design.n_shared

    def in_a(column: Array) -> Array:
        return np.roll(column[: design.n_a], -only_a)

    hospital = _attend(design, rng)
    a, b = {}, {}
    if design.hospitals:
        a["hospital"], b["hospital"] = in_a(hospital), hospital[only_a:]
    for field in design.fields:
        true = _values(field, hospital, rng)
        a[field.name] = _record(field, in_a(true), field.missing_a, hospital, rng)
        b[field.name] = _record(field, true[only_a:], field.missing_b, hospital, rng)
    if design.outcome:
        treatment, covariate, outcome = study_variables(design.outcome, hospital, rng)
        a["treatment"], a["covariate"], b["outcome"] = in_a(treatment), in_a(covariate), outcome[only_a:]
    return Records(a, b, design.n_shared)


def _attend(design: Design, rng: np.random.Generator) -> Array:
    """Each person's hospital. Sizes are met as nearly as whole people allow."""
    hospitals = design.hospitals or Hospitals([1])
    sizes_b = np.asarray(hospitals.sizes, dtype=float)
    sizes_a = sizes_b if hospitals.sizes_a is None else np.asarray(hospitals.sizes_a, dtype=float)

    def apportion(people: int, sizes: Array) -> Array:
        if not people:
            return np.zeros(len(sizes), dtype=int)
        running = np.cumsum(sizes)
        return np.diff(np.floor(running / running[-1] * people + rng.random()).astype(int), prepend=0)

    shared = apportion(design.n_shared, sizes_a)
    room = np.maximum(sizes_b / sizes_b.sum() * design.n_b - shared, 0)
    groups = (apportion(design.n_a - design.n_shared, sizes_a), shared, apportion(design.n_b - design.n_shared, room))
    return np.concatenate([np.repeat(np.arange(len(sizes_b)), counts) for counts in groups])


def _values(field: Field, hospital: Array, rng: np.random.Generator) -> Array:
    """Independent draws. Shuffling multinomial counts is several times faster than `rng.choice`."""
    counts = rng.multinomial(len(hospital), field.shares)
    values = np.repeat(np.arange(len(counts)), counts)
    rng.shuffle(values)
    return (values + hospital * _LOCAL_STRIDE) % LOCAL_VALUES if field.local else values


def _record(field: Field, true: Array, missing: float, hospital: Array, rng: np.random.Generator) -> Array:
    recorded = true.copy()
    if field.accuracy < 1:
        misses = rng.choice(len(true), rng.binomial(len(true), 1 - field.accuracy), replace=False)
        recorded[misses] = _values(field, rng.choice(hospital, len(misses)), rng)
    return np.where(rng.random(len(true)) < missing, MISSING, recorded) if missing else recorded


def study_variables(model: Outcome, hospital: Array, rng: np.random.Generator) -> list[Array]:
    """Treatment, covariate and outcome for people in these hospitals."""
    people, n_hospitals = len(hospital), hospital.max() + 1
    share_treated = 0.5 + model.treatment_spread * rng.uniform(-1, 1, n_hospitals)
    treatment = rng.random(people) < share_treated[hospital]
    covariate = rng.random(people) < 0.5 + model.correlation * (treatment - 0.5)
    outcome = rng.normal(0, model.outcome_spread, n_hospitals)[hospital] + rng.standard_normal(people)
    outcome += model.effect * treatment + model.covariate_effect * covariate
    return [treatment.astype(np.int8), covariate.astype(np.int8), outcome]
