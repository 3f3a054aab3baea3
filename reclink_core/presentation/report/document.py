"""What a report is made of, whatever its format. All text is plain: nothing in it is markup."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

ACCENT, TINT, RULE = "1F4E79", "EAF1F8", "C5CED6"


@dataclass(frozen=True)
class Heading:
    """Level 1 starts a section, on a new page if asked; level 2 is a part of one."""

    text: str
    level: int = 1
    new_page: bool = False


@dataclass(frozen=True)
class Paragraph:
    """Running text, after an optional opening in bold."""

    text: str
    lead: str = ""


@dataclass(frozen=True)
class Callout:
    """An answer, set off from the text around it."""

    text: str


@dataclass(frozen=True)
class Bullets:
    """A list of points."""

    items: Sequence[str]


@dataclass(frozen=True)
class Table:
    """Rows of text. `widths` are the columns' relative widths; columns from `numbers_from` align right."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    widths: Sequence[float]
    numbers_from: int = 1

    @classmethod
    def of(cls, caption: str, frame: pd.DataFrame, first_width: float) -> Table:
        """A table of one of the dashboard's frames, whose other columns are equally wide."""
        widths = [first_width] + [1.0] * (frame.shape[1] - 1)
        return cls(caption, list(frame.columns), frame.to_numpy().tolist(), widths)


@dataclass(frozen=True)
class Chart:
    """One of the dashboard's figures, `height` inches tall."""

    caption: str
    figure: Figure
    height: float = 2.9


@dataclass(frozen=True)
class Code:
    """Text to be copied exactly."""

    text: str


Block = Heading | Paragraph | Callout | Bullets | Table | Chart | Code


@dataclass(frozen=True)
class Document:
    """A whole report."""

    title: str
    subtitle: str
    footer: str
    blocks: Sequence[Block]
