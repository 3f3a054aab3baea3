"""How a plan declares an input: its range, default, label and help text, once."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, Field
from pydantic.fields import FieldInfo


class Section(BaseModel):
    """A frozen group of inputs."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, hide_input_in_errors=True)


@dataclass(frozen=True)
class Spec:
    """What a widget, a chart axis or a message needs to know about an input."""

    label: str
    help: str = ""
    low: float | None = None
    high: float | None = None
    step: float | None = None
    percent: bool = False
    options: Mapping[Any, str] | None = None
    max_length: int | None = None
    optional: bool = False

    @property
    def scale(self) -> int:
        """What a stored value is multiplied by for display."""
        return 100 if self.percent else 1

    @property
    def title(self) -> str:
        """The label with its unit."""
        return f"{self.label} (%)" if self.percent else self.label

    @property
    def out_of_range(self) -> str:
        """The message for a number outside the range."""
        return f"“{self.label}” must be a number from {self.show(self.low)} to {self.show(self.high)}."

    def show(self, value: Any) -> str:
        """`value` as a user would type it."""
        if self.options:
            return self.options[value]
        if isinstance(value, int):
            return f"{value:,}"
        return f"{value * self.scale:,.6g}" + ("%" if self.percent else "")


def Input(default: Any, label: str, help: str = "", **details: Any) -> Any:
    """Declare a field of a `Section`. `details` are those of `Spec`; a default of None makes it optional."""
    spec = Spec(label, help, optional=default is None, **details)
    field = Field(default, title=label, description=help, ge=spec.low, le=spec.high, max_length=spec.max_length)
    field.metadata.append(spec)
    return field


def spec_of(field: FieldInfo) -> Spec | None:
    """The declaration behind a field, if it was made with `Input`."""
    return next((item for item in field.metadata if isinstance(item, Spec)), None)
