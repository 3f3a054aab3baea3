"""The dashboard: each page's script, and what a user waits for in Chromium beside a bare Streamlit page."""

import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page
from streamlit.testing.v1 import AppTest

from benchmarks.harness import Row, print_rows
from reclink_core.planning.examples import example
from reclink_core.simulation import synthetic
from tests.browser import driver
from tests.pages.helpers import go_to

# Each page's control: its label, and the first of the values to type.
CONTROLS = {
    "efficiency": ("Sensitivity (%)", 70),
    "tradeoffs": ("Sensitivity (%)", 70),
    "sample_size": ("Sensitivity (%)", 70),
    "threshold": ("People available", 9_000),
    "identifiers": ("Records in the registry", 9_000_000),
    "dependence": ("Correlation among matches", 0.01),
}
TABS = {
    "efficiency": ["Rule of thumb", "Curves"],
    "tradeoffs": ["Share of maximum", "Required sensitivity", "Named rules", "Best point on a curve"],
    "sample_size": ["Results", "Uncertain accuracy", "Cost", "Scenarios", "Protocol and link"],
}
_REPEATS = 15
_TIMED_APP = """
import time, streamlit, app
start = time.perf_counter()
app.main()
streamlit.session_state.took = time.perf_counter() - start
"""
_WATCH = """() => {
    const data = () => document.querySelector(".js-plotly-plot")?.data;
    window.redrawn = new Promise(done => document.addEventListener("keydown", pressed => {
        const before = data(), painted = () => done(performance.now() - pressed.timeStamp);
        const watch = () => data() && data() !== before ? requestAnimationFrame(painted) : setTimeout(watch, 2);
        watch();
    }, {once: true, capture: true}));
}"""
_BARE = [
    sys.executable,
    "-m",
    "streamlit",
    "run",
    "benchmarks/bare_app.py",
    "--server.headless",
    "true",
    "--server.port",
]


def _values(first: float) -> list[float]:
    return [round(first * (1 + step / 70), 4 if first < 1 else None) for step in range(1, _REPEATS + 1)]


def _script_seconds(page: str, plan: str, tab: str | None) -> float:
    app = AppTest.from_string(_TIMED_APP, default_timeout=120)
    app.session_state.plan, app.session_state[f"{page}_tab_last"] = example(plan), tab
    go_to(app, page)
    times = []
    for step in range(1, 8):
        plan_now = app.session_state.plan
        changes = {"design.n": plan_now.design.n + step, "accuracy.sensitivity": 0.8 + step / 97}
        if page == "identifiers":  # Its slowest kind of change, which needs new forecasts.
            changes["identifiers.registry_size"] = plan_now.identifiers.registry_size + step
        app.session_state.plan = plan_now.changed(changes | {"accuracy.share": 0.6 + step / 97})
        times.append(app.run().session_state.took)
    return statistics.median(times)


def script_rows() -> Iterator[Row]:
    for page in ("study", "efficiency", "tradeoffs", "sample_size", "threshold", "identifiers", "report", "dependence"):
        cases = [(plan, tab) for plan in ("registry", "survival", "claims") for tab in TABS.get(page, [None])]
        slowest = max(_script_seconds(page, *case) for case in cases)
        yield Row(
            f"Script after a change: {page}", "Dashboard", f"slowest of {len(cases)} plans and tabs", slowest, 0.1
        )


def _redraw_seconds(page: Page, label: str, value: float) -> float:
    page.bring_to_front()
    driver.box(page, label).fill(str(value))
    page.evaluate(_WATCH)
    page.keyboard.press("Enter")
    taken = page.evaluate("window.redrawn") / 1000
    driver.settle(page)
    return taken


def _save_chart(page: Page) -> None:
    """Make the page's main chart the one that the bare page draws."""
    chart: Any = page.evaluate(
        "(({data, layout}) => JSON.stringify({data, layout}))(document.querySelector('.js-plotly-plot'))"
    )
    spec = json.loads(
        chart, object_hook=lambda part: {k: v for k, v in part.items() if k not in ("template", "_inputArray")}
    )
    Path(os.environ["CHART"]).write_text(
        json.dumps({"data": spec["data"], "layout": {k: spec["layout"][k] for k in ("xaxis", "yaxis")}})
    )


