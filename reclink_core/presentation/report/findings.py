"""The report's results: identifiers, sample size and threshold."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from reclink_core.errors import InputError
from reclink_core.identifiers.appraisal import appraiser_for, workable
from reclink_core.identifiers.comparison import compare
from reclink_core.identifiers.editing import uses_forecast
from reclink_core.identifiers.search import search
from reclink_core.planning.accuracy_inputs import SOURCES
from reclink_core.planning.plan import Plan
from reclink_core.planning.sizing import size_study
from reclink_core.planning.solver import InvalidTest
from reclink_core.planning.thresholds import consequences
from reclink_core.presentation import identifier_charts, identifier_tables, sizing_charts, sizing_words
from reclink_core.presentation import identifier_words as words
from reclink_core.presentation import threshold as thresholds
from reclink_core.presentation.protocol import protocol_paragraph
from reclink_core.presentation.report.document import Block, Bullets, Callout, Chart, Heading, Paragraph, Table
from reclink_core.presentation.report.flow import pilot_flow
from reclink_core.presentation.words import people, percent


def covers_identifiers(plan: Plan) -> bool:
    """Whether the report on `plan` compares identifiers."""
    return plan.identifiers.in_report and bool(plan.identifiers.ticked)


def why_sizes_differ(plan: Plan) -> str:
    """A sentence for when the plan's accuracy is not the forecast that the report also shows."""
    with suppress(InputError):
        if covers_identifiers(plan) and not uses_forecast(plan):
            return (
                "The comparison of identifiers uses their forecast accuracy instead, so its figures differ "
                f"(people needed as requested: {words.needed(appraiser_for(plan).request).lower()})."
            )
    return ""


def identifiers(plan: Plan) -> Iterator[Block]:
    """The comparison of sets, the minimum-necessary table and the least identifying set."""
    appraiser = appraiser_for(plan)
    rows, available = compare(appraiser), people(plan.design.n)
    yield Paragraph(f"{words.request_answer(appraiser)} {words.TERMS}")
    yield Bullets(words.comparison_sentences(appraiser, rows))
    caption = (
        f"People needed for {percent(plan.design.power, 4)} power. A bar that ends left of the dashed line is enough."
    )
    yield Chart(caption, identifier_charts.people_chart(appraiser, rows), 1.1 + 0.38 * len(rows))
    caption = f"Each set at its best threshold. {words.two_powers(plan)}"
    yield Table.of(caption, identifier_tables.comparison_table(appraiser, rows), 1.5)
    yield Paragraph(" ".join([words.pessimistic_case(plan), *words.cautions(appraiser, rows)]))

    yield Heading("Minimum necessary", 2)
    yield Paragraph(words.NECESSITY)
    caption = f"One identifier reduced or withheld. Power is with the {available} people available."
    table = Table.of(caption, identifier_tables.necessity_table(appraiser), 1)
    yield replace(table, widths=[3.1, 2, 1.4, 1.55, 1.2, 1.35, 1.2], numbers_from=2)

    yield Heading("The least identifying set", 2)
    found = search(appraiser)
    yield Callout(words.search_answer(appraiser, found))
    yield Chart(f"Privacy against efficiency. {words.search_scope(found)}", identifier_charts.privacy_chart(found), 3.1)


def sample_size(plan: Plan) -> Iterator[Block]:
    """The protocol's paragraph and the power curve, or why the test is invalid."""
    try:
        sizing = size_study(plan)
    except InvalidTest as invalid:
        yield Callout(str(invalid))
        caption = "The chance of finding an effect that is not there, as the study grows."
        yield Chart(caption, sizing_charts.type_1_chart(plan, invalid))
        return
    yield Paragraph(protocol_paragraph(plan))
    yield Table.of("The study without and with linkage error.", sizing_words.comparison_table(plan, sizing), 1)
    yield Chart(
        "Power as the study grows. The dotted line is the power aimed for.",
        sizing_charts.power_chart(plan, sizing),
        2.7,
    )


def threshold(plan: Plan) -> Iterator[Block]:
    """The plan's own curve, or else the forecast curve of the request."""
    yield Paragraph(
        "Each person's best candidate in the registry gets a score, and is linked if that reaches a "
        "threshold. A strict threshold misses true links, and a loose one makes false links."
    )
    stored = plan.curve_in_use
    if stored:
        found = workable(consequences(plan, stored.restore(), also=stored.threshold))
        choice, origin = found.curve.at(stored.threshold), SOURCES[stored.source]
    elif covers_identifiers(plan):
        appraiser = appraiser_for(plan)
        found, choice = appraiser.thresholds(), appraiser.request.choice
        origin = "forecast from the requested identifiers"
        if why_sizes_differ(plan):
            yield Paragraph("These figures are the forecast's, not the accuracy that the sample size rests on.")
    else:
        yield Paragraph("This plan states its accuracy directly, so it does not recommend a threshold.")
        return
    yield Callout(thresholds.threshold_answer(plan, found, choice))
    caption = (
        f"Power with {people(plan.design.n)} people at each threshold, {origin}. The dotted line is the "
        "threshold chosen."
    )
    yield Chart(
        f"{caption} Each mark is a rule for choosing one.", thresholds.threshold_chart(found, "power", choice), 2.6
    )
    rules = thresholds.rules_table(plan, found).drop(columns=["Attenuation", "Sign error", "Records linked"])
    yield Table.of("What each workable rule for choosing a threshold gives.", rules, 1.9)


def pilot(plan: Plan) -> Iterator[Block]:
    """The flow of records, if the plan's accuracy came from a pilot."""
    if (stored := plan.curve_in_use) and stored.pilot:
        yield Heading("The pilot linkage", 2)
        yield pilot_flow(stored, stored.pilot)
