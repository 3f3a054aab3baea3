"""A pilot's fields, blocking and parameters as settings for Splink.

The comparisons use only SQL that DuckDB and Spark share, so one file serves both and Spark needs
no extra jar. The settings hold column names and rates, never a value from a record.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from reclink_core.errors import require
from reclink_core.files.values import NOT_NUMBERS, PLACEHOLDERS, declared
from reclink_core.hints import Array

if TYPE_CHECKING:
    from reclink_core.linkage.fit import Fit
    from reclink_core.linkage.records import EncodedField

Dialect = Literal["duckdb", "spark"]

_QUOTES = {"duckdb": '"', "spark": "`"}
_RANDOM_PAIRS, _MOST_LINKS = 50_000, 50_000
_SHARP_U = 0.05
_UNQUOTABLE = frozenset("'\\^[]")
_FILLERS: dict[str | None, tuple[str, ...]] = {
    "code": (*NOT_NUMBERS, "9{4,}", "0{4,}"),
    "number": (*NOT_NUMBERS, "9{4,}"),
    "date": (*NOT_NUMBERS, "0+", "9+", "19000101", "0?10?11900", "99991231"),
}


@dataclass(frozen=True)
class SplinkExport:
    """Settings for Splink's `Linker`, and what the full files need before it can use them.

    `columns` maps, for "A" and "B", each column that Splink needs to its name in the settings.
    """

    settings: dict[str, Any]
    columns: dict[str, dict[str, str]]
    notes: tuple[str, ...]

    def to_json(self) -> bytes:
        """The settings as the file that Splink loads."""
        return json.dumps(self.settings, indent=2).encode()


@dataclass(frozen=True)
class _Level:
    """A degree of disagreement, in SQL on {l} and {r} and as a test of the edits and the longer length."""

    label: str
    sql: str
    holds: Callable[[Array, Array], Array]


_ONE_EDIT = _Level("One edit", "levenshtein({l}, {r}) <= 1", lambda edits, _: edits <= 1)
_TWO_EDITS = _Level("Two edits", "levenshtein({l}, {r}) <= 2", lambda edits, _: edits <= 2)
_HALF_ALIKE = _Level(
    "Half the letters agree",
    "2 * levenshtein({l}, {r}) <= greatest(length({l}), length({r}))",
    lambda edits, length: 2 * edits <= length,
)
_LEVELS: dict[str | None, list[_Level]] = {
    "name": [_ONE_EDIT, _TWO_EDITS, _HALF_ALIKE],
    "text": [_ONE_EDIT, _TWO_EDITS, _HALF_ALIKE],
    "code": [_ONE_EDIT, _TWO_EDITS],
    "date": [_ONE_EDIT, _TWO_EDITS],
    "number": [_ONE_EDIT],
}


def _sql_name(column: str) -> str:
    """A header is the user's text, so whatever could be read as SQL is replaced."""
    return re.sub(r"[^\w ]", "_", column)


def _literal(text: str) -> str:
    """A pattern for `text` without backslashes, which the dialects read differently."""
    return "".join(c if c.isalnum() else f"[{c}]" for c in text)


@dataclass(frozen=True)
class _Sql:
    """Writes SQL on a field's value on `side`: "l" or "r" in comparisons, "l." or "r." in blocking."""

    dialect: Dialect
    missing_codes: list[str]

    def _text(self, field: EncodedField, side: str) -> str:
        blocking = side.endswith(".")
        name = _sql_name(field.name) + ("" if blocking else f"_{side}")
        quote = "" if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) else _QUOTES[self.dialect]
        text = f"lower(trim(cast({side * blocking}{quote}{name}{quote} as string)))"
        return f"replace(replace({text}, '-', ''), '/', '')" if field.field.kind == "date" else text

    def value(self, field: EncodedField, side: str) -> str:
        """In lower case, a date without its marks, and a code without leading zeros or a final ".0"."""
        text = self._text(field, side)
        if field.field.kind in ("name", "text", "date"):
            return text
        return f"trim(leading '0' from replace({text} || '#', '.0#', '#'))"

    def is_missing(self, field: EncodedField, side: str) -> str:
        """A pattern rather than an IN list, which makes DuckDB compare every pair when blocking."""
        codes = "|".join([*map(_literal, self.missing_codes), *_FILLERS.get(field.field.kind, ())])
        return f"coalesce(regexp_replace({self._text(field, side)}, '^({codes})([.]0)?$', ''), '') = ''"


def _shares(field: EncodedField, levels: list[_Level], rows_a: Array, rows_b: Array, weight: Array) -> Array:
    """How pairs that disagree on `field` spread over `levels`, the swapped names, and the rest."""
    x, y = field.a[rows_a], field.b[rows_b]
    differ = (x != y) & (x >= 0) & (y >= 0)
    left, right = (field.comparison.values.take(codes[differ]).to_pylist() for codes in (x, y))
    edits = cpdist(left, right, scorer=Levenshtein.distance).ravel() if left else np.zeros(0)
    length = np.maximum(list(map(len, left)), list(map(len, right)))
    tests = [level.holds(edits, length) for level in levels]
    if field.other_b is not None:
        tests.append((x == field.other_b[rows_b])[differ])
    counts = np.bincount(np.argmax([*tests, np.ones(len(left))], axis=0), weight[differ], len(tests) + 1) + 0.5
    return counts / counts.sum()


def _agreement(fit: Fit, name: str) -> dict[str, float]:
    """The fit's m and u for equal values of a field."""
    return dict(fit.parameters.loc[fit.parameters["field"] == name, ["m", "u"]].iloc[0])