def _until_drawn(browser: Browser, url: str) -> float:
    with browser.new_page() as page:
        start = time.perf_counter()
        page.goto(url, wait_until="commit")
        page.wait_for_selector(".js-plotly-plot .trace, .js-plotly-plot .contour", state="attached")
        return time.perf_counter() - start


def _first_screen(browser: Browser, command: list[str] | None) -> list[float]:
    """Seconds to the first chart from starting the server, and for the next visitor."""
    start = time.perf_counter()
    with driver.served(command) as url:
        _until_drawn(browser, url)
        return [time.perf_counter() - start, _until_drawn(browser, url)]


def browser_rows(browser: Browser) -> Iterator[Row]:
    with (
        driver.served() as url,
        driver.served(_BARE) as bare_url,
        browser.new_page() as ours,
        browser.new_page() as bare,
    ):
        for name, (label, first) in CONTROLS.items():
            driver.visit(ours, f"{url}/{name}")
            _save_chart(ours)
            driver.visit(bare, bare_url)
            pairs = [(_redraw_seconds(ours, label, v), _redraw_seconds(bare, "Value", v)) for v in _values(first)]
            taken, baseline = map(statistics.median, zip(*pairs, strict=True))
            yield Row(
                f"Control to redrawn chart: {name}", "Dashboard", "registry example", taken, baseline, "bare page"
            )
        driver.visit(ours, url)
        _save_chart(ours)
    runs = [[*_first_screen(browser, None), *_first_screen(browser, _BARE)] for _ in range(5)]
    cold, warm, bare_cold, bare_warm = map(statistics.median, zip(*runs, strict=True))
    yield Row("First screen", "Dashboard", "from starting the server", cold, bare_cold, "bare page")
    yield Row("First screen", "Dashboard", "a later visitor", warm, bare_warm, "bare page")


def pilot_rows(browser: Browser, folder: Path) -> Iterator[Row]:
    for n_a, n_b, budget in ((1_000, 5_000, 2.0), (10_000, 250_000, 15.0)):
        pair, size = synthetic.generate(synthetic.named(n_a, n_b), seed=11), f"{n_a:,} × {n_b:,}"
        with driver.served() as url, browser.new_page() as page:
            driver.visit(page, f"{url}/fit")
            driver.press(page, "My own files", role=None)
            for side, table in (("A", pair.a), ("B", pair.b)):
                table.to_csv(folder / f"{side}.csv", index=False)
                start = time.perf_counter()
                driver.upload(page, f"File {side}", folder / f"{side}.csv")
            yield Row("Upload and suggest fields", "Dashboard", size, time.perf_counter() - start, budget, "budget")
            start = time.perf_counter()
            page.get_by_role("button", name="Confirm the fields and fit").click()
            page.wait_for_selector(".js-plotly-plot .trace", state="attached")
            yield Row("Fit", "Dashboard", size, time.perf_counter() - start, budget, "budget")
            driver.settle(page)
            yield Row("Move the threshold", "Dashboard", size, _redraw_seconds(page, "Threshold", 0.7), 1.0, "budget")
    with driver.served() as url, browser.new_page() as page:
        opened = time.perf_counter()
        page.goto(f"{url}/simulate", wait_until="commit")
        page.get_by_role("progressbar").wait_for()
        start = time.perf_counter()
        page.wait_for_selector(".js-plotly-plot .trace", state="attached")
        for moment, since in (("from the start of the run", start), ("with the first page load", opened)):
            yield Row("Simulate, default run", "Dashboard", moment, time.perf_counter() - since, 10)
        driver.visit(page, f"{url}/report")
        start = time.perf_counter()
        driver.download(page, "Download the PDF")
        yield Row("Report", "Dashboard", "first PDF", time.perf_counter() - start, 3)


def rows() -> Iterator[Row]:
    yield from script_rows()
    with tempfile.TemporaryDirectory() as folder, driver.chromium() as browser:
        os.environ["CHART"] = str(Path(folder) / "chart.json")
        yield from browser_rows(browser)
        yield from pilot_rows(browser, Path(folder))


if __name__ == "__main__":
    print_rows(rows())
