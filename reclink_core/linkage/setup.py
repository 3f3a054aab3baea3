"""An analyst's choices for linking two files, and the call to `link` that they amount to."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from reclink_core.errors import require
from reclink_core.files.columns import first_column

if TYPE_CHECKING:
    from reclink_core.linkage.columns import Kind
    from reclink_core.linkage.fields import Suggestion
    from reclink_core.linkage.fit import Model
    from reclink_core.linkage.regression import Family

_IN_A = ("id_a", "person_a", "cluster_a", "treatment")
_IN_B = ("id_b", "person_b", "cluster_b", "outcome")


@dataclass(frozen=True)
class Pairing:
    """What is done with one column of file A."""

    column_a: str
    compare: bool
    column_b: str | None
    kind: Kind | None


@dataclass(frozen=True)
class Setup:
    """The options of `link`, `prepare` and `rescale`. `edits` are changes to the suggested pairing."""

    model: Model = "one-to-one"
    id_a: str | None = None
    id_b: str | None = None
    edits: tuple[Pairing, ...] = ()
    block_on: tuple[str, ...] = ()
    cluster_a: str | None = None
    cluster_b: str | None = None
    person_a: str | None = None
    person_b: str | None = None
    many_to_one: bool = False
    missing_codes: tuple[str, ...] = ()
    day_first: bool | None = None
    treatment: str | None = None
    outcome: str | None = None
    covariates: tuple[str, ...] = ()
    family: Family | None = None
    registry_size: int | None = None
    overlap_percent: float | None = None

    def for_files(self, a: pd.DataFrame, b: pd.DataFrame) -> Setup:
        """These choices, without those that name a column which the files lack. IDs default to "id"."""
        kept: dict[str, Any] = {
            name: getattr(self, name) if getattr(self, name) in table else None
            for names, table in ((_IN_A, a), (_IN_B, b))
            for name in names
        }
        kept["id_a"] = kept["id_a"] or first_column(a.columns, "id")
        kept["id_b"] = kept["id_b"] or first_column(b.columns, "id")
        return replace(
            self,
            **kept,
            edits=tuple(one for one in self.edits if one.column_a in a and one.column_b in (None, *b)),
            block_on=tuple(column for column in self.block_on if column in a),
            covariates=tuple(column for column in self.covariates if column in a),
        )

    @property
    def jobs(self) -> dict[str, str]:
        """The columns that have a job other than being compared, with that job."""
        if self.model == "multilevel":
            jobs = dict.fromkeys([self.cluster_a, self.cluster_b], "the hospital")
        else:
            jobs = dict.fromkeys([self.person_a, self.person_b], "the person ID")
        jobs |= {self.treatment: "the treatment", self.outcome: "the outcome"}
        return {column: job for column, job in jobs.items() if column}

    @property
    def suggestion_options(self) -> dict[str, Any]:
        """The keywords for `suggest_fields`."""
        return {"exclude": tuple(self.jobs), **self._reading}

    @property
    def _reading(self) -> dict[str, Any]:
        return {"id": (self.id_a, self.id_b), "missing_codes": self.missing_codes, "day_first": self.day_first}

    def pairings(self, a: pd.DataFrame, suggestion: Suggestion) -> list[Pairing]:
        """A row for each column of file A without another job: the suggestion, or the user's edit of it.

        A full name has a row for each part that it is compared with.
        """
        edits = {one.column_a: [one] for one in self.edits if one.column_b not in (*self.jobs, self.id_b or "")}

        def suggested(column: str) -> list[Pairing]:
            rows = [
                Pairing(column, True, one.column_b, one.kind) for one in suggestion.fields if one.column_a == column
            ]
            return rows or [Pairing(column, False, None, None)]

        columns = [column for column in a.columns if column not in (*self.jobs, self.id_a)]
        return [row for column in columns for row in edits.get(column) or suggested(column)]

    def link_options(self, pairings: list[Pairing]) -> dict[str, Any]:
        """The keywords for `link`. Equal options give the same fit, whatever else has changed."""
        from reclink_core.linkage.fields import Field

        fields = []
        for one in pairings:
            if one.compare:
                require(
                    one.column_b, f'"{one.column_a}" has no partner in file B: choose one in the table, or untick it.'
                )
                fields.append(Field(one.column_a, str(one.column_b), one.kind))
        require(fields, "The files have no columns in common: pair at least one of each in the table.")
        options = {"model": self.model, "fields": fields, **self._reading}
        if self.model == "multilevel":
            require(
                self.cluster_a and self.cluster_b,
                "The multi-level model needs each file's hospital column: choose both.",
            )
            return options | {"cluster": (self.cluster_a, self.cluster_b)}
        people = (self.person_a, self.person_b)
        return options | {
            "block_on": list(self.block_on) or None,
            "person_id": people if any(people) else None,
            "many_to_one": self.many_to_one,
        }
