"""The plan: a study's design, its linkage accuracy, and where that accuracy came from."""

from collections.abc import Mapping
from functools import reduce
from typing import Any, get_args

from pydantic import ValidationError

from reclink_core.errors import InputError, require
from reclink_core.planning.accuracy_inputs import AccuracyInputs, CostInputs, Meaning, Source, UncertaintyInputs
from reclink_core.planning.design_inputs import DesignInputs
from reclink_core.planning.identifier_inputs import IdentifierInputs
from reclink_core.planning.inputs import Input, Section, Spec, spec_of
from reclink_core.planning.review import from_review, has_counts
from reclink_core.planning.stored_curve import StoredCurve
from reclink_core.planning.tradeoff_inputs import TradeoffInputs


class Plan(Section):
    """Everything needed to size a study, and nothing about any person.

    Each input is checked against its own range here. Inputs that contradict one another, such as an
    FPF above the sensitivity, are kept as entered and refused by the calculation that needs them.

    Examples
    --------
    >>> Plan().changed({"accuracy.fpf": 0.002}).accuracy.fpf
    0.002
    """

    title: str = Input("Death registry study", "Study title", max_length=200)
    meaning: Meaning = Input(
        "is_outcome",
        "What does a link mean in this study?",
        options={"is_outcome": "A link is the outcome", "brings_outcome": "A link brings the outcome"},
    )
    design: DesignInputs = DesignInputs()
    accuracy: AccuracyInputs = AccuracyInputs()
    uncertainty: UncertaintyInputs = UncertaintyInputs()
    cost: CostInputs = CostInputs()
    tradeoffs: TradeoffInputs = TradeoffInputs()
    identifiers: IdentifierInputs = IdentifierInputs()
    curve: StoredCurve | None = None

    @property
    def link_is_outcome(self) -> bool:
        """Whether unlinked people count as event-free, rather than being dropped."""
        return self.meaning == "is_outcome"

    @property
    def kind(self) -> str:
        """The design in use: `design.test` or `design.outcome`, by the meaning of a link."""
        return self.design.test if self.link_is_outcome else self.design.outcome

    @property
    def accuracy_names(self) -> tuple[str, str]:
        """The two inputs that describe accuracy for this meaning of a link."""
        return ("sensitivity", "fpf") if self.link_is_outcome else ("share", "precision")

    @property
    def _source_name(self) -> str:
        return "error_source" if self.link_is_outcome else "link_source"

    @property
    def source_path(self) -> str:
        """The input that says where those two came from."""
        return f"accuracy.{self._source_name}"

    @property
    def source(self) -> Source:
        """Where the accuracy in use came from."""
        return self.get(self.source_path)

    @property
    def is_uncertain(self) -> bool:
        """Whether the accuracy comes with a range or with a review's counts."""
        return self.uncertainty.kind == "range" or has_counts(self.uncertainty, self.link_is_outcome)

    @property
    def curve_in_use(self) -> StoredCurve | None:
        """The stored curve, unless the accuracy has since been set some other way."""
        curve = self.curve
        return curve if curve and (curve.source, curve.meaning) == (self.source, self.meaning) else None

    def get(self, path: str) -> Any:
        """The input at a dotted path such as "design.power"."""
        return reduce(getattr, path.split("."), self)

    def changed(self, changes: Mapping[str, Any]) -> "Plan":
        """A copy with the inputs at these dotted paths replaced. While a review is in use, it sets the accuracy."""
        values = self.model_dump()
        values["accuracy"] = values["uncertainty"]["before_review"] or values["accuracy"]
        values["uncertainty"]["before_review"] = None
        for path, value in changes.items():
            *sections, name = path.split(".")
            section = reduce(lambda outer, inner: outer.get(inner) or {}, sections, values)
            require(name in section, f"A plan has no input called {path}: check its spelling.")
            section[name] = value
        try:
            plan = Plan.model_validate(values)
        except ValidationError as error:
            raise InputError(explain(error)) from None
        return plan._reviewed() if has_counts(plan.uncertainty, plan.link_is_outcome) else plan

    def _reviewed(self) -> "Plan":
        review, before = self.uncertainty, self.accuracy
        try:
            found = zip(self.accuracy_names, map(float, from_review(review, before, self.link_is_outcome)), strict=True)
            accuracy = AccuracyInputs.model_validate({**vars(before), **dict(found), self._source_name: "review"})
        except ValueError:  # Counts that make no sense are kept, and refused where they are used.
            return self
        review = review.model_copy(update={"before_review": before})
        return self.model_copy(update={"accuracy": accuracy, "uncertainty": review})


def _section_in(annotation: Any) -> type[Section] | None:
    if isinstance(annotation, type) and issubclass(annotation, Section):
        return annotation
    return next(filter(None, map(_section_in, get_args(annotation))), None)


def declared(*names: str | int) -> Spec | None:
    """The declaration of the innermost input along a path of field names and row numbers."""
    section: type[Section] | None = Plan
    spec = None
    for name in names:
        if section and name in section.model_fields:
            field = section.model_fields[str(name)]
            spec, section = spec_of(field), _section_in(field.annotation)
    return spec


def explain(error: ValidationError) -> str:
    """One sentence on the first input that a plan refused."""
    first = error.errors()[0]
    spec = declared(*first["loc"])
    if first["type"] == "value_error":
        return str(first["ctx"]["error"])
    if first["type"] == "extra_forbidden":
        return "It holds an input that plans do not have: check the spelling of each name."
    name = f"“{spec.label}”" if spec else f"“{'.'.join(map(str, first['loc']))}”"
    if spec and spec.low is not None and spec.high is not None:
        return spec.out_of_range
    return f"{name} cannot take that value: {first['msg'][0].lower()}{first['msg'][1:]}."
