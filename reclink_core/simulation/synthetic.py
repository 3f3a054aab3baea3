"""Synthetic pairs of files with known truth, for the examples, tests, benchmarks and studies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from reclink_core.hints import Array
from reclink_core.simulation import spelling
from reclink_core.simulation.population import LOCAL_VALUES, Design, Field, Hospitals, Outcome, draw


def _bell(values: Array, centre: float, spread: float) -> Array:
    return np.exp(-0.5 * ((values - centre) / spread) ** 2)


def _zipf(count: int, exponent: float, shift: float = 0.0) -> Array:
    return (np.arange(1, count + 1) + shift) ** -exponent


# A stand-in for older cardiac surgery patients, whose real records are not public.
_AGES = _bell(np.arange(65, 96), 72, 8.6)
SEX = Field("sex", (0.31, 0.69), 0.98, spelling=spelling.sexes)
AGE = Field("age", _AGES, 0.98, spelling=partial(spelling.numbers, first=65))
BIRTH_YEAR = Field("birth_year", _AGES[::-1], spelling=partial(spelling.numbers, first=1915))
BIRTH_DAY = Field("birth_day", np.ones(365), 0.98, missing_b=0.4)
LOCAL_ZIP = Field("zip", _zipf(400, 0.85), 0.9, missing_b=0.2, local=True, spelling=spelling.zip_codes)
ADMISSION = Field("admission_date", np.ones(365), 0.99, spelling=partial(spelling.dates, first="2010-01-01"))

# A general population. The commonest surname is held by 1 in 110, the commonest first name by 1 in 42.
FIRST_NAME = Field("first_name", _zipf(8_000, 1.25, 12), 0.97, 0.01, 0.01, 0.04, spelling=spelling.first_names)
SURNAME = Field("last_name", _zipf(100_000, 0.95, 8), 0.97, 0.01, 0.01, 0.04, spelling=spelling.surnames)
BIRTH_DATE = Field(
    "birth_date",
    _bell(np.arange(27_000), 13_000, 7_000),
    0.97,
    missing_a=0.02,
    missing_b=0.02,
    spelling=partial(spelling.dates, first="1930-01-01"),
)
ZIP = Field("zip", _zipf(10_000, 0.8, 50), 0.9, missing_a=0.02, missing_b=0.1, spelling=spelling.zip_codes)

_CLEAR_EFFECT = Outcome(effect=0.3, covariate_effect=0.5)


@dataclass(frozen=True, eq=False)
class Pair:
    """Two files of text, each with an "id" column, and who is really who.

    Attributes
    ----------
    truth
        id_a and id_b of each person in both files.
    hospital_truth
        hospital_a and hospital_b of each hospital in both files; empty without hospitals.
    """

    a: pd.DataFrame
    b: pd.DataFrame
    truth: pd.DataFrame
    hospital_truth: pd.DataFrame

    def correct(self, links: pd.DataFrame) -> Array:
        """Whether each row of `links`, which has id_a and id_b, is a true match."""
        return (links["id_a"].map(self.truth.set_index("id_a")["id_b"]) == links["id_b"]).to_numpy()


def uneven_hospitals(count: int) -> Hospitals:
    """Hospitals whose sizes are evenly spaced quantiles of a log-normal with σ = 1.05."""
    from scipy.special import ndtri

    return Hospitals(np.exp(1.05 * ndtri((np.arange(count) + 0.5) / count)))


def named(n_a: int = 1_000, n_b: int = 5_000, n_shared: int | None = None) -> Design:
    """Names with typos, sex, birth date and ZIP. By default half of file A is in file B."""
    fields = [FIRST_NAME, SURNAME, replace(SEX, frequencies=(0.51, 0.49)), BIRTH_DATE, ZIP]
    return Design(n_a, n_b, n_a // 2 if n_shared is None else n_shared, fields, outcome=_CLEAR_EFFECT)


def crude(n_a: int = 10_000, n_b: int = 250_000, n_shared: int | None = None, n_hospitals: int | None = None) -> Design:
    """The published threshold study: hospital, birth year, sex, birth day and ZIP, and no names.

    By default half of file A is in file B, and hospitals are as large as in that study.
    """
    return Design(
        n_a,
        n_b,
        n_a // 2 if n_shared is None else n_shared,
        [BIRTH_YEAR, SEX, BIRTH_DAY, LOCAL_ZIP],
        uneven_hospitals(n_hospitals or max(2, round(n_b * 1_100 / 250_000))),
        Outcome(),
    )


def clustered(
    sizes_a: Sequence[int] = (10,) * 100,
    sizes_b: Sequence[int] = (20,) * 1_000,
    n_shared: int | None = None,
    *,
    hospital_names: bool = True,
) -> Design:
    """The published multi-level study: sex, age and admission date, in hospitals with unshared IDs.

    The sizes are records per hospital, and file A's hospitals are the first of file B's. By default
    all of file A is in file B.
    """
    padded = np.pad(sizes_a, (0, len(sizes_b) - len(sizes_a)))
    return Design(
        sum(sizes_a),
        sum(sizes_b),
        sum(sizes_a) if n_shared is None else n_shared,
        [replace(SEX, accuracy=0.998), AGE, ADMISSION],
        Hospitals(sizes_b, padded, shared_ids=False, named=hospital_names),
    )


def in_hospitals(n_a: int, n_b: int, n_shared: int) -> Design:
    """`clustered` by file size, with about 100 records a hospital in file B and 20 in file A."""
    n_hospitals = max(2, n_b // 100)
    in_a = int(np.clip(n_a // 20, 2, n_hospitals))
    equal = clustered((1,) * in_a, (1,) * n_hospitals)
    return replace(equal, n_a=n_a, n_b=n_b, n_shared=n_shared, outcome=_CLEAR_EFFECT)


KINDS: dict[str, Callable[[int, int, int], Design]] = {"named": named, "crude": crude, "hospitals": in_hospitals}
"""Designs by name, each taking the records in file A, in file B and in both."""


def examples() -> dict[str, Design]:
    """The built-in pairs, small enough to fit at once."""
    return {
        "named": named(),
        "crude": replace(crude(2_000, 20_000), outcome=_CLEAR_EFFECT),
        "hospitals": in_hospitals(1_000, 20_000, 800),
    }


def generate(design: Design, seed: int | np.random.Generator = 0) -> Pair:
    """Draw a pair of files. Neither row order nor IDs reveal the truth.

    Examples
    --------
    >>> pair = generate(named(n_a=100, n_b=400), seed=1)
    >>> len(pair.a), len(pair.b), len(pair.truth)
    (100, 400, 50)
    """
    rng = np.random.default_rng(seed)
    records = draw(design, rng)
    hospitals = _hospital_columns(design.hospitals, rng) if design.hospitals else {"A": {}, "B": {}}
    files, shared_ids = {}, {}
    for side, codes, size in (("A", records.a, design.n_a), ("B", records.b, design.n_b)):
        order = rng.permutation(size)
        columns = {"id": side + pd.Series(np.arange(1, size + 1), dtype="int64[pyarrow]").astype("str")}
        for name, words in hospitals[side].items():
            columns[name] = _spell(words, codes["hospital"][order])
        for field in design.fields:
            columns[field.name] = _field_text(field, codes[field.name][order], rng)
        for name in ("treatment", "covariate", "outcome"):
            if name in codes:
                columns[name] = pd.Series(codes[name][order].round(3)).convert_dtypes(dtype_backend="pyarrow")
        files[side] = pd.DataFrame(columns).astype("str")
        shared_ids[side] = columns["id"].array.take(np.argsort(order)[: design.n_shared])
    common = np.intersect1d(records.a.get("hospital", []), records.b.get("hospital", []))
    return Pair(
        files["A"],
        files["B"],
        pd.DataFrame({"id_a": shared_ids["A"], "id_b": shared_ids["B"]}),
        pd.DataFrame({f"hospital_{s.lower()}": [hospitals[s]["hospital"][h] for h in common] for s in "AB"}),
    )


def _spell(words: Sequence[str], codes: Array) -> pd.Series:
    """The word for each code. The missing code, −1, picks the blank at the end."""
    return pd.Series(pd.array([*words, ""], dtype="str").take(codes))


def _field_text(field: Field, codes: Array, rng: np.random.Generator) -> pd.Series:
    words = (field.spelling or spelling.numbers)(LOCAL_VALUES if field.local else len(field.shares))
    slipped = np.flatnonzero((rng.random(len(codes)) < field.typos) & (codes >= 0))
    slips = spelling.mistype([words[code] for code in codes[slipped]], rng)
    codes[slipped] = len(words) + np.arange(len(slips))
    return _spell([*words, *slips], codes)


def _hospital_columns(hospitals: Hospitals, rng: np.random.Generator) -> dict[str, dict[str, list[str]]]:
    """For each file, each hospital's ID and perhaps its name."""
    count = np.size(hospitals.sizes)
    b = {"hospital": [f"H{number + 1:04d}" for number in rng.permutation(count)]}
    a = dict(b) if hospitals.shared_ids else {"hospital": [f"S{n + 1:04d}" for n in rng.permutation(count)]}
    if hospitals.named:
        b["hospital_name"] = spelling.hospital_names(count, rng)
        a["hospital_name"] = spelling.reworded(b["hospital_name"], rng)
    return {"A": a, "B": b}
