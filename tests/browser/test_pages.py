"""What only a browser can show: layout, clicks on a chart, the keyboard, and several people at once."""

import io

import pandas as pd
import pytest
from playwright.sync_api import expect

from app import PAGES
from tests.browser.driver import answer, box, download, enter, go_to, press, settle, visit

TITLES = {name: title for pages in PAGES.values() for name, title in pages.items()}


def test_the_answer_and_the_main_chart_are_above_the_fold(page, url):
    visit(page, url)
    for name, title in TITLES.items():
        go_to(page, title)
        for part in [answer(page), *([] if name == "report" else [page.get_by_test_id("stPlotlyChart").first])]:
            place = part.bounding_box()
            assert place["y"] + place["height"] <= 720, name


def test_a_click_on_the_map_moves_the_plan_on_every_page(page, url):
    visit(page, f"{url}/efficiency")
    area = page.locator(".nsewdrag").first
    size = area.bounding_box()
    spot = {"x": size["width"] * 0.75, "y": size["height"] * 0.6}
    area.hover(position=spot)
    expect(page.locator(".hovertext")).to_contain_text("Efficiency 44%")
    area.click(position=spot, delay=100)
    expect(answer(page)).to_contain_text("When 70% of events are found and 1 in 100 people")
    go_to(page, "Sample size")
    expect(box(page, "Sensitivity (%)")).to_have_value("70")
    enter(page, "Sensitivity (%)", 95)
    go_to(page, "Efficiency")
    expect(answer(page)).to_contain_text("When 95% of events")


def test_the_plan_survives_page_switches_the_back_button_and_a_reload(page, url):
    visit(page, f"{url}/efficiency")
    enter(page, "FPF (%)", 1)
    for title in ("Trade-offs", "Sample size", "Efficiency", "Sample size"):
        go_to(page, title)
        expect(box(page, "FPF (%)")).to_have_value("1")
        expect(box(page, "Sensitivity (%)")).to_have_value("90")
    enter(page, "FPF (%)", 2)
    for step in (page.go_back, page.reload):
        step()
        settle(page)
        expect(answer(page)).to_contain_text("When 90% of events are found and 1 in 50 people")


def test_a_click_straight_after_typing_acts_on_what_was_typed(page, url):
    visit(page, f"{url}/fit")
    box(page, "Threshold").fill("0.6")
    assert 0.6 <= pd.read_csv(io.BytesIO(download(page, "Download links")))["any_match"].min() < 0.7
    box(page, "Threshold").fill("0.8")
    page.get_by_role("button", name="Use in the plan").click(delay=120)
    expect(page.locator(".st-key-plan_summary")).to_contain_text("pilot")
    go_to(page, "Threshold")
    assert 0.8 <= float(box(page, "Threshold").input_value()) < 0.9


def test_a_chart_downloads_as_a_picture(page, url):
    visit(page, url)
    page.get_by_test_id("stPlotlyChart").hover()
    with page.expect_download() as arriving:
        page.get_by_role("button", name="Download plot").click()
    assert arriving.value.suggested_filename == "power-against-the-people-enrolled.png"


def test_a_study_is_sized_from_the_keyboard_alone(page, url):
    def tab_to(target):
        for _ in range(80):
            page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return
        pytest.fail("the keyboard never reached it")

    visit(page, url)
    tab_to(page.get_by_role("link", name="Sample size", exact=True))
    page.keyboard.press("Enter")
    settle(page)
    for label, value in (("Risk in group 2 (%)", "4"), ("Sensitivity (%)", "100"), ("FPF (%)", "0")):
        tab_to(box(page, label))
        page.keyboard.press("ControlOrMeta+A")
        page.keyboard.type(value, delay=150)
    page.keyboard.press("Enter")
    expect(answer(page)).to_contain_text("2,282 people")


def test_a_title_that_looks_like_markup_is_shown_as_typed(page, url):
    title = f"![x]({url}/nothing.png) <b>bold</b> $x$"
    visit(page, url)
    enter(page, "Study title", title)
    expect(page.locator(".st-key-plan_summary")).to_contain_text(title)
    press(page, "Report", role="link")
    expect(page.locator("img[src*='nothing']")).to_have_count(0)


def test_ten_people_at_once_each_get_their_own_answer(new_page, url):
    pages = [new_page() for _ in range(10)]
    for number, page in enumerate(pages):
        page.goto(f"{url}/{('efficiency', 'sample_size', 'tradeoffs')[number % 3]}", wait_until="commit")
    for number, page in enumerate(pages):
        box(page, "Sensitivity (%)").fill(str(70 + number), timeout=120_000)
    for page in pages:
        page.keyboard.press("Enter")
    for number, page in enumerate(pages):
        expect(page.locator(".st-key-plan_summary")).to_contain_text(f"{70 + number}% of events")
        settle(page)
