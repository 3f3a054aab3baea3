"""Another tool's scores, as each record's best candidate and as a threshold curve."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import expit

from reclink_core.errors import InputError, require
from reclink_core.files.batches import Batches, open_batches
from reclink_core.files.best_pairs import best_pairs
from reclink_core.files.cells import column_text
from reclink_core.files.columns import first_column
from reclink_core.files.header import NO_RECORDS
from reclink_core.files.numbers import parse_numbers
from reclink_core.files.read import Source, reading
from reclink_core.files.write import unguarded
from reclink_core.hints import Array
from reclink_core.planning.curve import ThresholdCurve

PROBABILITY = ("match_probability", "probability", "link_probability", "posterior", "prob", "p")
_COUNT = ("count", "counts", "records", "n", "frequency", "freq")
_DATASETS = ["source_dataset_l", "source_dataset_r"]

_MOST_EXACT_ROWS = 20_000
_TAIL = np.outer(10.0 ** -np.arange(4, 16), np.arange(1, 10)).ravel()
_THRESHOLDS = np.unique(np.round(np.concatenate([np.arange(1001) / 1000, _TAIL, 1 - _TAIL]), 15))


@dataclass(frozen=True, eq=False)
class Scores:
    """Scores from another tool, which may be far from the true chances.

    Attributes
    ----------
    links
        From pairs, each record's best candidate: id_a, id_b and probability. From a table,
        probability and count. Either has any_match too, if the file does.
    n_records
        All records of file A, those without a candidate included.
    datasets
        Splink's names for file A and file B, if the file has them.
    """

    links: pd.DataFrame = field(repr=False)
    n_records: int
    datasets: tuple[str, ...] = ()

    @property
    def has_ids(self) -> bool:
        """Whether the scores are of named pairs, which can be reviewed."""
        return "id_a" in self.links

    @property
    def n_scored(self) -> int:
        """Records of file A that have a candidate."""
        return int(np.ceil(self.links["count"].sum())) if "count" in self.links else len(self.links)

    def among(self, n_records: int) -> "Scores":
        """These scores, for a file A of `n_records` records."""
        require(
            n_records >= self.n_scored,
            f"File A cannot have fewer records than the {self.n_scored:,} that are scored: "
            "raise its size, or check which side of the pairs is file A.",
        )
        return replace(self, n_records=n_records)

    @cached_property
    def curve(self) -> ThresholdCurve:
        """What the tool claims at each threshold. It cannot set a sample size until recalibrated."""
        return replace(links_curve(self.links, self.n_records), calibrated=False)


def links_curve(links: pd.DataFrame, n_records: float, unlisted_matches: float = 0.0) -> ThresholdCurve:
    """The curve of a table with a probability column, and perhaps any_match, count and score.

    A long table is summed between round thresholds, at each of which the curve is still exact.
    """
    p = links["probability"].to_numpy()
    q, count, score = (links[name].to_numpy() if name in links else None for name in ("any_match", "count", "score"))
    if len(links) > _MOST_EXACT_ROWS:
        step = np.searchsorted(_THRESHOLDS, p if score is None else score, side="right") - 1
        each, count = count, np.bincount(step, count, len(_THRESHOLDS))

        def mean(chance: Array) -> Array:
            total = np.bincount(step, chance if each is None else chance * each, len(_THRESHOLDS))
            return np.minimum(total / np.where(count > 0, count, 1), 1)

        p, q, score = mean(p), None if q is None else mean(q), _THRESHOLDS
    return ThresholdCurve.from_table(
        p,
        count,
        n_records,
        q,
        unlisted_matches=unlisted_matches,
        score=score,
        score_name="score" if "score" in links else "probability",
    )


def _numbers(column: pa.Array, name: str) -> Array:
    try:
        numbers = column.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        numbers = parse_numbers(column, name=f'column "{name}"')
    require(not np.isnan(numbers).any(), f'Column "{name}" has cells without a number: fill or remove those rows.')
    return numbers


def _counts(column: pa.Array, name: str) -> Array:
    """Records are whole, so the mark in 41,200 or 41.200 groups thousands."""
    text = column_text(column)
    grouped = pc.match_substring_regex(text, r"^(0|[1-9]\d{0,2}([.,]\d{3})*)$")
    if not pa.types.is_floating(column.type) and not grouped.false_count:
        column = pc.replace_substring_regex(text, "[.,]", "")
    return _numbers(column, name)


def chances(column: pa.Array, name: str) -> Array:
    """A column as probabilities. Rounding may have put them a hair outside 0 to 1."""
    numbers = _numbers(column, name)
    require(
        np.all(np.abs(numbers - 0.5) <= 0.5 + 1e-9),
        f'Column "{name}" must hold probabilities from 0 to 1: write 95% as 0.95, and name a column of '
        "log₂ odds match_weight.",
    )
    return np.clip(numbers, 0, 1)


def id_columns(names: list[str]) -> list[str]:
    """The columns of a pair's two IDs, in our spelling or Splink's; none if there are none."""
    lefts = [name for name in names if name.endswith("_l") and name not in _DATASETS]
    spellings = [("id_a", "id_b"), ("unique_id_l", "unique_id_r"), ("id_l", "id_r"), ("id_1", "id_2")]
    for spelling in [*spellings, *((left, f"{left[:-1]}r") for left in lefts[:1])]:
        found = [column for name in spelling if (column := first_column(names, name))]
        if len(found) == 2:
            return found
    return []


def _ids(column: pa.Array) -> pa.Array:
    ids = unguarded(pc.ascii_trim_whitespace(column_text(column).cast(pa.string())))
    require(not pc.equal(ids, "").true_count, "Some pairs lack an ID: remove those rows.")
    return ids


def _oriented(batch: pa.RecordBatch, ids: list[str], datasets: set[str]) -> pa.RecordBatch:
    """Splink's pairs across the two files, with the file that is first by name on the left."""
    left, right = (column_text(batch[name]) for name in _DATASETS)
    datasets.update(left.unique().to_pylist(), right.unique().to_pylist())
    require(len(datasets) <= 2, "The pairs come from more than two files: keep those of file A and file B.")
    turned = pc.greater(left, right)
    if turned.true_count:
        for name, other in zip(ids, [batch[name] for name in reversed(ids)], strict=True):
            batch = batch.set_column(batch.column_names.index(name), name, pc.if_else(turned, other, batch[name]))
    across = pc.not_equal(left, right)
    return batch.filter(across) if across.false_count else batch


