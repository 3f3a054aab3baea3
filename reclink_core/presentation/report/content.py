"""The report's outline and its one-page summary."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date

from reclink_core import __version__
from reclink_core.errors import InputError
from reclink_core.identifiers.appraisal import appraiser_for
from reclink_core.identifiers.comparison import compare, names_question
from reclink_core.identifiers.search import search
from reclink_core.planning.accuracy_inputs import SOURCES
from reclink_core.planning.plan import Plan
from reclink_core.planning.sizing import size_study
from reclink_core.planning.storage import to_token
from reclink_core.presentation import identifier_words as identifiers
from reclink_core.presentation.identifier_tables import comparison_table
from reclink_core.presentation.report import assumptions, findings, methods
from reclink_core.presentation.report.document import Block, Callout, Code, Document, Heading, Paragraph, Table
from reclink_core.presentation.sizing_words import accuracy_clause, full_answer
from reclink_core.presentation.words import people

Section = Callable[[Plan], Iterable[Block]]


def compose(plan: Plan) -> Document:
    """Everything that the report on `plan` says."""
    blocks = summary(plan)
    sections = outline(plan)
    # The plan's code is to be copied, so no footer may interrupt it.
    new_pages = {1, len(sections)} if findings.covers_identifiers(plan) else {len(sections)}
    for number, (title, parts) in enumerate(sections.items(), start=1):
        blocks.append(Heading(f"{number}. {title}", new_page=number in new_pages))
        blocks += _written(plan, parts)
    today = date.today()
    return Document(
        title=re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", plan.title).strip() or "Untitled study",
        subtitle=f"Record linkage plan, {today.day} {today:%B %Y}",
        footer=f"RecLink Planner {__version__}",
        blocks=blocks,
    )


def outline(plan: Plan) -> dict[str, list[Section]]:
    """The sections that follow the summary."""
    with_identifiers = findings.covers_identifiers(plan)
    sections: dict[str, list[Section]] = {
        "Assumptions and their sources": [assumptions.study, *[assumptions.identifiers] * with_identifiers],
        "Identifiers": [findings.identifiers] * with_identifiers,
        "Sample size": [findings.sample_size],
        "Link threshold": [findings.threshold, findings.pilot],
        "Sensitivity to the assumptions": [assumptions.sensitivity],
        "Methods and limits": [methods.methods],
        "Reproducing this report": [_reproduction],
    }
    return {title: parts for title, parts in sections.items() if parts}


def summary(plan: Plan) -> list[Block]:
    """The first page, for a reader with no statistics."""
    if plan.link_is_outcome:
        use = (
            "learns who had the event by finding its people in a registry. A missed link hides an event "
            "and a false link invents one"
        )
    else:
        use = (
            "gets each person's outcome by finding them in a registry. People who are not found drop out, "
            "and a false link brings somebody else's outcome"
        )
    blocks: list[Block] = [
        Heading("Summary"),
        Paragraph(
            f"This study {use}, so less accurate linkage takes more people to reach the same power. {identifiers.POWER}"
        ),
    ]
    if findings.covers_identifiers(plan):
        blocks += [Heading("Does the study need names?", 2), *_written(plan, [_identifier_summary])]
    return [*blocks, Heading("How many people does it need?", 2), *_written(plan, [_size_summary])]


def _written(plan: Plan, parts: Iterable[Section]) -> list[Block]:
    """The blocks of each part, ending with the reason wherever the plan has no answer."""
    blocks: list[Block] = []
    for part in parts:
        try:
            blocks.extend(part(plan))
        except InputError as error:
            blocks.append(Callout(f"This cannot be worked out. {error}"))
    return blocks


def _identifier_summary(plan: Plan) -> Iterator[Block]:
    appraiser = appraiser_for(plan)
    yield Callout(identifiers.names_answer(appraiser))
    if plan.accuracy.differs:
        yield Paragraph(identifiers.EQUAL_ACCURACY)
    table = comparison_table(appraiser, compare(appraiser), detailed=False)
    caption = "The identifiers requested, beside the alternatives. “Unique” people are singled out by them."
    if not names_question(appraiser).unnamed.enough:
        caption += f" {identifiers.two_powers(plan)}"
    yield Table.of(caption, table, first_width=1.5)
    yield Paragraph(
        f"{identifiers.TIERS} The figures are forecasts, and real files usually link less well: the "
        "pessimistic case allows for more errors and more people who look alike."
    )
    yield Paragraph(identifiers.search_answer(appraiser, search(appraiser)))


def _size_summary(plan: Plan) -> Iterator[Block]:
    sizing = size_study(plan)
    short = f" Only {people(plan.design.n)} people are available." if sizing.actual.n > plan.design.n else ""
    yield Callout(full_answer(plan, sizing) + short)
    group = "in group 1, " if plan.accuracy.differs else ""
    pilot = plan.curve_in_use.pilot if plan.curve_in_use else None
    sentences = [
        f"This rests on the plan's linkage accuracy, which is {SOURCES[plan.source]}: {group}{accuracy_clause(plan)}.",
        methods.pilot_limit(pilot) if pilot else "",
        findings.why_sizes_differ(plan),
    ]
    yield Paragraph(" ".join(filter(None, sentences)))


def _reproduction(plan: Plan) -> Iterator[Block]:
    yield Paragraph(
        f"This report was made by RecLink Planner {__version__}. With the saved plan, this command makes it again:"
    )
    yield Code("reclink report plan.json --out report.pdf")
    yield Paragraph(
        "The code below is the plan itself. It holds every input and no record of any person. "
        "To open the plan, paste the code at the end of the dashboard's address."
    )
    # No line ends in a hyphen, which a PDF reader would drop from copied text.
    yield Code("\n".join(re.findall(r".{0,94}[^-]|-+", f"?plan={to_token(plan)}")))
