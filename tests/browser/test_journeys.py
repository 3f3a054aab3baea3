"""The three users' journeys, in a real browser."""

import io
import re
from dataclasses import replace

import docx
import pandas as pd
from playwright.sync_api import expect

import reclink_core as rc
from reclink_core.planning import storage
from reclink_core.simulation import synthetic
from tests.browser.driver import answer, choose, download, enter, go_to, press, settle, upload, visit


def summary(page):
    return page.locator(".st-key-plan_summary")


def test_a_board_member_learns_whether_names_are_needed(page, url):
    visit(page, url)
    press(page, "Board member", role="link")
    expect(answer(page)).to_contain_text("the study needs names")
    sentence = re.search(r"Without names the study needs [\d,]+ more people.*", answer(page).inner_text())[0]
    press(page, "Get the report")
    assert download(page, "Download the PDF").startswith(b"%PDF")
    word = docx.Document(io.BytesIO(download(page, "Download for Word")))
    assert sentence in " ".join(word.element.itertext())


def test_a_biostatistician_sizes_a_survival_study_from_a_review(new_page, url):
    page = new_page()
    visit(page, url)
    press(page, "Biostatistician", role="link")
    choose(page, "Design", "Time to event")
    press(page, "More options", role=None)
    press(page, "Uncertain accuracy", role="tab")
    press(page, "Counts from a review", role=None)
    typed = {
        "Risk in group 1 (%)": 20,
        "Hazard ratio": 0.7,
        "Dropout (%)": 10,
        "Links reviewed": 200,
        "Of those, false links": 12,
        "Non-links reviewed": 1_000,
        "Of those, missed links": 31,
        "Links in the whole file": 15_000,
        "Non-links in the whole file": 85_000,
    }
    for label, value in typed.items():
        enter(page, label, value)
    expect(answer(page)).to_contain_text("being 90% sure of 80% power takes")
    headline = answer(page).inner_text()

    press(page, "Protocol and link", role="tab")
    copied = {}
    for part in ("paragraph", "link"):
        press(page, f"Copy the {part}")
        copied[part] = page.evaluate("navigator.clipboard.readText()")
    saved = storage.from_json(download(page, "Save the plan as a file"))
    study = rc.time_to_event(0.2, 0.7, saved.accuracy.sensitivity, saved.accuracy.fpf, power=0.8)
    for phrase in ("log-rank", "200 links (12 false)", "10% dropout", f"{2 * study.n1:,} people"):
        assert phrase in copied["paragraph"]

    colleague = new_page()
    visit(colleague, copied["link"])
    expect(answer(colleague)).to_have_text(headline)
    press(colleague, "Protocol and link", role="tab")
    assert storage.from_json(download(colleague, "Save the plan as a file")) == saved


def test_an_analyst_goes_from_two_files_to_a_sample_size(new_page, url, tmp_path):
    pair = synthetic.generate(replace(synthetic.named(1_500, 4_000), n_shared=600), seed=3)
    pair.a.to_excel(tmp_path / "cohort.xlsx", index=False)
    pair.b.to_csv(tmp_path / "registry.csv", index=False)
    pair.b[:2_000].to_csv(tmp_path / "half.csv", index=False)
    (tmp_path / "empty.csv").touch()

    page = new_page()
    visit(page, url)
    press(page, "Analyst", role="link")
    press(page, "My own files", role=None)
    upload(page, "File A", tmp_path / "cohort.xlsx")
    upload(page, "File B", tmp_path / "registry.csv")
    press(page, "Confirm the fields and fit")
    expect(answer(page)).to_contain_text("It is best to link records")
    fitted = answer(page).inner_text()

    go_to(page, "Dependence")
    expect(page.get_by_role("radio", name="My fit")).to_be_checked()
    page.go_back()
    settle(page)
    expect(answer(page)).to_have_text(fitted)
    links = pd.read_csv(io.BytesIO(download(page, "Download links")))
    assert 2 * pair.correct(links).sum() / (len(links) + len(pair.truth)) > 0.95

    press(page, "Use in the plan")
    press(page, "See the sample size", role="link")
    expect(summary(page)).to_contain_text("pilot linkage")
    sized = answer(page).inner_text()
    go_to(page, "Threshold")
    expect(answer(page)).to_contain_text("power with 10,000 people")

    someone_else = new_page()
    visit(someone_else, f"{url}/fit")
    press(someone_else, "My own files", role=None)
    expect(someone_else.get_by_text("cohort.xlsx")).to_have_count(0)

    go_to(page, "Fit files")
    press(page, "Files, fields and model", role=None)
    upload(page, "File B", tmp_path / "empty.csv")
    expect(page.get_by_role("alert").first).to_contain_text("earlier file is still in use")
    expect(answer(page)).to_have_text(fitted)
    upload(page, "File B", tmp_path / "half.csv")
    expect(answer(page)).to_have_count(0)
    press(page, "Confirm the fields and fit")
    expect(page.get_by_label("Records in the registry", exact=True)).to_have_attribute("placeholder", "2,000")

    press(page, "Forget my files")
    expect(page.get_by_text("cohort.xlsx")).to_have_count(0)
    go_to(page, "Sample size")
    expect(answer(page)).to_have_text(sized)
