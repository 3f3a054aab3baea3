"""The `block_on` option of `link`."""

from collections.abc import Sequence

from reclink_core.errors import InputError, require
from reclink_core.files.columns import first_column
from reclink_core.linkage.records import Records

BlockOn = str | Sequence[str] | Sequence[Sequence[str]]


def block_columns(block_on: BlockOn | None) -> list[list[str]]:
    """`block_on` as a list of alternatives, each a list of columns that must all agree."""
    rules = [block_on] if isinstance(block_on, str) else list(block_on or ())
    if rules and all(isinstance(rule, str) for rule in rules):
        return [list(map(str, rules))]
    blocks = [[rule] if isinstance(rule, str) else rule for rule in rules]
    require(
        all(isinstance(block, Sequence) and len(block) for block in blocks),
        "Give the columns to block on as a name, a list of names, or a list of such lists.",
    )
    return [list(map(str, block)) for block in blocks]


def block_fields(blocks: list[list[str]], records: Records) -> list[list[int]]:
    """The same with positions in `records.fields`. A column may go by its name in either file."""
    position = {field.field.column_b: k for k, field in enumerate(records.fields)}
    position |= {field.name: k for k, field in enumerate(records.fields)}
    reasons = {one.column: one.reason for one in records.set_aside}

    def find(name: str) -> int:
        if column := first_column(position, name):
            return position[column]
        if column := first_column(reasons, name):
            raise InputError(f'"{column}" cannot be blocked on, because {reasons[column]}: choose another column.')
        raise InputError(f'Neither file has a column "{name}" to block on: check its spelling.')

    return [sorted(set(map(find, block))) for block in blocks]
