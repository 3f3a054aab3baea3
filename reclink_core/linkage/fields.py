"""The fields that two files are compared on, and the columns that are set aside."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from reclink_core.errors import require
from reclink_core.files.columns import find_column, first_column
from reclink_core.files.read import Source
from reclink_core.linkage import screening
from reclink_core.linkage.columns import KINDS, Coded, Kind, Reading, encode, infer_kind
from reclink_core.linkage.full_names import holds_full_names, name_parts
from reclink_core.linkage.pairing import headers_agree, pair_columns
from reclink_core.linkage.tables import Columns, File, open_files, quoted
from reclink_core.linkage.threads import in_parallel


@dataclass(frozen=True)
class Field:
    """A column of file A, the column of file B that it is compared with, and what kind of thing they hold.

    A `kind` of None is inferred. So is `full_name_in`: the file, "A" or "B", whose column holds a full
    name, of which only the first name or the surname is compared.
    """

    column_a: str
    column_b: str
    kind: Kind | None = None
    full_name_in: str | None = None

    @property
    def name(self) -> str:
        """What the field is called in results: its column in file A, unless that is a full name."""
        return self.column_b if self.full_name_in == "A" else self.column_a


@dataclass(frozen=True)
class SetAside:
    """A column of file "A" or "B" that is not compared. `reason` can follow the word "because"."""

    column: str
    file: str
    reason: str


@dataclass(frozen=True)
class Suggestion:
    """The fields to compare, the other columns, and sentences on anything doubtful in the values."""

    fields: tuple[Field, ...]
    set_aside: tuple[SetAside, ...]
    notes: tuple[str, ...]
    coded: tuple[Coded, ...] = field(repr=False, compare=False)


Fields = Iterable[Field | str | tuple[str, str]] | Mapping[str, str]


def suggest_fields(
    a: Source,
    b: Source,
    id: Columns | None = None,
    *,
    exclude: Iterable[str] = (),
    missing_codes: Sequence[object] = (),
    day_first: bool | None = None,
) -> Suggestion:
    """Pair the columns of two files and infer their kinds, as `link` does when it is given no fields.

    The arguments are those of `link`. The suggestion has no fields if nothing can be paired.

    Examples
    --------
    >>> import pandas as pd
    >>> a = pd.DataFrame({"id": ["1", "2"], "Surname": ["Ng", "Roy"], "dob": ["1980-02-27", "1975-11-30"]})
    >>> b = pd.DataFrame({"id": ["7", "8"], "last_name": ["Roy", "Li"], "DOB": ["30NOV1975", "14JUN1990"]})
    >>> [(field.column_a, field.column_b, field.kind) for field in suggest_fields(a, b).fields]
    [('Surname', 'last_name', 'name'), ('dob', 'DOB', 'date')]
    """
    return choose_fields(*open_files(a, b, id, exclude=exclude), None, Reading(missing_codes, day_first))


def _paired(column_a: str, column_b: str, a: File, b: File, reading: Reading) -> Field:
    """The field that two columns make."""
    x, y = a.table[column_a], b.table[column_b]
    side = "A" if holds_full_names(x, y, reading) else "B" if holds_full_names(y, x, reading) else None
    return Field(column_a, column_b, full_name_in=side)


def _stated(fields: Fields, a: File, b: File, reading: Reading) -> list[Field]:
    """The user's fields, in whichever form they were given."""
    if isinstance(fields, Mapping):
        fields = [
            Field(column, column, kind) if (kind := _kind(other)) and other not in b.table else (column, other)
            for column, other in fields.items()
        ]
    stated = []
    for given in [fields] if isinstance(fields, str) else fields:
        if not isinstance(given, Field):
            names = (given, given) if isinstance(given, str) else given
            require(
                isinstance(names, Sequence) and len(names) == 2,
                "Give each field as a column name, or as a pair of names: one from each file.",
            )
            given = Field(*names)
        require(given.kind in (None, *KINDS), f"A field's kind must be one of {', '.join(KINDS)}.")
        columns = find_column(a.table, given.column_a, a.label), find_column(b.table, given.column_b, b.label)
        stated.append(replace(_paired(*columns, a, b, reading), kind=given.kind))
    in_b = {one.column_a if one.full_name_in == "B" else one.column_b for one in stated}
    require(
        len({one.name for one in stated}) == len(in_b) == len(stated),
        "A column is used in two fields, which would count its evidence twice: list each column once.",
    )
    return stated


