"""Serving the dashboard and driving it in Chromium."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
CHROMIUM = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=30_000)


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def served(command=None, cwd=ROOT):
    """Yield the address of a server that `command`, given a port number as its last argument, starts."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = command or [sys.executable, "-m", "reclink_core", "--no-browser", "--port"]
    server = subprocess.Popen(
        [*map(str, command), str(port)], cwd=cwd, stdout=subprocess.DEVNULL, start_new_session=True
    )
    try:
        deadline = time.monotonic() + 120
        while not _listening(port):
            assert server.poll() is None and time.monotonic() < deadline, "the dashboard did not start"
            time.sleep(0.05)
        yield f"http://localhost:{port}"
    finally:
        if hasattr(os, "killpg"):  # A simulation's worker processes would outlive the server.
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)
        server.kill()
        server.wait()


@contextmanager
def chromium():
    """Yield a headless browser."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)
        yield browser
        browser.close()


def settle(page):
    """Wait until the script has finished and stayed finished, and its charts are drawn."""
    page.wait_for_function(
        """() => {
            const busy = !document.querySelector('[data-test-script-state="notRunning"] :is(h1, .stException)')
                || document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]');
            if (busy || !window.quietSince) window.quietSince = performance.now();
            const settled = performance.now() - window.quietSince > 400;
            if (settled) window.quietSince = 0;
            return settled;
        }""",
        timeout=120_000,
    )
    assert not page.get_by_test_id("stException").count(), "the page crashed"


def visit(page, url):
    page.goto(url)
    settle(page)


def go_to(page, title):
    """Open a page from the sidebar."""
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title, exact=True).click()
    settle(page)


def box(page, label):
    """A number or text box."""
    return page.locator("input").and_(page.get_by_label(label, exact=True))


def enter(page, label, value):
    """Type in a number or text box."""
    box(page, label).fill(str(value))
    box(page, label).press("Enter")
    settle(page)


def upload(page, label, path):
    """Send a file, and wait until the page has taken it in."""
    uploader = page.get_by_test_id("stFileUploader").filter(has_text=label).locator("input").element_handle()
    uploader.set_input_files(path)
    page.wait_for_function("input => !input.isConnected", arg=uploader, timeout=120_000)
    settle(page)


def choose(page, label, option):
    """Pick from a drop-down list."""
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).first.click()
    settle(page)


def press(page, name, role="button"):
    """Click a button, a tab or, with `role=None`, any text."""
    (page.get_by_role(role, name=name) if role else page.get_by_text(name)).first.click()
    settle(page)


def download(page, name):
    """The contents of the file behind a download button."""
    with page.expect_download(timeout=120_000) as arriving:
        page.get_by_role("button", name=name).first.click()
    return Path(arriving.value.path()).read_bytes()


def answer(page):
    """The page's answer."""
    return page.locator(".st-key-answer")
