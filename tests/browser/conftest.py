import os

import pytest

from tests.browser import driver


@pytest.fixture(scope="session")
def browser():
    if not driver.CHROMIUM:
        reason = "Chromium was not found: install it, or set CHROMIUM to its path"
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(reason)
    with driver.chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def url(browser):
    with driver.served() as address:
        yield address


@pytest.fixture
def new_page(browser, url):
    """Opens pages in fresh browser profiles, and checks that none of them asked anything of another host."""
    contexts, outside = [], []

    def note(request):
        if not request.url.startswith((url, "data:", "blob:")):
            outside.append(request.url)

    def open_page(**options):
        settings = {"viewport": {"width": 1280, "height": 720}, "permissions": ["clipboard-read", "clipboard-write"]}
        contexts.append(browser.new_context(**(settings | options)))
        contexts[-1].on("request", note)
        return contexts[-1].new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not outside


@pytest.fixture
def page(new_page):
    return new_page()
