import re
from io import BytesIO
from itertools import combinations
from zipfile import ZipFile

import docx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reclink_core import InputError, Plan, ThresholdCurve, __version__, size_study
from reclink_core.identifiers import editing
from reclink_core.identifiers.appraisal import appraiser_for
from reclink_core.identifiers.pilot import frequency_bins
from reclink_core.planning.adopt import adopt
from reclink_core.planning.storage import from_token
from reclink_core.planning.stored_curve import PilotSummary
from reclink_core.presentation.identifier_words import names_answer
from reclink_core.presentation.protocol import protocol_paragraph
from reclink_core.presentation.report import document
from reclink_core.presentation.report.content import compose, summary
from reclink_core.presentation.report.render import render
from tests.planning.reviews import review

FEW = {"identifiers.ticked": ["birth_date", "zip5", "surname"]}
BRINGS = {"meaning": "brings_outcome"}
PLANS = {
    "survival": {"design.test": "survival", "design.solve_for": "power", "design.dropout": 0.1},
    "contrast": {"design.test": "contrast", "design.solve_for": "effect"},
    "known n": {"design.test": "known_n", "uncertainty.kind": "range"},
    "review": review(),
    "means": BRINGS | {"design.file_b_mean": 2.0},
    "binary": BRINGS | {"design.outcome": "binary", "design.solve_for": "effect"},
    "counts": BRINGS | {"design.outcome": "count", "identifiers.overlap": 1.0},
    "known n, brought": BRINGS | {"design.outcome": "known_n"},
}
UNANSWERABLE = {
    "is invalid": {"accuracy.differs": True, "accuracy.sensitivity_2": 0.7, "design.risk_2": 0.04},
    "do not differ": {"design.risk": 0.05, "design.risk_2": 0.05},
    "no better than chance": {"accuracy.fpf": 0.95},
    "Neither the request nor any part": {"design.n": 50},
    "youngest age is above": {"identifiers.youngest": 100},
    "too few people are linked": {"identifiers.ticked": ["sex"]},
    "add up to zero": {"design.test": "contrast", "design.groups": []},
}


def words(plan):
    """Everything that the report says, in its charts as well, but for the plan's code."""
    said = []
    for block in compose(plan).blocks:
        if isinstance(block, document.Chart):
            said += [block.caption, *(note.text for note in block.figure.layout.annotations)]
        elif not isinstance(block, document.Code):
            said += [
                str(value) for name, value in vars(block).items() if name not in ("widths", "level", "numbers_from")
            ]
    return "\n".join(said)


def restored(blocks):
    return from_token(blocks[-1].text.replace("\n", " ").removeprefix("?plan="))


def word_text(data):
    return "\n".join(docx.Document(BytesIO(data)).element.xpath("//w:t/text()"))


def piloted(counts, threshold=None, unscored=0, **changes):
    chance = np.linspace(0.999, 0.01, len(counts))
    curve = ThresholdCurve.from_table(chance, counts, sum(counts) + unscored, any_match=chance)
    pilot = PilotSummary(model="one-to-one", n_b=sum(counts) + 3, n_fields=5)
    plan = Plan().changed({"identifiers.in_report": False, **changes})
    return adopt(plan, curve, source="pilot", threshold=threshold, pilot=pilot)


def test_the_report_says_what_the_dashboard_says():
    plan = Plan()
    said = word_text(render(plan, "docx"))
    for sentence in (names_answer(appraiser_for(plan)), protocol_paragraph(plan), "Minimum necessary", __version__):
        assert sentence in said


def test_the_pdf_has_several_pages():
    data = render(Plan().changed(FEW), "pdf")
    assert data.startswith(b"%PDF")
    assert 5 <= int(re.search(rb"/Count (\d+)", data)[1]) <= 9


@pytest.mark.parametrize("name", PLANS)
def test_every_design_has_a_whole_report(name):
    plan = Plan().changed(FEW | PLANS[name])
    said = words(plan)
    assert f"{size_study(plan).actual.n:,}" in said
    assert not re.search(r"cannot be worked out|\bnan\b|\binf\b", said)


