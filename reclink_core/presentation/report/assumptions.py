"""What the report takes as given, where each figure came from, and how much the answer depends on it."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from reclink_core.errors import InputError
from reclink_core.identifiers.appraisal import appraiser_for
from reclink_core.identifiers.catalogue import in_place_of
from reclink_core.identifiers.comparison import alternatives
from reclink_core.planning import derived, grid, sizing
from reclink_core.planning.accuracy_inputs import SOURCES
from reclink_core.planning.design_inputs import FILE_B_INPUT
from reclink_core.planning.editing import reviewed_paths
from reclink_core.planning.plan import Plan
from reclink_core.planning.uncertainty import plausible_range
from reclink_core.presentation import identifier_words
from reclink_core.presentation.identifier_tables import assumptions_table
from reclink_core.presentation.report.document import Block, Paragraph, Table
from reclink_core.presentation.report.findings import covers_identifiers
from reclink_core.presentation.words import MISSING, capitalised, number, people, percent

_ENTERED = "Entered in the plan"
_SCALE = {"continuous": "sd", "count": "mean_count"}


def _shown(path: str, value: float) -> str:
    spec = derived.spec(path)
    if isinstance(value, float):
        return percent(value, 3 if path.startswith("accuracy") else 4) if spec.percent else number(value, 4)
    return spec.show(value)


def _design_paths(plan: Plan) -> list[str]:
    """The design's inputs that some figure in the report depends on."""
    names = ["sides", "power", "n"]
    if plan.kind in FILE_B_INPUT:
        names.append(FILE_B_INPUT[plan.kind])
    if plan.kind == "known_n" and plan.link_is_outcome:
        names.append("event_rate")
    paths = [path for path in grid.variable_inputs(plan) if path.startswith("design.")]
    effect = grid.effect_path(plan)
    if effect and (covers_identifiers(plan) or plan.curve_in_use):
        paths.append(effect)
    paths += [f"design.{name}" for name in names]
    if "design.risk" in paths:
        paths.insert(0, "design.risk")
    return [path for path in dict.fromkeys(paths) if derived.value(plan, path) is not None]


def _accuracy_rows(plan: Plan) -> Iterator[list[str]]:
    reviewed = reviewed_paths(plan)
    for path in (f"accuracy.{name}" for name in plan.accuracy_names):
        source = "assumed" if reviewed and path not in reviewed else SOURCES[plan.source]
        yield [derived.spec(path).label, percent(plan.get(path), 3), capitalised(source)]
        if plan.accuracy.differs and plan.kind != "contrast" and plan.get(f"{path}_2") is not None:
            yield [derived.spec(f"{path}_2").label, percent(plan.get(f"{path}_2"), 3), "Assumed"]
        if plan.uncertainty.kind == "range":
            ends = plausible_range(plan, path.removeprefix("accuracy."))
            yield [
                f"{derived.spec(path).label}, plausible range",
                " to ".join(percent(end, 3) for end in ends),
                "Assumed",
            ]


def _group_rows(plan: Plan) -> Iterator[list[str]]:
    for position, group in enumerate(plan.design.groups if plan.kind == "contrast" else (), start=1):
        values = f"Risk {percent(group.risk, 4)}, relative size {number(group.size)}, weight {number(group.weight)}"
        for name, rate in (("sensitivity", group.sensitivity), ("FPF", group.fpf)):
            values += f", {name} {percent(rate, 3)}" if plan.accuracy.differs and rate is not None else ""
        yield [f"Group {position}{f' ({group.name})' if group.name else ''}", values, _ENTERED]


def study(plan: Plan) -> Iterator[Block]:
    """The design and the accuracy."""
    kind = derived.spec("design.test" if plan.link_is_outcome else "design.outcome")
    rows = [
        ["Meaning of a link", derived.spec("meaning").show(plan.meaning), _ENTERED],
        ["Design", "A known sample size" if plan.kind == "known_n" else kind.show(plan.kind), _ENTERED],
        *_group_rows(plan),
        *(
            [derived.spec(path).label, _shown(path, derived.value(plan, path)), _ENTERED]
            for path in _design_paths(plan)
        ),
        *_accuracy_rows(plan),
    ]
    yield Paragraph(identifier_words.accuracy_terms(plan))
    yield Table("The study and its linkage.", ["Input", "Value", "Source"], rows, [1.1, 1, 1], numbers_from=3)


def identifiers(plan: Plan) -> Iterator[Block]:
    """The population, the registry and each identifier that a figure in the report depends on."""
    appraiser = appraiser_for(plan)
    used = {*appraiser.requested, *(key for keys in alternatives(appraiser) for key in keys)}
    used |= {coarser for key in appraiser.requested for coarser in in_place_of(key)}
    catalogue = appraiser.catalogue
    frame = assumptions_table(catalogue, tuple(key for key in catalogue.entries if key in used))
    yield Paragraph(f"{identifier_words.setting(appraiser)} {identifier_words.EQUAL_ACCURACY}")
    table = Table.of(f"The identifiers. {identifier_words.RATES}", frame, 1)
    yield replace(table, widths=[1.35, 2.2, 1, 1.15, 1.15], numbers_from=2)


def sensitivity(plan: Plan) -> Iterator[Block]:
    """The plan's answer when one input at a time is lower or higher than planned."""
    solved = sizing.size_study(plan)
    effect = f"Detectable {sizing.main_effect(plan, solved.actual.effects).name}"
    answers: dict[str, tuple[str, Callable[..., float], Callable[[float], str]]] = {
        "n": ("People needed", sizing.people_needed, people),
        "power": ("Power", sizing.power_of, percent),
        "effect": (effect, sizing.detectable_effect, number),
    }
    title, answer, show = answers[plan.design.solve_for]
    varied = [f"accuracy.{name}" for name in plan.accuracy_names]
    varied += [path for path in grid.variable_inputs(plan) if path == grid.effect_path(plan)]
    if plan.link_is_outcome or plan.kind in _SCALE:
        varied.append(f"design.{_SCALE.get(plan.kind, 'event_rate')}")

    def answer_at(path: str, value: float) -> str:
        try:
            return show(float(answer(plan.changed(derived.stored(plan, {path: value})))))
        except InputError:
            return MISSING

    rows = []
    for path in [*varied, "design.dropout"]:
        rows.append([derived.spec(path).label, _shown(path, derived.value(plan, path))])
        for value in grid.default_range(plan, path):
            rows[-1] += [_shown(path, value), answer_at(path, value)]
    dash = " A dash means that there is no answer." if any(MISSING in row for row in rows) else ""
    yield Paragraph(
        "Each row changes one input and keeps the others as planned. By the normal approximation, which "
        f"this table uses, the planned answer is {show(float(answer(plan)))}.{dash}"
    )
    header = ["Input", "Planned", "If lower", title, "If higher", title]
    yield Table("The answer under other assumptions.", header, rows, [1.7, 1, 1, 1.2, 1, 1.2])
