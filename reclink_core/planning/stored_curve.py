"""The form in which a plan holds a threshold curve and the pilot behind it."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from reclink_core.planning.accuracy_inputs import Meaning, Source
from reclink_core.planning.curve import ScoreName, ThresholdCurve
from reclink_core.planning.inputs import Section

MOST_ROWS = 60
_Column = Annotated[tuple[float, ...], Field(max_length=MOST_ROWS)]


class PilotSummary(Section):
    """What a plan may know about uploaded files: no column names and no values."""

    model: str = Field(max_length=40)
    n_b: int = Field(ge=0, description="Records in file B, which `adopt` rounds.")
    n_fields: int = Field(ge=0)
    recalibrated: bool = False
    registry_size: int | None = Field(None, ge=0, description="The size that the curve was carried to.")
    overlap: float | None = Field(None, ge=0, le=1, description="The share of file A taken to be in it.")


class StoredCurve(Section):
    """A short `ThresholdCurve` and the threshold chosen on it. `adopt` makes one."""

    source: Source
    meaning: Meaning
    threshold: float
    score_name: ScoreName
    score: _Column
    count: _Column
    probability: _Column
    any_match: _Column | None
    n_records: float
    unlisted_matches: float = Field(ge=0)
    pilot: PilotSummary | None

    def restore(self) -> ThresholdCurve:
        """The curve itself."""
        return ThresholdCurve.from_table(
            self.probability,
            self.count,
            self.n_records,
            self.any_match,
            unlisted_matches=self.unlisted_matches,
            score=self.score,
            score_name=self.score_name,
        )

    @model_validator(mode="after")
    def _is_a_curve(self) -> Self:
        self.restore()
        return self