@dataclass(frozen=True)
class _Columns:
    """Where a file keeps its scores. Weights rank better, since many probabilities round to 1."""

    score: str
    is_weight: bool
    extras: dict[str, str]

    @classmethod
    def among(cls, names: list[str], *, counted: bool) -> "_Columns":
        weight = first_column(names, "match_weight")
        score = weight or first_column(names, *PROBABILITY)
        if score is None:
            raise InputError(
                'There is no column of scores: name it "probability", "match_probability" or "match_weight".'
            )
        extras = {"any_match": first_column(names, "any_match"), "count": counted and first_column(names, *_COUNT)}
        return cls(score, weight is not None, {role: name for role, name in extras.items() if name})

    @property
    def names(self) -> list[str]:
        return [self.score, *self.extras.values()]

    def read(self, batch: pa.RecordBatch) -> dict[str, Array]:
        readers = {"score": _numbers if self.is_weight else chances, "any_match": chances, "count": _counts}
        return {role: readers[role](batch[name], name) for role, name in {"score": self.score, **self.extras}.items()}


def _pairs(
    file: Batches, columns: _Columns, ids: list[str], swap: bool, datasets: set[str]
) -> Iterator[pa.RecordBatch]:
    named = set(_DATASETS) <= set(file.names)
    for batch in file.read([*ids, *columns.names, *_DATASETS * named]):
        batch = _oriented(batch, ids, datasets) if named else batch
        id_a, id_b = (_ids(batch[name]) for name in (reversed(ids) if swap else ids))
        yield pa.record_batch({"id_a": id_a, "id_b": id_b, **columns.read(batch)})


def _as_links(parts: list[pa.Table], is_weight: bool) -> pd.DataFrame:
    require(sum(map(len, parts)), NO_RECORDS)
    table = pa.concat_tables(parts)
    pa.default_memory_pool().release_unused()
    links = {
        name: pd.arrays.ArrowExtensionArray(column) if name.startswith("id_") else np.concatenate(column.chunks)
        for name, column in zip(table.column_names, table.columns, strict=True)
    }
    if is_weight:
        links["score"] *= np.log(2)
        expit(links["score"], out=links["score"])
    return pd.DataFrame(links, copy=False).rename(columns={"score": "probability"})


def read_scores(
    source: Source,
    *,
    n_records: int | None = None,
    swap: bool = False,
    name: str | None = None,
    sheet: str | None = None,
) -> Scores:
    """Read scored pairs, keeping each record's best candidate, or a table of probabilities and counts.

    Parameters
    ----------
    source
        Splink's predictions; any tool's id_a, id_b and probability; or probability and count. Parquet
        (a file or a folder) and CSV are streamed, so they have no limit on size.
    n_records
        All records of file A. By default only the scored ones, which overstates the share linked if
        some have no candidate.
    swap
        Take file A from the right of each pair. Splink puts on the left the file whose name sorts first.
    name, sheet
        As in `read_table`.

    Examples
    --------
    >>> pairs = b"id_l,id_r,match_probability\\nA1,B1,0.2\\nA1,B2,0.9\\nA2,B3,0.6\\n"
    >>> choice = read_scores(pairs, n_records=4).curve.at(0.5)
    >>> choice.n_linked, choice.share, choice.precision
    (2, 0.5, 0.75)
    """
    datasets: set[str] = set()
    with reading(name or (Path(source).name if isinstance(source, str | Path) else None)):
        file = open_batches(source, sheet)
        ids = id_columns(file.names)
        columns = _Columns.among(file.names, counted=not ids)
        if ids:
            parts = best_pairs(_pairs(file, columns, ids, swap, datasets))
        else:
            require(
                "count" in columns.extras or len(file.names) == len(columns.names),
                'The scores come with neither IDs nor counts: name the two ID columns "id_a" and "id_b", '
                'or the number of records in each row "count".',
            )
            parts = [pa.table(columns.read(batch)) for batch in file.read(columns.names)]
        links = _as_links(parts, columns.is_weight)
        if "count" in links:
            total = links["count"].sum()
            require(links["count"].min() >= 0 and 0 < total < 1e12, "Each count must be a number of records.")
        if "any_match" in links:
            require(
                (links["any_match"] >= links["probability"] - 1e-6).all(),
                "The chance of any match is below the probability: check that the columns are not swapped.",
            )
    scores = Scores(links, 0, tuple(sorted(datasets, reverse=swap)))
    return scores.among(scores.n_scored if n_records is None else n_records)