@pytest.mark.parametrize("reason", UNANSWERABLE)
def test_a_plan_without_an_answer_gets_a_report_that_says_why(reason):
    said = word_text(render(Plan().changed(FEW | UNANSWERABLE[reason]), "docx"))
    assert reason in said
    assert not re.search(r"\bnan\b|\binf\b", said)


def test_identifiers_can_be_left_out():
    for changes in ({"identifiers.in_report": False}, {"identifiers.ticked": []}):
        assert "HIPAA" not in words(Plan().changed(changes))


def test_two_sample_sizes_are_explained_until_the_forecast_is_adopted():
    plan = Plan().changed(FEW)
    assert "figures differ" in words(plan)
    assert "figures differ" not in words(editing.adopt_forecast(plan))
    assert "figures differ" in words(editing.tick(editing.adopt_forecast(plan), ["ssn"]))


def test_the_summary_gives_the_least_identifying_set():
    assert "least identifying set that reaches" in str(summary(Plan()))


def test_the_summary_says_when_a_pilot_needs_more_people_than_there_are_and_what_it_holds_for():
    said = str(summary(piloted([400, 3, 60, 500], **{"design.n": 500})))
    assert "Only 500 people are available" in said
    assert "registry of about 900 records" in said
    assert "Only" not in str(summary(Plan()))


def test_a_rule_that_links_everyone_is_not_offered_as_workable():
    assert "ALL:" not in words(Plan().changed({"design.test": "survival", "design.risk": 0.2}))


def test_control_characters_are_left_out_of_the_title():
    assert compose(Plan(title="a\x00b\x1b \n c").changed({"identifiers.ticked": []})).title == "a b c"


def test_the_code_in_the_report_restores_the_plan():
    plan = editing.change(Plan().changed(FEW), "zip5", error=0.2, pilot=frequency_bins([300, 200, 4]))
    assert restored(compose(plan).blocks) == plan


@pytest.mark.filterwarnings("error")
def test_users_text_stays_text():
    name = '$x^$ <b>#panic("a")'
    plan = editing.add_own(Plan(title='#include "x" *a* \x00\x0b<w:p> $ 漢字').changed(FEW), name, "limited")
    plan = plan.changed({"identifiers.comparisons": [FEW["identifiers.ticked"]]})
    assert render(plan, "pdf").startswith(b"%PDF")
    said = word_text(render(plan, "docx"))
    assert '#include "x" *a*' in said
    assert f"Without {name}" in said


def test_a_pilot_adds_a_flow_diagram():
    plan = piloted([400, 3, 60, 500], threshold=0.9, unscored=40)
    assert "File A, the study's people<br>1,003 records" in words(plan)
    assert "Linked<br>400 (40%)" in words(plan)
    pictures = [name for name in ZipFile(BytesIO(render(plan, "docx"))).namelist() if name.endswith(".png")]
    assert len(pictures) == 3
    assert "Flow of records" not in words(plan.changed({"accuracy.error_source": "assumed"}))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(st.integers(1, 10) | st.integers(11, 400), min_size=2, max_size=80),
    st.floats(0.02, 0.99),
    st.integers(0, 12),
    st.sampled_from(["is_outcome", "brings_outcome"]),
)
def test_no_small_count_from_a_pilot_can_be_read_or_derived(counts, threshold, unscored, meaning):
    counts = [*counts, 150]
    blocks = compose(piloted(counts, threshold, unscored, meaning=meaning)).blocks
    flow = next(block for block in blocks if "Flow" in getattr(block, "caption", ""))
    boxes = [note.text for note in flow.figure.layout.annotations if "File B" not in note.text]
    total, linked, unlinked = (int(n.replace(",", "")) for n in re.findall(r"<br>([\d,]+)", " ".join(boxes)))
    assert linked + unlinked == total == sum(counts) + unscored

    # The report's code gives the stored curve, and so every count behind its charts and tables.
    stored = restored(blocks).curve
    known = {0, total, linked, *np.cumsum(stored.count).round()}
    assert all(abs(one - other) > 10 for one, other in combinations(known, 2))
    assert stored.pilot.n_b % 100 == 0


def test_another_format_is_refused():
    with pytest.raises(InputError, match=r"\.pdf or \.docx"):
        render(Plan(), "html")