def _kind(word: str) -> Kind | None:
    return next((kind for kind in KINDS if kind == word), None)


def choose_fields(a: File, b: File, fields: Fields | None, reading: Reading, needed: Sequence[str] = ()) -> Suggestion:
    """Code the user's `fields`, or with None the columns that pair, and set aside those that cannot serve.

    The `needed` columns join the user's fields if both files have them.
    """
    if fields is None:
        free_a, free_b = (file.table.drop(columns=list(file.reserved)) for file in (a, b))
        paired = [_paired(*columns, a, b, reading) for columns in pair_columns(free_a, free_b, reading)]
    else:
        stated = _stated(fields, a, b, reading)
        for name in needed:
            column_a, column_b = first_column(a.table, name), first_column(b.table, name)
            if column_a and column_b and all(column_a != one.column_a and column_b != one.column_b for one in stated):
                stated.append(Field(column_a, column_b))
        paired = [one for one in stated if one.column_a not in a.reserved and one.column_b not in b.reserved]

    def code(one: Field) -> Coded:
        as_date = None if one.kind is None else one.kind == "date"
        x, y = a.table[one.column_a], b.table[one.column_b]
        if one.full_name_in:
            x, y = name_parts(x, y) if one.full_name_in == "B" else name_parts(y, x)[::-1]
        return encode(x, y, reading, as_date)

    coded = dict(zip(paired, in_parallel(code, paired, len(a.table) + len(b.table)), strict=True))
    flaws = {one: flaw for one in paired if (flaw := screening.flaw(coded[one]))}
    if fields is None:
        unique = [one for one in paired if one not in flaws and screening.is_unique(coded[one])]
        others = [coded[one] for one in paired if one not in flaws and one not in unique]
        flaws |= {one: screening.ROW_ID for one in unique if screening.is_row_id(coded[one], others)}
    kept = [one for one in paired if one not in flaws]

    set_aside = []
    for file, column_of in ((a, lambda one: one.column_a), (b, lambda one: one.column_b)):
        reasons = file.reserved | {column_of(one): flaw for one, flaw in flaws.items()}
        unused = "the other file has no such column" if fields is None else "it was not chosen"
        compared = set(map(column_of, kept))
        set_aside += [
            SetAside(column, file.side, reasons.get(column, unused))
            for column in file.table.columns
            if column not in compared
        ]
    notes = [note for one in kept for note in coded[one].notes] + [
        f'The two files code "{one.name}" differently (as M and F differ from 1 and 2), so it was not '
        "compared. Recode it in one file to use it."
        for one, flaw in flaws.items()
        if flaw == screening.CODED_DIFFERENTLY
    ]
    notes += dict.fromkeys(
        f"{quoted([one.column_a if one.full_name_in == 'A' else one.column_b])} in file {one.full_name_in} "
        "holds full names, so their first and last words were taken as the first name and the surname."
        for one in kept
        if one.full_name_in
    )
    guessed = [one for one in kept if not (one.full_name_in or headers_agree(one.column_a, one.column_b))]
    if fields is None and guessed:
        notes.append(
            f"File A's {quoted(one.column_a for one in guessed)} went with file B's "
            f"{quoted(one.column_b for one in guessed)}, judging by the values alone. Check that pairing."
        )
    notes += [
        f"Only {named.label} has an ID column, so the rows of {other.label} are numbered from 1. "
        "Check its first row of column names, or name its ID column."
        for named, other in ((a, b), (b, a))
        if "ID" in named.roles and "ID" not in other.roles
    ]
    return Suggestion(
        tuple(replace(one, kind=one.kind or infer_kind(coded[one], one.name)) for one in kept),
        tuple(set_aside),
        tuple(notes),
        tuple(coded[one] for one in kept),
    )