def _comparison(fit: Fit, field: EncodedField, sql: _Sql, rng: np.random.Generator) -> dict[str, Any]:
    """Agreement has the fit's m. The rest is spread as in the pilot's links, and u as in random pairs."""
    levels, records = _LEVELS.get(field.field.kind, []), fit.records
    left, right = sql.value(field, "l"), sql.value(field, "r")
    conditions = {"Equal": f"{left} = {right}"} | {own.label: own.sql.format(l=left, r=right) for own in levels}
    for other in records.fields:
        if field.other_b is not None and other.other_b is not None and other is not field:
            conditions["In the other name's place"] = f"{left} = {sql.value(other, 'r')}"
    conditions["Different"] = "ELSE"

    equal = _agreement(fit, field.name)
    links = rng.permutation(len(fit.links))[:_MOST_LINKS]
    linked = (records.row_at_a[fit.row_a[links]], records.row_at_b[fit.row_b[links]])
    random = rng.integers(fit.n_a, size=_RANDOM_PAIRS), rng.integers(fit.n_b, size=_RANDOM_PAIRS)
    m = _shares(field, levels, *linked, fit.links["probability"].to_numpy()[links])
    u = _shares(field, levels, *random, np.ones(_RANDOM_PAIRS))
    m, u = (np.r_[agree, (1 - agree) * rest] for agree, rest in ((equal["m"], m), (equal["u"], u)))

    graded: list[dict[str, Any]] = [
        {
            "sql_condition": condition,
            "label_for_charts": label,
            "m_probability": _rate(m_k),
            "u_probability": _rate(u_k),
        }
        for (label, condition), m_k, u_k in zip(conditions.items(), m, u, strict=True)
    ]
    graded[0] |= {"tf_adjustment_column": _sql_name(field.name), "disable_tf_exact_match_detection": True}
    null = {
        "sql_condition": " OR ".join(sql.is_missing(field, side) for side in "lr"),
        "label_for_charts": "Missing",
        "is_null_level": True,
    }
    return {"output_column_name": re.sub(r"\W", "_", field.name), "comparison_levels": [null, *graded]}


def _rate(rate: float) -> float:
    return float(f"{max(rate, 1e-12):.3g}")


def _blocking_rules(fit: Fit, sql: _Sql) -> list[str]:
    fields = {field.name: field for field in fit.records.fields}

    def rule(names: tuple[str, ...]) -> str:
        equal = [f"{sql.value(fields[name], 'l.')} = {sql.value(fields[name], 'r.')}" for name in names]
        return " AND ".join([*equal, *(f"NOT ({sql.is_missing(fields[name], 'l.')})" for name in names)])

    # A pilot small enough to compare every pair has no blocking, which the full files will need.
    sharp = [(name,) for name in fields if _agreement(fit, name)["u"] < _SHARP_U]
    return list(map(rule, fit.blocking or sharp))


def export_splink(
    fit: Fit, *, dialect: Dialect = "duckdb", registry_size: int | None = None, missing_codes: Iterable[object] = ()
) -> SplinkExport:
    """Turn a fit into settings with which Splink 5 can score the full files, with no training.

    Parameters
    ----------
    dialect
        "duckdb" or "spark". They differ only in how a column name with spaces or accents is quoted.
    registry_size
        Records in the full file B, which sets the prior. The pilot's by default.
    missing_codes
        As given to `link`.
    """
    require(dialect in _QUOTES, 'The dialect must be "duckdb" or "spark".')
    require(registry_size is None or registry_size >= 1, "File B needs at least one record.")
    require(
        fit.status != "no evidence of overlap",
        "The fit found no people in both files, so it has no parameters to export: fit files that overlap.",
    )
    require(
        not any(field.full_name_in for field in fit.fields),
        "Splink needs the same columns in both files: split the full name in two, and fit again.",
    )
    codes = [*PLACEHOLDERS, *declared(missing_codes)]
    sql = _Sql(dialect, [code for code in codes if _UNQUOTABLE.isdisjoint(code)])
    ids = {aside.file: aside.column for aside in fit.set_aside if aside.reason == "it is the ID"}
    id_name = re.sub(r"\W", "_", ids.get("A", "id"))
    columns = {
        "A": {field.column_a: _sql_name(field.name) for field in fit.fields},
        "B": {field.column_b: _sql_name(field.name) for field in fit.fields},
    }
    for side, column in ids.items():
        columns[side][column] = id_name
    kept = [id_name, *(_sql_name(field.name) for field in fit.fields)]
    notes = [
        f"Splink needs the same columns in both files, so keep only these: {', '.join(kept)}.",
        *(f'Give file {side} a column "{id_name}" of row IDs.' for side in "AB" if side not in ids),
        *(
            f'In file {side}, rename "{old}" to "{new}".'
            for side in "AB"
            for old, new in columns[side].items()
            if old != new
        ),
        *(
            f'Write the dates in "{field.name}" the same way in both files.'
            for field in fit.fields
            if field.kind == "date"
        ),
    ]
    if registry_size is None:
        notes.append(
            f"The prior is for a file B of {fit.n_b:,} records. If the full one is k times as large, "
            "divide probability_two_random_records_match by k."
        )
    if fit.model == "multilevel":
        notes.append("Splink has no multi-level model, so the hospitals are not used.")
    rng = np.random.default_rng(0)
    settings = {
        "link_type": "link_only",
        "unique_id_column_name": id_name,
        "probability_two_random_records_match": _rate(fit.overlap / (registry_size or fit.n_b)),
        "retain_matching_columns": False,
        "blocking_rules_to_generate_predictions": _blocking_rules(fit, sql),
        "comparisons": [_comparison(fit, field, sql, rng) for field in fit.records.fields],
    }
    return SplinkExport(settings, columns, tuple(notes))
